"""The source text that a finding is about."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from dfyaudit.report import Located
from dfyaudit.workspace import UnreadableFile, read_text

if TYPE_CHECKING:
    from dfyaudit.syntax.lines import Lines

_MARKED_LINES = 4
_WIDTH = 160

# Controls drive a terminal, and the bidirectional marks reorder what a reader sees.
_UNPRINTABLE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class Line(Struct, frozen=True):
    """A line of source, cut around the part that a finding marks."""

    number: int
    before: str
    marked: str
    after: str


def excerpt(source: Lines, place: Located, *, above: int = 0, below: int = 0) -> list[Line]:
    """The first few lines of a place, with that many lines of context; none if the text has no such place."""
    if not source.text:
        return []
    last = min(place.end_line, place.line + _MARKED_LINES - 1) + below
    return [_cut(source, number, place) for number in range(max(1, place.line - above), min(last, len(source)) + 1)]


def source_of(path: str) -> Lines:
    """Empty for a file that cannot be read: its report says why."""
    from dfyaudit.syntax.lines import Lines  # It brings in the parser, which Dafny should not wait for.

    try:
        return Lines(read_text(Path(path)))
    except UnreadableFile:
        return Lines("")


def printable(text: str) -> str:
    """One line, character for character, that a terminal will only display."""
    return _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", text.replace("\n", " "))


def _cut(source: Lines, number: int, place: Located) -> Line:
    text = printable(source.line(number - 1))
    start = end = 0
    if place.line <= number <= place.end_line:
        start = place.column - 1 if number == place.line else len(text) - len(text.lstrip())
        end = max(start + 1, place.end_column - 1) if number == place.end_line else len(text)
    before = text[:start] if start <= _WIDTH else "…" + text[start - _WIDTH // 4 : start]
    parts = (before, _shortened(text[start:end]), _shortened(text[end:]))
    return Line(number, *(part.replace("\t", "    ") for part in parts))


def _shortened(text: str) -> str:
    return text if len(text) <= _WIDTH else text[:_WIDTH] + "…"
