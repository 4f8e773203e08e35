"""Joins parsed files into one program."""

from __future__ import annotations

from collections.abc import Sequence

from dfyaudit.program.declarations import Declaration, Source


def link(sources: Sequence[Source]) -> Program:
    return Program(sources)


class Program:
    def __init__(self, sources: Sequence[Source]) -> None:
        self.sources = tuple(sources)
        self.declarations: dict[str, Declaration] = {}
        """By key, with the copies that refinement makes."""

    def declared_in(self, source: Source) -> list[Declaration]:
        """In the order of the text, without copies."""
        return [found for found in self.declarations.values() if found.source is source and not found.copied]
