"""`// dfyaudit: allow CODE -- reason`"""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec import Struct

from dfyaudit.syntax.lines import lines_of
from dfyaudit.syntax.outline import Outline, flatten

_ALLOW = re.compile(r"//+\s*dfyaudit:\s*allow\s+(\w[\w-]*(?:\s*,\s*\w[\w-]*)*)")
_CODE = re.compile(r"\S")


class Allowance(Struct, frozen=True):
    """Hides the findings with these codes that start in this part of the file."""

    codes: tuple[str, ...]
    start: int
    end: int

    def covers(self, code: str, offset: int) -> bool:
        return code in self.codes and self.start <= offset < self.end


def allowances_in(outline: Outline) -> Iterator[Allowance]:
    """After code, a comment covers its line. Alone, it covers the next line, or the declaration that starts there."""
    written = [(comment, found[1]) for comment in outline.comments if (found := _ALLOW.match(comment.text))]
    if not written:
        return
    lines = lines_of(outline.text)
    ends: dict[int, int] = {}
    for entry in flatten(outline.entries):
        for offset in (entry.offset, entry.offset + entry.decl.name_span.start):
            ends.setdefault(lines.position(offset)[0], entry.end)

    for comment, codes in written:
        first, column = lines.position(comment.span.start)
        last, end = first, 0
        if not lines.line(first)[:column].strip() and (following := _CODE.search(outline.code, comment.span.end)):
            last, _ = lines.position(following.start())
            if last in ends:
                end = ends[last]
                # Its examples stand in the same block of comments, perhaps higher up.
                while first and lines.line(first - 1).lstrip().startswith("//"):
                    first -= 1
        named = tuple(code.strip() for code in codes.split(","))
        yield Allowance(named, lines.offset(first, 0), end or lines.offset(last + 1, 0))
