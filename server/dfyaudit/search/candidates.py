"""Results worth offering to a contract for one input, the likeliest first."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

from dfyaudit.evaluate import Undefined, Unknown
from dfyaudit.evaluate.values import State, Value
from dfyaudit.program.types import INT, base
from dfyaudit.search.reading import definitions, opened
from dfyaudit.search.slots import Slot, replaced
from dfyaudit.search.study import Trial
from dfyaudit.search.variants import interleaved, shape_of, variants

Change = list[tuple[Slot, Value]]

_MOST_TWINS = 48


def near(trial: Trial, result: State, most: int) -> Iterator[State]:
    """Edits of a result: of one part, and of parts that are likely to be tied to each other."""
    slots = trial.changeable(result)
    each = max(most // max(len(slots), 1), 6)
    singles = [_edits(trial, slot, slots[:_MOST_TWINS], each) for slot in slots]
    for change in interleaved(*singles, _joint_edits(slots)):
        yield replaced(result, change, trial.old)


def _edits(trial: Trial, slot: Slot, slots: list[Slot], most: int) -> Iterator[Change]:
    twins = [
        s
        for s in slots
        if s is not slot and s.key and shape_of(s.type) == shape_of(slot.type) and s.value == slot.value
    ]
    for value in variants(slot.value, slot.type, trial.pool, most if slot.key else 2 * most):
        if slot.can_hold(value):
            yield [(slot, value)]
            if twins:
                yield [(each, value) for each in (slot, *twins)]


def _joint_edits(slots: list[Slot]) -> Iterator[Change]:
    numbers = [slot for slot in slots if base(slot.type) == INT][:3]
    for a, b in combinations(numbers, 2):
        if a.value != b.value:
            yield [(a, b.value), (b, a.value)]
        yield from ([(a, a.value + up), (b, b.value + down)] for up, down in ((1, -1), (-1, 1), (1, 1), (-1, -1)))


def guesses(trial: Trial, count: int) -> Iterator[State]:
    """Results made without the body: arbitrary ones, with the outs that the contract defines filled in."""
    study = trial.study
    defined = list(definitions(opened(study.ensures), study.routine.outs))
    for _ in range(count):
        if (guess := trial.arbitrary_result()) is None:
            return
        for out, term in defined:
            with suppress(Unknown, Undefined):
                state = State(trial.entry.values | guess.values, guess.heap)
                guess.values[out] = study.evaluator.value(term, state, trial.old, trial.steps)
        yield guess
