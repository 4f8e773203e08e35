"""When two results count as the same, though they are not built alike."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, product
from typing import TYPE_CHECKING

from dfyaudit.evaluate import Undefined, Unknown
from dfyaudit.evaluate.anatomy import components, plainest
from dfyaudit.evaluate.values import Record, Ref, State, Value
from dfyaudit.program import terms as t
from dfyaudit.program.memory import until_next_link
from dfyaudit.program.types import Arrow, Type, base, types_within
from dfyaudit.search.reading import holds_reference
from dfyaudit.search.slots import Slot, spelled
from dfyaudit.search.variants import variants

if TYPE_CHECKING:
    from dfyaudit.search.study import Trial

_MOST_APPLICATIONS = 16
_PLACE = re.compile(r"\[\d+\]")


def comparable(trial: Trial, slot: Slot, result: State) -> Value:
    """Objects are compared by their contents, and functions by their values on some arguments."""
    if holds_reference(slot.type):
        return spelled(slot, result, trial.names)
    return _tabulated(trial, slot.value, slot.type, result) if _holds_function(slot.type) else slot.value


def is_reshuffled(trial: Trial, result: State, other: State) -> bool:
    """Whether the results differ only in which of a set's fresh objects has which contents."""

    def is_fresh_set(slot: Slot) -> bool:
        members = slot.value if isinstance(slot.value, frozenset | dict) else ()
        return len(members) > 1 and all(isinstance(ref, Ref) and ref not in trial.old for ref in members)

    def placeless(state: State) -> Counter[tuple[str, Value]]:
        return Counter(
            (_PLACE.sub("", slot.name), len(slot.value) if is_fresh_set(slot) else comparable(trial, slot, state))
            for slot in trial.slots(state)
        )

    allocates = len(result.heap) > len(trial.old) + 1
    return allocates and any(map(is_fresh_set, trial.slots(result))) and placeless(result) == placeless(other)


@until_next_link(1_024)
def _holds_function(type: Type) -> bool:
    return any(isinstance(part, Arrow) for part in types_within(type))


def _tabulated(trial: Trial, value: Value, type: Type, result: State) -> Value:
    if isinstance(shape := base(type), Arrow):
        return tuple(_some_values(trial, t.Constant(value, type=shape), State({}, result.heap)))
    if not _holds_function(shape):
        return value
    parts = tuple(_tabulated(trial, part, its_type, result) for part, its_type in components(value, shape))
    return Record(value.constructor, parts) if isinstance(value, Record) else parts


def _some_values(trial: Trial, function: t.Term, state: State) -> Iterator[Value]:
    """A function that returns functions could do so without end, so those are left out."""
    evaluator, (*parameters, returned) = trial.study.evaluator, function.type.arguments

    def some_arguments(type: Type) -> list[t.Term]:
        values = [plain := plainest(type), *variants(plain, type, trial.pool, 4)]
        return [t.Constant(value, type=type) for value in values if evaluator.contains(type, value)]

    with suppress(Unknown):
        for arguments in islice(product(*map(some_arguments, parameters)), _MOST_APPLICATIONS):
            try:
                value = evaluator.value(t.Apply(function, arguments, type=returned), state)
                yield _holds_function(returned) or value
            except Undefined:
                yield None
