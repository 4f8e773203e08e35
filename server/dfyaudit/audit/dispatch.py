"""Gets tasks done, here or in other processes, so that whatever one file does to its worker costs only that file."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, as_completed

from msgspec import structs

from dfyaudit.audit.options import UsageError
from dfyaudit.audit.runs import Runs
from dfyaudit.audit.task import Task, reports_of, run_task
from dfyaudit.report import FileReport

_Failure = tuple[Task, BaseException]
_Attempt = Generator[FileReport, None, list[_Failure]]


def dispatch(
    tasks: Sequence[Task], executor: Executor | None = None, jobs: int | None = None, runs: Runs | None = None
) -> Generator[FileReport, None, None]:
    """Each file's report, as it arrives. Closing the generator gives up the rest. `runs` serve only here."""
    if executor:
        # One dead worker can break a whole executor, and the files that were lost with it are not to blame.
        failures = yield from _submitted(tasks, lambda task: executor.submit(run_task, task))
        retries = [task for task, _ in failures]
    elif jobs and sum(len(task.setups) for task in tasks) > 1:
        failures = yield from _in_own_processes(tasks, jobs)
        yield from _blamed([failure for failure in failures if len(failure[0].setups) == 1])
        retries = [task for task, _ in failures if len(task.setups) > 1]
    else:
        yield from _here(tasks, runs)
        return
    if retries:
        singly = [structs.replace(task, setups=(setup,)) for task in retries for setup in task.setups]
        yield from _blamed((yield from _in_own_processes(singly, jobs or usable_cores())))


def usable_cores() -> int:
    """In a container they can be far fewer than the machine has."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _here(tasks: Sequence[Task], runs: Runs | None = None) -> Iterator[FileReport]:
    for task in tasks:
        waiting = {setup.shown: setup for setup in task.setups}
        try:
            for report in reports_of(task, runs):
                del waiting[report.path]
                yield report
        except Exception as error:
            if len(task.setups) == 1:
                yield from _blamed([(task, error)])
            else:
                yield from _here([structs.replace(task, setups=(setup,)) for setup in waiting.values()])


def _in_own_processes(tasks: Sequence[Task], jobs: int) -> _Attempt:
    from dfyaudit.audit.workers import worker_pool

    workers = min(jobs, len(tasks))
    if workers > 1:
        # Solvers that compete for the processor run into their time limits.
        cores = max(1, usable_cores() // workers)
        tasks = [task if task.setups[0].project else structs.replace(task, cores=cores) for task in tasks]
    with worker_pool(workers) as pool:
        failures = yield from _submitted(tasks, lambda task: pool.schedule(run_task, [task]))
    if len(tasks) == 1:
        return failures
    # A worker that dies while it takes its task breaks the pool. Halving finds the task, if it was the cause.
    lost = [task for task, error in failures if isinstance(error, BrokenExecutor)]
    failures = [(task, error) for task, error in failures if not isinstance(error, BrokenExecutor)]
    for half in filter(None, (lost[: len(lost) // 2], lost[len(lost) // 2 :])):
        failures += yield from _in_own_processes(half, jobs)
    return failures


def _submitted(tasks: Sequence[Task], submit: Callable[[Task], Future[list[FileReport]]]) -> _Attempt:
    futures: dict[Future[list[FileReport]], Task] = {}
    failures: list[_Failure] = []
    try:
        for task in tasks:
            try:
                futures[submit(task)] = task
            except BrokenExecutor as error:
                failures.append((task, error))
        for future in as_completed(futures):
            if failure := future.exception():
                failures.append((futures[future], failure))
            else:
                yield from future.result()
    finally:
        for future in futures:
            future.cancel()
    return failures


def _blamed(failures: list[_Failure]) -> Iterator[FileReport]:
    for task, error in failures:
        if isinstance(error, UsageError):
            raise error
        problem = f"dfyaudit failed on this file: {type(error).__name__}: {error}"
        yield FileReport(path=task.setups[0].shown, parsed=False, problem=problem)
