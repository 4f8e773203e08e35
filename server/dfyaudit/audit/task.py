"""The audit of a few files that belong together: the piece of work that goes to an executor."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from msgspec import Struct, field

from dfyaudit.audit.options import Options
from dfyaudit.audit.runs import Runs
from dfyaudit.audit.setup import Setup
from dfyaudit.audit.storage import open_store
from dfyaudit.report import FileReport
from dfyaudit.verifier import Dafny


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


def reports_of(task: Task, runs: Runs | None = None) -> Iterator[FileReport]:
    """One for each file, in any order. `runs` may have been begun for it already."""
    store = open_store(task.options)
    with ExitStack() as stack:
        if task.dafny and runs is None:
            runs = stack.enter_context(Runs(task.dafny, store, task.cores))
        if runs and task.options.verify:
            runs.start_early(task.setups[0], task.overlays)
        # Loading the analysis takes a tenth of a second, which a cached report saves and a running Dafny hides.
        # A run loads the parser too, and two threads deadlock if one starts at a package and one at its modules.
        import dfyaudit.syntax  # noqa: F401
        from dfyaudit.audit.pipeline import audit_files

        yield from audit_files(task, store, runs)
