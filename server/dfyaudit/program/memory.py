"""Caches that do not outlive the programs they are about.

A term or a declaration keeps its whole program alive, and an editor links a new program at every keystroke.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])

_clearers: list[Callable[[], None]] = []


def until_next_link(size: int) -> Callable[[F], F]:
    """An `lru_cache` that is emptied whenever a program is linked."""

    def remembering(function: F) -> F:
        cached = lru_cache(size)(function)
        _clearers.append(cached.cache_clear)
        return cast(F, cached)

    return remembering


def forget() -> None:
    for clear in _clearers:
        clear()
