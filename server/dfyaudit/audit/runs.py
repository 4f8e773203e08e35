"""Runs of Dafny, in the background, and what the cache holds of them."""

from __future__ import annotations

from collections.abc import Mapping
from concurrent.futures import Future, wait
from pathlib import Path
from threading import Event
from typing import Self

from dfyaudit.audit.setup import Setup
from dfyaudit.audit.storage import digest
from dfyaudit.background import in_background
from dfyaudit.verifier import Dafny, Request, Store, Verification, verify
from dfyaudit.workspace import UnreadableFile, read_text


class Runs:
    """Leaving the `with` block stops any Dafny that is still running, and waits until it is gone."""

    def __init__(self, dafny: Dafny, store: Store, cores: int | None = None, cancel: Event | None = None) -> None:
        self.dafny = dafny
        self.store = store
        self._cores = cores
        self._cancel = cancel or Event()
        self._started: list[tuple[Request, Future[Verification]]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if running := [future for _, future in self._started if not future.done()]:
            self._cancel.set()
            wait(running)

    def start(
        self, setup: Setup, texts: dict[str, str], roots: tuple[str, ...], only: tuple[str, ...] | None = None
    ) -> Future[Verification]:
        time_limit = setup.settings.time_limit
        request = Request(
            texts=texts,
            roots=roots,
            only=only,
            options=setup.flags,
            time_limit=time_limit,
            deadline=max(600 * len(roots), 20 * time_limit),
            cores=self._cores,
        )
        for earlier, future in self._started:
            if earlier == request:
                return future
        future = in_background(lambda: verify(self.dafny, request, self._cancel))
        self._started.append((request, future))
        return future

    def start_early(self, setup: Setup, overlays: Mapping[Path, str]) -> None:
        """A new file that stands alone must be verified whole, so Dafny need not wait for us to parse it."""
        try:
            path, text = str(setup.path), overlays[setup.path] if overlays else read_text(setup.path)
        except UnreadableFile:
            return
        if setup.project is None and "include" not in text and self.store.get(self.key(setup, path)) is None:
            self.start(setup, {path: text}, (path,))

    def key(self, setup: Setup, *subject: object) -> str:
        """Covers all that Dafny's answer depends on beside the program, and nothing of layers 2 and 3."""
        return "dafny:" + digest(self.dafny.identity, setup.flags, setup.settings.time_limit, subject)
