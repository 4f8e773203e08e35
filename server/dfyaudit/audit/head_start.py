"""Verifying a lone file while Dafny is still being asked for its version, which takes a tenth of a small run."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from dfyaudit.audit.runs import Runs
from dfyaudit.audit.setup import Setup
from dfyaudit.verifier import Dafny, Store


class HeadStart(ExitStack):
    """Leaving the `with` block stops what was started. Given several files, or none, it does nothing."""

    def __init__(self, setups: Sequence[Setup], overlays: Mapping[Path, str], store: Store) -> None:
        super().__init__()
        self._setups, self._overlays, self._store = setups, overlays, store
        self._runs: Runs | None = None

    def begin(self, guess: Dafny) -> None:
        self.close()
        if len(self._setups) == 1:
            self._runs = self.enter_context(Runs(guess, self._store))
            self._runs.start_early(self._setups[0], self._overlays)

    def runs_of(self, dafny: Dafny | None) -> Runs | None:
        """What has been started, provided that it is just what this Dafny would have been asked."""
        if self._runs and dafny and dafny.is_run_like(self._runs.dafny):
            self._runs.dafny = dafny
            return self._runs
        self.close()
        return None
