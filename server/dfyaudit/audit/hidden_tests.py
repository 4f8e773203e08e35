"""Tests from another file, made ready to be linked with the program that they test."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import structs

from dfyaudit.program import Source
from dfyaudit.syntax.outline import Entry
from dfyaudit.syntax.tree import RoutineDecl


def test_sources(tests: Sequence[Source], program: Sequence[Source], root: Source) -> tuple[Source, ...]:
    """`tests` is a test file after its includes. Whatever of the program they include or repeat is left out.

    So a test that includes a reference solution, or stands in a copy of it, calls the audited program instead.
    """
    declared = [entry for source in program for entry in source.outline.entries]
    paths = {source.path for source in program}
    *included, test_file = tests
    others = [found for found in included if found.path not in paths and Path(found.path).name != Path(root.path).name]
    return tuple(
        Source(source.path, structs.replace(source.outline, entries=tuple(_new(source.outline.entries, declared))))
        for source in (*others, test_file)
    )


def _new(entries: Sequence[Entry], declared: Sequence[Entry]) -> Iterator[Entry]:
    names = {entry.decl.name for entry in declared}
    for entry in entries:
        if entry.decl.name not in names or _is_test(entry):
            yield entry


def _is_test(entry: Entry) -> bool:
    decl = entry.decl
    marked = any(attribute.name in ("test", "Test") for attribute in decl.attributes)
    return isinstance(decl, RoutineDecl) and (marked or decl.name == "Main")
