"""How to audit."""

from __future__ import annotations

from pathlib import Path

from msgspec import Struct


class Options(Struct, frozen=True, kw_only=True):
    verify: bool = True
    """Run Dafny. Without it, `verified` is `not-run`."""
    dafny: str | None = None
    """The command that starts Dafny, if not the one found by default."""
    examples: str | Path | None = None
    """Hidden tests: a file, or a folder whose files are matched by name. Only these count as examples."""
    spec: str | Path | None = None
    """The task's own file, or a folder of them matched by name. The audited file is then a submission."""
    confirm: bool = False
    """Have Dafny check each accusation."""
    keep_confirmations: str | Path | None = None
    """A folder in which to keep the programs that `confirm` generates."""
    cache: bool | str | Path = True
    """Keep results on disk: in the user's cache folder, in the given folder, or not at all."""


class UsageError(Exception):
    """A path, an option or a settings file is wrong, so nothing was audited."""
