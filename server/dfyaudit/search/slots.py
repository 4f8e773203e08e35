"""A state as a list of named values, each of which can be printed, compared and replaced.

An array counts as the sequence of its cells, and an object as its fields, so fresh ones compare by contents.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from msgspec import Struct

from dfyaudit.evaluate.anatomy import everything_in, stored, type_of
from dfyaudit.evaluate.heaps import Region
from dfyaudit.evaluate.spelling import member_name, spell
from dfyaudit.evaluate.values import Heap, Ref, State, Value
from dfyaudit.program import terms as t
from dfyaudit.program.declarations import Field
from dfyaudit.program.terms import Variable
from dfyaudit.program.types import Array, Collection, Type, base, fields_of
from dfyaudit.search.reading import holds_reference

_MAX_SLOTS = 48


class Slot(Struct, frozen=True, eq=False):
    name: str
    value: Value
    type: Type
    holder: Ref | None
    """None for a variable."""
    key: Variable | Field | None
    """None for the cells of `holder`, whose number cannot change."""
    array: Ref | None = None
    """The array that the variable or field refers to, whose cells are the value."""

    @property
    def ghost(self) -> bool:
        return self.key is not None and self.key.ghost

    def can_hold(self, value: Value) -> bool:
        return self.key is not None or len(value) == len(self.value)


def slots_of(state: State, region: Region | None = None, known: Mapping[Ref, str] | None = None) -> list[Slot]:
    """The state's variables, the `region`, and all that these reach apart from the `known` objects."""
    if not state.heap:
        return [Slot(variable.name, value, variable.type, None, variable) for variable, value in state.values.items()]
    region, known = region or [], known or {}
    survey = _Survey(state.heap, set(known), {ref for ref, _ in region})
    for variable, value in state.values.items():
        survey.holding(variable.name, value, variable.type, None, variable)
    for ref, field in dict.fromkeys(region):
        if ref not in known:
            survey.reach("this", ref)
        elif field is None or (ref, None) not in region:
            fields = [field] if field else [each for each in fields_of(ref.type) if each.mutable]
            survey.contents(known[ref], ref, fields)
    return survey.found


class _Survey:
    def __init__(self, heap: Heap, seen: set[Ref], in_place: set[Ref]) -> None:
        self.heap, self.seen, self.in_place = heap, seen, in_place
        self.found: list[Slot] = []

    def holding(self, name: str, value: Value, type: Type, holder: Ref | None, key: Variable | Field) -> None:
        array = None
        if isinstance(value, Ref) and len(value.shape) == 1 and value not in self.in_place:
            array, value, type = value, tuple(self.heap[value]), _cells(value)
            self.seen.add(array)
        elif isinstance(value, Ref) and value not in self.seen:
            self.reach(name, value)
            return
        # Objects in a ghost collection, such as Repr, are bookkeeping for frames and not part of any result.
        elif key.ghost and isinstance(base(type), Collection) and holds_reference(type):
            return
        self.found.append(Slot(name, value, type, holder, key, array))
        for place, ref in () if isinstance(value, Ref) else _objects_in(value, type):
            self.reach(f"{name}[{place}]", ref)

    def reach(self, name: str, ref: Ref) -> None:
        if ref not in self.seen and len(self.found) < _MAX_SLOTS:
            self.seen.add(ref)
            self.contents(name, ref, fields_of(ref.type))

    def contents(self, name: str, ref: Ref, fields: Iterable[Field]) -> None:
        held = self.heap[ref]
        if ref.shape:
            name += "[..]" * (len(ref.shape) == 1)
            self.found.append(Slot(name, tuple(held), _cells(ref), ref, None))
        for field in fields:
            if field in held:
                self.holding(member_name(name, field), held[field], type_of(field, ref), ref, field)


def replaced(state: State, changes: Iterable[tuple[Slot, Value]], fixed: Heap) -> State:
    """A copy with new values in some slots. An array in `fixed` stays as it is, and a new one takes its place."""
    values, heap = dict(state.values), state.heap
    for slot, value in changes:
        if slot.array or slot.holder:
            heap = dict(heap)
        if slot.key is None and slot.holder:
            heap[slot.holder] = list(value)
            continue
        if slot.array:
            reusable = slot.array not in fixed and slot.array.shape == (len(value),)
            cells, value = list(value), slot.array if reusable else Ref(len(heap), slot.array.type, (len(value),))
            heap[value] = cells
        if slot.holder:
            heap[slot.holder] = {**heap[slot.holder], slot.key: value}
        elif isinstance(slot.key, Variable):
            values[slot.key] = value
    return State(values, heap)


def names_in(state: State) -> dict[Ref, str]:
    """How to refer to each object that the variables reach, by the shortest path."""
    names: dict[Ref, str] = {}
    pending = [(variable.name, value, variable.type) for variable, value in state.values.items()]
    for name, value, type in pending:
        if not isinstance(value, Ref):
            pending += [(f"{name}[{place}]", ref, ref.type) for place, ref in _objects_in(value, type)]
        elif value not in names:
            names[value] = name
            contents = state.heap[value]
            if isinstance(value.type, Array):
                pending.append((name, tuple(cell for cell, _ in stored(value, state.heap)), _cells(value)))
            fields = sorted((f for f in fields_of(value.type) if f in contents), key=lambda f: f.ghost)
            pending += [(member_name(name, field), contents[field], type_of(field, value)) for field in fields]
    return names


def spelled(slot: Slot, state: State, known: Mapping[Ref, str]) -> str:
    if slot.key is None and slot.holder:
        return spell(slot.holder, slot.holder.type, state.heap, {r: n for r, n in known.items() if r != slot.holder})
    return spell(slot.value, slot.type, state.heap, dict(known), slot.name)


def stands_for(part: t.Part | None, slot: Slot) -> bool:
    name = slot.name.removesuffix("[..]")
    match part:
        case t.Var(variable):
            return variable is slot.key or (slot.key is None and name == variable.name)
        case t.Read(t.Var(owner), field):
            return name == member_name(owner.name, field)
        case t.Op("elements", (inner,)):
            return stands_for(inner, slot)
    return False


def _cells(array: Ref) -> Type:
    return Collection("seq", arguments=array.type.arguments)


def _objects_in(value: Value, type: Type) -> Iterator[tuple[int, Ref]]:
    if value is not None and holds_reference(type):
        yield from enumerate(part for part, _ in everything_in([(value, type)], {}) if isinstance(part, Ref))
