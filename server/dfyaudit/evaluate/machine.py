"""What compiled code runs on: the heaps, the budgets, and the ways in which an evaluation can end early."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import prod
from random import Random
from typing import NoReturn, cast

from dfyaudit.evaluate.steering import Steering
from dfyaudit.evaluate.values import UNSET, Heap, Map, Multiset, Record, Ref, Value
from dfyaudit.program.terms import Variable
from dfyaudit.program.types import Array, Instantiation, Reference, substitute
from dfyaudit.syntax.tree import Span

MAX_ELEMENTS = 20_000
MAX_BITS = 8_192
MAX_DEPTH = 400

_ELEMENTS_PER_STEP = 64
_COMPOSITE = frozenset({tuple, frozenset, Multiset, Map, Record})


class Unknown(Exception):
    """There is a value, but we cannot tell which. The argument completes "unknown because of …"."""


class Exhausted(Unknown):
    """A budget ran out."""


class Discarded(Unknown):
    """The run met a false assumption, so no real run goes this way."""


class Undefined(Exception):
    """The code did what Dafny forbids. `what` completes "the body …"."""

    def __init__(self, what: str, span: Span | None = None) -> None:
        self.what, self.span = what, span


class Scope(dict[Variable, Value]):
    def __missing__(self, variable: Variable) -> NoReturn:
        raise Unknown(f"the undetermined value of {variable.name}")


Code = Callable[[Scope], Value]


class Machine:
    def __init__(self) -> None:
        self.spare = 0
        """Steps set aside for assertions and invariants, which are skipped once these are spent."""
        self.looks = 0
        """How often the heap was consulted. A function needs no `reads` clause to see an object's constants."""
        self.start({}, {}, 0)

    def start(self, heap: Heap, old: Heap, fuel: int) -> None:
        self.heap, self.old, self.fuel = heap, old, fuel
        self.labels: dict[str, Heap] = {}
        self.depth = 0
        self.types: Instantiation = {}
        """What the type parameters of the method that is running stand for."""
        self.choices: Random | None = None
        self.steering: Steering | None = None
        self.chose = False
        self.careful = False
        """Check the contracts of callees too, so that a failure is blamed on the right declaration."""
        self.tainted = False
        """The run passed an assumption that may be false, so nothing can be blamed on it."""

    def spend(self, steps: int = 1) -> None:
        self.fuel -= steps
        if self.fuel < 0:
            raise Exhausted("the step budget")

    def built(self, value: Value) -> Value:
        """Pay for a new collection, tuple or datatype value.

        A part counts each time it occurs. Shared parts are cheap to build, but not to compare, hash or print.
        """
        size, pending = 0, [value]
        while pending:
            parts = pending.pop()
            if type(parts) is Record:
                parts = parts.fields
            elif type(parts) is Map:
                parts = (*parts, *parts.values())
            size = sized(size + len(parts))
            if not _COMPOSITE.isdisjoint(map(type, parts)):
                pending += [part for part in parts if type(part) in _COMPOSITE]
        if size >= _ELEMENTS_PER_STEP:
            self.spend(size // _ELEMENTS_PER_STEP)
        return value

    def choose(self, options: Sequence[Value]) -> Value:
        self.chose |= len(options) > 1
        if self.steering:
            return self.steering.pick(options)
        return self.choices.choice(options) if self.choices else options[0]

    def discard(self) -> NoReturn:
        self.tainted = True
        raise Discarded("an assumption that is false")

    def allocate(self, type: Array | Reference, shape: tuple[int, ...] = ()) -> Ref:
        ref = Ref(len(self.heap), cast("Array | Reference", substitute(type, self.types)), shape)
        self.spend(sized(prod(filter(None, shape))) // 8 + 1)
        self.heap[ref] = [UNSET] * prod(shape) if isinstance(type, Array) else {}
        return ref

    def contents(self, ref: Ref | None) -> Value:
        if ref is None:
            raise Undefined("dereferences null")
        self.looks += 1
        try:
            return self.heap[ref]
        except KeyError:
            raise Unknown("an object that did not exist yet") from None


def sized(count: int) -> int:
    if count > MAX_ELEMENTS:
        raise Exhausted(f"a value of more than {MAX_ELEMENTS:,} elements")
    return count
