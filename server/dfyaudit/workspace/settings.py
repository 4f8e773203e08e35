"""dfyaudit.toml."""

from __future__ import annotations

from collections.abc import Collection
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct, structs

from dfyaudit.workspace.globs import anchor
from dfyaudit.workspace.toml import PathText, SettingsError, files_above, read_toml

SETTINGS_FILE = "dfyaudit.toml"

Level = Literal["error", "warning", "info", "hint", "off"]


class Settings(Struct, frozen=True, kw_only=True, rename="kebab", forbid_unknown_fields=True):
    """They come with a repository, so none of them may name a program."""

    inline_binds: bool = False
    trusted: tuple[str, ...] = ()
    rules: dict[str, Level] = {}
    exclude: tuple[PathText, ...] = ()
    """Path patterns; `find_settings` anchors them at the folder of the settings file."""
    time_limit: Annotated[int, Meta(ge=1, le=3600)] = 30

    def trusts(self, name: str) -> bool:
        """Whether a qualified name matches `trusted`."""
        return any(fnmatchcase(name, pattern) for pattern in self.trusted)


def find_settings(file: Path, codes: Collection[str] | None = None) -> Settings:
    """Those of the nearest dfyaudit.toml above, or the defaults. `[rules]` may name only `codes`.

    Raises SettingsError.
    """
    path = next(files_above(file, SETTINGS_FILE), None)
    if path is None:
        return Settings()
    settings = read_toml(path, Settings)
    for code in settings.rules:
        if codes is not None and code not in codes:
            raise SettingsError(f"{path}: unknown rule `{code}`; the rules are {', '.join(sorted(codes))}")
    return structs.replace(settings, exclude=tuple(anchor(path.parent, pattern) for pattern in settings.exclude))
