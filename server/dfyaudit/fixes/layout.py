"""Edits that keep a file's indentation, line ends and comments. Spans here count from the file's start."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from dfyaudit.fixes.fix import Edit
from dfyaudit.program.declarations import Routine
from dfyaudit.syntax import tokens, tree
from dfyaudit.syntax.lines import Lines
from dfyaudit.syntax.tree import Span


class Layout:
    def __init__(self, text: str) -> None:
        self.text, self._lines = text, Lines(text)
        self.newline = line_end(text)

    def lines_above(self, offset: int, lines: Sequence[str]) -> Edit:
        """Whole lines above the one that holds the offset, indented like it."""
        start, margin = self._line(offset).start, self.margin(offset)
        return Edit(Span(start, start), "".join((line and margin + line) + self.newline for line in lines))

    def declaration_above(self, routine: Routine, lines: Sequence[str]) -> Edit:
        """Above the comments that introduce the routine, since those may hold its examples."""
        start = routine.entry.offset
        if not self._begins_line(start):
            return Edit(Span(start, start), (self.newline + self.margin(start)).join([*lines, ""]))
        top = self._line(start).start
        while top and (comment := self._comment_ending(self._line(top - 1))) is not None:
            top = comment
        return Edit(Span(top, top), self.lines_above(start, [*lines, ""]).text)

    def ensures(
        self, routine: Routine, conditions: Sequence[str], replacing: Sequence[tree.Clause] = (), *, moved: bool = False
    ) -> list[Edit]:
        """New clauses where the first of the replaced ones stands, or else after the routine's last `ensures`.

        Comments in the replaced ones go above the new, unless they have `moved` elsewhere with their expression.
        """
        offset, clauses = routine.entry.offset, [f"ensures {condition}" for condition in conditions]
        separator = self.newline + self._clause_margin(routine)
        if replacing:
            spans = [clause.span.shifted(offset) for clause in replacing]
            gaps = [gap for span in spans for gap in self._gaps(span)]
            if moved:
                gone = {gap for each in replacing for gap in self._gaps(each.expressions[0].span.shifted(offset))}
                gaps = [gap for gap in gaps if gap not in gone]
                ends = (len(self.remark(routine, clause)) for clause in replacing)
                spans = [Span(span.start, span.end + more) for span, more in zip(spans, ends, strict=True)]
            comments = filter(None, (gap.of(self.text).strip() for gap in gaps))
            return [Edit(spans[0], separator.join([*comments, *clauses])), *map(self._removal, self._merged(spans[1:]))]
        written = routine.syntax.clauses
        before = [c for c in written if c.keyword == "ensures"] or [c for c in written if c.keyword != "decreases"]
        end = offset + (before[-1].span if before else routine.syntax.signature_span).end
        added, rest = separator + separator.join(clauses), Span(end, self._line(end).end)
        if re.fullmatch(r"\s*(/\*((?!\*/).)*\*/\s*)*(//.*)?", rest.of(self.text)):
            return [Edit(Span(rest.end, rest.end), added)]
        gap = len(rest.of(self.text)) - len(rest.of(self.text).lstrip())
        brace = self.text[end + gap] == "{"
        return [Edit(Span(end, end + gap), added + (self.newline + self.margin(offset) if brace else separator))]

    def remark(self, routine: Routine, clause: tree.Clause) -> str:
        """The `//` comment that follows the clause on its line, with the space before it."""
        end = routine.entry.offset + clause.span.end
        rest = self.text[end : self._line(end).end]
        return rest if rest.lstrip().startswith("//") else ""

    def step(self, routine: Routine) -> str:
        """One level of indentation, as the routine has it."""
        margin = self.margin(routine.entry.offset)
        inner = re.findall(r"[\r\n]([ \t]+)\S", routine.entry.text)
        return next((found[len(margin) :] for found in inner if len(found) > len(margin)), "  ")

    def margin(self, offset: int) -> str:
        line = self._line(offset).of(self.text)
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _gaps(self, span: Span) -> list[Span]:
        """What lies between its tokens."""
        pairs = pairwise(tokens(span.of(self.text)))
        return [Span(one.span.end, other.span.start).shifted(span.start) for one, other in pairs]

    def _clause_margin(self, routine: Routine) -> str:
        offset = routine.entry.offset
        starts = (offset + clause.span.start for clause in reversed(routine.syntax.clauses))
        return next(map(self.margin, filter(self._begins_line, starts)), self.margin(offset) + self.step(routine))

    def _merged(self, spans: list[Span]) -> list[Span]:
        """Neighbours on one line become one, since each removal takes some of the space around it."""
        merged = spans[:1]
        for span in spans[1:]:
            is_next = not self.text[merged[-1].end : span.start].strip(" \t")
            merged.append(Span(merged.pop().start, span.end) if is_next else span)
        return merged

    def _removal(self, span: Span) -> Edit:
        """With its lines, if it has them to itself."""
        if not self._begins_line(span.start):
            return Edit(Span(len(self.text[: span.start].rstrip(" \t")), span.end), "")
        end = self._line(span.end).end
        if rest := self.text[span.end : end].lstrip():
            return Edit(Span(span.start, end - len(rest)), "")
        following = self._lines.offset(self._lines.position(span.end)[0] + 1, 0)
        return Edit(Span(self._line(span.start).start, following), "")

    def _comment_ending(self, line: Span) -> int | None:
        """Where the comment starts that ends with this line, if it has its lines to itself."""
        text = line.of(self.text).strip()
        if not text.endswith("*/"):
            return line.start if text.startswith("//") else None
        opening = self.text.rfind("/*", 0, line.end)
        plain = opening >= 0 and self._begins_line(opening) and self.text.count("*/", opening, line.end) == 1
        return self._line(opening).start if plain else None

    def _begins_line(self, offset: int) -> bool:
        return offset - self._line(offset).start == len(self.margin(offset))

    def _line(self, offset: int) -> Span:
        number, _ = self._lines.position(offset)
        start = self._lines.offset(number, 0)
        return Span(start, start + len(self._lines.line(number)))


def line_end(text: str) -> str:
    return found[0] if (found := re.search(r"\r\n?|\n", text)) else "\n"
