"""Worker processes of our own. One that dies is replaced, and fails only the task that it held."""

from __future__ import annotations

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec
from multiprocessing.connection import wait
from multiprocessing.context import SpawnContext, SpawnProcess
from typing import Any

from pebble import ProcessPool

from dfyaudit.audit.stack import collect_seldom

_SAFE_PATH = "PYTHONSAFEPATH"
_spawning = threading.Lock()


@contextmanager
def worker_pool(workers: int) -> Iterator[ProcessPool]:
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


class _Spawner(SpawnContext):
    """Remembers the processes that it makes. Forking would copy the locks that the host's other threads hold."""

    def __init__(self) -> None:
        self.processes: list[SpawnProcess] = []

    def Process(self, *arguments: Any, **keywords: Any) -> SpawnProcess:  # type: ignore[override]
        self.processes.append(process := _Worker(*arguments, **keywords))
        return process

    def RLock(self) -> Any:
        with _isolated():  # The first lock starts a process that keeps track of locks.
            return super().RLock()


class _Worker(SpawnProcess):
    def start(self) -> None:
        with _isolated(), _interrupts_held():
            super().start()


@contextmanager
def _isolated() -> Iterator[None]:
    """A process that is spawned meanwhile runs nothing of the working folder, nor the host's script.

    It starts as `python -c`, which would import from the audited repository. Then it would run the main module again,
    unless that is a package's `__main__`, and a script that has no guard would start workers without end.
    """
    main = sys.modules["__main__"]
    with _spawning:
        spec, unsafe = getattr(main, "__spec__", None), not os.environ.get(_SAFE_PATH)
        try:
            main.__spec__, os.environ[_SAFE_PATH] = ModuleSpec("__main__", None), "1"
            yield
        finally:
            main.__spec__ = spec
            if unsafe:
                os.environ.pop(_SAFE_PATH, None)


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Ctrl-C reaches the whole process group. A worker inherits this mask, and leaves the matter to us."""
    if sys.platform == "win32":
        yield
        return
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _start_worker() -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            wait([parent.sentinel])
            os._exit(1)

    collect_seldom()
    threading.Thread(target=end_with_parent, daemon=True).start()
