"""What the body tends to do with a result, seen over all its runs. This is the best guide to what was meant."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import pairwise

from dfyaudit.evaluate.anatomy import components
from dfyaudit.evaluate.values import Record, State, Value
from dfyaudit.program.types import Collection, Type, base
from dfyaudit.search.slots import Slot, replaced, slots_of
from dfyaudit.search.study import Trial

Sequence = tuple[Value, ...]


class Habits:
    def __init__(self, trials: list[Trial]) -> None:
        self._trials = trials
        self._runs: dict[str, list[tuple[Trial, State, Slot]]] | None = None
        self._rearranges: dict[str, bool] = {}
        self._constrained: dict[str, bool] = {}

    def _runs_with(self, name: str) -> list[tuple[Trial, State, Slot]]:
        if self._runs is None:
            self._runs = {}
            for trial in self._trials:
                for slot in trial.slots(trial.result) if trial.result else ():
                    assert trial.result is not None
                    self._runs.setdefault(slot.name, []).append((trial, trial.result, slot))
        return self._runs.get(name, [])

    def values(self, name: str) -> list[Value]:
        return [slot.value for _, _, slot in self._runs_with(name)]

    def rearranges(self, slot: Slot) -> bool:
        """Whether it ever gives back elements of its input sequences in another order than they came in."""
        if slot.name not in self._rearranges:
            runs = self._runs_with(slot.name)
            drawn = [(own.value, _sequences_in(trial.entry)) for trial, _, own in runs]
            self._rearranges[slot.name] = all(
                set(result) <= {x for source in sources for x in source} for result, sources in drawn
            ) and any(
                not _is_subsequence(result, sum(sources, ())) and not _is_subsequence(result, sum(sources[::-1], ()))
                for result, sources in drawn
            )
        return self._rearranges[slot.name]

    def order_is_constrained(self, slot: Slot) -> bool:
        if slot.name not in self._constrained:
            self._constrained[slot.name] = any(
                trial.accepts(replaced(result, [(own, own.value[::-1])], trial.old)) is False
                for trial, result, own in self._runs_with(slot.name)
            )
        return self._constrained[slot.name]

    def orders(self, slot: Slot) -> Iterator[Callable[[Sequence], bool]]:
        """A test for each order, by the elements or by one of their fields, that all its results are in."""
        results = self.values(slot.name)
        sample = next((element for result in results for element in result), None)
        for key in _keys(sample):
            for direction in (1, -1):
                in_order = partial(_is_ordered, key, direction)
                if all(map(in_order, results)):
                    yield in_order


def elements_of(value: Value, type: Type) -> list[Value]:
    return [part for part, _ in components(value, type)] if isinstance(base(type), Collection) else [value]


def _sequences_in(entry: State) -> list[Sequence]:
    shapes = [(slot.value, base(slot.type)) for slot in slots_of(entry)]
    return [value for value, shape in shapes if isinstance(shape, Collection) and shape.kind == "seq"]


def _is_subsequence(part: Sequence, whole: Sequence) -> bool:
    rest = iter(whole)
    return all(element in rest for element in part)


def _keys(sample: Value) -> list[Callable[[Value], Value]]:
    if isinstance(sample, int | str | Fraction):
        return [lambda element: element]
    if isinstance(sample, Record) and len(sample.constructor.datatype.constructors) == 1:
        return [partial(_field, place) for place, part in enumerate(sample.fields) if isinstance(part, int | Fraction)][
            :1
        ]
    return []


def _field(place: int, record: Record) -> Value:
    return record.fields[place]


def _is_ordered(key: Callable[[Value], Value], direction: int, sequence: Sequence) -> bool:
    return all(key(a) <= key(b) for a, b in pairwise(sequence[::direction]))
