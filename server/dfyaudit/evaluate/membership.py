"""Whether a value belongs to a type: `nat`, subset types, newtypes and non-null references, at any depth."""

from __future__ import annotations

from collections.abc import Callable

from dfyaudit.evaluate.anatomy import components
from dfyaudit.evaluate.machine import Code, Machine, Scope, Undefined, Unknown
from dfyaudit.evaluate.values import Ref, Value
from dfyaudit.program.terms import Term
from dfyaudit.program.types import (
    NAT,
    Abstract,
    Array,
    Basic,
    BitVector,
    Constrained,
    Parameter,
    Reference,
    Type,
    Undetermined,
    base,
    descends,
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
        if not isinstance(base(type), Array | Reference) or base(type).arguments:
            raise Unknown(f"a test for the type {type}")
        return self.contains(type, value)

    def checked(self, convert: Callable[[Value], Value], type: Type) -> Callable[[Value], Value]:
        def check(value: Value) -> Value:
            if not self.contains(type, converted := convert(value)):
                raise Undefined(f"converts a value that is not a {type}")
            return converted

        return check


def _is_a(value: Value, type: Array | Reference) -> bool:
    if not isinstance(value, Ref):
        raise Unknown(f"a value of the trait {type}")
    if isinstance(type, Array):
        own = value.type
        return isinstance(own, Array) and own.dimensions == type.dimensions and not _clash(own.element, type.element)
    return type.definition is None or descends(value.type, type.definition)


def _clash(one: Type, other: Type) -> bool:
    """Whether two types surely differ, whatever their type parameters stand for."""
    shapes = base(one), base(other)
    if any(isinstance(shape, Parameter | Abstract | Undetermined) for shape in shapes):
        return False
    return shapes[0] != shapes[1] and any(isinstance(shape, Basic) for shape in shapes)


def _is_restricted(type: Type) -> bool:
    return type == NAT or isinstance(type, Constrained | BitVector | Array | Reference | Undetermined)
