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
from collections.abc import Callable
from typing import Any

from msgspec import Struct, field

from dfyaudit.program.declarations import Constructor, Field
from dfyaudit.program.terms import Variable
from dfyaudit.program.types import Array, Reference

Value = Any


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
    """An object's identity. `number` is unique in its heap; `shape` holds an array's lengths."""

    number: int
    type: Array | Reference
    shape: tuple[int, ...] = ()

    def __hash__(self) -> int:
        return self.number


Contents = list[Value] | dict[Field, Value]
"""An array's cells, row by row, or an object's fields."""

Heap = dict[Ref, Any]
"""The `Contents` of every allocated object."""


class State(Struct, frozen=True):
    """Variables and the heap at one moment: a routine's inputs on entry (`this` too), or its outs on exit."""

    values: dict[Variable, Value]
    heap: Heap = field(default_factory=dict)


def copied(heap: Heap) -> Heap:
    return {ref: contents.copy() for ref, contents in heap.items()}
