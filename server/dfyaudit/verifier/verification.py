"""What came of one run of Dafny."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

Outcome = Literal["correct", "failed", "inconclusive"]
"""`inconclusive` is a time-out, a spent resource limit or a solver that gave up."""

Status = Literal["finished", "rejected", "unsupported", "crashed", "hung", "cancelled"]
"""`finished`: Dafny tried every proof that it was asked for, whether or not they held.
`rejected`: the program has parsing or resolution errors, which are among the messages.
`unsupported`: this Dafny is too old for the program; nothing is held against the program.
Only these three depend on the request alone, so only they may be cached.
"""


class Place(Struct, frozen=True, order=True):
    """A range of one of the request's texts, as offsets in code points; the end is exclusive."""

    path: str
    start: int
    end: int

    def contains(self, other: Place) -> bool:
        return self.path == other.path and self.start <= other.start < self.end


class Related(Struct, frozen=True):
    place: Place
    text: str


class Message(Struct, frozen=True):
    """One of Dafny's errors or warnings. One that has no place in the texts stands at the start of the first root."""

    place: Place
    severity: Literal["error", "warning", "info"]
    text: str
    related: tuple[Related, ...] = ()


class Verification(Struct, frozen=True):
    status: Status
    messages: tuple[Message, ...] = ()
    outcomes: dict[str, Outcome] = {}
    """By qualified name ("Lists.Stack.Push", "Stack._ctor"), all parts joined. Empty unless the run finished."""
    problem: str | None = None
    """One sentence for the user on why the run did not finish."""

    def outcome(self, name: str) -> Outcome | None:
        """None if the run did not finish, or the declaration was not asked for, or is not written in a root.

        Dafny is silent about a declaration that has nothing to prove, which makes it `correct`. It is just as silent
        about one with no body or with verification switched off: those are for the caller to tell apart. So is what
        a module takes over from the one it refines, which Dafny proves only where it is written.
        """
        return self.outcomes.get(name)


def join(parts: Iterable[tuple[str, Outcome]]) -> dict[str, Outcome]:
    """Each declaration gets the worst outcome of its parts."""
    return dict(sorted(parts, key=lambda part: ("correct", "inconclusive", "failed").index(part[1])))
