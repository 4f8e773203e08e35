"""The files that PATH arguments stand for."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path


def expand_paths(arguments: Iterable[str | Path]) -> list[Path]:
    """Each file once, in a stable order, spelt as its argument was (so relative stays relative).

    Raises UnreadableFile for an argument that does not exist, and SettingsError.
    """
    raise NotImplementedError
