"""Typed records in the cache, and their keys."""

from __future__ import annotations

import hashlib
from pathlib import Path
from typing import TypeVar

import msgspec

from dfyaudit.audit.options import Options
from dfyaudit.verifier import Store
from dfyaudit.version import __version__
from dfyaudit.workspace import Cache

T = TypeVar("T")


def open_store(options: Options) -> Store:
    """Without a cache, results are still shared for as long as the store is kept."""
    if options.cache is False:
        return _Memory()
    return Cache(None if options.cache is True else Path(options.cache))


def digest(*parts: object) -> str:
    """Of values whose `repr` is the same in every process."""
    return text_digest(repr((__version__, parts)))


def text_digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]


def recall(store: Store, key: str, shape: type[T]) -> T | None:
    try:
        return msgspec.msgpack.decode(store.get(key) or b"", type=shape)
    except msgspec.DecodeError:
        return None


def remember(store: Store, key: str, record: object) -> None:
    try:
        store.set(key, msgspec.msgpack.encode(record))
    except UnicodeEncodeError:
        return  # A lone surrogate, from a string literal or a file's name: such a record is worked out each time.


class _Memory:
    def __init__(self) -> None:
        self._values: dict[str, bytes] = {}

    def get(self, key: str) -> bytes | None:
        return self._values.get(key)

    def set(self, key: str, value: bytes) -> None:
        self._values[key] = value
