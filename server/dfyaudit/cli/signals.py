"""Stopping on request."""

from __future__ import annotations

import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

_STOPS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]
_CLEANING_SECONDS = 10


@contextmanager
def interruptible() -> Iterator[None]:
    """Every signal to stop acts as Ctrl-C does: the stack unwinds, which ends the child processes, and we exit."""
    received, deaf_until = signal.SIGINT.value, 0.0

    def stop(number: int, _frame: FrameType | None) -> None:
        nonlocal received, deaf_until
        # An impatient second Ctrl-C must not cut the cleaning up short. A later one must count, since Python drops
        # an exception that is raised in a finalizer.
        if time.monotonic() > deaf_until:
            received, deaf_until = number, time.monotonic() + _CLEANING_SECONDS
            raise KeyboardInterrupt

    # One that is ignored, as under nohup, stays ignored.
    previous = {each: handler for each in _STOPS if (handler := signal.getsignal(each)) != signal.SIG_IGN}
    try:
        for each in previous:
            signal.signal(each, stop)
        yield
    except KeyboardInterrupt:
        print("\nInterrupted.", file=sys.stderr)
        sys.exit(128 + received)
    finally:
        for each, handler in previous.items():
            signal.signal(each, handler)
