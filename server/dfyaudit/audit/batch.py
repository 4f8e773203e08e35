"""Audits a text, or any number of files."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from pathlib import Path

from dfyaudit.audit.options import Options
from dfyaudit.report import FileReport, Report


def audit_text(text: str, options: Options | None = None, *, path: str | Path | None = None) -> FileReport:
    """Audit a program held in a string, as if it were saved at `path`. Nothing is written there."""
    raise NotImplementedError


def audit_paths(
    paths: Iterable[str | Path],
    options: Options | None = None,
    *,
    executor: Executor | None = None,
    jobs: int = 1,
    on_start: Callable[[int], None] | None = None,
    on_file: Callable[[FileReport], None] | None = None,
) -> Report:
    """Audit files, folders and `dfyconfig.toml` projects.

    The work goes to `executor`, or else to `jobs` processes of our own, which are gone when this returns or is
    interrupted. `on_start` is told the number of files, and `on_file` each report as it arrives, in the calling thread.
    A file that cannot be audited has a `problem`; a wrong path, option or settings file raises `UsageError`.
    """
    raise NotImplementedError
