"""Work on another thread, with a stack of a chosen size. Imports nothing else of dfyaudit."""

from __future__ import annotations

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")

_starting = threading.Lock()


def in_background(work: Callable[[], T], stack_bytes: int = 0) -> Future[T]:
    """Start a thread that does not keep an interrupted program alive."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    with _starting:
        usual = threading.stack_size(stack_bytes)
        try:
            threading.Thread(target=run, name="dfyaudit", daemon=True).start()
        finally:
            threading.stack_size(usual)
    return outcome
