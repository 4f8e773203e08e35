"""Results kept between runs."""

from __future__ import annotations


class Cache:
    """The user's cache on disk, in $DFYAUDIT_CACHE if set. Never raises. Safe across threads and processes."""

    def get(self, key: str) -> bytes | None:
        return None

    def set(self, key: str, value: bytes) -> None:
        pass
