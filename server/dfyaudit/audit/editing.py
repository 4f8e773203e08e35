"""The stages one at a time, for an editor. Arguments and results are picklable, so each can run in its own process.

    analysis = analyse(document)                                 # on every edit
    for key in unsettled(analysis, judgements, first=cursor):    # until a newer edit cuts in
        judgements |= settle(document, [key])
    proofs = prove(document)                                     # on open and on save
    report = assemble(analysis, judgements, proofs)              # whenever any of the three arrives

Judgements and proofs are keyed by fingerprints, so those of an older text can be joined with a newer analysis: what an
edit touched is simply not found. `unsettled` and `assemble` do no I/O and no analysis.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from threading import Event

from msgspec import Struct

from dfyaudit.audit.options import Options
from dfyaudit.program import Program, Source
from dfyaudit.program.declarations import Declaration
from dfyaudit.report import FileReport
from dfyaudit.rules import Brief
from dfyaudit.rules.judgement import Judgement


class Document(Struct, frozen=True):
    """A file to audit. `overlays` holds unsaved texts by path; an untitled buffer's `path` is any relative name."""

    path: str
    overlays: Mapping[str, str] = {}
    options: Options = Options()


class Analysis(Struct, frozen=True):
    dependencies: frozenset[str]
    """The absolute paths whose change, creation or removal calls for a new analysis, settings files included."""
    judgement_keys: frozenset[bytes]
    """The keys that `assemble` looks up. Judgements under any others can be dropped."""


class Proofs(Struct, frozen=True):
    """Layer 1 for one text of one file. Keep only the newest."""

    problem: str | None = None
    """Why Dafny gave no answer."""


class Unit:
    """A file, linked with all that it needs."""

    program: Program
    source: Source

    def brief(self, declaration: Declaration) -> Brief:
        raise NotImplementedError

    def judgement(self, declaration: Declaration, *, search: bool) -> Judgement:
        raise NotImplementedError


def analyse(document: Document) -> Analysis:
    """Layer 2, and whatever this process has already settled. Raises `UsageError` for a wrong settings file."""
    raise NotImplementedError


def unsettled(analysis: Analysis, judgements: Mapping[bytes, Judgement], first: int | None = None) -> list[bytes]:
    """The keys of the declarations still to be searched, that at the offset `first` leading."""
    raise NotImplementedError


def settle(document: Document, keys: Iterable[bytes]) -> dict[bytes, Judgement]:
    """Layers 2 and 3 for the declarations with these keys."""
    raise NotImplementedError


def prove(document: Document, cancel: Event | None = None) -> Proofs:
    """Layer 1, on the text of the overlays. Setting `cancel` stops Dafny, and raises `CancelledError` here."""
    raise NotImplementedError


def assemble(analysis: Analysis, judgements: Mapping[bytes, Judgement], proofs: Proofs | None) -> FileReport:
    raise NotImplementedError


def load(document: Document) -> Unit:
    """The resolved program, for quick-fixes. Work on it inside `with_deep_stack`."""
    raise NotImplementedError
