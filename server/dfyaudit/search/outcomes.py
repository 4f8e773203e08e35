"""What the search for a second result can come to."""

from __future__ import annotations

from msgspec import Struct

from dfyaudit.evaluate import Returned
from dfyaudit.evaluate.values import State
from dfyaudit.search.latitude import FAILURE
from dfyaudit.search.study import Trial
from dfyaudit.search.trivial import Trivial


class Second(Struct, frozen=True, eq=False):
    """Two results that the contract accepts for one input. `result` is the body's, when that is known."""

    trial: Trial
    result: State
    other: State
    latitude: str | None = None
    """What is left open, if that looks intended."""

    @property
    def from_body(self) -> bool:
        run = self.trial.run
        return isinstance(run, Returned) and run.exit is self.result and not run.filled


class Pinned(Struct, frozen=True):
    proved: bool
    inputs: int = 0
    results: int = 0
    """How many other results were refuted, when it is not proved."""


class Open(Struct, frozen=True):
    second: Second
    trivial: Trivial | None = None
    """Proved to meet the contract."""
    trivial_body: bool = False

    @property
    def is_gap(self) -> bool:
        return self.second.latitude is None or (self.trivial is not None and self.second.latitude != FAILURE)


class Unsettled(Struct, frozen=True):
    """`reason` completes "unknown because of …"."""

    reason: str


Outcome = Pinned | Open | Unsettled
