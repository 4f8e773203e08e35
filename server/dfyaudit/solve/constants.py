"""Concrete values as symbolic ones."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import product
from math import inf, prod
from typing import TYPE_CHECKING

from dfyaudit.evaluate.values import Function, Record, Ref, Value, ordered
from dfyaudit.program.types import BOOL, INT, REAL, Arrow, BitVector, Collection, Parameter, Product, Type, base
from dfyaudit.solve.answers import Unencodable
from dfyaudit.solve.scope import Scope
from dfyaudit.solve.script import both, call
from dfyaudit.solve.sorts import is_bits, is_data
from dfyaudit.solve.symbolic import Built, Closure, Symbolic, is_map

if TYPE_CHECKING:
    from dfyaudit.solve.encoder import Encoder

_MOST_TABULATED = 40


def lift(encoder: Encoder, value: Value, type: Type, numbers: Mapping[Ref, int]) -> Symbolic:
    """`numbers` says which integer stands for each object."""
    values, type = encoder.values, base(type)
    match value, type:
        case int() | Fraction(), _ if type == REAL:
            fraction = call("/", f"{abs(value.numerator)}.0", f"{value.denominator}.0")
            return fraction if value >= 0 else call("-", fraction)
        case int(), BitVector(width) if is_bits(type):
            return f"(_ bv{value % (1 << width)} {width})"
        case int(), _ if values.sorts(type) == ("Bool" if isinstance(value, bool) else "Int"):
            return value
        case str(), _:
            return ord(value)
        case None, _:
            return 0
        case Ref(), _ if value in numbers:
            return numbers[value]
        case tuple(), Collection("seq"):
            return values.sequence([lift(encoder, item, type.element, numbers) for item in value], type.element)
        case tuple(), Product():
            return Built(0, _lift_all(encoder, value, type.arguments, numbers))
        case Record(constructor, fields), _ if is_data(type):
            variant = constructor.datatype.constructors.index(constructor)
            return Built(variant, _lift_all(encoder, fields, values.sorts.variants(type)[variant], numbers))
        case frozenset() | dict(), Collection():
            entries = [
                (True, lift(encoder, key, type.element, numbers), _entry(encoder, value, key, type, numbers))
                for key in ordered(value)
            ]
            return values.table(entries, type)
        case Function(), Arrow():
            return _function(encoder, value, type, numbers)
    raise Unencodable


def _lift_all(
    encoder: Encoder, items: Sequence[Value], types: Sequence[Type], numbers: Mapping[Ref, int]
) -> tuple[Symbolic, ...]:
    return tuple(lift(encoder, item, type, numbers) for item, type in zip(items, types, strict=True))


def _entry(encoder: Encoder, table: Value, key: Value, type: Collection, numbers: Mapping[Ref, int]) -> Symbolic:
    if is_map(type):
        return lift(encoder, table[key], type.arguments[1], numbers)
    return table[key] if type.kind == "multiset" else 1


def _function(encoder: Encoder, function: Function, type: Arrow, numbers: Mapping[Ref, int]) -> Closure:
    """A Python function can only be tabulated, so it is unknown unless its arguments are integers with few values."""
    *parameters, result = type.arguments
    script, values = encoder.script, encoder.values
    plain = function.requires is None and all(base(p) == INT or isinstance(p, Parameter) for p in parameters)

    def apply(_: Scope, arguments: Sequence[Symbolic]) -> Symbolic:
        ranges = [script.range(argument) for argument in arguments] if plain else [(0, inf)]
        if prod(most - least + 1 for least, most in ranges) > _MOST_TABULATED:
            return values.unknown(function, result, list(zip(arguments, parameters, strict=True)))
        cases = [
            (both(*map(script.same, arguments, point)), lift(encoder, function.apply(*point), result, numbers))
            for point in product(*(range(int(least), int(most) + 1) for least, most in ranges))
        ]
        return values.first(cases, result)

    def requires(_: Scope, arguments: Sequence[Symbolic]) -> Symbolic:
        typed = list(zip(arguments, parameters, strict=True))
        return function.requires is None or values.unknown((function, "requires"), BOOL, typed)

    return Closure(apply, requires, lambda: values.unknown(function, type))
