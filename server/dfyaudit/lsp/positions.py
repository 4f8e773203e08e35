"""Between a report's places, in code points from 1, and the editor's, in its own code units from 0."""

from __future__ import annotations

from lsprotocol import types
from msgspec import Struct

from dfyaudit.report import Located
from dfyaudit.syntax.lines import Encoding, Lines


class Positions(Struct, frozen=True):
    lines: Lines
    encoding: Encoding

    def range(self, place: Located) -> types.Range:
        return self.between(*self.offsets(place))

    def between(self, start: int, end: int) -> types.Range:
        return types.Range(self._position(start), self._position(end))

    def offsets(self, place: Located) -> tuple[int, int]:
        offset = self.lines.offset
        return offset(place.line - 1, place.column - 1), offset(place.end_line - 1, place.end_column - 1)

    def offset(self, position: types.Position) -> int:
        column = self.lines.from_units(position.line, position.character, self.encoding)
        return self.lines.offset(position.line, column)

    def touches(self, place: Located, start: int, end: int) -> bool:
        first, last = self.offsets(place)
        return first <= end and start <= last

    def _position(self, offset: int) -> types.Position:
        line, column = self.lines.position(offset)
        return types.Position(line, self.lines.to_units(line, column, self.encoding))
