"""Results kept between runs."""

from __future__ import annotations

import os
import zlib
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import Any

SIZE_LIMIT = 256 * 2**20


class Cache:
    """The user's cache on disk, in $DFYAUDIT_CACHE if set. Safe across threads and processes.

    It never raises: whatever goes wrong, the caller only has to do its work again.
    """

    def __init__(self, folder: Path | None = None, size_limit: int = SIZE_LIMIT) -> None:
        self._folder = (folder or cache_folder()) / "results"
        self._size_limit = size_limit
        self._lock = Lock()
        self._store: Any = None

    def __reduce__(self) -> tuple[type[Cache], tuple[Path, int]]:
        return Cache, (self._folder.parent, self._size_limit)

    def get(self, key: str) -> bytes | None:
        # Setting up a database takes many writes, which the first reader should not wait for.
        sealed = self._try("get", key) if self._store is not None or os.path.isdir(self._folder) else None  # noqa: PTH112
        if isinstance(sealed, bytes) and sealed[:4] == _checksum(sealed[4:]):
            return sealed[4:]
        return None

    def set(self, key: str, value: bytes) -> None:
        self._try("set", key, _checksum(value) + value)

    def _try(self, operation: str, *arguments: object) -> object:
        import sqlite3

        import diskcache

        with self._lock:
            try:
                if self._store is None:
                    self._store = self._open()
                return getattr(self._store, operation)(*arguments)
            except (OSError, ValueError, sqlite3.OperationalError, diskcache.Timeout):
                pass  # Read-only, full or busy: nothing that starting afresh would mend.
            except sqlite3.DatabaseError:
                self._discard()
        return None

    def _open(self) -> object:
        import diskcache

        class RawDisk(diskcache.Disk):  # type: ignore[misc]
            """Hands back only what is stored in the database itself, so nothing is ever unpickled."""

            def fetch(self, mode: int, filename: str | None, value: object, read: bool) -> object:
                return value

        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return diskcache.Cache(
            self._folder, timeout=2, disk=RawDisk, size_limit=self._size_limit, disk_min_file_size=self._size_limit
        )

    def _discard(self) -> None:
        if self._store is not None:
            self._store.close()
            self._store = None
        for file in self._folder.glob("cache.db*"):
            with suppress(OSError):
                file.unlink()


def _checksum(value: bytes) -> bytes:
    """SQLite notices damage to its own structure, but not to the values."""
    return zlib.crc32(value).to_bytes(4)


def cache_folder() -> Path:
    if chosen := os.environ.get("DFYAUDIT_CACHE"):
        return Path(chosen).absolute()
    import platformdirs

    return platformdirs.user_cache_path("dfyaudit", appauthor=False)
