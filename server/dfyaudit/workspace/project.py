"""dfyconfig.toml. We read it ourselves and never hand it to Dafny."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct, ValidationError, convert

from dfyaudit.workspace.files import absolute
from dfyaudit.workspace.globs import anchor, matches, matching_files
from dfyaudit.workspace.options import ALLOWED, flag
from dfyaudit.workspace.toml import PathText, SettingsError, files_above, read_toml

PROJECT_FILE = "dfyconfig.toml"
MAX_BASES = 32


class Project(Struct, frozen=True):
    path: Path
    options: tuple[str, ...]
    """Flags for `dafny verify`, all harmless."""
    includes: frozenset[str]
    excludes: frozenset[str]
    libraries: tuple[Path, ...]
    bases: tuple[Path, ...]

    def contains(self, file: Path) -> bool:
        return matches(file, self.includes) and not matches(file, self.excludes)

    def files(self) -> list[Path]:
        return [file for file in matching_files(self.includes) if not matches(file, self.excludes)]


def find_project(file: Path) -> Project | None:
    """The nearest project above the file that includes it. Raises SettingsError."""
    projects = map(read_project, files_above(file, PROJECT_FILE))
    return next((project for project in projects if project.contains(absolute(file))), None)


def library_files(project: Project) -> list[Path]:
    """The files that its `library` option stands for, without those they include. Raises SettingsError."""
    return list(_library_files(project, {project.path}))


def read_project(path: Path) -> Project:
    chain = _with_bases(path)
    includes: set[str] = set()
    excludes: set[str] = set()
    options: dict[str, tuple[object, Path]] = {}
    for origin, written in reversed(chain.items()):
        own_includes = {anchor(origin.parent, pattern) for pattern in written.includes or ()}
        own_excludes = {anchor(origin.parent, pattern) for pattern in written.excludes}
        includes = own_includes | (includes - own_excludes)
        excludes = own_excludes | (excludes - own_includes)
        options |= {name: (value, origin) for name, value in written.options.items()}
    if not includes and chain[path].includes is None:
        includes = {anchor(path.parent, "**/*.dfy")}
    libraries = _libraries(*options.pop("library", ([], path)))
    return Project(
        path=path,
        options=tuple(flag(name, *options[name]) for name in sorted(options) if name in ALLOWED),
        includes=frozenset(includes),
        excludes=frozenset(excludes),
        libraries=libraries,
        bases=tuple(chain)[1:],
    )


class _ProjectFile(Struct, forbid_unknown_fields=True):
    base: PathText | None = None
    includes: tuple[PathText, ...] | None = None
    excludes: tuple[PathText, ...] = ()
    options: dict[str, object] = {}


def _with_bases(path: Path) -> dict[Path, _ProjectFile]:
    chain: dict[Path, _ProjectFile] = {}
    while path not in chain and len(chain) <= MAX_BASES:
        written = chain[path] = read_toml(path, _ProjectFile)
        if written.base is None:
            return chain
        path = absolute(path.parent / written.base)
    raise SettingsError(f"{next(iter(chain))}: its chain of `base` projects does not end")


def _library_files(project: Project, seen: set[Path]) -> Iterator[Path]:
    for library in project.libraries:
        if library in seen:
            continue
        seen.add(library)
        if library.suffix == ".toml":
            inner = read_project(library)
            yield from _library_files(inner, seen)
            yield from inner.files()
        elif os.path.isdir(library):  # noqa: PTH112 (Path.is_dir raises where it may not look)
            yield from matching_files([anchor(library, "**/*.dfy")])
        else:
            yield library


def _libraries(value: object, origin: Path) -> tuple[Path, ...]:
    try:
        names = convert([value] if isinstance(value, str) else value, list[PathText])
    except ValidationError as error:
        raise SettingsError(f"{origin}: the option `library` takes a list of paths") from error
    return tuple(absolute(origin.parent / name) for name in names)
