"""Dafny's built-in operations on values, chosen once by the types of their operands."""

from __future__ import annotations

import operator
from collections.abc import Callable
from fractions import Fraction
from math import floor

from dfyaudit.evaluate.machine import MAX_BITS, Exhausted, Undefined, Unknown
from dfyaudit.evaluate.values import Map, Multiset, Record, Value
from dfyaudit.program.terms import Op
from dfyaudit.program.types import Arrow, Basic, BitVector, Collection, Datatype, Product, Type, base, types_within

Operation = Callable[..., Value]


def operation(term: Op) -> Operation:
    """The function for an operation that needs neither the heap nor lazy operands."""
    result = base(term.type)
    if term.op == "display":
        return _known(_DISPLAYS.get(_family(result)), term)
    subject = base(term.operands[-1 if term.op == "in" else 0].type)
    if term.op == "as":
        return _conversion(subject, result)
    if _compares_functions(term.op, subject):
        raise Unknown("a comparison of functions")
    if isinstance(subject, BitVector) and (wrapping := _bit_operation(term.op, subject.width)):
        return wrapping
    return _known(_BY_FAMILY.get(_family(subject), {}).get(term.op) or _ANY_TYPE.get(term.op), term)


def _known(found: Operation | None, term: Op) -> Operation:
    if found is None:
        raise Unknown(f"the operation {term.op} on {term.operands[0].type if term.operands else term.type}")
    return found


def _family(type: Type) -> str:
    match type:
        case Basic(name):
            return "int" if name == "ORDINAL" else name
        case Collection(kind):
            return kind.removeprefix("i")
    return {BitVector: "int", Product: "tuple", Datatype: "datatype"}.get(type.__class__, "")


def _compares_functions(op: str, subject: Type) -> bool:
    """Two closures may be the same function in Dafny, and there is no telling."""
    match op, subject:
        case "==" | "!=", _:
            compared = subject
        case _, Collection(kind) if kind != "seq" or op in ("in", "<", "<=", "multiset"):
            compared = subject.element
        case _:
            return False
    return any(isinstance(part, Arrow) for part in types_within(compared))


def _divide(a: int, b: int) -> int:
    return a // b if b > 0 else -(a // -_divisor(b))


def _modulo(a: int, b: int) -> int:
    return a % b if b > 0 else a % -_divisor(b)


def _divisor(b: Value) -> Value:
    if not b:
        raise Undefined("divides by zero")
    return b


def _multiply(a: int, b: int) -> int:
    return _bounded(a * b)


def _bounded(number: int) -> int:
    if number.bit_length() > MAX_BITS:
        raise Exhausted(f"a number of more than {MAX_BITS:,} bits")
    return number


def _real(a: Value, b: Value, divide: bool = False) -> Fraction:
    top, bottom = (_divisor(b).denominator, b.numerator) if divide else (b.numerator, b.denominator)
    return Fraction(_multiply(a.numerator, top), _multiply(a.denominator, bottom))


def _real_sum(a: Value, b: Value) -> Value:
    _bounded((total := a + b).denominator)
    return total


def _character(code: int) -> str:
    if 0xD800 <= code < 0xE000:
        raise Unknown("a surrogate, which is a character only without --unicode-char")
    if not 0 <= code < 0x110000:
        raise Undefined(f"makes a character out of {code}")
    return chr(code)


def _bit_operation(op: str, width: int) -> Operation | None:
    mask = (1 << width) - 1

    def amount(n: int) -> int:
        if not 0 <= n <= width:
            raise Undefined(f"shifts a bv{width} by {n}")
        return n

    operations: dict[str, Operation] = {
        "+": lambda a, b: (a + b) & mask,
        "-": lambda a, b: (a - b) & mask,
        "*": lambda a, b: (a * b) & mask,
        "neg": lambda a: -a & mask,
        "~": lambda a: a ^ mask,
        "&": operator.and_,
        "|": operator.or_,
        "^": operator.xor,
        "<<": lambda a, n: (a << amount(n)) & mask,
        ">>": lambda a, n: a >> amount(n),
        "RotateLeft": lambda a, n: (a << amount(n) | a >> (width - n)) & mask,
        "RotateRight": lambda a, n: (a >> amount(n) | a << (width - n)) & mask,
    }
    return operations.get(op)


def _conversion(source: Type, target: Type) -> Operation:
    def integer(value: Value) -> int:
        if isinstance(value, str):
            return ord(value)
        if value.denominator != 1:
            raise Undefined("converts a fraction to an integer")
        return int(value)

    def bits(value: Value) -> int:
        assert isinstance(target, BitVector)
        if (number := integer(value)) < 0 or number.bit_length() > target.width:
            raise Undefined(f"converts {number} to {target}")
        return number

    if source == target or _family(source) not in ("int", "real", "char"):
        return lambda value: value
    if isinstance(target, BitVector):
        return bits
    conversions: dict[str, Operation] = {
        "real": lambda value: Fraction(integer(value)),
        "char": lambda value: _character(integer(value)),
    }
    return conversions.get(_family(target), integer)


