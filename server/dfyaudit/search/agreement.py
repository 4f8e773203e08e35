"""Whether a routine agrees with an example: the contract admits it, the body meets it, and nothing else gets by."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import Literal

from msgspec import Struct

from dfyaudit.evaluate import Broke, Returned, Stuck, Undefined, Unknown
from dfyaudit.evaluate.values import State, Value
from dfyaudit.program import terms as t
from dfyaudit.program.terms import Term
from dfyaudit.search.candidates import guesses, near
from dfyaudit.search.demands import Demand
from dfyaudit.search.examples import EXAMPLE_STEPS
from dfyaudit.search.reading import equated, reads_result
from dfyaudit.search.slots import Slot, replaced, stands_for
from dfyaudit.search.study import Study, Trial
from dfyaudit.search.trivial import trivial_programs
from dfyaudit.solve import Impossible, Model

_SEARCH_STEPS = 20_000


class Agreement(Struct, frozen=True, eq=False):
    demand: Demand
    trial: Trial
    verdict: Literal["agrees", "illegal", "excluded", "fails", "weak", "unknown"]
    result: State | None = None
    """The result that is excluded, that the body fails with, or that gets by."""
    reason: str = ""


def agreement(study: Study, demand: Demand, *, transparent: bool, pinned: bool) -> Agreement:
    """A `transparent` function's body is its contract. A `pinned` contract is known to leave only one result."""
    trial, condition = Trial(study, demand.entry, EXAMPLE_STEPS), demand.condition
    conclude = partial(Agreement, demand, trial)
    if not (legal := study.inputs.is_legal(demand.entry, EXAMPLE_STEPS)):
        return conclude("unknown", reason=study.evaluator.doubt) if legal is None else conclude("illegal")
    run = trial.run
    returned = run.exit if isinstance(run, Returned) and not run.filled and not run.tainted else None
    body_meets = trial.holds(condition, returned) if returned else None
    admitted = returned if body_meets and (transparent or trial.body_verdict) else None
    if admitted is None and not transparent:
        admits, admitted = _admission(trial, condition, returned)
        if admits is False:
            return conclude("excluded", admitted)
    if body_meets is False or isinstance(run, Broke):
        return conclude("fails", returned)
    if not (transparent or (pinned and admitted)) and (wrong := _gets_by(trial, condition, admitted or returned)):
        return conclude("weak", wrong)
    if admitted:
        return conclude("agrees")
    return conclude("unknown", reason=run.reason if isinstance(run, Stuck) else study.evaluator.doubt)


def _admission(trial: Trial, condition: Term, returned: State | None) -> tuple[bool | None, State | None]:
    """Whether the contract accepts a result that meets the condition; and that result, or the one that it rejects."""
    study = trial.study
    if start := returned or next(guesses(trial, 1), None):
        wanted, complete = _wanted(trial, condition, start)
        if complete and trial.accepts(wanted) is False:
            return False, wanted
        for result in chain([wanted], () if complete else islice(near(trial, wanted, 12), 12)):
            if trial.holds(condition, result) and trial.accepts(result):
                return True, result
    answer = study.prover.find(*study.ensures, condition, entry=trial.entry)
    if isinstance(answer, Model) and trial.holds(condition, answer.exit) and trial.bears_out(answer.exit):
        return True, answer.exit
    return (False if isinstance(answer, Impossible) else None), None


def _wanted(trial: Trial, condition: Term, start: State) -> tuple[State, bool]:
    """The result that the condition's equations ask for, and whether they leave nothing open."""
    slots, study = trial.changeable(start), trial.study
    changes: dict[Slot, Value] = {}
    for left, right in (pair for part in t.operands_of("&&", condition) for pair in equated(part)):
        slot = next((slot for slot in slots if stands_for(left, slot)), None)
        with suppress(Unknown, Undefined):
            if slot and not reads_result(right, study.routine):
                value = study.evaluator.value(right, trial.entry)
                if type(value) is type(slot.value) and slot.can_hold(value):
                    changes[slot] = value
    return replaced(start, changes.items(), trial.old), len(changes) == len(slots)


def _gets_by(trial: Trial, condition: Term, result: State | None) -> State | None:
    """A result that breaks the condition, and that the contract accepts."""
    study = trial.study
    limit = study.evaluator.spent + _SEARCH_STEPS
    trivial = (program.result(trial) for program in trivial_programs(study)[:6])
    for other in chain(trivial, near(trial, result, 40) if result else guesses(trial, 8)):
        if trial.holds(condition, other) is False and trial.accepts(other):
            return other
        if study.evaluator.spent > limit:
            break
    answer = study.prover.find(*study.ensures, t.logic("!", condition), entry=trial.entry)
    if isinstance(answer, Model) and trial.holds(condition, answer.exit) is False and trial.bears_out(answer.exit):
        return answer.exit
    return None
