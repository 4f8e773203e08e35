"""What a worker does between jobs, so that it need not do it in the middle of one."""

from __future__ import annotations

import ctypes
import gc
import sys
import threading

from dfyaudit.audit.stack import collect_seldom
from dfyaudit.solve import prepare_solver

_PAUSE_SECONDS = 0.03
_MOST_JOBS_WITHOUT_PAUSE = 4
_GROWTH_BEFORE_FULL_COLLECTION = 1.25


def do_chores(finished: threading.Event, busy: threading.Lock) -> None:
    """Never returns. Each job holds `busy`, and sets `finished`."""
    collect_seldom()
    jobs = blocks_set_aside = 0
    while finished.wait():
        finished.clear()
        jobs += 1
        paused = not finished.wait(_PAUSE_SECONDS) and not busy.locked()
        if paused or jobs >= _MOST_JOBS_WITHOUT_PAUSE:
            with busy:
                blocks_set_aside = _collect(blocks_set_aside)
                prepare_solver()
                _release_memory()
            jobs = 0


def _collect(blocks_set_aside: int) -> int:
    """Each edit leaves a program behind. What has lasted is set aside, so that most collections are brief."""
    gc.collect()
    if sys.getallocatedblocks() <= _GROWTH_BEFORE_FULL_COLLECTION * blocks_set_aside:
        return blocks_set_aside
    gc.unfreeze()
    gc.collect()
    gc.freeze()
    return sys.getallocatedblocks()


def _release_memory() -> None:
    """Each Z3 context has 16 MB of tables, and glibc would hold on to the holes that they leave."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
