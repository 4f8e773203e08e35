"""The audit of a few files that belong together: the piece of work that goes to an executor."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from pathlib import Path

from msgspec import Struct, field

from dfyaudit.audit.options import Options
from dfyaudit.audit.runs import Runs
from dfyaudit.audit.setup import Setup
from dfyaudit.audit.storage import open_store
from dfyaudit.report import FileReport
from dfyaudit.verifier import Dafny
from dfyaudit.workspace import UnreadableFile, read_text


class Task(Struct, frozen=True, kw_only=True):
    """It holds absolute paths only, since a worker may have another working folder."""

    setups: tuple[Setup, ...]
    options: Options
    dafny: Dafny | None
    no_dafny: str | None = None
    """Why there is no Dafny, when one was wanted."""
    overlays: dict[Path, str] = {}
    cores: int | None = None
    listings: dict[Path, str] = {}
    """For each project, a digest of which files it had when the batch began."""
    nonce: bytes = field(default_factory=lambda: os.urandom(16))
    """Dask answers a call that it has seen from memory, though the files may have changed."""


def run_task(task: Task) -> list[FileReport]:
    return list(reports_of(task))


def reports_of(task: Task) -> Iterator[FileReport]:
    """One for each file, in any order."""
    store = open_store(task.options)
    with Runs(task.dafny, store, task.cores) if task.dafny else nullcontext() as runs:
        if runs and task.options.verify:
            first = task.setups[0]
            with suppress(UnreadableFile):
                runs.start_early(first, task.overlays[first.path] if task.overlays else read_text(first.path))
        # Loading the analysis takes a tenth of a second, which a cached report saves and a running Dafny hides.
        from dfyaudit.audit.pipeline import audit_files

        yield from audit_files(task, store, runs)
