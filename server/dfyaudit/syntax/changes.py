"""Where one text differs from another."""

from __future__ import annotations

from bisect import bisect_left

from dfyaudit.syntax.tree import Span


def changed_part(old: str, new: str) -> Span:
    """The part of the new text that lies between the start and the end which it shares with the old."""
    shortest = min(len(old), len(new))
    start = bisect_left(range(shortest), True, key=lambda at: not old.startswith(new[: at + 1]))
    kept = bisect_left(range(shortest - start), True, key=lambda at: not old.endswith(new[-at - 1 :]))
    return Span(start, len(new) - kept)
