"""Baselines: the warnings and errors that a code base has agreed to live with.

An entry holds no line number and no message, so it outlives moved lines and a different witness. It does hold the
flagged text, so that a new `assume false` cannot take the place of an old `assume x > 0`.
"""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from dfyaudit.cli.excerpts import source_of
from dfyaudit.cli.gate import blocks
from dfyaudit.report import FileReport, Finding, Report
from dfyaudit.workspace import SettingsError, read_text

_VERSION = 1


class Entry(Struct, frozen=True, order=True):
    path: str
    """Relative to the baseline's folder, with forward slashes."""
    declaration: str
    code: str
    text: str

    def identity(self) -> Entry:
        """The same for two entries that differ only in layout."""
        return replace(self, text="".join(self.text.split()))


class Baseline(Struct, frozen=True):
    version: Annotated[int, Meta(ge=1, le=_VERSION)]
    findings: tuple[Entry, ...]
    """One entry excuses one finding."""

    @classmethod
    def of(cls, report: Report, folder: Path) -> Baseline:
        entries = (entry for file in report.files for _, entry in _entries(file, folder) if entry)
        return cls(_VERSION, tuple(sorted(entries)))

    @classmethod
    def read(cls, path: Path) -> Baseline:
        """Raises UnreadableFile and SettingsError."""
        try:
            return msgspec.json.decode(read_text(path), type=cls)
        except msgspec.DecodeError as error:
            raise SettingsError(f"{path} is not a baseline of version {_VERSION}: {error}") from error

    def subtract_from(self, report: Report, folder: Path) -> Report:
        """The report without the findings that are excused. No verdict changes."""
        unused = Counter(entry.identity() for entry in self.findings)

        def new_findings(file: FileReport) -> Iterator[Finding]:
            for finding, entry in _entries(file, folder):
                if entry and unused[entry.identity()]:
                    unused[entry.identity()] -= 1
                else:
                    yield finding

        return replace(report, files=tuple(replace(file, findings=tuple(new_findings(file))) for file in report.files))


def _entries(file: FileReport, folder: Path) -> Iterator[tuple[Finding, Entry | None]]:
    if not file.findings:
        return
    source = source_of(file.path)
    path = Path(os.path.relpath(file.path, folder)).as_posix()
    for finding in file.findings:
        start = source.offset(finding.line - 1, finding.column - 1)
        end = source.offset(finding.end_line - 1, finding.end_column - 1)
        text = " ".join(source.text[start:end].split())
        yield finding, Entry(path, finding.declaration or "", finding.code, text) if blocks(finding) else None
