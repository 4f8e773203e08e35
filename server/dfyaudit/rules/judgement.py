"""What layers 2 and 3 say about one declaration.

Places are relative to declarations, so a judgement stays true for as long as the declaration's fingerprint does.
"""

from __future__ import annotations

from msgspec import Struct

from dfyaudit.report import Bound, Captured, Severity, Witness
from dfyaudit.syntax.tree import Span


class Place(Struct, frozen=True):
    """A span within the text of the declaration that has this key."""

    key: str
    span: Span


class Note(Struct, frozen=True):
    """A finding that has not been put in its file yet."""

    code: str
    severity: Severity
    message: str
    place: Place
    witness: Witness | None = None
    related: tuple[tuple[Place, str], ...] = ()


class Judgement(Struct, frozen=True, kw_only=True):
    bound: Bound = "n/a"
    captured: Captured = "n/a"
    references_spec: bool = False
    reason: str | None = None
    notes: tuple[Note, ...] = ()
    binds: tuple[str, ...] = ()
    clauses: tuple[tuple[Span, str], ...] = ()
    """Each `ensures` written in the declaration, and what it is worth."""
    bound_evidence: str = ""
    captured_evidence: str = ""
    next_step: str = ""
    settled: bool = True
    """False when the search for layer 3 is still to come."""
    overdue: bool = False
    """The clock stopped it, so another run may get further."""
