"""Latitude among elements: which of several equally good ones is picked, and the order that they come in."""

from __future__ import annotations

from collections import Counter
from itertools import count

from dfyaudit.evaluate.anatomy import components, everything_in
from dfyaudit.evaluate.values import Record, Ref, Value
from dfyaudit.program.memory import until_next_link
from dfyaudit.program.types import INT, REAL, Collection, Type, base
from dfyaudit.search.candidates import near
from dfyaudit.search.difference import Difference
from dfyaudit.search.slots import replaced, slots_of
from dfyaudit.search.study import Trial
from dfyaudit.search.variants import rebuilt


def is_tie(d: Difference) -> bool:
    measures = filter(d.role.contract.is_given, d.role.measures)
    if d.role.is_ranked or any(d.value(measure, d.result) != d.value(measure, d.other) for measure in measures):
        return False
    if d.shape == REAL and d.role.margins:
        return False
    kinds = (_are_like_indices, _are_like_elements, _are_equally_good, _are_equal_keys, _is_coincidence)
    return any(looks_like(d) for looks_like in kinds)


def is_free_order(d: Difference) -> bool:
    return _is_reordering(d) and not d.habits.rearranges(d.slot) and not d.role.is_positional


def indexed_lengths(d: Difference) -> list[int]:
    subjects = [d.value(subject, d.result) for subject in d.role.indexes]
    return [max(each.shape) if isinstance(each, Ref) else len(each) for each in subjects if each is not None]


def _are_like_indices(d: Difference) -> bool:
    leaves, lengths = d.leaves(), indexed_lengths(d)
    if not lengths or not all(type == INT and 0 <= min(a, b) <= max(a, b) < max(lengths) for a, b, type in leaves):
        return False
    other = d.having(d.theirs)
    return all(d.value(term, d.result) == d.value(term, other) for term in d.role.ranked_elements)


def _are_like_elements(d: Difference) -> bool:
    inputs = slots_of(d.trial.entry)
    elements = [slot.value for slot in inputs] + [
        part for slot in inputs for part, _ in components(slot.value, slot.type)
    ]
    return _payload(d.mine) in elements and _payload(d.theirs) in elements and d.role.is_judged_by_property


def _are_equally_good(d: Difference) -> bool:
    if d.is_sequence:
        return bool(d.role.measures) and len(d.mine) == len(d.theirs) and not d.accepts(())
    if not all(type == INT and min(a, b) >= 0 for a, b, type in d.leaves()) or d.role.ranked_elements:
        return False
    return bool(d.role.measures) or any(d.role.explains(d.role.contract.role(slot)) for slot in d.same)


def _are_equal_keys(d: Difference) -> bool:
    """The body sorts or partitions, the contract says so, and the other order is just as sorted."""
    if not (_is_reordering(d) and d.habits.rearranges(d.slot) and d.habits.order_is_constrained(d.slot)):
        return False
    return all(is_kept(d.theirs) for is_kept in d.habits.orders(d.slot))


def _is_coincidence(d: Difference) -> bool:
    """An optimum that is ambiguous only because some numbers in the input happen to coincide."""
    if not d.role.contract.seeks_optimum or isinstance(d.shape, Collection):
        return False
    parts = list(everything_in([(slot.value, slot.type) for slot in slots_of(d.trial.entry)], {}))
    longest = max((len(value) for value, type in parts if isinstance(base(type), Collection)), default=-1)
    at_hand = [value for value, _ in parts] + list(range(longest + 1))
    return all(a in at_hand and b in at_hand for a, b, _ in d.leaves()) and _is_pinned_when_spread(d.trial)


@until_next_link(4)
def _is_pinned_when_spread(trial: Trial) -> bool:
    numbers = count()

    def spread(value: Value, type: Type, inside: bool) -> Value:
        if base(type) in (INT, REAL):
            return value * 100 + next(numbers) ** 3 % 47 if inside else value
        parts = [spread(*part, inside or isinstance(base(type), Collection)) for part in components(value, type)]
        return rebuilt(value, base(type), parts) if parts else value

    entry = replaced(trial.entry, [(slot, spread(slot.value, slot.type, False)) for slot in slots_of(trial.entry)], {})
    apart = Trial(trial.study, entry)
    if not trial.study.inputs.is_legal(entry) or not (result := apart.result):
        return False
    return all(apart.accepts(other) is False for other in near(apart, result, 28))


def _is_reordering(d: Difference) -> bool:
    return d.is_sequence and Counter(d.mine) == Counter(d.theirs)


def _payload(value: Value) -> Value:
    """What an option or a result holds."""
    wraps = isinstance(value, Record) and len(value.fields) == 1 and len(value.constructor.datatype.constructors) > 1
    return value.fields[0] if wraps else value
