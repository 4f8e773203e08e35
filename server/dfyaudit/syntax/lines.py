"""Offsets to lines and columns, and back. All count from 0, in code points unless an encoding is named."""

from __future__ import annotations

from bisect import bisect_right
from functools import lru_cache
from io import StringIO
from itertools import accumulate
from typing import Literal

Encoding = Literal["utf-8", "utf-16", "utf-32"]


class Lines:
    """The lines of one text. A place past the end of a line, or of the text, means that end."""

    def __init__(self, text: str) -> None:
        self.text = text
        # Not str.splitlines, which also breaks at form feeds and U+2028. The space makes an empty last line count.
        self._starts = [0, *accumulate(map(len, StringIO(text + " ", newline="")))][:-1]

    def __len__(self) -> int:
        return len(self._starts)

    def position(self, offset: int) -> tuple[int, int]:
        if not 0 <= offset <= len(self.text):
            offset = 0 if offset < 0 else len(self.text)
        line = bisect_right(self._starts, offset) - 1
        return line, offset - self._starts[line]

    def offset(self, line: int, column: int) -> int:
        if line >= len(self):
            return len(self.text)
        return self._starts[line] + min(column, len(self.line(line)))

    def line(self, number: int) -> str:
        """The text of a line, without its line end."""
        if number >= len(self):
            return ""
        end = self._starts[number + 1] if number + 1 < len(self) else None
        return self.text[self._starts[number] : end].rstrip("\r\n")

    def to_units(self, line: int, column: int, encoding: Encoding) -> int:
        """How many code units of the encoding come before the column."""
        before = self.line(line)[:column]
        return len(before) if before.isascii() else sum(_width(char, encoding) for char in before)

    def from_units(self, line: int, units: int, encoding: Encoding) -> int:
        """The column after that many code units; inside a character, that character's."""
        text = self.line(line)
        for column, char in enumerate(text):
            units -= _width(char, encoding)
            if units < 0:
                return column
        return len(text)


lines_of = lru_cache(maxsize=8)(Lines)
"""For a text that several stages locate things in."""


def _width(char: str, encoding: Encoding) -> int:
    code = ord(char)
    if encoding == "utf-8":
        return 1 + (code > 0x7F) + (code > 0x7FF) + (code > 0xFFFF)
    return 1 + (encoding == "utf-16" and code > 0xFFFF)
