"""Whole reports in the cache. Finding one parses nothing and starts no Dafny."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from dfyaudit.audit.setup import Setup
from dfyaudit.audit.storage import digest, recall, remember, text_digest
from dfyaudit.audit.task import Task
from dfyaudit.report import FileReport
from dfyaudit.verifier import Store
from dfyaudit.workspace import UnreadableFile, library_files, read_text

if TYPE_CHECKING:
    from dfyaudit.audit.unit import Unit


class _Stored(Struct):
    inputs: dict[str, str | None]
    """The digest of each Dafny file that was looked for. Settings and projects are in the key."""
    report: FileReport


def stored_reports(store: Store, task: Task, setups: Sequence[Setup]) -> Iterator[FileReport]:
    """Those whose inputs have not changed."""

    @cache
    def present(path: str) -> str | None:
        try:
            return text_digest(read_text(Path(path)))
        except UnreadableFile:
            return None

    for setup in setups:
        stored = recall(store, _key(task, setup), _Stored)
        if stored and all(present(path) == then for path, then in stored.inputs.items()):
            yield stored.report


def store_report(store: Store, task: Task, unit: Unit, report: FileReport) -> None:
    # Of the texts that were audited: the files may have changed since.
    read = {source.path: text_digest(source.outline.text) for source in unit.read}
    absent = dict.fromkeys(path for path in unit.watched if not path.endswith(".toml"))
    remember(store, _key(task, unit.setup), _Stored(absent | read, report))


def listings_of(setups: Sequence[Setup]) -> dict[Path, str]:
    """A file that joins a project, or one of its libraries, changes the program without changing any input."""
    projects = {setup.project for setup in setups if setup.project}
    return {project.path: digest(project.files(), library_files(project)) for project in projects}


def _key(task: Task, setup: Setup) -> str:
    dafny = task.dafny.identity if task.dafny else task.no_dafny
    project = setup.project and (setup.project.path, setup.flags, task.listings[setup.project.path])
    places = setup.shown, setup.path, setup.spec, setup.tests
    asked = task.options.verify, task.options.confirm
    return "report:" + digest(_installation(), dafny, project, places, setup.settings, asked)


@cache
def _installation() -> str:
    """Two builds of dfyaudit can have one version number."""
    package = Path(__file__).parent.parent
    return digest(sorted((file.name, file.stat().st_mtime_ns) for file in package.rglob("*.py")))
