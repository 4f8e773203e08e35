"""Telling a Dafny that is busy from one that waits for ever, as it does when its solver is killed."""

from __future__ import annotations

import time
from contextlib import suppress

INTERVAL_SECONDS = 10.0

# Both in seconds of processor time. A program that never got to work may be the client of a container.
_AT_WORK = 0.5
_IDLE = 0.03


class Pulse:
    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._taken = time.monotonic()
        self._used = 0.0

    def stopped(self) -> bool:
        """Whether the process and its children have been at work, and did nothing for the whole last interval."""
        if time.monotonic() - self._taken < INTERVAL_SECONDS:
            return False
        before, self._used, self._taken = self._used, _processor_time(self._pid), time.monotonic()
        return before >= _AT_WORK and abs(self._used - before) < _IDLE


def _processor_time(pid: int) -> float:
    import psutil

    total = 0.0
    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        for process in (parent, *parent.children(recursive=True)):
            times = process.cpu_times()
            total += times.user + times.system
    return total
