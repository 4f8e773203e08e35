"""Parsed files, remembered for as long as they stay the same."""

from __future__ import annotations

import time
from pathlib import Path
from threading import Lock

from msgspec import Struct

from dfyaudit.program.declarations import Source
from dfyaudit.syntax import parse
from dfyaudit.workspace.files import check_size, read_library, read_text

REMEMBERED_CHARACTERS = 4_000_000

# File systems round their times, so two writes in quick succession can leave the same stamp.
_SETTLING_SECONDS = 2

_Stamp = tuple[int, int, int, int]


class Sources:
    def __init__(self) -> None:
        self._known: dict[Path, _Known] = {}
        self._characters = 0
        self._lock = Lock()

    def get(self, path: Path, overlay: str | None, library: bool) -> Source:
        """The same object as last time, unless the text differs. Raises UnreadableFile."""
        known = self._known.get(path)
        stamp = None
        if overlay is not None:
            check_size(path, len(overlay))
            text = overlay
        elif (stamp := _settled_stamp(path)) and known and stamp == known.stamp:
            text = known.source.outline.text
        else:
            text = read_library(path) if path.suffix == ".doo" else read_text(path)

        if known is None or known.source.outline.text != text:
            source = Source(str(path), parse(text), library)
        elif known.source.library != library:
            source = Source(str(path), known.source.outline, library)
        else:
            source = known.source
        self._remember(path, _Known(source, stamp))
        return source

    def _remember(self, path: Path, known: _Known) -> None:
        with self._lock:
            self._forget(path)
            while self._known and self._characters > REMEMBERED_CHARACTERS:
                self._forget(next(iter(self._known)))
            self._known[path] = known
            self._characters += len(known.source.outline.text)

    def _forget(self, path: Path) -> None:
        if known := self._known.pop(path, None):
            self._characters -= len(known.source.outline.text)


class _Known(Struct, frozen=True):
    source: Source
    stamp: _Stamp | None


def _settled_stamp(path: Path) -> _Stamp | None:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    if time.time() - status.st_mtime < _SETTLING_SECONDS:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
