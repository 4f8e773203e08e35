"""An open file, and what each stage has said about it."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable
from urllib.parse import quote

from msgspec import Struct
from pygls.uris import to_fs_path

from dfyaudit.audit import editing
from dfyaudit.audit.editing import Analysis, Proofs, Round
from dfyaudit.lsp.verdicts import has_contract
from dfyaudit.report import FileReport, Finding
from dfyaudit.rules.judgement import Judgement
from dfyaudit.syntax.changes import changed_part
from dfyaudit.syntax.lines import Lines, lines_of
from dfyaudit.syntax.tree import Span
from dfyaudit.workspace.files import absolute

_ROUND_SECONDS = 0.5
_ROUND_SECONDS_AFTER_EDIT = 0.025
_FEWEST_LEFT_OUT = 60


class Audited(Struct, frozen=True):
    """A report, with the very text that it is about. A file that is not open has no version."""

    uri: str
    version: int | None
    lines: Lines
    report: FileReport
    lost: tuple[str, ...] = ()
    """The declarations that had a contract when they last parsed, and do not parse now."""


class Buffer:
    """Stages store their results apart, keyed by fingerprints, so none erases another's or outlives its text."""

    def __init__(self, uri: str, version: int, text: str) -> None:
        self.uri = uri
        self.path = path_of(uri)
        self.version = version
        self.text = text
        self.edited_at = time.monotonic()
        self.dependencies: frozenset[str] = frozenset()
        self.judgements: dict[bytes, Judgement] = {}
        self.proofs: Proofs | None = None
        self.analysed = asyncio.Event()
        """Set while the analysis is complete, and is that of the present text and of the present dependencies."""
        self._analysed_text = text
        self._edited = Span(0, 0)
        self._analysis: Analysis | str = "it has not been read yet"
        self._quiet: frozenset[str] = frozenset()
        self._abandoned: set[bytes] = set()
        self._audited: Audited | None = None
        self._contracts: set[str] = set()

    def edit(self, version: int, text: str) -> None:
        self.version, self.text, self.edited_at = version, text, time.monotonic()

    def next_round(self) -> Round:
        """An edit's own warning does not wait long for those of the declarations that use it.

        Nor, in a large file, does it wait for the fingerprints of those that have no finding that could go stale.
        """
        if self._analysed_text == self.text:
            return Round(frozenset(self.judgements), self._edited, _ROUND_SECONDS)
        self._edited = changed_part(self._analysed_text, self.text)
        left_out = self._quiet if len(self._quiet) >= _FEWEST_LEFT_OUT else frozenset()
        return Round(frozenset(self.judgements), self._edited, _ROUND_SECONDS_AFTER_EDIT, left_out)

    def take_analysis(self, analysis: Analysis | str) -> None:
        """The analysis of the present text, or why there is none."""
        self._analysis, self._analysed_text, self._audited = analysis, self.text, None
        if isinstance(analysis, Analysis):
            self.dependencies = analysis.dependencies
            self.judgements = analysis.judgements | self.judgements
            if analysis.complete:
                self.judgements = {key: self.judgements[key] for key in analysis.judgement_keys}
                self._abandoned &= self.judgements.keys()
        if isinstance(analysis, str) or analysis.complete:
            self.analysed.set()

    def take_judgements(self, judgements: dict[bytes, Judgement | None]) -> None:
        self.judgements |= {key: judgement for key, judgement in judgements.items() if judgement}
        self._abandoned |= {key for key, judgement in judgements.items() if not judgement}
        self._audited = None

    def take_proofs(self, proofs: Proofs | None) -> None:
        self.proofs, self._audited = proofs, None

    def depends_on(self, paths: set[str]) -> bool:
        # Without an analysis nobody knows what it rests on, and any change may be the one that mends it.
        return isinstance(self._analysis, str) or self.path in paths or not paths.isdisjoint(self.dependencies)

    def unsettled(self) -> list[bytes]:
        """The declarations still to be searched, the one last edited first."""
        if isinstance(self._analysis, str) or not self.analysed.is_set():
            return []
        keys = editing.unsettled(self._analysis, self.judgements, self._edited)
        return [key for key in keys if key not in self._abandoned]

    def judgement_at(self, offset: int) -> dict[bytes, Judgement]:
        """That of the first declaration that reaches the offset, under its key. Only while `analysed` is set."""
        subjects = () if isinstance(self._analysis, str) else self._analysis.subjects
        keys = [subject.judgement_key for subject in subjects if offset <= subject.places[1]]
        return {key: self.judgements[key] for key in keys[:1]}

    def findings(self) -> Audited:
        """Those of the last round, in a report that has no declarations. They are taken to be on show from now on."""
        if isinstance(self._analysis, Analysis):
            texts = editing.declaration_texts(self._analysis, self.judgements, self.proofs)
            self._quiet = frozenset(texts.quiet if self._analysis.complete else self._quiet) - texts.flagged
        return Audited(self.uri, self.version, lines_of(self.text), self._report(editing.assemble_findings))

    def audited(self) -> Audited:
        """All stages joined. Only meaningful while `analysed` is set."""
        if self._audited is None:
            report = self._report(editing.assemble)
            lost = set() if report.parsed else self._contracts - {each.name for each in report.declarations}
            self._contracts = lost | {each.name for each in report.declarations if has_contract(each)}
            self._audited = Audited(self.uri, self.version, lines_of(self.text), report, tuple(sorted(lost)))
        return self._audited

    def _report(self, assemble: Callable[[Analysis, dict[bytes, Judgement], Proofs | None], FileReport]) -> FileReport:
        if isinstance(self._analysis, str):
            return not_audited(self.path, self._analysis)
        if self._analysis.problem:
            return not_audited(self.path, self._analysis.problem)
        return assemble(self._analysis, self.judgements, self.proofs)


def path_of(uri: str) -> str:
    """A file's absolute path, or a relative name for a buffer that is no file."""
    path = to_fs_path(uri)
    return str(absolute(path)) if path else quote(uri.rpartition(":")[2].strip("/") or "Untitled", safe="") + ".dfy"


def not_audited(path: str, reason: str) -> FileReport:
    message = f"This file was not audited: {reason}"
    finding = Finding(code="not-audited", severity="info", message=message, line=1, column=1, end_line=2, end_column=1)
    return FileReport(path=path, parsed=False, findings=(finding,))
