"""What a quick-fix is."""

from __future__ import annotations

from collections.abc import Iterable

from msgspec import Struct

from dfyaudit.syntax.tree import Span


class Fix(Struct, frozen=True):
    """Its edits are all in one file, and do not overlap."""

    title: str
    edits: tuple[Edit, ...]
    codes: tuple[str, ...] = ()
    """The findings that it addresses."""
    preferred: bool = False


class Edit(Struct, frozen=True):
    span: Span
    text: str
    path: str | None = None
    """Set for a file other than the one that was asked about. That file may not exist yet."""


def applied(text: str, edits: Iterable[Edit]) -> str:
    """As in LSP, insertions at one place appear in the order in which they are given."""
    pieces, done = list[str](), 0
    for edit in sorted(edits, key=lambda edit: edit.span):
        pieces += text[done : edit.span.start], edit.text
        done = edit.span.end
    return "".join(pieces) + text[done:]
