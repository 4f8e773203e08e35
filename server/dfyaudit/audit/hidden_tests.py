"""Tests from another file, made ready to be linked with the program that they test."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from msgspec import structs

from dfyaudit.program import Source
from dfyaudit.syntax import tokens
from dfyaudit.syntax.outline import Entry, flatten
from dfyaudit.syntax.tree import ImportDecl, ModuleDecl, RoutineDecl, TypeDecl


def test_sources(tests: Sequence[Source], program: Sequence[Source], root: Source) -> tuple[Source, ...]:
    """`tests` is a test file after its includes. Whatever of the program they include or repeat is left out.

    So a test that includes a reference solution, or stands in a copy of it, calls the audited program instead.
    """
    declared = [entry for source in program for entry in source.outline.entries]
    imported = set(filter(None, map(_imported, declared)))
    paths = {source.path for source in program}
    *included, test_file = tests
    others = [found for found in included if found.path not in paths and Path(found.path).name != Path(root.path).name]

    def pruned(source: Source) -> Source:
        # A name that is imported twice into one module means nothing.
        unshared = [entry for entry in source.outline.entries if _imported(entry) not in imported]
        entries = _new(unshared, declared, with_tests=source is test_file)
        return Source(source.path, structs.replace(source.outline, entries=tuple(entries)))

    return tuple(map(pruned, (*others, test_file)))


def redefined(test_file: Source, program: Sequence[Source], tasks: Collection[str]) -> list[str]:
    """The names that the tests use and define, and that the program defines differently though no task asks for them.

    The program's definition would win, so it could choose the expected results.
    """
    entries = test_file.outline.entries
    used = {word for entry in flatten(entries) if _is_test(entry) for word in entry.words}
    theirs = {entry.decl.name: entry for source in program for entry in source.outline.entries}
    return [
        name
        for entry in entries
        if (name := entry.decl.name) in used and name in theirs and name not in tasks
        if not (isinstance(entry.decl, ModuleDecl | TypeDecl) or _is_method(entry))
        if _spelling(entry) != _spelling(theirs[name])
    ]


def _new(entries: Sequence[Entry], declared: Sequence[Entry], *, with_tests: bool) -> Iterator[Entry]:
    theirs = {entry.decl.name: entry for entry in declared}
    for entry in entries:
        decl = entry.decl
        if decl.name not in theirs or isinstance(decl, ImportDecl) or (with_tests and _is_test(entry)):
            yield entry
        elif with_tests and isinstance(decl, ModuleDecl) and any(map(_is_test, flatten(entry.members))):
            # A module cannot be declared twice, so the tests get one of their own that opens the program's.
            name = decl.name.rpartition(".")[2]
            opening = ImportDecl(
                decl.name, name=name, name_span=decl.span, modifiers=frozenset({"opened"}), span=decl.span
            )
            members = _new(entry.members, theirs[decl.name].members, with_tests=True)
            header = ModuleDecl(name=decl.name + "'Tests", name_span=decl.name_span, span=decl.span)
            yield structs.replace(
                entry, decl=header, members=(structs.replace(entry, decl=opening, members=()), *members)
            )


def _imported(entry: Entry) -> str | None:
    return entry.decl.name if isinstance(entry.decl, ImportDecl) else None


def _is_method(entry: Entry) -> bool:
    return isinstance(entry.decl, RoutineDecl) and entry.decl.kind in ("method", "lemma")


def _is_test(entry: Entry) -> bool:
    match entry.decl:
        case RoutineDecl(kind="method", parameters=(), results=()) | RoutineDecl(name="Main"):
            return True
    return any(attribute.name in ("test", "Test") for attribute in entry.decl.attributes)


def _spelling(entry: Entry) -> list[str]:
    return [token.text for token in tokens(entry.text)]
