"""One run of Dafny."""

from __future__ import annotations

from threading import Event

from dfyaudit.verifier.discovery import Dafny
from dfyaudit.verifier.request import Request
from dfyaudit.verifier.verification import Verification


def verify(dafny: Dafny, request: Request, cancel: Event | None = None) -> Verification:
    """Blocks until Dafny ends, the deadline passes or another thread sets `cancel`. Whatever Dafny does, it returns."""
    raise NotImplementedError
