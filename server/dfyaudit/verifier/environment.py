"""The environment that Dafny runs in."""

from __future__ import annotations

import os
import shutil
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path

# These shorten the start-up of a short-lived .NET process and have no bearing on its results.
_RUNTIME = {
    "DOTNET_EnableDiagnostics": "0",
    "DOTNET_TieredPGO": "0",
}


def environment() -> dict[str, str]:
    """Ours, with our z3 last on the PATH: Dafny looks there only when it has no solver of its own."""
    return _RUNTIME | dict(os.environ) | {"PATH": os.pathsep.join(map(str, solver_folders()))}


def solver_folders() -> list[Path]:
    # The z3-solver package puts its executable in the installation's "bin", on Windows too.
    schemes = sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user")
    return [*path_folders(), *(Path(sysconfig.get_path("data", scheme), "bin") for scheme in schemes)]


def path_folders() -> list[Path]:
    """The PATH without its relative entries, which would stand for whatever repository we were started in."""
    return [folder for folder in map(Path, os.get_exec_path()) if folder.is_absolute()]


def find_program(name: str, folders: Iterable[Path]) -> Path | None:
    # With a bare name, Windows would look in the current folder first.
    suffixes = ("", ".exe", ".cmd", ".bat") if sys.platform == "win32" else ("",)
    found = (shutil.which(str(folder / (name + suffix))) for folder in folders for suffix in suffixes)
    return next(map(Path, filter(None, found)), None)
