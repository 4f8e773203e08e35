"""Examples as they are written, in comments and tests, and the declarations that they are about."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict

from msgspec import Struct

from dfyaudit.program import Program, Source
from dfyaudit.program.declarations import Routine
from dfyaudit.syntax import ParseError, parse_expression
from dfyaudit.syntax.outline import Comment
from dfyaudit.syntax.tree import Span

EXAMPLE_STEPS = 150_000
"""The input of an example is the user's own, and may be far larger than those that we make up."""

_COMMENT = re.compile(r"/{2,}\s*@example\b:?\s*(.*?)\s*$")
_CALLED = re.compile(r"([\w'?]+)\s*(?:<[^()]*>)?\(")


class Example(Struct, frozen=True):
    """The text of a comment, or a test that mentions the declaration."""

    text: str = ""
    span: Span | None = None
    """Of the comment, counted from the declaration, if they are in the same file."""
    test: Routine | None = None

    @property
    def fingerprint(self) -> bytes:
        return self.test.fingerprint if self.test else f"{self.span} {self.text}".encode()


def examples_for(program: Program, source: Source) -> dict[str, tuple[Example, ...]]:
    """By declaration key: the examples that a file gives for its own declarations."""
    routines = [each for each in program.declared_in(source) if isinstance(each, Routine)]
    tests = {r: None for r in routines if is_test(r) or (r.short_name.lower().startswith("test") and _is_script(r))}
    return _collect(source, routines, [routine for routine in routines if routine not in tests], list(tests))


def tests_in(program: Program, source: Source) -> dict[str, tuple[Example, ...]]:
    """By declaration key: the examples that a file of hidden tests gives for the rest of the program."""
    tests = [each for each in program.declared_in(source) if isinstance(each, Routine) and _is_script(each)]
    others = [each for each in program.declarations.values() if isinstance(each, Routine) and each.source is not source]
    return _collect(source, [], others, tests)


def is_test(routine: Routine) -> bool:
    marked = routine.attribute("test") or routine.attribute("main")
    return bool(marked) or (routine.kind == "method" and routine.short_name == "Main")


def _is_script(routine: Routine) -> bool:
    return routine.kind == "method" and (is_test(routine) or not (routine.syntax.parameters or routine.syntax.results))


def _collect(
    source: Source, below: list[Routine], subjects: list[Routine], tests: list[Routine]
) -> dict[str, tuple[Example, ...]]:
    named: dict[str, list[Routine]] = defaultdict(list)
    for routine in subjects:
        anonymous = routine.short_name == "_ctor" and routine.owner
        named[anonymous.short_name if anonymous else routine.short_name].append(routine)
    found: dict[str, list[Example]] = defaultdict(list)
    offsets = [routine.entry.offset for routine in below]
    for comment in source.outline.comments:
        if "@example" in comment.text and (match := _COMMENT.match(comment.text)):
            following = below[bisect_left(offsets, comment.span.end) :][:1]
            if subject := _subject(match[1], following, named) or next(iter(below[-1:]), None):
                found[subject.key].append(Example(match[1], _span(comment, subject, source)))
    for test in tests:
        for word in sorted(test.entry.words.intersection(named)):
            for routine in named[word]:
                found[routine.key].append(Example(test=test))
    return {key: tuple(examples) for key, examples in found.items()}


def _subject(text: str, following: list[Routine], named: dict[str, list[Routine]]) -> Routine | None:
    """The declaration that the example calls first; the one below it when that is in doubt."""
    called = _CALLED.search(text)
    candidates = named.get(called[1], []) if called else []
    if following and (following[0] in candidates or len(candidates) != 1 or not _parses(text)):
        return following[0]
    return candidates[0] if candidates else None


def _parses(text: str) -> bool:
    try:
        parse_expression(text)
    except ParseError:
        return False
    return True


def _span(comment: Comment, subject: Routine, source: Source) -> Span | None:
    return comment.span.shifted(-subject.entry.offset) if subject.source is source else None
