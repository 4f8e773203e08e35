"""What a type says about its values, beyond their sort."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dfyaudit.program.types import (
    BOOL,
    CHAR,
    INT,
    NAT,
    REAL,
    Array,
    Arrow,
    BitVector,
    Collection,
    Constrained,
    Parameter,
    Reference,
    Type,
)
from dfyaudit.solve.scope import Scope
from dfyaudit.solve.script import Scalar, both, either, implies
from dfyaudit.solve.sorts import is_bits, is_data
from dfyaudit.solve.symbolic import Built, Choice, Symbolic, is_map

if TYPE_CHECKING:
    from dfyaudit.solve.encoder import Encoder
    from dfyaudit.solve.heap import Heap

_DEEPEST = 3


def has_type(encoder: Encoder, value: Symbolic, type: Type, heap: Heap | None, depth: int = 0) -> Scalar:
    """That a value has a type, and its objects are allocated in the heap.

    Without a heap, only the ranges of `nat` and `char` are stated. Unlike the constraint of a type that may be empty,
    those are safe to assume of the result of a function that nobody has verified.
    """
    script, values = encoder.script, encoder.values
    if type is INT or not any(_says_something(part, heap) for part in (type, *values.sorts.inside(type))):
        return True
    match type:
        case Constrained(definition):
            inherited = has_type(encoder, value, type.base, heap, depth)
            if heap is None or definition.variable is None or definition.constraint is None:
                return inherited
            types = dict(zip(definition.type_parameters, type.arguments, strict=False))
            scope = Scope({definition.variable: value}, encoder.entry, encoder.entry, types, (False,), pure=True)
            return both(inherited, encoder.truth(definition.constraint, scope))
        case Array() | Reference() if heap is not None:
            return either(type.nullable and script.same(value, 0), heap.holds(value, type))
        case Collection("seq"):
            return script.each_index(value.length, lambda i: has_type(encoder, value.at(i), type.element, heap, depth))
        case Collection():

            def entry_fits(key: Symbolic) -> Scalar:
                mapped = not is_map(type) or has_type(encoder, value.get(key), type.arguments[1], heap, depth)
                return implies(value.has(key), both(has_type(encoder, key, type.element, heap, depth), mapped))

            return values.each_key(value.support, type.element, entry_fits)
    if type == NAT:
        return script.no_more(0, value)
    if type == CHAR:
        return script.within(value, 0x110000)  # With the surrogates, which `--unicode-char=false` makes characters.
    if is_data(type):
        deeper = depth + (not isinstance(value, Built | Choice) and values.sorts.recursive(type))
        if deeper <= _DEEPEST:
            return values.each_field([value], type, lambda field, its: has_type(encoder, field, its, heap, deeper))
    if heap is None or (isinstance(type, Parameter) and encoder.entry.known is not None):
        return True
    member: Scalar = values.unknown(("has type", type, heap if is_data(type) else None), BOOL, [(value, type)])
    return member


def _says_something(type: Type, heap: Heap | None) -> bool:
    if type in (NAT, CHAR):
        return True
    if isinstance(type, BitVector):
        return heap is not None and not is_bits(type)
    if isinstance(type, Arrow):
        return heap is not None
    return heap is not None and not (type in (INT, BOOL, REAL) or isinstance(type, Collection) or is_data(type))
