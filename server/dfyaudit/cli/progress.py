"""The progress bar."""

from __future__ import annotations

import sys
from contextlib import ExitStack
from typing import TYPE_CHECKING

from dfyaudit.report import FileReport

if TYPE_CHECKING:
    from rich.progress import Progress


class ProgressBar(ExitStack):
    """Drawn on standard error, if that is a terminal and there are several files, and wiped on leaving."""

    _bar: Progress | None = None

    def start(self, files: int) -> None:
        if files < 2 or not sys.stderr.isatty():
            return
        from rich import progress
        from rich.console import Console

        columns = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn())
        bar = progress.Progress(
            "Auditing", *columns, console=Console(stderr=True), transient=True, refresh_per_second=4
        )
        bar.add_task("", total=files)
        self._bar = self.enter_context(bar)

    def advance(self, _file: FileReport) -> None:
        if self._bar:
            self._bar.advance(self._bar.task_ids[0])
