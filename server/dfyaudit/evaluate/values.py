"""Dafny's values. All are immutable and hashable, and `==` on them is Dafny's equality.

    bool                      bool         seq, string, tuple    tuple
    int, bit-vector, ORDINAL  int          set, finite iset      frozenset
    real                      Fraction     multiset, map         Multiset, Map
    char                      str          datatype              Record
    null                      None         object, array         Ref, whose contents are in a Heap
    function                  Function     type parameter        int

A value does not know its type: whoever prints, varies or encodes one brings the type along.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

from msgspec import Struct, field

from dfyaudit.program.declarations import Constructor
from dfyaudit.program.terms import Variable
from dfyaudit.program.types import Array, Reference

Value = Any

UNSET: Value = object()
"""What an array cell holds until it is assigned."""


class Multiset(Counter[Value]):
    """Holds positive counts only, and is never changed once built."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    __eq__ = dict.__eq__
    __ne__ = dict.__ne__


class Map(dict[Value, Value]):
    """Never changed once built."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))


class Record(Struct, frozen=True, cache_hash=True):
    constructor: Constructor
    fields: tuple[Value, ...]


class Function(Struct, frozen=True, eq=False):
    """A function value. `text` spells it in Dafny, when we made it up as an input."""

    apply: Callable[..., Value]
    requires: Callable[..., bool] | None = None
    text: str | None = None


class Ref(Struct, frozen=True):
    """An object's identity. A heap numbers its objects from 0; `shape` holds an array's lengths."""

    number: int
    type: Array | Reference
    shape: tuple[int, ...] = ()

    def __hash__(self) -> int:
        return self.number


Heap = dict[Ref, Any]
"""For each allocated array the list of its cells, row by row, and for each object a dict from `Field` to value."""


class State(Struct, frozen=True):
    """Variables and the heap at one moment: a routine's inputs on entry (`this` too), or its outs on exit."""

    values: dict[Variable, Value]
    heap: Heap = field(default_factory=dict)


def copied(heap: Heap) -> Heap:
    return {ref: contents.copy() for ref, contents in heap.items()}


def sorts_in(value: Value) -> Value:
    """What tells apart values of different types that Python takes for equal, as it does 1, 1.0 and true."""
    match value:
        case tuple():
            return tuple(map(sorts_in, value))
        case frozenset() | dict():
            return frozenset((each, sorts_in(each)) for each in (value.items() if isinstance(value, dict) else value))
        case Record(_, fields):
            return sorts_in(fields)
    return type(value)


def ordered(values: Iterable[Value]) -> list[Value]:
    """Values of one type in a fixed order, since the order of a Python set changes from process to process."""
    return sorted(values, key=_rank)


def _rank(value: Value) -> Value:
    match value:
        case int() | str():
            return value
        case tuple():
            return tuple(map(_rank, value))
        case frozenset():
            return sorted(map(_rank, value))
        case dict():
            return sorted(map(_rank, value.items()))
        case Record(constructor, fields):
            return constructor.name, _rank(fields)
        case Ref(number):
            return number
        case Function():
            return value.text or ""
    return -1 if value is None else value
