"""Reading a file as its author saved it."""

from __future__ import annotations

import os
import stat
from pathlib import Path

import webencodings

MAX_FILE_BYTES = 4 * 2**20


def read_text(path: Path) -> str:
    """The text without its byte-order mark and with its own line ends. Raises UnreadableFile."""
    try:
        # Reading a pipe or a device may never end.
        if not stat.S_ISREG(path.stat().st_mode):
            raise UnreadableFile(path, "it is not a regular file")
        with path.open("rb") as file:
            return decode(path, file.read(MAX_FILE_BYTES + 1))
    except OSError as error:
        raise UnreadableFile(path, error.strerror or str(error)) from error
    except ValueError as error:
        raise UnreadableFile(path, "no file can have that name") from error


def read_library(path: Path) -> str:
    """The Dafny text inside a .doo file. Raises UnreadableFile."""
    import zipfile
    import zlib

    try:
        with zipfile.ZipFile(path) as archive, archive.open("program") as file:
            return decode(path, file.read(MAX_FILE_BYTES + 1))
    except (OSError, KeyError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise UnreadableFile(path, "it is not a Dafny library") from error


def decode(path: Path, data: bytes) -> str:
    check_size(path, len(data))
    text: str = webencodings.decode(data, "utf-8", errors="replace")[0]
    return text


def check_size(path: Path, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise UnreadableFile(path, f"it is larger than the limit of {MAX_FILE_BYTES >> 20} MiB")


def absolute(path: str | Path) -> Path:
    """The one spelling of a path. Like Dafny and the editors, it leaves symbolic links alone."""
    return Path(os.path.normpath(Path(path).absolute()))


class UnreadableFile(Exception):
    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(path, reason)
        self.path = path
        self.reason = reason

    def __str__(self) -> str:
        return f"cannot read {self.path}: {self.reason}"
