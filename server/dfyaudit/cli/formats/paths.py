"""Paths as a code host wants them."""

from __future__ import annotations

from pathlib import Path

from dfyaudit.workspace import absolute


def in_checkout(path: str) -> Path:
    """Relative to the working directory if it lies there, and otherwise absolute."""
    whole, checkout = absolute(path), Path.cwd()
    return whole.relative_to(checkout) if whole.is_relative_to(checkout) else whole
