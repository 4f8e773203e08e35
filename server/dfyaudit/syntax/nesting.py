"""Puts a file's declarations into their modules and types.

Braces decide that, as long as they can be trusted. Around half-typed text they cannot, and indentation shows what the
author meant.
"""

from __future__ import annotations

import re
from itertools import pairwise

from msgspec import Struct, structs

from dfyaudit.syntax import segments
from dfyaudit.syntax.cuts import CONTAINERS, KEYWORDS, MODIFIERS, cuts_in
from dfyaudit.syntax.lexer import QUOTED
from dfyaudit.syntax.limits import MAX_MODULE_DEPTH, MAX_PROBLEMS
from dfyaudit.syntax.margins import Margins
from dfyaudit.syntax.outline import Entry, Include, SyntaxProblem
from dfyaudit.syntax.segments import Broken, Declared
from dfyaudit.syntax.tree import ConstDecl, Decl, FieldDecl, ModuleDecl, RoutineDecl, Span

_ATTRIBUTES = r"(?:\{:[^{}]*+\}\s*+)*"
_HEAD = re.compile(
    rf"""(?:@\w++(?:\((?>{QUOTED}|[^()"]|\([^()]*+\))*\))?\s*+|(?:{"|".join(MODIFIERS)})\s++)*
    (?P<keyword>{"|".join(KEYWORDS)}|var)\b\s*+(?:(?:method|opened)\s++)?
    {_ATTRIBUTES}(?P<name>[\w'?]++(?:\.[\w'?]++)*)?""",
    re.ASCII | re.VERBOSE,
)
_FIELD = rf"(?<![\w'?])(?:ghost\s++)?var\s++{_ATTRIBUTES}[\w'?]++\s*+:(?![=|-])"
_LANDMARK = re.compile(rf"{QUOTED}|[{{}}]|(?P<field>{_FIELD})", re.ASCII)


class Nested(Struct, frozen=True):
    includes: tuple[Include, ...]
    entries: tuple[Entry, ...]
    problems: tuple[SyntaxProblem, ...]


def nest(text: str, code: str) -> Nested:
    """`code` is the text without its comments."""
    cuts = [0, *cuts_in(code), len(code)]
    nesting = _Nesting(text, code, missing_braces=0)
    nested = nesting.run(cuts)
    return _Nesting(text, code, nesting.left_open).run(cuts) if nesting.left_open else nested


class _Container(Struct):
    """A module or a type whose `}` is still to come. It has no header if that could not be read."""

    header: Entry | None
    start: int
    brace: int
    members: list[Entry] = []
    damaged: bool = False

    @property
    def is_type(self) -> bool:
        return self.header is not None and not isinstance(self.header.decl, ModuleDecl)


class _GiveUp(Exception):
    pass


