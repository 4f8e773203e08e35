"""A file, with everything that Dafny would read beside it."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from dfyaudit.program.declarations import Source
from dfyaudit.syntax.tree import Span
from dfyaudit.workspace.project import Project


class LoadProblem(Struct, frozen=True):
    """Something that is missing from the program, at the `include` that asks for it."""

    path: str
    span: Span
    message: str


class Loaded(Struct, frozen=True, eq=False):
    root: Source
    sources: tuple[Source, ...]
    """The whole program, the root too; each file after those it includes. An unchanged file is the same object."""
    problems: tuple[LoadProblem, ...]
    project: Project | None
    options: tuple[str, ...]
    """The project's harmless flags for `dafny verify`."""
    watched: frozenset[str]
    """Every path whose change, creation or removal calls for loading again."""


class Loader:
    """Keep one: it remembers files, so loading again reads and parses only what changed."""

    def load(self, root: Path, overlays: Mapping[Path, str] | None = None, *, projects: bool = True) -> Loaded:
        """`overlays` are unsaved texts by absolute path; such a file need not exist. Without `projects`, no
        dfyconfig.toml is looked at. Raises UnreadableFile for the root alone, and SettingsError.
        """
        raise NotImplementedError
