"""dfyconfig.toml."""

from __future__ import annotations

from pathlib import Path

from msgspec import Struct


class Project(Struct, frozen=True):
    path: Path
    options: tuple[str, ...]
    """Flags for `dafny verify`, all harmless."""
    ignored: tuple[str, ...]
    """Names of the options that are not passed on."""


def find_project(file: Path) -> Project | None:
    """The nearest project above the file that includes it. Raises SettingsError."""
    raise NotImplementedError
