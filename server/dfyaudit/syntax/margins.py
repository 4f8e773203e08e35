"""How far the lines of some code are indented."""

from __future__ import annotations

from functools import cached_property

from dfyaudit.syntax.lines import Lines


class Margins:
    """Measures only when asked, and a file without errors never asks."""

    def __init__(self, code: str) -> None:
        self._code = code
        self._measured: dict[int, int] = {}

    @cached_property
    def _lines(self) -> Lines:
        return Lines(self._code)

    def at(self, offset: int) -> int:
        number, _ = self._lines.position(offset)
        if number not in self._measured:
            line = self._lines.line(number)
            self._measured[number] = len(line) - len(line.lstrip(" \t"))
        return self._measured[number]

    def begins_line(self, offset: int) -> bool:
        return self._lines.position(offset)[1] == self.at(offset)

    def is_left_of(self, offset: int, other: int) -> bool:
        return self.begins_line(offset) and self.at(offset) < self.at(other)
