"""The last guard against analysis that does not end. Budgets of steps are meant to end it long before."""

from __future__ import annotations

import ctypes
import threading
import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

DECLARATION_SECONDS = 20.0

_deadlines: dict[int, float] = {}
"""By thread."""
_lock = threading.Lock()


def in_time(work: Callable[[], T]) -> T | None:
    """None if the work had to be stopped. That takes another thread, which calls `stop_overdue` now and then."""
    thread = threading.get_ident()
    try:
        try:
            _deadlines[thread] = time.monotonic() + DECLARATION_SECONDS
            return work()
        finally:
            with _lock:
                _deadlines.pop(thread, None)
    except _Overdue:
        _deadlines.pop(thread, None)
        return None


def stop_overdue() -> None:
    with _lock:
        for thread, deadline in _deadlines.copy().items():
            if time.monotonic() > deadline:
                # Signals reach only the main thread, and cannot be borrowed from a host program.
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(_Overdue))


class _Overdue(BaseException):
    """Not an `Exception`, so that no stage takes it for a failure of its own and carries on."""
