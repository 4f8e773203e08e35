"""Questions, and what they can come to."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec import Struct

from dfyaudit.evaluate.values import State

if TYPE_CHECKING:
    from dfyaudit.solve.query import Query


class Impossible(Struct, frozen=True):
    """Proved: no input and result, of any size, make the facts true."""


class Model(Struct, frozen=True):
    """An input and a result that may make the facts true. `other` is the second result, when two were asked for."""

    entry: State
    exit: State
    other: State | None = None


class Undecided(Struct, frozen=True):
    """`reason` completes "unknown because of …"."""

    reason: str


Answer = Impossible | Model | Undecided


class Question(Struct, frozen=True):
    """`pose` states the facts. For `fuel`, see `Encoder`."""

    pose: Callable[[Query], None]
    entry: State | None
    fuel: int | None
    effort: int


class Unencodable(Exception):
    """Raised inside a term that has no encoding, so that the nearest term around it stays uninterpreted."""


class GiveUp(Exception):
    """Ends an attempt. The message completes "unknown because of …"."""
