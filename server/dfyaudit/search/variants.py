"""Values near a given one: the edits that might slip past a contract, and the smaller values that shrinking tries."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import chain, combinations, islice

from dfyaudit.evaluate import Unknown
from dfyaudit.evaluate.anatomy import Typed, components, is_plain_number, plainest
from dfyaudit.evaluate.values import Map, Multiset, Record, Ref, Value, ordered
from dfyaudit.program.types import (
    BOOL,
    CHAR,
    INT,
    REAL,
    BitVector,
    Collection,
    Datatype,
    Product,
    Type,
    base,
    field_types,
)


class Pool:
    """Values at hand, by the shape of their type."""

    def __init__(self, values: Iterable[Typed]) -> None:
        self._values: dict[Type, dict[Value, None]] = {}
        for value, type in values:
            shape = shape_of(type)
            self._values.setdefault(shape, {})[value] = None
            if isinstance(shape, Collection):
                self._values.setdefault(INT, {})[len(value)] = None

    def of(self, type: Type, most: int = 8) -> list[Value]:
        return list(islice(self._values.get(shape_of(type), ()), most))


def shape_of(type: Type) -> Type:
    """The type with every constraint dropped, at any depth."""
    if isinstance(shape := base(type), Collection):
        return Collection(shape.kind, arguments=tuple(map(shape_of, shape.arguments)))
    return shape


def variants(value: Value, type: Type, pool: Pool, most: int) -> list[Value]:
    """Other values of the same shape, the plainest first. They may break the type's constraint."""
    found: dict[Value, None] = {}
    for variant in _variants(value, base(type), pool, most) if most > 0 and value is not None else ():
        if variant != value:
            found[variant] = None
            if len(found) == most:
                break
    return list(found)


def interleaved(*groups: Iterable[Value]) -> Iterator[Value]:
    """One from each in turn. None is worked out ahead, as `zip_longest` would, since most callers want only a few."""
    turns = deque(map(iter, groups))
    while turns:
        group = turns.popleft()
        for item in islice(group, 1):
            turns.append(group)
            yield item


