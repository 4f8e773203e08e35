"""Whether a routine agrees with an example: the contract admits it, the body meets it, and nothing else gets by."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Literal

from msgspec import Struct

from dfyaudit.evaluate import Broke, Returned, Stuck, Undefined, Unknown
from dfyaudit.evaluate.values import State, Value
from dfyaudit.program import terms as t
from dfyaudit.program.terms import Term
from dfyaudit.search.candidates import guesses, near
from dfyaudit.search.demands import EXAMPLE_STEPS, Demand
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
    trial = Trial(study, demand.entry, EXAMPLE_STEPS)

    def meets(result: State) -> bool | None:
        return trial.holds(demand.condition, result)

    def unknown() -> Agreement:
        stuck = isinstance(trial.run, Stuck) and study.routine.body is not None
        return Agreement(
            demand,
            trial,
            "unknown",
            reason=trial.run.reason if stuck and isinstance(trial.run, Stuck) else study.evaluator.doubt,
        )

    if not (legal := study.inputs.is_legal(demand.entry, EXAMPLE_STEPS)):
        return unknown() if legal is None else Agreement(demand, trial, "illegal")
    run = trial.run
    returned = run.exit if isinstance(run, Returned) and not run.filled and not run.tainted else None
    body_meets = meets(returned) if returned else None
    admitted = returned if body_meets and (transparent or trial.body_verdict) else None
    if admitted is None and not transparent:
        wanted, complete = _wanted(trial, demand.condition, returned)
        tries = chain(wanted, islice(near(trial, wanted[0], 12), 12) if wanted and not complete else ())
        admitted = next((result for result in tries if meets(result) and trial.accepts(result)), None)
        if admitted is None and complete and trial.accepts(wanted[0]) is False:
            return Agreement(demand, trial, "excluded", wanted[0])
        if admitted is None:
            answer = study.prover.find(*study.ensures, demand.condition, entry=demand.entry)
            if isinstance(answer, Impossible):
                return Agreement(demand, trial, "excluded")
            admitted = (
                answer.exit if isinstance(answer, Model) and meets(answer.exit) and trial.accepts(answer.exit) else None
            )
    if body_meets is False or isinstance(run, Broke):
        return Agreement(demand, trial, "fails", returned)
    if not (transparent or (pinned and admitted)):
        for other in _others(trial, demand.condition, admitted or returned):
            if meets(other) is False and trial.accepts(other):
                return Agreement(demand, trial, "weak", other)
    return Agreement(demand, trial, "agrees") if admitted else unknown()


def _wanted(trial: Trial, condition: Term, returned: State | None) -> tuple[list[State], bool]:
    """The result that the condition's equations ask for, and whether they leave nothing open."""
    start = returned or next(guesses(trial, 1), None)
    if start is None:
        return [], False
    slots, study = trial.changeable(start), trial.study
    changes: dict[Slot, Value] = {}
    for left, right in (pair for part in t.operands_of("&&", condition) for pair in equated(part)):
        slot = next((slot for slot in slots if stands_for(left, slot)), None)
        with suppress(Unknown, Undefined):
            if slot and not reads_result(right, study.routine):
                value = study.evaluator.value(right, trial.entry)
                if type(value) is type(slot.value) and slot.can_hold(value):
                    changes[slot] = value
    return [replaced(start, changes.items(), trial.old)], len(changes) == len(slots)


def _others(trial: Trial, condition: Term, result: State | None) -> Iterator[State]:
    study = trial.study
    limit = study.evaluator.spent + _SEARCH_STEPS
    trivial = (program.result(trial) for program in trivial_programs(study)[:6])
    for other in chain(trivial, near(trial, result, 40) if result else guesses(trial, 8)):
        if study.evaluator.spent > limit:
            return
        yield other
    answer = study.prover.find(*study.ensures, t.logic("!", condition), entry=trial.entry)
    if isinstance(answer, Model) and trial.keeps_frame(answer.exit):
        yield answer.exit
