"""Worker processes of our own. One that dies is replaced, and fails only the task that it held."""

from __future__ import annotations

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.connection import wait
from multiprocessing.context import SpawnContext, SpawnProcess
from typing import Any

from pebble import ProcessPool

from dfyaudit.audit.stack import collect_seldom

_SAFE_PATH = "PYTHONSAFEPATH"


@contextmanager
def worker_pool(workers: int) -> Iterator[ProcessPool]:
    # A worker starts as `python -c`, which would import from the working folder: that of the audited repository.
    unsafe = not os.environ.get(_SAFE_PATH)
    os.environ[_SAFE_PATH] = "1"
    context = _Spawner()
    pool = ProcessPool(workers, initializer=_start_worker, context=context)
    try:
        yield pool
    finally:
        pool.stop()  # type: ignore[no-untyped-call]
        # Joining removes the pool's locks before its workers, and one that is still starting would print a traceback.
        for process in context.processes:
            if process.pid:
                process.terminate()
        pool.join()
        if unsafe:
            os.environ.pop(_SAFE_PATH, None)


class _Spawner(SpawnContext):
    """Remembers the processes that it makes. Forking would copy the locks that the host's other threads hold."""

    def __init__(self) -> None:
        self.processes: list[SpawnProcess] = []

    def Process(self, *arguments: Any, **keywords: Any) -> SpawnProcess:  # type: ignore[override]
        self.processes.append(process := _Worker(*arguments, **keywords))
        return process


class _Worker(SpawnProcess):
    if sys.platform != "win32":

        def start(self) -> None:
            """Ctrl-C reaches the whole process group. A worker inherits this mask, and leaves the matter to us."""
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            try:
                super().start()
            finally:
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _start_worker() -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            wait([parent.sentinel])
            os._exit(1)

    collect_seldom()
    threading.Thread(target=end_with_parent, daemon=True).start()
