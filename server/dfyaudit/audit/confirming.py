"""`--confirm`: a file's findings, with Dafny's answer to each."""

from __future__ import annotations

import os
from collections.abc import Mapping
from itertools import count
from pathlib import Path

from msgspec import structs

from dfyaudit.audit.options import UsageError
from dfyaudit.audit.runs import Runs
from dfyaudit.audit.stack import with_deep_stack
from dfyaudit.audit.storage import recall, remember, text_digest
from dfyaudit.audit.unit import Unit
from dfyaudit.confirm import CODES, Claim, Hearing, claims_about, hear
from dfyaudit.program.declarations import Routine
from dfyaudit.report import FileReport
from dfyaudit.verifier import Verification


def confirmed(report: FileReport, unit: Unit, runs: Runs, keep: str | Path | None) -> FileReport:
    """`keep` is a folder for the generated program."""
    claims = with_deep_stack(lambda: _claims(report, unit))
    if not claims:
        return report
    hearing = hearing_of(list(claims), unit, runs)
    if keep:
        _keep(hearing.texts, unit.setup.path, Path(keep))
    answers = {(claims[claim], claim.note.code, claim.note.message): said for claim, said in hearing.verdicts.items()}
    findings = tuple(
        structs.replace(found, confirmed=answers.get((found.declaration or "", found.code, found.message)))
        for found in report.findings
    )
    verification = hearing.verification
    broken = verification.problem if verification.status in ("crashed", "hung", "cancelled") else None
    return structs.replace(report, findings=findings, problem=report.problem or broken)


def _claims(report: FileReport, unit: Unit) -> dict[Claim, str]:
    """For the findings that are reported, each with the name of its declaration."""
    reported = {(found.declaration, found.code, found.message) for found in report.findings if found.code in CODES}
    texts = [source.outline.text for source in unit.sources]
    names = (name for number in count(1) if not any((name := f"Confirm{number}") in text for text in texts))
    claims: dict[Claim, str] = {}
    for routine in unit.program.declared_in(unit.source) if reported else ():
        if isinstance(routine, Routine):
            notes = unit.judgement(routine, search=True).notes
            accusations = [note for note in notes if (routine.name, note.code, note.message) in reported]
            claims |= dict.fromkeys(claims_about(routine, unit.brief(routine), accusations, names), routine.name)
    return claims


def hearing_of(claims: list[Claim], unit: Unit, runs: Runs) -> Hearing:
    def verify(texts: dict[str, str], roots: tuple[str, ...], only: tuple[str, ...]) -> Verification:
        key = runs.key(unit.setup, "confirm", texts, roots, only)
        if (verification := recall(runs.store, key, Verification)) is None:
            verification = runs.start(unit.setup, texts, roots, only).result()
            if verification.status in ("finished", "rejected", "unsupported"):
                remember(runs.store, key, verification)
        return verification

    return hear(claims, {source.path: source.outline.text for source in unit.sources}, verify)


def _keep(texts: Mapping[str, str], audited: Path, folder: Path) -> None:
    """Each audited file gets a folder of its own, in which the includes still lead to the right files."""
    home = folder / f"{audited.stem}-{text_digest(str(audited))[:8]}"
    try:
        shared = os.path.commonpath([Path(path).parent for path in texts])
        for path, text in texts.items():
            target = home / Path(path).relative_to(shared)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(text.encode(errors="replace"))
    except (OSError, ValueError) as error:
        raise UsageError(f"the generated program cannot be kept in {folder}: {error}") from error
