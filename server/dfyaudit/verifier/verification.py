"""What came of one run of Dafny."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

Outcome = Literal["correct", "failed", "inconclusive"]
"""`inconclusive` is a time-out, a spent resource limit or a solver that gave up."""

Status = Literal["finished", "rejected", "unsupported", "crashed", "hung", "cancelled"]
"""`finished`: Dafny tried every proof that it was asked for, whether or not they held.
`rejected`: the program has parsing or resolution errors, which are among the messages.
`unsupported`: this Dafny is too old to read the program; nothing is held against the program.
Only these three depend on the request alone, so only they may be cached.
"""


class Place(Struct, frozen=True):
    """A range of one of the request's texts, as offsets in code points; the end is exclusive."""

    path: str
    start: int
    end: int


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
        """The outcome of a declaration that was asked for, or None if the run did not finish.

        Dafny is silent about a declaration that has nothing to prove, which makes it `correct`. It is just as silent
        about one with no body or with verification switched off: those are for the caller to tell apart.
        """
        return self.outcomes.get(name, "correct") if self.status == "finished" else None
