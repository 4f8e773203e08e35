"""What Dafny said, in one form for all its versions."""

from __future__ import annotations

from msgspec import Struct

from dfyaudit.verifier.verification import Message, Outcome


class Transcript(Struct, frozen=True):
    messages: list[Message]
    remarks: str
    """Everything else that it printed, such as its closing summary."""
    parts: list[tuple[str, Outcome]] | None
    """The outcome of each proof, by the name of its declaration; None if Dafny left no record."""
    awaited: str | None = None
    """The last declaration that it said it was waiting for."""
