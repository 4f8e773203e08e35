"""A file, with everything that Dafny would read beside it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path

from msgspec import Struct

from dfyaudit.program.declarations import Source
from dfyaudit.syntax.tree import Span
from dfyaudit.workspace.files import UnreadableFile, absolute
from dfyaudit.workspace.project import PROJECT_FILE, Project, find_project, library_files
from dfyaudit.workspace.sources import Sources

MAX_INCLUDE_DEPTH = 200


class LoadProblem(Struct, frozen=True):
    """Something that is missing from the program, at the `include` that asks for it or else at the root's start."""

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
    """The paths whose change, creation or removal calls for loading again. So does a new file in the project."""


class Loader:
    """Keep one: it remembers files, so loading again reads and parses only what changed."""

    def __init__(self) -> None:
        self._sources = Sources()

    def load(self, root: Path, overlays: Mapping[Path, str] | None = None, *, projects: bool = True) -> Loaded:
        """`overlays` are unsaved texts by absolute path; such a file need not exist. Without `projects`, no
        dfyconfig.toml is looked at. Raises UnreadableFile for the root alone, and SettingsError.
        """
        root = absolute(root)
        project = find_project(root) if projects else None
        own = [root, *(project.files() if project else ())]
        walk = _Walk(self._sources, overlays or {}, own=frozenset(own))
        settings_files = [folder / PROJECT_FILE for folder in root.parents] if projects else []
        if project:
            settings_files += project.bases
            # Libraries go first, because a file that a library includes is part of that library.
            walk.add_all(library_files(project), asker=root, library=True)
        source = walk.add(root, library=False)
        walk.add_all(own, asker=root, library=False)
        return Loaded(
            root=source,
            sources=tuple(walk.ordered),
            problems=tuple(walk.problems),
            project=project,
            options=project.options if project else (),
            watched=frozenset(map(str, [*walk.wanted, *settings_files])),
        )


class _Walk:
    """Follows includes depth first. Dafny reads a file once however often it is included, so a cycle is no fault."""

    def __init__(self, sources: Sources, overlays: Mapping[Path, str], own: frozenset[Path]) -> None:
        self._sources = sources
        self._overlays = overlays
        self._own = own
        self._seen: dict[Path, Source] = {}
        self.wanted: set[Path] = set()
        self.ordered: list[Source] = []
        self.problems: list[LoadProblem] = []

    def add(self, path: Path, library: bool, depth: int = 0) -> Source:
        if path in self._seen:
            return self._seen[path]
        self.wanted.add(path)
        if depth > MAX_INCLUDE_DEPTH:
            raise UnreadableFile(path, f"includes are nested more than {MAX_INCLUDE_DEPTH} deep")
        # A project gains no trust for its own files by also calling them a library.
        library = library and path not in self._own
        source = self._seen[path] = self._sources.get(path, self._overlays.get(path), library)
        for include in source.outline.includes:
            try:
                self.add(absolute(path.parent / include.path), library, depth + 1)
            except UnreadableFile as error:
                message = f'cannot read the included file "{include.path}": {error.reason}'
                self.problems.append(LoadProblem(source.path, include.span, message))
        self.ordered.append(source)
        return source

    def add_all(self, paths: Iterable[Path], asker: Path, library: bool) -> None:
        for path in paths:
            try:
                self.add(path, library)
            except UnreadableFile as error:
                self.problems.append(LoadProblem(str(asker), Span(0, 0), f"the project is incomplete: {error}"))
