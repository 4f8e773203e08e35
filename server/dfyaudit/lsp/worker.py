"""Long-lived processes that keep their caches between jobs, are replaced when they fail, and die with the server.

Each is a `ProcessPoolExecutor` of one, which unlike pebble's pool does not poll while it is idle.
"""

from __future__ import annotations

import asyncio
import itertools
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, CancelledError, Future, ProcessPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import TypeVar

T = TypeVar("T")

_CLOSING = "closing a worker"
_GRACE_SECONDS = 2.0


class Workers:
    """One process for each stage, so that a slow stage never holds up a quicker one."""

    def __init__(self) -> None:
        # Every stage has budgets of its own, and Dafny a deadline. These limits are only a last guard.
        self.quick = Worker(limit=60)
        self.search = Worker(limit=60, niceness=3)
        self.verifier = Worker(limit=None, niceness=10)
        self.batch = Worker(limit=None, niceness=10)

    def __enter__(self) -> Workers:
        self.quick.start()
        self.search.start()
        return self

    def __exit__(self, *_: object) -> None:
        for worker in (self.quick, self.search, self.verifier, self.batch):
            worker.stop()
        # An executor that is still closing when the interpreter exits can print a traceback.
        for thread in threading.enumerate():
            if thread.name == _CLOSING:
                thread.join(_GRACE_SECONDS)


class WorkerFailed(Exception):
    """The job took its process down with it twice, or passed the time limit."""


class Worker:
    """Runs jobs one at a time, in the order asked. Its `niceness`, which Dafny inherits, leaves the cores to others."""

    def __init__(self, limit: float | None, niceness: int = 0) -> None:
        self._limit, self._niceness = limit, niceness
        self._process: _Process | None = None
        self._turn = asyncio.Lock()

    def start(self) -> _Process:
        self._process = self._process or _Process(self._niceness)
        return self._process

    def stop(self) -> None:
        if self._process:
            self._process.close()
        self._process = None

    async def run(self, job: Callable[[], T]) -> T:
        """`job` must be picklable. Cancelling the caller sets the event that `cancellation` gives the job."""
        async with self._turn:
            # A process may have died of something else than this job, so the job gets a second one.
            for _ in range(2):
                process = self.start()
                try:
                    return await process.run(job, self._limit)
                except BrokenExecutor:
                    self.stop()
                except TimeoutError:
                    process.kill()
                    self.stop()
                    raise WorkerFailed(f"it took more than {self._limit} seconds") from None
            raise WorkerFailed("its worker process died")


class _Process:
    """The server's end of one process. The lifeline carries the numbers of cancelled jobs; closing it ends the process,
    and the operating system closes it however the server dies.
    """

    def __init__(self, niceness: int) -> None:
        context = multiprocessing.get_context("spawn")
        self._far_end, self._lifeline = context.Pipe(duplex=False)
        self._executor = ProcessPoolExecutor(1, context, initializer=_prepare, initargs=(self._far_end, niceness))
        self._pid = self._executor.submit(os.getpid)
        self._numbers = itertools.count()

    async def run(self, job: Callable[[], T], limit: float | None) -> T:
        number = next(self._numbers)
        future = self._executor.submit(_run, number, job)
        try:
            return await asyncio.wait_for(asyncio.wrap_future(future), limit)
        except asyncio.CancelledError:
            with suppress(OSError):
                self._lifeline.send(number)
            asyncio.get_running_loop().call_later(_GRACE_SECONDS, self._kill_unless_done, future)
            raise

    def kill(self) -> None:
        if self._pid.done() and not self._pid.exception():
            _kill_tree(self._pid.result())

    def close(self) -> None:
        self._lifeline.close()
        self._far_end.close()
        closing = threading.Thread(target=self._executor.shutdown, kwargs={"cancel_futures": True}, name=_CLOSING)
        closing.start()

    def _kill_unless_done(self, future: Future[T]) -> None:
        if not future.done():
            self.kill()


# The rest runs in the worker.

_cancellations: dict[int, threading.Event] = {}
_current = threading.Event()
_busy = threading.Lock()
_finished = threading.Event()


def cancellation() -> threading.Event:
    """Set once nobody waits for the running job any more."""
    return _current


def _prepare(lifeline: Connection, niceness: int) -> None:
    if sys.platform != "win32":
        os.nice(niceness)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_watch, args=(lifeline,), daemon=True).start()
    # Not at the top, where the server would wait for it before it could start the workers.
    from dfyaudit.lsp.chores import do_chores

    threading.Thread(target=do_chores, args=(_finished, _busy), daemon=True).start()


def _run(number: int, job: Callable[[], T]) -> T:
    global _current
    with _busy:
        _current = _cancellations.setdefault(number, threading.Event())
        try:
            if _current.is_set():
                raise CancelledError
            return job()
        finally:
            del _cancellations[number]
            _finished.set()


def _watch(lifeline: Connection) -> None:
    with suppress(EOFError, OSError):
        while True:
            _cancellations.setdefault(lifeline.recv(), threading.Event()).set()
    # A job that runs Dafny gets a moment to stop it and to remove its temporary files.
    _current.set()
    _busy.acquire(timeout=_GRACE_SECONDS / 2)
    _kill_tree(os.getpid())


def _kill_tree(pid: int) -> None:
    import psutil

    with suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in (*root.children(recursive=True), root):
            with suppress(psutil.Error):
                process.kill()
