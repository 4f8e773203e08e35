"""Layers 2 and 3 for a whole file."""

from __future__ import annotations

import time
from collections.abc import Iterator

from dfyaudit.audit.allowances import allowances_in
from dfyaudit.audit.setup import Setup
from dfyaudit.audit.stages import EVERYTHING, WHOLE_FILE, Analysis, Round, Subject
from dfyaudit.audit.trust import is_trusted_by_name
from dfyaudit.audit.unit import Unit, proof_key
from dfyaudit.program.declarations import Declaration, Routine
from dfyaudit.rules import Brief, judge
from dfyaudit.rules.judgement import Judgement, Note, Place
from dfyaudit.syntax.tree import Span


def analysis_of(unit: Unit, wanted: Round = EVERYTHING) -> Analysis:
    """Layer 2, and layer 3 for the declarations that have been searched."""
    outline, grading = unit.source.outline, unit.grading
    declared = unit.program.declared_in(unit.source)
    subjects = [_subject(unit, declaration) for declaration in declared if declaration.entry.text not in wanted.quiet]
    waiting = [subject for subject in subjects if subject.judgement_key not in wanted.known]
    judgements = dict(_judged(unit, waiting, wanted))
    complete = len(judgements) == len(waiting) and len(subjects) == len(declared)
    for task in grading.missing if grading else ():
        subjects.append(Subject(task.key, task.name, task.kind, (0, 0, 0, 0, 0, 0), proof_key(task), proof_key(task)))
        judgements[proof_key(task)] = _left_out(task)
    anchors = {key: (found.source.path, found.entry.offset) for key, found in unit.program.declarations.items()}
    return Analysis(
        shown=unit.setup.shown,
        path=unit.source.path,
        texts={source.path: source.outline.text for source in unit.program.sources},
        anchors=anchors | {WHOLE_FILE: (unit.source.path, 0)},
        subjects=tuple(subjects),
        judgements=judgements,
        complete=complete,
        notes=(*_gaps(unit), *(grading.notes if grading else ())),
        parsed=not outline.problems,
        allowances=() if grading else tuple(allowances_in(outline)),
        settings=unit.setup.settings,
        program_digest=unit.program_digest,
        proof_context=unit.proof_context,
        dependencies=frozenset(unit.watched),
    )


def no_analysis(setup: Setup, problem: str) -> Analysis:
    watched = frozenset(map(str, [setup.path, *setup.watched]))
    return Analysis(shown=setup.shown, path=str(setup.path), problem=problem, dependencies=watched)


def _subject(unit: Unit, declaration: Declaration) -> Subject:
    entry = declaration.entry
    at, name = entry.offset, entry.decl.name_span
    kind, signature = None, name
    if isinstance(declaration, Routine):
        kind, signature = declaration.kind, declaration.syntax.signature_span
    return Subject(
        declaration.key,
        declaration.name,
        kind,
        (at, at + len(entry.text), at + name.start, at + name.end, at + signature.start, at + signature.end),
        proof_key(unit.proved_program.declarations[declaration.key]),
        unit.judgement_key(declaration),
        helper=unit.grading is not None and declaration.key in unit.grading.helpers,
        trusted=is_trusted_by_name(unit, declaration),
    )


def _judged(unit: Unit, subjects: list[Subject], wanted: Round) -> Iterator[tuple[bytes, Judgement]]:
    deadline = time.monotonic() + wanted.seconds
    for subject in sorted(subjects, key=lambda subject: subject.distance_to(wanted.edited)):
        if subject.distance_to(wanted.edited) and time.monotonic() > deadline:
            return
        yield subject.judgement_key, unit.judgement(unit.program.declarations[subject.key], search=False)


def _left_out(task: Routine) -> Judgement:
    """A task that was left out stays in the count, or leaving it out would pay."""
    counted = judge(task, Brief(), search=False).bound != "n/a"
    return Judgement(bound="fail", captured="unknown", reason="it is missing") if counted else Judgement()


def _gaps(unit: Unit) -> Iterator[Note]:
    """What could not be read, here or in the rest of the program."""
    for problem in unit.source.outline.problems:
        place = Place(WHOLE_FILE, problem.span)
        if problem.limit:
            yield Note("not-audited", "info", problem.message, place)
        else:
            yield Note("syntax-error", "error", problem.message, place)
    for missing in unit.loaded.problems:
        span = missing.span if missing.path == unit.source.path else Span(0, 0)
        yield Note("not-audited", "info", missing.message, Place(WHOLE_FILE, span))
    if unit.redefined:
        message = f"the hidden tests are not used, because the program redefines their {', '.join(unit.redefined)}"
        yield Note("not-audited", "info", message, Place(WHOLE_FILE, Span(0, 0)))
    for tests in unit.test_sources:
        for problem in tests.outline.problems:
            message = f"a test in {tests.path} cannot be read: {problem.message}"
            yield Note("not-audited", "info", message, Place(WHOLE_FILE, Span(0, 0)))
