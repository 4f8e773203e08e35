"""Runs the rules on one declaration, and puts its verdicts into words."""

from __future__ import annotations

from msgspec import structs

from dfyaudit.program.declarations import Declaration, Routine
from dfyaudit.report import Bound
from dfyaudit.rules import evidence
from dfyaudit.rules.case import Brief, Case, Remark, examined
from dfyaudit.rules.catalog import Rule, catalog
from dfyaudit.rules.findings import unproved_assumption
from dfyaudit.rules.judgement import Judgement, Note, Place


def judge(declaration: Declaration, brief: Brief, *, search: bool) -> Judgement:
    """Without `search`, layer 2 alone. A failure in here costs only this declaration its verdicts."""
    try:
        if isinstance(declaration, Routine):
            with examined(declaration, brief, searching=search, keep=True) as case:
                return _judge(case)
        rule = catalog()["unproved-assumption"]
        return Judgement(
            notes=tuple(_note(rule, remark, declaration) for remark in unproved_assumption.remarks(declaration))
        )
    except (RecursionError, MemoryError):
        reason = "not analysed because it is too large"
    except Exception as error:  # Ill-typed programs reach the evaluator, and can make it fail in any way.
        reason = f"the audit could not handle this declaration ({type(error).__name__}: {error})"
    earlier = judge(declaration, brief, search=False) if search else None
    return unjudged(declaration, reason, earlier)


def is_infeasible(routine: Routine) -> bool:
    return any(note.code == "infeasible-contract" for note in judge(routine, Brief(), search=False).notes)


def _judge(case: Case) -> Judgement:
    rules = [(rule, rule.check) for rule in catalog().values() if rule.check]
    notes = tuple(_note(rule, remark, case.routine) for rule, check in rules for remark in check(case))
    return Judgement(
        bound=case.bound,
        captured=case.captured,
        references_spec=case.references_spec,
        reason=evidence.obstacle(case) if case.captured == "unknown" and case.searching else None,
        notes=notes,
        binds=tuple(dict.fromkeys(function.name for worth in case.real for function in worth.binds)),
        clauses=tuple(
            (w.clause.syntax.span, evidence.of_clause(w, case)) for w in case.clauses if case.is_own(w.clause)
        ),
        bound_evidence=evidence.of_bound(case),
        captured_evidence=evidence.of_captured(case),
        next_step=evidence.next_step(case),
        settled=case.searching,
    )


def _note(rule: Rule, remark: Remark, declaration: Declaration) -> Note:
    place = Place(declaration.key, remark.span)
    return Note(rule.code, remark.severity or rule.severity, remark.message, place, remark.witness, remark.related)


def unjudged(declaration: Declaration, reason: str, earlier: Judgement | None = None) -> Judgement:
    """Neither praise nor blame, beyond what layer 2 said `earlier`; and a note, so that the gap is never silent."""
    if earlier and earlier.settled:
        return earlier
    bound: Bound = "unknown" if isinstance(declaration, Routine) else "n/a"
    known = earlier or Judgement(bound=bound, bound_evidence=reason, captured="unknown")
    place = Place(declaration.key, declaration.entry.decl.name_span)
    note = Note("not-audited", "info", f"{declaration.short_name} has no verdict: {reason}", place)
    return structs.replace(known, reason=reason, captured_evidence=reason, notes=(*known.notes, note), settled=True)
