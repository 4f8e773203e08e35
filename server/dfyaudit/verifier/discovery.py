"""Which Dafny to run."""

from __future__ import annotations

from typing import Protocol

from msgspec import Struct

HOW_TO_GET_DAFNY = "Get Dafny 4 with `dotnet tool install --global dafny`."


class Store(Protocol):
    def get(self, key: str) -> bytes | None: ...

    def set(self, key: str, value: bytes) -> None: ...


class DafnyUnavailable(Exception):
    """No Dafny that works was found. The message says why, and what to do."""


class Dafny(Struct, frozen=True, kw_only=True):
    command: tuple[str, ...]
    version: str
    """As in "4.11.0"."""
    origin: str
    """Where it was found, in words."""
    solver: str | None
    identity: str
    """Changes when Dafny or its solver does: for cache keys."""

    @property
    def legacy(self) -> bool:
        """Too old for Dafny 4's syntax and command line, as Debian's 2.3 is."""
        return self.version < "4"


def find_dafny(command: str | None = None, cache: Store | None = None) -> Dafny:
    """`command` is `--dafny` or the editor's setting. Raises DafnyUnavailable. With a warm cache, starts no process."""
    raise DafnyUnavailable(HOW_TO_GET_DAFNY)
