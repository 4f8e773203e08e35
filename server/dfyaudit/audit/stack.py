"""Room for deep recursion, borrowed from the host program and given back."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")

_RECURSION_LIMIT = 20_000
_STACK_BYTES = 255 * 2**20  # Windows refuses 256 MiB. Only the pages that are touched take memory.

# The stages keep caches and solver contexts that two threads must not share, and are bound by the processor anyway.
_turn = threading.Lock()
_here = threading.local()


def with_deep_stack(work: Callable[[], T]) -> T:
    """Run analysis on a thread whose stack matches the recursion limit that it needs, one piece at a time."""
    if getattr(_here, "deep", False):
        return work()
    outcome: Future[T] = Future()

    def run() -> None:
        _here.deep = True
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    return outcome.result()
