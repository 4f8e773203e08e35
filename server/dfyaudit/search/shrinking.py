"""Makes a witness smaller, step by step, for as long as it still makes its point."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import islice
from typing import TypeVar

from dfyaudit.evaluate.values import Value
from dfyaudit.program.types import INT, Collection, base
from dfyaudit.search.slots import Slot, replaced, slots_of
from dfyaudit.search.study import Trial
from dfyaudit.search.variants import smaller

Witness = TypeVar("Witness")

_STEPS = 5_000


def shrink(trial: Trial, witness: Witness, witness_at: Callable[[Trial], Witness | None]) -> Witness:
    study = trial.study
    limit = study.evaluator.spent + _STEPS
    changes = _reductions(trial)
    while (change := next(changes, None)) and study.evaluator.spent < limit:
        less = Trial(study, replaced(trial.entry, change, {}))
        if study.inputs.is_legal(less.entry) and (found := witness_at(less)):
            trial, witness, changes = less, found, _reductions(less)
    return witness


def _reductions(trial: Trial) -> Iterator[list[tuple[Slot, Value]]]:
    slots = [slot for slot in slots_of(trial.entry) if slot.key]
    sequences = [s for s in slots if s.value and isinstance(s.value, tuple) and isinstance(base(s.type), Collection)]
    if sequences:
        # Lengths are often tied to each other, and to a number.
        counts = [(s, s.value - 1) for s in slots if base(s.type) == INT and s.value == len(sequences[0].value)]
        for kept in (slice(-1), slice(1, None)):
            cut = [(slot, slot.value[kept]) for slot in sequences]
            yield from (cut, cut + counts) if counts else (cut,)
    for slot in slots:
        yield from ([(slot, less)] for less in islice(smaller(slot.value, slot.type), 12))
