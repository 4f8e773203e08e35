"""Parses each segment between two `cuts` by itself.

An edit then costs one segment, and an error cannot spread past the next cut. A segment mostly holds one declaration.
It also holds the braces of modules and types, and fields, since `var` starts statements too.
"""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct

from dfyaudit.syntax.cuts import KEYWORDS, MODIFIERS
from dfyaudit.syntax.errors import ParseError
from dfyaudit.syntax.lexer import END, Tokens
from dfyaudit.syntax.messages import leftover
from dfyaudit.syntax.outline import Include
from dfyaudit.syntax.parser import Parser
from dfyaudit.syntax.tree import Decl, ModuleDecl, Span, TypeDecl

_AFTER_DECLARATION = frozenset({"", "}", "var", "@", *MODIFIERS, *KEYWORDS})
_SHORTEST_GENERATION = 50_000
_NONE = frozenset[str]()


class Declared(Struct, frozen=True):
    """A declaration in a segment. `brace` is where the `{` before its members stands, if it has one."""

    span: Span
    decl: Decl | Include
    words: frozenset[str]
    selected: frozenset[str]
    brace: int | None


class Broken(Struct, frozen=True):
    """The segment could not be read from `start` on. `before` is a complete declaration that runs into the error."""

    start: int
    message: str
    span: Span
    limit: bool = False
    before: Declared | None = None


Piece = Declared | Broken | int
"""An integer is the offset of a `}` that closes a module or a type."""


class _Recent:
    """Remembers the segments read lately, in two generations: what goes unused for a whole one is dropped.

    A generation is as long as the longest file, which is enough to read that file again from memory. A tree takes about
    a hundred times the room of its text, so more would let hours of edits fill an editor's memory.
    """

    def __init__(self) -> None:
        self._young: dict[str, tuple[Piece, ...]] = {}
        self._old: dict[str, tuple[Piece, ...]] = {}
        self._length = 0
        self._generation = _SHORTEST_GENERATION

    def read(self, segment: str, file_length: int) -> tuple[Piece, ...]:
        self._generation = max(self._generation, file_length)
        segment = segment.rstrip()
        if (pieces := self._young.get(segment)) is None:
            pieces = self._old.get(segment) or tuple(_read(segment))
            if self._length > self._generation:
                self._young, self._old, self._length = {}, self._young, 0
            self._young[segment] = pieces
            self._length += len(segment)
        return pieces


read = _Recent().read


def _read(segment: str) -> Iterator[Piece]:
    if not segment:
        return
    parser = Parser(segment)
    tokens = parser.tokens
    while (tag := tokens.tags[parser.index]) != END:
        first, start = parser.index, tokens.starts[parser.index]
        if tag == "}":
            parser.index += 1
            yield start
            continue
        try:
            decl = parser.parse("declaration", origin=start)
        except ParseError as error:
            yield Broken(start, error.message, error.span.shifted(start), error.limit)
            return
        stop = parser.index
        words, selected = _names_in(tokens, range(first, stop))
        opens = tokens.tags[stop] == "{" and isinstance(decl, ModuleDecl | TypeDecl)
        brace = tokens.starts[stop] if opens else None
        declared = Declared(Span(start, tokens.ends[stop - 1]), decl, words, selected, brace)
        if opens:
            parser.index += 1
        elif isinstance(decl, ModuleDecl) or (isinstance(decl, TypeDecl) and decl.kind in ("class", "trait")):
            yield Broken(start, f"expected `{{` and the members of `{decl.name}`", decl.name_span.shifted(start))
            return
        elif tokens.texts[stop] not in _AFTER_DECLARATION:
            yield Broken(start, leftover(tokens, stop, "declaration"), tokens.span(stop), before=declared)
            return
        yield declared


def _names_in(tokens: Tokens, indices: range) -> tuple[frozenset[str], frozenset[str]]:
    """All of them, and those that are selected. A member's name may be digits, and `x.1.2` selects two."""
    texts, tags = tokens.texts, tokens.tags
    selected = frozenset(name for at in indices if texts[at - 1] in (".", "`") for name in texts[at].split("."))
    return selected.union(texts[at] for at in indices if tags[at] == "NAME"), selected or _NONE
