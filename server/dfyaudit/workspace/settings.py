"""dfyaudit.toml."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path
from typing import Literal

from msgspec import Struct

Level = Literal["error", "warning", "info", "hint", "off"]


class Settings(Struct, frozen=True, kw_only=True, rename="kebab", forbid_unknown_fields=True):
    inline_binds: bool = False
    trusted: tuple[str, ...] = ()
    rules: dict[str, Level] = {}
    exclude: tuple[str, ...] = ()
    time_limit: int = 30

    def trusts(self, name: str) -> bool:
        """Whether a qualified name matches `trusted`."""
        raise NotImplementedError


def find_settings(file: Path, codes: Collection[str] | None = None) -> Settings:
    """Those of the nearest dfyaudit.toml above, or the defaults. `[rules]` may name only `codes`. Raises SettingsError."""
    raise NotImplementedError
