"""Telling a Dafny that is busy from one that waits for ever: its solver was killed, or ignores its time limit."""

from __future__ import annotations

import time
from contextlib import suppress
from typing import Literal

INTERVAL_SECONDS = 10.0

# Both in seconds of processor time. A program that never got to work may be the client of a container.
_AT_WORK = 0.5
_IDLE = 0.03


class Pulse:
    """`patience` is the processor time that a solver may use while Dafny prints nothing."""

    def __init__(self, pid: int, patience: float | None = None) -> None:
        self._pid, self._patience = pid, patience
        self._taken = time.monotonic()
        self._used = 0.0
        self._printed = 0
        self._solvers_then: dict[int, float] = {}

    def fault(self, printed: int) -> Literal["stalled", "overran"] | None:
        """`stalled`: the processes have been at work, and did nothing for the whole last interval."""
        if time.monotonic() - self._taken < INTERVAL_SECONDS:
            return None
        before, (self._used, solvers), self._taken = self._used, _processor_times(self._pid), time.monotonic()
        if printed != self._printed:
            self._printed, self._solvers_then = printed, solvers
        in_silence = (used - self._solvers_then.get(pid, 0) for pid, used in solvers.items())
        if self._patience and max(in_silence, default=0) > self._patience:
            return "overran"
        return "stalled" if before >= _AT_WORK and abs(self._used - before) < _IDLE else None


def _processor_times(pid: int) -> tuple[float, dict[int, float]]:
    """That of the process with all its children, and that of each solver among them."""
    import psutil

    total, solvers = 0.0, {}
    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        for process in (parent, *parent.children(recursive=True)):
            times = process.cpu_times()
            total += times.user + times.system
            if process.name().startswith("z3"):
                solvers[process.pid] = times.user + times.system
    return total, solvers
