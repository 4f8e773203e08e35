"""Path patterns as Dafny reads them: `*` within a name, `**` across folders, and every other character as itself."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from dfyaudit.workspace.files import absolute


def anchor(folder: Path, pattern: str) -> str:
    """The pattern made absolute, with the folder's own name taken literally."""
    from wcmatch import glob

    parts = Path(pattern).parts
    plain = next((index for index, part in enumerate(parts) if "*" in part), len(parts))
    base = absolute(folder.joinpath(*parts[:plain])).as_posix()
    return "/".join([glob.escape(base), *(glob.escape(part).replace(r"\*", "*") for part in parts[plain:])])


def matches(file: Path, patterns: Iterable[str]) -> bool:
    """Whether an anchored pattern names the file, or a folder that it is in."""
    widened = [each for pattern in patterns for each in (pattern, f"{pattern}/**")]
    if not widened:
        return False
    from wcmatch import glob

    return glob.globmatch(file.as_posix(), widened, flags=glob.GLOBSTAR | glob.DOTGLOB, limit=0)


def matching_files(patterns: Iterable[str]) -> list[Path]:
    """The .dfy files that anchored patterns name, sorted. `**` enters neither hidden nor linked folders."""
    from wcmatch import glob

    widened = [each for pattern in patterns for each in (pattern, f"{pattern}/**/*.dfy")]
    found = glob.iglob(widened, flags=glob.GLOBSTAR | glob.NODIR, limit=0)
    return sorted({Path(name) for name in found if name.endswith(".dfy")}, key=lambda file: file.parts)
