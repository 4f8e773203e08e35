"""Stopping on request."""

from __future__ import annotations

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

_STOPS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]


@contextmanager
def interruptible() -> Iterator[None]:
    """Every signal to stop acts as Ctrl-C does: the stack unwinds, which ends the child processes, and we exit."""
    received = signal.SIGINT.value

    def stop(number: int, _frame: FrameType | None) -> None:
        nonlocal received
        received = number
        for each in previous:  # An impatient second Ctrl-C must not cut the cleaning up short.
            signal.signal(each, signal.SIG_IGN)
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
