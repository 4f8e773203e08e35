"""Whether a value belongs to a type: `nat`, subset types, newtypes and non-null references, at any depth."""

from __future__ import annotations

from collections.abc import Callable

from dfyaudit.evaluate.anatomy import components
from dfyaudit.evaluate.machine import Code, Machine, Scope, Undefined, Unknown
from dfyaudit.evaluate.values import Ref, Value
from dfyaudit.program.terms import Term
from dfyaudit.program.types import (
    NAT,
    Array,
    BitVector,
    Constrained,
    Reference,
    Type,
    Undetermined,
    arguments_as,
    base,
    is_open,
    may_be_a,
    types_within,
)


class Membership:
    def __init__(self, machine: Machine, compile: Callable[[Term], Code]) -> None:
        self.machine, self.compile = machine, compile
        self._narrow: dict[Type, bool] = {}

    def contains(self, type: Type, value: Value) -> bool:
        """For a value of the right base type. What an object holds is not looked at."""
        if type == NAT:
            return bool(value >= 0)
        if not self.is_narrow(type):
            return True
        self.machine.spend()
        match type:
            case Constrained(definition):
                if not self.contains(type.base, value):
                    return False
                variable, constraint = definition.variable, definition.constraint
                return not (variable and constraint) or bool(self.compile(constraint)(Scope({variable: value})))
            case BitVector(width):
                return bool(value >= 0 and value.bit_length() <= width)
            case Array() | Reference():
                return type.nullable if value is None else _is_a(value, type)
            case Undetermined():
                raise Unknown("a type that could not be inferred")
        return all(self.contains(part_type, part) for part, part_type in components(value, type))

    def is_narrow(self, type: Type) -> bool:
        """Whether some value of the same shape could fall outside the type."""
        if type not in self._narrow:
            self._narrow[type] = any(map(_is_restricted, types_within(type)))
        return self._narrow[type]

    def is_instance(self, value: Value, type: Type) -> bool:
        """For a value of a wider type, whose type arguments may be others."""
        shape = base(type)
        if isinstance(shape, Array | Reference):
            if not self.contains(type, value):
                return False
            if value is None or not shape.arguments:
                return True
            # A callee's type parameters are not the caller's, even where their names are.
            if arguments_as(value.type, shape) == shape.arguments and not (self.machine.depth and is_open(shape)):
                return True
        raise Unknown(f"a test for the type {type}")

    def checked(self, convert: Callable[[Value], Value], type: Type) -> Callable[[Value], Value]:
        def check(value: Value) -> Value:
            if not self.contains(type, converted := convert(value)):
                raise Undefined(f"converts a value that is not a {type}")
            return converted

        return check


def _is_a(value: Value, type: Array | Reference) -> bool:
    if not isinstance(value, Ref):
        raise Unknown(f"a value of the trait {type}")
    return may_be_a(value.type, type)


def _is_restricted(type: Type) -> bool:
    return type == NAT or isinstance(type, Constrained | BitVector | Array | Reference | Undetermined)