def _element(s: tuple[Value, ...], i: int) -> Value:
    if 0 <= i < len(s):
        return s[i]
    raise Undefined(f"uses the index {i}, which is out of range")


def _slice(s: tuple[Value, ...], low: int, high: int) -> Value:
    if 0 <= low <= high <= len(s):
        return s[low:high]
    raise Undefined(f"takes the slice [{low}..{high}] of {len(s)} elements")


def _replace(s: tuple[Value, ...], i: int, value: Value) -> Value:
    _element(s, i)
    return (*s[:i], value, *s[i + 1 :])


def _look_up(m: Map, key: Value) -> Value:
    try:
        return m[key]
    except KeyError:
        raise Undefined("looks up a key that is not in the map") from None


def _recount(m: Multiset, element: Value, count: int) -> Multiset:
    if count < 0:
        raise Undefined("gives a multiset a negative count")
    return Multiset({key: n for key, n in {**m, element: count}.items() if n})


def _within(a: Multiset, b: Multiset) -> bool:
    return all(count <= b[element] for element, count in a.items())


def _smaller(a: Value, b: Value) -> bool:
    """Dafny only promises that a part ranks below the whole."""
    if a == b:
        return False
    if isinstance(b, Record) and a in b.fields:
        return True
    raise Unknown("a comparison of ranks")


def _ordering(at_most: Callable[[Value, Value], bool]) -> dict[str, Operation]:
    return {
        "<=": at_most,
        "<": lambda a, b: a != b and at_most(a, b),
        ">=": lambda a, b: at_most(b, a),
        ">": lambda a, b: a != b and at_most(b, a),
    }


_COMPARISONS: dict[str, Operation] = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_NUMBERS: dict[str, Operation] = {**_COMPARISONS, "+": operator.add, "-": operator.sub, "neg": operator.neg}
_COLLECTIONS: dict[str, Operation] = {"in": lambda x, s: x in s, "size": len, "!!": lambda a, b: set(a).isdisjoint(b)}

_ANY_TYPE: dict[str, Operation] = {"==": operator.eq, "!=": operator.ne, "<==>": operator.eq, "!": operator.not_}

_BY_FAMILY: dict[str, dict[str, Operation]] = {
    "int": {**_NUMBERS, "*": _multiply, "/": _divide, "%": _modulo},
    "real": {
        **_NUMBERS,
        "+": _real_sum,
        "-": lambda a, b: _real_sum(a, -b),
        "*": _real,
        "/": lambda a, b: _real(a, b, divide=True),
        "Floor": floor,
    },
    "char": {
        **_COMPARISONS,
        "+": lambda a, b: _character(ord(a) + ord(b)),
        "-": lambda a, b: _character(ord(a) - ord(b)),
    },
    "seq": {
        **_COLLECTIONS,
        **_ordering(lambda a, b: a == b[: len(a)]),
        "+": operator.add,
        "index": _element,
        "slice": _slice,
        "update": _replace,
        "multiset": Multiset,
    },
    "set": {
        **_COLLECTIONS,
        **_COMPARISONS,
        "+": operator.or_,
        "-": operator.sub,
        "*": operator.and_,
        "multiset": Multiset,
    },
    "multiset": {
        **_COLLECTIONS,
        **_ordering(_within),
        "size": Multiset.total,
        "+": lambda a, b: Multiset(a + b),
        "-": lambda a, b: Multiset(a - b),
        "*": lambda a, b: Multiset(a & b),
        "index": operator.getitem,
        "update": _recount,
        "multiset": Multiset,
    },
    "map": {
        **_COLLECTIONS,
        "+": lambda a, b: Map(a | b),
        "-": lambda m, keys: Map({key: value for key, value in m.items() if key not in keys}),
        "index": _look_up,
        "update": lambda m, key, value: Map(m | {key: value}),
        "Keys": frozenset,
        "Values": lambda m: frozenset(m.values()),
        "Items": lambda m: frozenset(m.items()),
    },
    "tuple": {"component": operator.getitem},
    "datatype": {"<": _smaller, ">": lambda a, b: _smaller(b, a)},
}

_DISPLAYS: dict[str, Operation] = {
    "seq": lambda *items: items,
    "tuple": lambda *items: items,
    "set": lambda *items: frozenset(items),
    "multiset": lambda *items: Multiset(items),
    "map": lambda *items: Map(zip(items[::2], items[1::2], strict=True)),
}
