"""What `dfyaudit doctor` reports."""

from __future__ import annotations

from msgspec import Struct


class Check(Struct, frozen=True):
    subject: str
    ok: bool
    detail: str
    advice: str | None = None


def diagnose(command: str | None = None) -> tuple[Check, ...]:
    """Which Dafny and solver are found, where, and whether they tell a true lemma from a false one."""
    raise NotImplementedError
