"""Worker processes of our own. One that dies is replaced, and fails only the task that it held."""

from __future__ import annotations

import multiprocessing
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.connection import wait

from pebble import ProcessPool

from dfyaudit.audit.stack import collect_seldom

_SAFE_PATH = "PYTHONSAFEPATH"


@contextmanager
def worker_pool(workers: int) -> Iterator[ProcessPool]:
    # A worker starts as `python -c`, which would import from the working folder: that of the audited repository.
    unsafe = not os.environ.get(_SAFE_PATH)
    os.environ[_SAFE_PATH] = "1"
    # Forking would copy the locks that the host's other threads hold.
    pool = ProcessPool(workers, initializer=_start_worker, context=multiprocessing.get_context("spawn"))
    try:
        yield pool
    finally:
        pool.stop()  # type: ignore[no-untyped-call]
        pool.join()
        if unsafe:
            os.environ.pop(_SAFE_PATH, None)


def _start_worker() -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            wait([parent.sentinel])
            os._exit(1)

    collect_seldom()
    threading.Thread(target=end_with_parent, daemon=True).start()
