"""Audits a text, or any number of files."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from contextlib import closing
from pathlib import Path

from msgspec import structs

from dfyaudit.audit.dispatch import dispatch
from dfyaudit.audit.grouping import grouped
from dfyaudit.audit.head_start import HeadStart
from dfyaudit.audit.layers import summarize
from dfyaudit.audit.options import Options, UsageError
from dfyaudit.audit.setup import setup_for
from dfyaudit.audit.storage import open_store, text_digest
from dfyaudit.audit.stored_reports import listings_of, stored_reports
from dfyaudit.audit.task import Task
from dfyaudit.report import FileReport, Report, Tool
from dfyaudit.verifier import DafnyUnavailable, Store, find_dafny
from dfyaudit.version import __version__
from dfyaudit.workspace import SettingsError, UnreadableFile, absolute, expand_paths


def audit_text(text: str, options: Options | None = None, *, path: str | Path | None = None) -> FileReport:
    """Audit a program held in a string, as if it were saved at `path`. Nothing is written there.

    Without a `path` it has the default settings and no project, and its includes start from the working folder.
    """
    options = options or Options()
    # The cache keeps proofs by path, and unrelated texts should not crowd one.
    setup = setup_for(path or f"{text_digest(text)}.dfy", options, saved=path is not None)
    setup = setup if path else structs.replace(setup, shown="<text>")
    store, overlays = open_store(options), {setup.path: text.removeprefix("\ufeff")}
    with HeadStart([setup], overlays, store) as head_start:
        task = structs.replace(_blank_task(options, store, head_start), setups=(setup,), overlays=overlays)
        (report,) = dispatch([task], runs=head_start.runs_of(task.dafny))
    return report


def audit_paths(
    paths: Iterable[str | Path] | str | Path,
    options: Options | None = None,
    *,
    executor: Executor | None = None,
    jobs: int | None = None,
    on_start: Callable[[int], None] | None = None,
    on_file: Callable[[FileReport], None] | None = None,
) -> Report:
    """Audit files, folders and `dfyconfig.toml` projects.

    The work goes to `executor`; or to `jobs` processes of our own, which are gone when this returns or is interrupted;
    or else it is done in this process. `on_start` is told the number of files, and `on_file` each report as it
    arrives, in the calling thread. A file that cannot be audited has a `problem`; a wrong path, option or settings file
    raises `UsageError`.
    """
    options = options or Options()
    try:
        files = expand_paths([paths] if isinstance(paths, str | Path) else paths, exclude=options.spec is None)
        setups = [setup_for(file, options) for file in files]
        listings = listings_of(setups)
    except (SettingsError, UnreadableFile) as error:
        raise UsageError(str(error)) from error
    store = open_store(options)
    reports: dict[str, FileReport] = {}

    def deliver(report: FileReport) -> None:
        reports[report.path] = report
        if on_file:
            on_file(report)

    if on_start:
        on_start(len(setups))
    with HeadStart([] if executor else setups, {}, store) as head_start:
        task = structs.replace(_blank_task(options, store, head_start), listings=listings)
        # A stored report would leave the folder of confirming programs empty.
        for stored in stored_reports(store, task, setups) if options.cache and not options.keep_confirmations else ():
            deliver(stored)
        waiting = [setup for setup in setups if setup.shown not in reports]
        groups = grouped(waiting) if task.dafny else [(setup,) for setup in waiting]
        tasks = [structs.replace(task, setups=group) for group in groups]
        with closing(dispatch(tasks, executor, jobs, head_start.runs_of(task.dafny))) as arriving:
            for report in arriving:
                deliver(report)

    ordered = tuple(reports[setup.shown] for setup in setups)
    tool = Tool(__version__, task.dafny.version if task.dafny else None)
    return Report(tool=tool, files=ordered, summary=summarize(ordered))


def _blank_task(options: Options, store: Store, head_start: HeadStart) -> Task:
    if not isinstance(options.cache, bool):
        options = structs.replace(options, cache=absolute(options.cache))
    if options.keep_confirmations:
        options = structs.replace(options, keep_confirmations=absolute(options.keep_confirmations))
    try:
        meanwhile = head_start.begin if options.verify else None
        dafny = find_dafny(options.dafny, store, meanwhile) if options.verify or options.confirm else None
        return Task(setups=(), options=options, dafny=dafny)
    except DafnyUnavailable as reason:
        return Task(setups=(), options=options, dafny=None, no_dafny=str(reason))