class _Nesting:
    """One pass over the segments. It may close `missing_braces` containers on the word of their indentation alone."""

    def __init__(self, text: str, code: str, missing_braces: int) -> None:
        self.text, self.code = text, code
        self.missing_braces = missing_braces
        self.left_open = 0
        self.file = _Container(None, 0, 0)
        self.open: list[_Container] = []
        self.includes: list[Include] = []
        self.problems: list[SyntaxProblem] = []
        self.margins = Margins(code)

    def run(self, cuts: list[int]) -> Nested:
        try:
            for start, end in pairwise(cuts):
                if wreck := self._read(start, end):
                    self._recover(wreck.start, end)
            self.left_open = len(self.open)
        except _GiveUp:
            for container in self.open:
                container.damaged = True
        while self.open:
            self._abandon()
        return Nested(tuple(self.includes), tuple(self.file.members), tuple(self.problems))

    def _read(self, start: int, end: int) -> Span | None:
        """Takes in a segment, and returns the part of it that could not be read."""
        for piece in segments.read(self.code[start:end], len(self.code)):
            if isinstance(piece, Declared):
                self._declare(piece, start)
            elif isinstance(piece, Broken):
                return Span(self._lose(piece, start, end), end)
            else:
                self._close_at(start + piece)
        return None

    def _declare(self, piece: Declared, origin: int) -> None:
        start, end, decl = origin + piece.span.start, origin + piece.span.end, piece.decl
        if isinstance(decl, Include):
            if self.open or self.file.members:
                self._report(SyntaxProblem("an `include` must come before all declarations", Span(start, end)))
            self.includes.append(Include(decl.path, Span(start, end)))
            return
        if self.open:
            self._leave_for(start, decl)
        entry = Entry(start, end, self.text[start:end], decl, piece.words, piece.selected)
        if piece.brace is None:
            self._innermost().members.append(entry)
        else:
            self._enter(_Container(entry, start, origin + piece.brace))

    def _enter(self, container: _Container) -> None:
        if len(self.open) == MAX_MODULE_DEPTH:
            message = f"modules and types are nested more than {MAX_MODULE_DEPTH} deep"
            self.problems.append(SyntaxProblem(message, Span(container.brace, container.brace + 1), limit=True))
            raise _GiveUp
        self.open.append(container)

    def _leave_for(self, start: int, decl: Decl | None) -> None:
        """Closes the containers that this declaration cannot be meant for."""
        while self.open and self.missing_braces and self._is_outdented(start):
            self._abandon()
        if self._innermost().is_type and decl and not isinstance(decl, RoutineDecl | ConstDecl | FieldDecl):
            if self.missing_braces:
                self._abandon()
            else:
                where = decl.name_span.shifted(start)
                self._report(SyntaxProblem(f"`{decl.name}` cannot be declared inside a type", where))

    def _is_outdented(self, start: int) -> bool:
        container = self.open[-1]
        margin = self.margins.at(container.start)
        if not self.margins.begins_line(start) or self.margins.at(start) > margin:
            return False
        if container.members:
            return self.margins.at(container.members[0].offset) > margin
        # An outermost module often leaves its members unindented.
        return container.header is None or container.is_type or margin > 0

    def _close_at(self, brace: int) -> None:
        while self.missing_braces and len(self.open) > 1 and self.margins.is_left_of(brace, self.open[-1].start):
            self._abandon()
        if self.open:
            self._close(brace + 1)
        else:
            self._report(SyntaxProblem("this `}` closes nothing", Span(brace, brace + 1)))

    def _abandon(self) -> None:
        container = self.open[-1]
        self.missing_braces = max(0, self.missing_braces - 1)
        if not container.damaged:
            self.problems.append(SyntaxProblem("this `{` is never closed", Span(container.brace, container.brace + 1)))
        self._close(container.members[-1].end if container.members else container.brace + 1)

    def _close(self, end: int) -> None:
        container = self.open.pop()
        if header := container.header:
            self._innermost().members.append(structs.replace(header, end=end, members=tuple(container.members)))

    # Recovery

    def _lose(self, broken: Broken, origin: int, end: int) -> int:
        """Reports the error, and returns where the unreadable text starts."""
        start, where = origin + broken.start, broken.span.shifted(origin)
        if broken.before and self._stands_apart(broken.before, start, Span(where.start, end)):
            self._declare(broken.before, origin)
            self._report(SyntaxProblem("expected a declaration", where))
            return where.start
        self._leave_for(start, None)
        head = _HEAD.match(self.code, start, end)
        lost = head and (head["name"] or ("_ctor" if head["keyword"] == "constructor" else None))
        self._report(SyntaxProblem(broken.message, where, lost, broken.limit))
        return start

    def _stands_apart(self, before: Declared, start: int, stray: Span) -> bool:
        """Whether stray text is the beginning of a new declaration, and no part of the one before it."""
        if not self.margins.begins_line(stray.start) or self.margins.at(stray.start) > self.margins.at(start) + 1:
            return False
        awaits_body = isinstance(before.decl, RoutineDecl) and before.decl.body is None
        return not awaits_body or "{" not in stray.of(self.code)

    def _recover(self, start: int, end: int) -> None:
        """Looks through unreadable text for the braces of containers, and for fields."""
        margin, depth = self.margins.at(start), 0
        self._innermost().damaged = True
        head = _HEAD.match(self.code, start, end)
        is_container = head is not None and head["keyword"] in CONTAINERS
        brace = field = None
        for landmark in _LANDMARK.finditer(self.code, start + 1, end):
            at, mark = landmark.start(), landmark[0]
            closes = mark == "}" and self._closes_container(at, margin, depth)
            is_field = landmark.lastgroup == "field" and self._is_field(at, margin)
            if field is not None and (closes or is_field):
                self._read(field, at)
                field = None
            if closes:
                self._close(at + 1)
                depth, is_container = 0, False
            elif is_field:
                field, depth = at, 0
            elif mark == "{":
                brace, depth = brace if depth else at, depth + 1
            elif mark == "}":
                depth = max(0, depth - 1)
        if field is not None:
            self._read(field, end)
        elif is_container and depth and brace is not None:
            self._enter(_Container(None, start, brace, damaged=True))

    def _closes_container(self, brace: int, margin: int, depth: int) -> bool:
        if not self.open:
            return False
        outer_margin = self.margins.at(self.open[-1].start)
        if margin <= outer_margin:
            return depth == 0
        return self.margins.at(brace) <= outer_margin and (depth == 0 or self.margins.begins_line(brace))

    def _is_field(self, start: int, margin: int) -> bool:
        return self._innermost().is_type and self.margins.begins_line(start) and self.margins.at(start) <= margin

    def _report(self, problem: SyntaxProblem) -> None:
        if len(self.problems) >= MAX_PROBLEMS:
            message = f"the file has more than {MAX_PROBLEMS} syntax errors, and was not read past this one"
            self.problems.append(SyntaxProblem(message, problem.span, limit=True))
            raise _GiveUp
        self.problems.append(problem)

    def _innermost(self) -> _Container:
        return self.open[-1] if self.open else self.file
