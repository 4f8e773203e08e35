"""Inputs on which a body breaks its contract, or on which a declaration without one promises the impossible."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from msgspec import Struct

from dfyaudit.evaluate import Broke, Returned
from dfyaudit.evaluate.values import State
from dfyaudit.program import terms as t
from dfyaudit.program.declarations import Clause, TypeDefinition
from dfyaudit.program.types import BOOL
from dfyaudit.search.candidates import guesses, near
from dfyaudit.search.reading import changes_state, has_results, holds_reference
from dfyaudit.search.shrinking import shrink
from dfyaudit.search.study import Study, Trial, lightest
from dfyaudit.solve import Model


class Failure(Struct, frozen=True, eq=False):
    """Either the run broke off, or it ended with a `result` that breaks a `clause` (if none, an out's type)."""

    trial: Trial
    broke: Broke | None = None
    result: State | None = None
    clause: Clause | None = None


def failing_input(study: Study, *, thorough: bool) -> Failure | None:
    if study.routine.body is None or _has_abstract_type(study):
        return None
    trials = study.affordable(40, 4_000) if thorough else study.affordable(10, 600)
    suspects = [trial for trial in trials if trial.body_verdict is False or isinstance(trial.run, Broke)]
    failure = next(filter(None, map(_failure, lightest(suspects)[:3])), None)
    return failure and shrink(failure.trial, failure, _failure)


def _failure(trial: Trial) -> Failure | None:
    match trial.study.evaluator.run(trial.study.routine, trial.entry, careful=True):
        case Broke() as broke:
            return Failure(trial, broke)
        case Returned(result, filled=False, tainted=False) if trial.accepts(result) is False:
            return Failure(trial, None, result, trial.broken_clause(result))
    return None


def infeasible_input(study: Study) -> Trial | None:
    """A legal input for which no result meets the `ensures` and the types of the results."""
    narrow = study.routine.kind == "constructor" or any(study.evaluator.is_narrow(o.type) for o in study.routine.outs)
    if not (study.ensures or narrow) or _has_abstract_type(study):
        return None
    doubtful = [trial for trial in lightest(list(study.trials(16))) if not _is_met(trial)]
    for trial in chain(doubtful[:3], _proposed_as_infeasible(study)):
        if not has_results(study.routine):
            if trial.accepts(State({}, trial.entry.heap)) is False:
                return trial
        elif study.prover.excludes_every_result(trial.entry):
            return trial
    return None


def _proposed_as_infeasible(study: Study) -> Iterator[Trial]:
    """Samples miss a contract that fails for only a few inputs, so the solver is asked for one."""
    outs = study.routine.outs
    if not study.ensures or changes_state(study.routine) or any(holds_reference(out.type) for out in outs):
        return
    broken = t.logic("!", t.conjunction(study.ensures))
    answer = study.prover.find(*study.requires, t.Quantifier("forall", outs, None, broken, type=BOOL))
    if isinstance(answer, Model) and study.inputs.is_legal(answer.entry):
        yield Trial(study, answer.entry)


def _is_met(trial: Trial) -> bool:
    return any(
        trial.accepts(result) for guess in guesses(trial, 2) for result in chain([guess], near(trial, guess, 10))
    )


def _has_abstract_type(study: Study) -> bool:
    """Numbers stand in for such a type, and axioms may say that they cannot."""
    types = [used for used in study.routine.uses if isinstance(used, TypeDefinition)]
    return any(used.kind == "type" and used.syntax.base is None and used.syntax.variable is None for used in types)
