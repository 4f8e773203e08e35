"""The stages one at a time, for an editor. Arguments and results are picklable, so each can run in its own process.

    analysis = analyse(document)                                 # on every edit
    for key in unsettled(analysis, judgements, edited):          # until a newer edit cuts in
        judgements |= settle(document, [key])
    proofs = prove(document)                                     # on open and on save
    report = assemble(analysis, judgements, proofs)              # whenever any of the three arrives

Judgements and proofs are keyed by fingerprints, so those of an older text can be joined with a newer analysis: what an
edit touched is simply not found. `unsettled` and `assemble` do no I/O and no analysis.

Given a `Round`, `analyse` may answer before it has judged everything. Ask again until the analysis is `complete`.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from threading import Event

from msgspec import Struct

from dfyaudit.audit.analysis import analysis_of, no_analysis
from dfyaudit.audit.assembly import assemble, assemble_findings, declaration_texts
from dfyaudit.audit.fixing import fixes_in
from dfyaudit.audit.options import Options
from dfyaudit.audit.outcomes import Inquiry
from dfyaudit.audit.runs import Runs
from dfyaudit.audit.setup import Setup, setup_for
from dfyaudit.audit.stack import with_deep_stack
from dfyaudit.audit.stages import EVERYTHING, Analysis, Proofs, Round
from dfyaudit.audit.storage import open_store
from dfyaudit.audit.support import await_proofs
from dfyaudit.audit.unit import Unit
from dfyaudit.fixes import Fix
from dfyaudit.rules.judgement import Judgement
from dfyaudit.syntax.tree import Span
from dfyaudit.verifier import DafnyUnavailable, find_dafny
from dfyaudit.workspace import UnreadableFile, absolute

__all__ = [
    "Analysis",
    "Document",
    "Proofs",
    "Round",
    "Unit",
    "analyse",
    "assemble",
    "assemble_findings",
    "declaration_texts",
    "fixes_at",
    "load",
    "prove",
    "settle",
    "unsettled",
]


class Document(Struct, frozen=True):
    """A file to audit. `overlays` holds unsaved texts by path; an untitled buffer's `path` is any relative name."""

    path: str
    overlays: Mapping[str, str] = {}
    options: Options = Options()


def analyse(document: Document, wanted: Round = EVERYTHING) -> Analysis:
    """Layer 2, and whatever this process has already settled. Raises `UsageError` for a wrong settings file."""
    try:
        return with_deep_stack(lambda: analysis_of(load(document), wanted))
    except UnreadableFile as error:
        return no_analysis(_setup(document), str(error))


def unsettled(
    analysis: Analysis, judgements: Mapping[bytes, Judgement], edited: Span = EVERYTHING.edited
) -> list[bytes]:
    """The keys of the declarations still to be searched, nearest to the edit first."""
    known = {**analysis.judgements, **judgements}
    waiting = [each for each in analysis.subjects if not known[each.judgement_key].settled]
    return [each.judgement_key for each in sorted(waiting, key=lambda subject: subject.distance_to(edited))]


def settle(document: Document, keys: Iterable[bytes]) -> dict[bytes, Judgement]:
    """Layers 2 and 3 for the declarations with these keys. A key that the document no longer has is left out."""

    def work() -> dict[bytes, Judgement]:
        unit = load(document)
        return {key: unit.judgement(found, search=True) for key in keys if (found := unit.judged_under(key))}

    try:
        return with_deep_stack(work)
    except UnreadableFile:
        return {}


def prove(document: Document, cancel: Event | None = None) -> Proofs:
    """Layer 1, on the text of the overlays. Setting `cancel` stops Dafny, and raises `CancelledError` here."""
    store = open_store(document.options)
    try:
        with Runs(find_dafny(document.options.dafny, store), store, cancel=cancel) as runs:
            units = [load(document)]
            return await_proofs(units, with_deep_stack(lambda: Inquiry(units, runs)))[0]
    except (DafnyUnavailable, UnreadableFile) as error:
        return Proofs(problem=str(error))


def fixes_at(
    path: str, overlays: Mapping[str, str], start: int, end: int, judgements: Mapping[bytes, Judgement] | None = None
) -> list[Fix]:
    """The quick-fixes for these offsets of the file, best first. They answer the `judgements` that are on show."""
    try:
        return with_deep_stack(lambda: fixes_in(load(Document(path, overlays)), start, end, judgements or {}))
    except UnreadableFile:
        return []


def load(document: Document) -> Unit:
    """The resolved program. Work on it inside `with_deep_stack`. Raises UnreadableFile."""
    overlays = {absolute(path): text for path, text in document.overlays.items()}
    return with_deep_stack(lambda: Unit(_setup(document), overlays))


def _setup(document: Document) -> Setup:
    return setup_for(document.path, document.options, saved=Path(document.path).is_absolute())
