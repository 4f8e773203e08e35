"""One part in which two accepted results differ."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from dfyaudit.evaluate import Undefined, Unknown
from dfyaudit.evaluate.anatomy import components
from dfyaudit.evaluate.values import State, Value
from dfyaudit.program.terms import Term
from dfyaudit.program.types import INT, Collection, Datatype, Product, Type, base
from dfyaudit.search.habits import Habits
from dfyaudit.search.roles import Role
from dfyaudit.search.slots import Slot, replaced
from dfyaudit.search.study import Trial


class Leaf(NamedTuple):
    mine: Value
    theirs: Value
    type: Type


class Difference(NamedTuple):
    trial: Trial
    result: State
    """The body's result, or the first one found."""
    other: State
    slot: Slot
    theirs: Value
    same: list[Slot]
    """The parts in which the two results agree."""
    role: Role
    habits: Habits

    @property
    def mine(self) -> Value:
        return self.slot.value

    @property
    def shape(self) -> Type:
        return base(self.slot.type)

    @property
    def is_sequence(self) -> bool:
        return isinstance(shape := self.shape, Collection) and shape.kind == "seq"

    @property
    def in_object(self) -> bool:
        """It is a field, or an array that is reached through one."""
        direct = (*self.trial.entry.values.values(), *self.result.values.values())
        return self.slot.holder is not None and (self.slot.key is not None or self.slot.holder not in direct)

    def having(self, value: Value) -> State:
        return replaced(self.result, [(self.slot, value)], self.trial.old)

    def accepts(self, value: Value) -> bool | None:
        return self.trial.accepts(self.having(value))

    def value(self, term: Term, result: State) -> Value:
        """None when the term has no value that we can find."""
        state = State(self.trial.entry.values | result.values, result.heap)
        with suppress(Unknown, Undefined):
            return self.trial.study.evaluator.value(term, state, self.trial.old)
        return None

    def leaves(self) -> list[Leaf]:
        """The innermost places that differ. A sequence of integers counts as one."""
        return list(_leaves(self.mine, self.theirs, self.shape))


def _leaves(a: Value, b: Value, shape: Type) -> Iterator[Leaf]:
    match shape:
        case Datatype():
            aligned = a.constructor is b.constructor
        case Collection("seq"):
            aligned = len(a) == len(b) and base(shape.element) != INT
        case _:
            aligned = isinstance(shape, Product)
    if not aligned:
        yield Leaf(a, b, shape)
        return
    for (mine, type), (theirs, _) in zip(components(a, shape), components(b, shape), strict=True):
        if mine != theirs:
            yield from _leaves(mine, theirs, base(type))
