"""Joins the stages' results into a file's report. It reads no file and analyses nothing."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple, TypedDict

from msgspec import structs

from dfyaudit.audit.layers import layer_of
from dfyaudit.audit.stages import WHOLE_FILE, Analysis, Proof, Proofs, Subject
from dfyaudit.report import ClauseReport, DeclarationReport, Evidence, FileReport, Finding, Kind, Located, Related
from dfyaudit.rules.judgement import Judgement, Note, Place
from dfyaudit.syntax.lines import Lines, lines_of
from dfyaudit.syntax.tree import Span

_NOT_RUN = Proof("not-run", "Dafny has not checked this text.", "Verify it with Dafny.")
_ILL_FORMED = "Dafny rejects its text, or that of something it uses"
# These say what is written, which is so whether or not it means anything.
_SYNTACTIC = frozenset({"unproved-assumption", "missing-ensures"})


class Texts(NamedTuple):
    """Those of the declarations judged so far, with findings and without. Two that are alike may put one in both."""

    flagged: set[str]
    quiet: set[str]


def assemble(analysis: Analysis, judgements: Mapping[bytes, Judgement], proofs: Proofs | None) -> FileReport:
    """`judgements` and `proofs` may be those of other texts: only what still applies is used."""
    declarations = (
        _declaration(analysis, subject, subject.kind, proof, judgement)
        for subject, proof, judgement in _joined(analysis, judgements, proofs or Proofs())
        if subject.kind
    )
    return structs.replace(assemble_findings(analysis, judgements, proofs), declarations=tuple(declarations))


def assemble_findings(analysis: Analysis, judgements: Mapping[bytes, Judgement], proofs: Proofs | None) -> FileReport:
    """The report without its declarations, which take most of the time."""
    if analysis.problem:
        return FileReport(path=analysis.shown, parsed=False, problem=analysis.problem)
    proofs = proofs or Proofs()
    notes: list[tuple[Note, Subject | None]] = [
        (note, subject)
        for subject, proof, judgement in _joined(analysis, judgements, proofs)
        for note in proof.notes + judgement.notes
    ]
    same_text = proofs.program_digest == analysis.program_digest
    notes += [(note, None) for note in _file_notes(analysis, proofs if same_text else Proofs())]
    findings = {_identity(found): found for note, subject in notes if (found := _finding(analysis, note, subject))}
    return FileReport(
        path=analysis.shown,
        parsed=analysis.parsed,
        findings=tuple(sorted(findings.values(), key=lambda found: (found.line, found.column, found.code))),
        problem=proofs.problem,
    )


def declaration_texts(analysis: Analysis, judgements: Mapping[bytes, Judgement], proofs: Proofs | None) -> Texts:
    texts = Texts(set(), set())
    for subject, proof, judgement in _joined(analysis, judgements, proofs or Proofs()):
        group = texts.flagged if proof.notes or judgement.notes else texts.quiet
        group.add(analysis.texts[analysis.path][slice(*subject.places[:2])])
    return texts


def _joined(
    analysis: Analysis, judgements: Mapping[bytes, Judgement], proofs: Proofs
) -> Iterator[tuple[Subject, Proof, Judgement]]:
    """A subject that has not been judged yet is left out."""
    by_key = proofs.by_key if proofs.proof_context == analysis.proof_context else {}
    for subject in analysis.subjects:
        if judgement := judgements.get(subject.judgement_key) or analysis.judgements.get(subject.judgement_key):
            proof = by_key.get(subject.proof_key, _NOT_RUN)
            yield subject, proof, _without_accusations(judgement) if proof.ill_formed else judgement


def _declaration(
    analysis: Analysis, subject: Subject, kind: Kind, proof: Proof, judgement: Judgement
) -> DeclarationReport:
    lines = lines_of(analysis.texts[analysis.path])
    offset, _, name_start, name_end, signature_start, signature_end = subject.places
    # Until Dafny has run, what is wrong with the contract is the more useful advice.
    steps = (judgement.next_step, proof.next_step) if proof is _NOT_RUN else (proof.next_step, judgement.next_step)
    return DeclarationReport(
        name=subject.name,
        kind=kind,
        layer=layer_of(proof.verified, judgement.bound, judgement.captured, analysis.settings.inline_binds),
        verified=proof.verified,
        bound=judgement.bound,
        captured=judgement.captured,
        references_spec=judgement.references_spec,
        reason=judgement.reason,
        signature=Located(**_located(lines, signature_start, signature_end)),
        evidence=Evidence(proof.evidence, judgement.bound_evidence, judgement.captured_evidence, steps[0] or steps[1]),
        binds=judgement.binds,
        trusts=proof.trusts,
        clauses=tuple(
            ClauseReport(explanation=explanation, **_located(lines, offset + start, offset + end))
            for (start, end), explanation in judgement.clauses
        ),
        helper=subject.helper,
        **_located(lines, name_start, name_end),
    )


def _without_accusations(judgement: Judgement) -> Judgement:
    return Judgement(
        bound=judgement.bound,
        captured="n/a" if judgement.captured == "n/a" else "unknown",
        references_spec=judgement.references_spec,
        reason=_ILL_FORMED,
        notes=tuple(note for note in judgement.notes if note.code in _SYNTACTIC),
        binds=judgement.binds,
        bound_evidence=f"Provisional: {_ILL_FORMED}.",
        captured_evidence=f"Not judged: {_ILL_FORMED}.",
    )


def _file_notes(analysis: Analysis, proofs: Proofs) -> Iterator[Note]:
    yield from proofs.notes
    for note in analysis.notes:
        if note.code != "syntax-error" or proofs.answer is None:
            yield note
        elif proofs.answer == "accepted":
            message = f"Dafny accepts this, but dfyaudit cannot read it and leaves it out: {note.message}"
            yield Note("not-audited", "info", message, note.place)


def _finding(analysis: Analysis, note: Note, subject: Subject | None) -> Finding | None:
    """None when a setting or a comment hides it."""
    level = analysis.settings.rules.get(note.code, note.severity)
    if level == "off" or (subject and subject.trusted and note.code == "unproved-assumption"):
        return None
    path, span = _resolve(analysis, note.place) or ("", Span(0, 0))
    if path != analysis.path:
        # It is about text in another file, such as a hidden test or an inherited clause.
        span = Span(*subject.places[2:4]) if subject else Span(0, 0)
        note = structs.replace(note, related=((note.place, "it is written here"), *note.related))
    if any(allowed.covers(note.code, span.start) for allowed in analysis.allowances):
        return None
    return Finding(
        code=note.code,
        severity=level,
        message=note.message,
        declaration=subject.name if subject else _name_at(analysis, note.place),
        witness=note.witness,
        related=tuple(_related(analysis, note)),
        **_located(lines_of(analysis.texts[analysis.path]), *span),
    )


def _identity(finding: Finding) -> Finding:
    """A witness cannot be hashed, and the message tells of it anyway."""
    return structs.replace(finding, witness=None)


def _name_at(analysis: Analysis, place: Place) -> str | None:
    keyed = () if place.key == WHOLE_FILE else analysis.subjects
    return next((subject.name for subject in keyed if subject.key == place.key), None)


def _related(analysis: Analysis, note: Note) -> Iterator[Related]:
    for place, message in note.related:
        if found := _resolve(analysis, place):
            path, span = found
            shown = analysis.shown if path == analysis.path else path
            yield Related(path=shown, message=message, **_located(lines_of(analysis.texts[path]), *span))


def _resolve(analysis: Analysis, place: Place) -> tuple[str, Span] | None:
    """A place's key is that of a declaration, or else the path of a file."""
    path, offset = analysis.anchors.get(place.key, (place.key, 0))
    return (path, place.span.shifted(offset)) if path in analysis.texts else None


class _Position(TypedDict):
    line: int
    column: int
    end_line: int
    end_column: int


def _located(lines: Lines, start: int, end: int) -> _Position:
    (line, column), (end_line, end_column) = lines.position(start), lines.position(end)
    return {"line": line + 1, "column": column + 1, "end_line": end_line + 1, "end_column": end_column + 1}