def _variants(value: Value, shape: Type, pool: Pool, most: int) -> Iterable[Value]:
    at_hand = pool.of(shape)
    if shape == BOOL:
        return [not value]
    if isinstance(shape, BitVector):
        flips = [value ^ 1 << bit for bit in (shape.width - 1, 0, shape.width // 2, 1) if 0 <= bit < shape.width]
        return [0, *flips, *at_hand, value ^ (1 << shape.width) - 1]
    if shape == INT:
        return [value + 1, 0, value - 1, *at_hand, -1, 1, -value, value + 2, value - 2, 2 * value, value + 1000, -1000]
    if shape == REAL:
        steps = (1, -1, Fraction(1, 2), Fraction(-1, 2), 1000, Fraction(1, 1000), Fraction(-1, 1000))
        return [Fraction(0), *interleaved((value + step for step in steps), at_hand), -value, 2 * value]
    if shape == CHAR:
        return interleaved(at_hand, "ab0A1 ", [chr(ord(value) + 1)] if value < "~" else [])
    if is_plain_number(shape):
        return [*at_hand, value + 1, 0]
    match shape:
        case Collection("seq"):
            return _sequences(value, shape, pool, most)
        case Collection():
            return chain(
                [plainest(shape)],
                interleaved(
                    at_hand, _without_one(value, shape), _with_one(value, shape, pool), _inner(value, shape, pool, most)
                ),
            )
        case Datatype():
            return interleaved(_other_records(value, shape, pool), at_hand, _inner(value, shape, pool, most))
        case Product():
            return interleaved(_inner(value, shape, pool, most), at_hand)
    return [ref for ref in at_hand if isinstance(ref, Ref)] + [None] if isinstance(value, Ref) else []


def _sequences(value: tuple[Value, ...], shape: Collection, pool: Pool, most: int) -> Iterator[Value]:
    yield ()
    extra = _new_elements(shape.element, pool)
    longer = [value + value[-1:], *(grown for x in extra for grown in ((*value, x), (x, *value)))]
    swaps = (value[:i] + value[i : i + 2][::-1] + value[i + 2 :] for i in _positions(len(value) - 1))
    wholesale = [
        value[::-1],
        *pool.of(shape, 4),
        *((x,) * len(value) for x in (*value[:1], *extra[:2])),
        tuple(ordered(value)),
    ]
    inner = _inner(value, shape, pool, most)
    yield from interleaved(inner, _without_one(value, shape), wholesale, inner, longer, swaps)


def _new_elements(type: Type, pool: Pool) -> list[Value]:
    elements = pool.of(type, 3)
    with suppress(Unknown):
        plain = plainest(type)
        elements += [plain, *variants(plain, type, pool, not isinstance(base(type), Datatype))]
    if base(type) == INT:
        elements.append(max(elements) + 7)
    return list(dict.fromkeys(elements))


@lru_cache(maxsize=64)
def _positions(count: int) -> tuple[int, ...]:
    """The ends first, where mistakes gather."""
    return tuple(dict.fromkeys(i for i in (count - 1, 0, count // 2, *range(1, 7)) if 0 <= i < count))


def _without_one(value: Value, shape: Collection) -> Iterator[Value]:
    if shape.kind == "seq":
        yield from (value[:i] + value[i + 1 :] for i in _positions(len(value)))
        return
    for element in ordered(value)[:6]:
        if isinstance(value, Map):
            yield Map({key: item for key, item in value.items() if key != element})
        else:
            yield Multiset(value - Multiset([element])) if isinstance(value, Multiset) else value - {element}


def _with_one(value: Value, shape: Collection, pool: Pool) -> Iterator[Value]:
    for element in _new_elements(shape.element, pool):
        if isinstance(value, Map):
            yield from (Map(value | {element: item}) for item in _new_elements(shape.arguments[1], pool)[:1])
        else:
            yield Multiset(value + Multiset([element])) if isinstance(value, Multiset) else value | {element}


def _other_records(value: Record, shape: Datatype, pool: Pool) -> Iterator[Value]:
    for constructor in shape.definition.constructors:
        options = [_new_elements(type, pool) for type in field_types(constructor, shape)]
        if constructor is not value.constructor and all(options):
            yield from (Record(constructor, tuple(o[k % len(o)] for o in options)) for k in range(3 if options else 1))
    parts = components(value, shape)
    yield from (part for part, type in parts if type == shape)
    for i, j in combinations(range(min(len(parts), 4)), 2):
        if parts[i][1] == parts[j][1]:
            yield rebuilt(value, shape, [value.fields[{i: j, j: i}.get(k, k)] for k in range(len(parts))])


def _inner(value: Value, shape: Type, pool: Pool, most: int) -> Iterator[Value]:
    parts = components(value, shape)
    places = _positions(len(parts)) if isinstance(shape, Collection) else range(len(parts))

    def edits(place: int) -> Iterator[Value]:
        for variant in variants(*parts[place], pool, max(most // 2, 1)):
            yield rebuilt(value, shape, [variant if i == place else part for i, (part, _) in enumerate(parts)])

    return interleaved(*map(edits, places))


def rebuilt(value: Value, shape: Type, parts: Sequence[Value]) -> Value:
    """The value with other `components`."""
    match value:
        case Record(constructor):
            return Record(constructor, tuple(parts))
        case Map():
            return Map(zip(parts, parts[len(value) :], strict=False))
        case Multiset():
            return Multiset({new: value[old] for old, new in zip(ordered(value), parts, strict=True)})
    return type(value)(parts)


def smaller(value: Value, type: Type) -> Iterator[Value]:
    shape = base(type)
    if shape == REAL or is_plain_number(shape):
        nearer = (0, int(value), -value, int(value / 2) if abs(value) < 1e9 else 1000, value - (1 if value > 0 else -1))
        yield from (value * 0 + n for n in dict.fromkeys(nearer) if weight(n) < weight(value))
    elif isinstance(shape, Collection | Datatype | Product):
        parts = components(value, shape)
        if isinstance(shape, Collection):
            yield from _without_one(value, shape)
        yield from (part for part, part_type in parts if part_type == shape)
        for place, part in enumerate(parts[:8]):
            for less in islice(smaller(*part), 3):
                yield rebuilt(value, shape, [less if i == place else other for i, (other, _) in enumerate(parts)])


def weight(value: Value) -> float:
    """How much there is to take in when reading the value."""
    match value:
        case int() | Fraction():
            size = abs(value.numerator)
            return (size / 4 if size < 8 else size.bit_length()) + 0.3 * (value < 0) + (value.denominator > 1)
        case Record(_, fields):
            return 1 + weight(fields)
        case Map():
            return weight(tuple(value.items()))
        case tuple() | frozenset() | list() | dict():
            return sum(2 + weight(part) for part in islice(value.values() if isinstance(value, dict) else value, 600))
    return 0
