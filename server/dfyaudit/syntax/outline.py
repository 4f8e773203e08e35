"""A parsed file: where each declaration stands, and what could not be read. Spans here count from the file's start."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from msgspec import Struct

from dfyaudit.syntax.tree import Decl, Span


class Entry(Struct, frozen=True, eq=False):
    """One declaration in its place. For a module or a type, `text` is the header and `end` takes in the members."""

    offset: int
    end: int
    text: str
    decl: Decl
    words: frozenset[str]
    """Every identifier in `text`, outside comments and strings."""
    selected: frozenset[str]
    """Those that follow a dot or a backtick."""
    members: tuple[Entry, ...] = ()


class Include(Struct, frozen=True):
    path: str
    span: Span


class Comment(Struct, frozen=True):
    """A `//` comment, slashes included."""

    text: str
    span: Span


class SyntaxProblem(Struct, frozen=True):
    message: str
    span: Span
    lost: str | None = None
    """The name of the declaration that could not be read, when it got as far as having one."""
    limit: bool = False
    """The text may well be Dafny, but it is past one of our limits."""


class Outline(Struct, frozen=True, eq=False, weakref=True):
    text: str
    code: str
    """The text with spaces for its comments, and for what an `#if` leaves out."""
    includes: tuple[Include, ...]
    entries: tuple[Entry, ...]
    comments: tuple[Comment, ...]
    problems: tuple[SyntaxProblem, ...]


def flatten(entries: Iterable[Entry]) -> Iterator[Entry]:
    """The entries and all their members, in the order of the text."""
    for entry in entries:
        yield entry
        yield from flatten(entry.members)
