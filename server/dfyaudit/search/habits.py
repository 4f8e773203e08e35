"""What the body tends to do with a result, seen over all its runs. This is the best guide to what was meant."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property, partial
from itertools import pairwise
from typing import NamedTuple

from dfyaudit.evaluate.values import Record, State, Value
from dfyaudit.program.types import Collection, base
from dfyaudit.search.slots import Slot, replaced, slots_of
from dfyaudit.search.study import Trial

Elements = tuple[Value, ...]


class _Run(NamedTuple):
    trial: Trial
    result: State
    slot: Slot


class Habits:
    def __init__(self, trials: Callable[[], list[Trial]]) -> None:
        self._trials = trials
        self._rearranges: dict[str, bool] = {}
        self._constrained: dict[str, bool] = {}

    @cached_property
    def _runs(self) -> dict[str, list[_Run]]:
        runs = defaultdict(list)
        for trial in self._trials():
            if result := trial.result:
                for slot in trial.slots(result):
                    runs[slot.name].append(_Run(trial, result, slot))
        return runs

    def values(self, name: str) -> list[Value]:
        return [run.slot.value for run in self._runs[name]]

    def rearranges(self, slot: Slot) -> bool:
        """Whether it gives back elements of its input sequences, sometimes in another order than they came in."""
        if slot.name not in self._rearranges:
            runs = [(run.slot.value, _sequences_in(run.trial.entry)) for run in self._runs[slot.name]]
            drawn = all(set(result) <= set(sum(sources, ())) for result, sources in runs)
            self._rearranges[slot.name] = drawn and not all(_keeps_order(*run) for run in runs)
        return self._rearranges[slot.name]

    def order_is_constrained(self, slot: Slot) -> bool:
        if slot.name not in self._constrained:
            self._constrained[slot.name] = any(
                trial.accepts(replaced(result, [(own, own.value[::-1])], trial.old)) is False
                for trial, result, own in self._runs[slot.name]
            )
        return self._constrained[slot.name]

    def orders(self, slot: Slot) -> list[Callable[[Elements], bool]]:
        """A test for each order, by the elements or by their first number, that all its results are in."""
        results = self.values(slot.name)
        tests = [partial(_is_ordered, direction) for direction in (1, -1)]
        return [test for test in tests if all(map(test, results))]


def _sequences_in(entry: State) -> list[Elements]:
    shapes = [(slot.value, base(slot.type)) for slot in slots_of(entry)]
    return [value for value, shape in shapes if isinstance(shape, Collection) and shape.kind == "seq"]


def _keeps_order(result: Elements, sources: list[Elements]) -> bool:
    joined = (iter(sum(order, ())) for order in (sources, sources[::-1]))
    return any(all(element in rest for element in result) for rest in joined)


def _is_ordered(direction: int, elements: Elements) -> bool:
    return all(_key(a) <= _key(b) for a, b in pairwise(elements[::direction]))


def _key(element: Value) -> Value:
    if isinstance(element, Record):
        return next((field for field in element.fields if isinstance(field, int | Fraction)), 0)
    return element if isinstance(element, int | str | Fraction) else 0
