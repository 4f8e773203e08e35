"""The files that PATH arguments stand for."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from dfyaudit.workspace.files import UnreadableFile, absolute
from dfyaudit.workspace.globs import anchor, matches, matching_files
from dfyaudit.workspace.project import read_project
from dfyaudit.workspace.settings import find_settings


def expand_paths(arguments: Iterable[str | Path], *, exclude: bool = True) -> list[Path]:
    """Each file once, in a stable order, spelt as its argument was (so relative stays relative).

    The `exclude` setting thins out folders and projects, never a file that is named; pass `exclude=False` where the
    settings are not believed. Raises UnreadableFile for an argument that does not exist, and SettingsError.
    """
    files: dict[Path, Path] = {}
    for argument in map(Path, arguments):
        for file in _expand(argument, exclude):
            files.setdefault(absolute(file), file)
    return list(files.values())


def _expand(argument: Path, exclude: bool) -> Iterable[Path]:
    if not os.path.lexists(argument):
        raise UnreadableFile(argument, "there is no such file or folder")
    if argument.is_dir():
        folder, found = argument, matching_files([anchor(argument, "**/*.dfy")])
    elif argument.suffix == ".toml":
        folder, found = argument.parent, read_project(absolute(argument)).files()
    else:
        return [argument]
    start = absolute(folder)
    kept = _not_excluded(found) if exclude else found
    return [Path(os.path.normpath(folder / os.path.relpath(file, start))) for file in kept]


def _not_excluded(files: Iterable[Path]) -> Iterator[Path]:
    patterns: dict[Path, tuple[str, ...]] = {}
    for file in files:
        if file.parent not in patterns:
            patterns[file.parent] = find_settings(file).exclude
        if not matches(file, patterns[file.parent]):
            yield file
