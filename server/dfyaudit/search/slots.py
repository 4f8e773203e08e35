"""A state as a list of named values, each of which can be printed, compared and replaced.

An array counts as the sequence of its cells, and an object as its fields, so fresh ones compare by contents.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from msgspec import Struct

from dfyaudit.evaluate.anatomy import everything_in, fields_of, stored, type_of
from dfyaudit.evaluate.heaps import Region
from dfyaudit.evaluate.spelling import spell
from dfyaudit.evaluate.values import Heap, Ref, State, Value
from dfyaudit.program.declarations import Field
from dfyaudit.program.terms import Variable
from dfyaudit.program.types import Array, Collection, Type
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


def slots_of(state: State, region: Region = [], known: Mapping[Ref, str] = {}) -> list[Slot]:  # noqa: B006
    """The state's variables, the `region`, and all that these reach apart from the `known` objects."""
    found: list[Slot] = []
    seen = set(known)
    in_place = {ref for ref, _ in region}

    def holding(name: str, value: Value, type: Type, holder: Ref | None, key: Variable | Field) -> None:
        if not isinstance(value, Ref):
            # A set of objects in a ghost field, such as Repr, is bookkeeping for frames and not part of any result.
            if not (key.ghost and holds_reference(type)):
                found.append(Slot(name, value, type, holder, key))
                for inner in _objects_in(value, type):
                    contents(f"{name}[{inner[0]}]", inner[1])
        elif isinstance(value.type, Array) and len(value.shape) == 1 and value not in in_place:
            seen.add(value)
            found.append(Slot(name, tuple(state.heap[value]), _cells(value), holder, key, value))
            for inner in _objects_in(found[-1].value, found[-1].type):
                contents(f"{name}[{inner[0]}]", inner[1])
        elif value in seen:
            found.append(Slot(name, value, type, holder, key))
        else:
            contents(name, value)

    def contents(name: str, ref: Ref, only: Field | None = None, again: bool = False) -> None:
        if (ref in seen and not again) or len(found) > _MAX_SLOTS:
            return
        seen.add(ref)
        if isinstance(ref.type, Array):
            found.append(
                Slot(f"{name}[..]" if len(ref.shape) == 1 else name, tuple(state.heap[ref]), _cells(ref), ref, None)
            )
        for field in fields_of(ref):
            if only in (None, field) and field in state.heap[ref] and (field.mutable or not again):
                holding(_member(name, field), state.heap[ref][field], type_of(field, ref), ref, field)

    for variable, value in state.values.items():
        holding(variable.name, value, variable.type, None, variable)
    for ref, field in dict.fromkeys(region):
        if field is None or (ref, None) not in region:
            contents(known.get(ref, "this"), ref, field, again=ref in known)
    return found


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
            fields = sorted((field for field in fields_of(value) if field in contents), key=lambda field: field.ghost)
            pending += [(_member(name, field), contents[field], type_of(field, value)) for field in fields]
    return names


def spelled(slot: Slot, state: State, known: Mapping[Ref, str]) -> str:
    if slot.key is None and slot.holder:
        return spell(slot.holder, slot.holder.type, state.heap, {r: n for r, n in known.items() if r != slot.holder})
    return spell(slot.value, slot.type, state.heap, dict(known))


def _member(owner: str, field: Field) -> str:
    return field.short_name if owner == "this" else f"{owner}.{field.short_name}"


def _cells(array: Ref) -> Type:
    return Collection("seq", arguments=array.type.arguments)


def _objects_in(value: Value, type: Type) -> Iterator[tuple[int, Ref]]:
    if value is not None and holds_reference(type):
        yield from enumerate(part for part, _ in everything_in([(value, type)], {}) if isinstance(part, Ref))
