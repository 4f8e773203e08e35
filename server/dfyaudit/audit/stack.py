"""Room for analysis, borrowed from the host program and given back."""

from __future__ import annotations

import gc
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from contextlib import contextmanager
from typing import TypeVar

from dfyaudit.audit.deadline import stop_overdue
from dfyaudit.background import in_background

T = TypeVar("T")

_RECURSION_LIMIT = 20_000
_STACK_BYTES = 128 * 2**20
_WATCH_SECONDS = 0.25
# Analysis builds many objects that stay, and each collection would walk them in vain.
_ALLOCATIONS_PER_COLLECTION = 50_000

# The stages keep caches that two threads must not share, and are bound by the processor anyway.
_turn = threading.Lock()
_here = threading.local()


def with_deep_stack(work: Callable[[], T]) -> T:
    """Run a piece of analysis on a thread that can recurse deeply. Pieces from different threads take turns."""
    if getattr(_here, "deep", False):
        return work()

    def run() -> T:
        _here.deep = True
        with _turn, _interpreter_tuned():
            return work()

    outcome = in_background(run, _STACK_BYTES)
    while not wait([outcome], _WATCH_SECONDS).done:
        stop_overdue()
    return outcome.result()


def collect_seldom() -> None:
    """For the start of a process that is ours alone. It more than halves the slowest edits of a large file."""
    if gc.get_threshold()[0]:
        gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)


@contextmanager
def _interpreter_tuned() -> Iterator[None]:
    limit, thresholds = sys.getrecursionlimit(), gc.get_threshold()
    sys.setrecursionlimit(_RECURSION_LIMIT)
    collect_seldom()
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        sys.setrecursionlimit(limit)
