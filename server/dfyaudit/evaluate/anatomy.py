"""What a value of a given type is made of."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import product

from dfyaudit.evaluate.machine import MAX_ELEMENTS, Unknown
from dfyaudit.evaluate.values import UNSET, Heap, Map, Multiset, Record, Ref, Value, ordered
from dfyaudit.program.declarations import Field
from dfyaudit.program.types import (
    BOOL,
    INT,
    ORDINAL,
    Abstract,
    Array,
    Basic,
    BitVector,
    Collection,
    Datatype,
    Parameter,
    Product,
    Reference,
    Type,
    base,
    field_types,
    seen_from,
)

Typed = tuple[Value, Type]


def components(value: Value, type: Type) -> list[Typed]:
    """The values directly inside this one. A reference has none: its contents are in the heap."""
    match shape := base(type):
        case Collection("map" | "imap"):
            keys = ordered(value)
            return [(key, shape.element) for key in keys] + [(value[key], shape.arguments[1]) for key in keys]
        case Collection(kind):
            return [(element, shape.element) for element in (value if kind == "seq" else ordered(value))]
        case Product():
            return list(zip(value, shape.arguments, strict=True))
        case Datatype():
            return list(zip(value.fields, field_types(value.constructor, shape), strict=True))
    return []


def stored(ref: Ref, heap: Heap) -> list[Typed]:
    """The values in an array's cells or an object's fields, as far as they have been assigned."""
    if isinstance(ref.type, Array):
        return [(cell, ref.type.element) for cell in heap.get(ref, ()) if cell is not UNSET]
    return [(value, type_of(field, ref)) for field, value in heap.get(ref, {}).items()]


def everything_in(roots: list[Typed], heap: Heap, limit: int = 400) -> Iterator[Typed]:
    """The roots and all that can be reached from them, nearest first."""
    found, seen = list(roots), set()
    for value, type in found:
        yield value, type
        if len(found) > limit:
            continue
        if not isinstance(value, Ref):
            found += components(value, type)
        elif value not in seen:
            seen.add(value)
            found += stored(value, heap)


def type_of(field: Field, ref: Ref) -> Type:
    return seen_from(ref.type, field, field.type)


def all_values(type: Type, depth: int = 3) -> list[Value] | None:
    """Every value of the base type, if there are only a few."""
    match shape := base(type):
        case Basic() if shape == BOOL:
            return [False, True]
        case BitVector(width) if width <= 8:
            return list(range(1 << width))
        case Datatype(definition) if depth and definition.kind == "datatype":
            found: list[Value] = []
            for constructor in definition.constructors:
                choices = [all_values(field, depth - 1) or [] for field in field_types(constructor, shape)]
                if not all(0 < len(choice) <= 8 for choice in choices) or len(choices) > 3:
                    return None
                found += [Record(constructor, fields) for fields in product(*choices)]
            return found
    return None


def plainest(type: Type, depth: int = 4, room: int = MAX_ELEMENTS) -> Value:
    """Zero, false, empty or null. It need not meet a subset type's constraint, and null need not be allowed."""
    match shape := base(type):
        case Basic(name):
            return {"bool": False, "real": Fraction(0), "char": "a"}.get(name, 0)
        case Collection(kind):
            return {"seq": (), "multiset": Multiset(), "map": Map(), "imap": Map()}.get(kind, frozenset())
        case Product():
            return tuple(plainest(argument, depth, room // len(shape.arguments)) for argument in shape.arguments)
        case Datatype(definition):
            for constructor in sorted(definition.constructors if depth and room else (), key=lambda c: len(c.fields)):
                types = field_types(constructor, shape)
                try:
                    return Record(constructor, tuple(plainest(t, depth - 1, room // len(types)) for t in types))
                except Unknown:
                    continue
        case Array() | Reference():
            return None
        case _ if is_plain_number(shape):
            return 0
    raise Unknown(f"a value of type {type}")


def is_plain_number(shape: Type) -> bool:
    """Whether values of this base type are Python integers, as those of a type parameter are taken to be."""
    return isinstance(shape, BitVector | Parameter | Abstract) or shape in (INT, ORDINAL)
