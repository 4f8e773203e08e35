"""Random values of any type, small and rich in ties, duplicates and the program's own constants."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from math import prod
from random import Random

from msgspec import structs

from dfyaudit.evaluate import Evaluator, Returned, Unknown
from dfyaudit.evaluate.anatomy import is_plain_number, type_of
from dfyaudit.evaluate.spelling import spell
from dfyaudit.evaluate.values import Function, Heap, Map, Multiset, Record, Ref, State, Value, ordered
from dfyaudit.program.declarations import Routine
from dfyaudit.program.types import (
    BOOL,
    CHAR,
    INT,
    NAT,
    REAL,
    STRING,
    Array,
    Arrow,
    BitVector,
    Collection,
    Constrained,
    Datatype,
    Parameter,
    Product,
    Reference,
    Type,
    base,
    field_types,
    fields_of,
    may_be_a,
    seen_from,
)
from dfyaudit.search.variants import Pool

_MAX_NESTING = 6
_MAX_OBJECTS = 24
_MAX_PARTS = 5_000


class Generator:
    """Values made between two calls of `restyle` share a length, a range and an alphabet, as related inputs do."""

    def __init__(self, evaluator: Evaluator, constants: Pool, seed: int) -> None:
        self.evaluator, self.random = evaluator, Random(seed)
        self.numbers, self.reals = constants.of(INT, 16), constants.of(REAL)
        self.letters, self.words = constants.of(CHAR, 24), constants.of(STRING, 12)
        self.heap: Heap = {}
        self.room = _MAX_PARTS
        self.restyle(0)

    def restyle(self, size: int) -> None:
        chance, choice = self.random.random, self.random.choice
        self.size, self.uniform = size, chance() < 0.6
        self.low = choice((0, 0, 1, 1, -1, -size - 1))
        self.high = max(self.low + 1, choice((1, size, size + 1, size + 2, 2 * size + 3)))
        self.order = choice((None, None, None, "sorted", "distinct", "increasing"))
        self.literal = choice((0, 0, 0.15, 0.6))
        alphabets = ["ab", "abc", "01", "aB1 ", "0123456789"]
        if self.letters:
            some = self.random.sample(self.letters, min(len(self.letters), choice((2, 3, 4))))
            self.alphabet = choice((some, some, self.letters, [*some, *choice(alphabets)]))
        else:
            self.alphabet = list(choice(alphabets))

    def value(self, type: Type, depth: int = 0) -> Value:
        """Raises `Unknown` if no value of the type was found."""
        self.evaluator.spent += 1
        self.room = self.room - 1 if depth else _MAX_PARTS
        if self.room < 0:
            self.room = _MAX_PARTS
            raise Unknown(f"the type {type}, of which no small value was found")
        if type == NAT:
            return abs(self._integer(depth))
        if not isinstance(type, Constrained):
            return self._unconstrained(type, depth)
        for attempt in range(24):
            value = self.value(type.base, depth)
            if self.evaluator.contains(type, value):
                return value
            if attempt % 2:
                self.restyle(self.random.randrange(5))
        raise Unknown(f"the type {type}, of which no value was found")

    def _unconstrained(self, shape: Type, depth: int) -> Value:
        if shape == INT:
            return self._integer(depth)
        if depth > _MAX_NESTING + 6:
            raise Unknown(f"the type {shape}, of which no small value was found")
        match shape:
            case Collection():
                return self._collection(shape, depth)
            case Array() | Reference():
                return self._reference(shape, depth)
            case Product():
                return tuple(self.value(argument, depth + 1) for argument in shape.arguments)
            case Datatype():
                return self._record(shape, depth)
            case BitVector(width):
                top = 1 << width
                return self.random.choice((self._integer(depth), self.random.randrange(top), top - 1, top // 2)) % top
            case Arrow():
                return self._function(shape, depth)
        if shape == BOOL:
            return self.random.random() < 0.5
        if shape == CHAR:
            return self.random.choice(self.alphabet)
        if shape == REAL:
            if self.reals and self.random.random() < self.literal:
                return self.random.choice(self.reals)
            return Fraction(self.random.randint(self.low, self.high), self.random.choice((1, 1, 1, 2)))
        if is_plain_number(shape):
            return self.random.randint(0, self.high)
        raise Unknown(f"an input of type {shape}")

    def _integer(self, depth: int) -> int:
        chance = self.random.random()
        if self.numbers and chance < self.literal:
            return int(self.random.choice(self.numbers) + self.random.choice((0, 0, 1, -1)))
        if not depth and chance > 0.75:
            return self.size if chance > 0.82 else self.random.randint(self.low, 6 * self.size + 2)
        return self.low + int(self.random.random() * (self.high - self.low + 1))

    def _length(self, depth: int) -> int:
        most = self.size if depth == 0 else min(self.size, 3) if depth < 3 else depth < _MAX_NESTING
        return most if self.uniform else self.random.randint(0, most)

    def elements(self, type: Type, length: int, depth: int = 0) -> tuple[Value, ...]:
        items = [self.value(type, depth + 1) for _ in range(length)]
        if self.order in ("sorted", "increasing"):
            items = ordered(items)
        if self.order in ("distinct", "increasing") and type in (INT, NAT):
            items = list(range(self.low if type == INT else 0, self.high + length + 1))[: length + self.size % 2]
            items = self.random.sample(items, length)
            items = sorted(items) if self.order == "increasing" else items
        return tuple(items)

    def _collection(self, shape: Collection, depth: int) -> Value:
        if shape == STRING and self.words and self.random.random() < 0.3:
            return self.random.choice(self.words)
        items = self.elements(shape.element, self._length(depth), depth)
        if shape.kind.endswith("map"):
            return Map({key: self.value(shape.arguments[1], depth + 1) for key in items})
        return items if shape.kind == "seq" else Multiset(items) if shape.kind == "multiset" else frozenset(items)

    def _record(self, shape: Datatype, depth: int) -> Record:
        def recurs(type: Type) -> bool:
            return isinstance(type, Datatype) and type.definition is shape.definition

        options = shape.definition.constructors
        leaves = [option for option in options if not any(recurs(field.type) for field in option.fields)]
        branches = [option for option in options if option not in leaves]
        if not options:
            raise Unknown(f"an input of type {shape}")
        grow = depth < min(self.size, 4) and self.random.random() < 0.75
        constructor = self.random.choice((branches if grow else leaves) or options)
        step = 1 if branches or depth > 1 else self.random.random() < 0.5
        return Record(constructor, tuple(self.value(type, depth + step) for type in field_types(constructor, shape)))

    def _function(self, shape: Arrow, depth: int) -> Function:
        *parameters, result = shape.arguments
        numeric = all(is_plain_number(base(p)) and not isinstance(base(p), BitVector) for p in parameters)
        kind = "test" if result == BOOL else "number" if result == INT or isinstance(result, Parameter) else ""
        if numeric and (known := _FUNCTIONS.get((len(parameters), kind))) and self.random.random() < 0.9:
            text, apply = self.random.choice(known)
            return Function(apply, text=text)
        if result in parameters and self.random.random() < 0.5:
            place = parameters.index(result)
            names = ", ".join("x" if i == place else "_" for i in range(len(parameters)))
            return Function(lambda *arguments: arguments[place], text=f"({names}) => x")
        constant = self.value(result, depth + 1)
        text = f"({', '.join('_' * len(parameters))}) => {spell(constant, result, self.heap)}"
        return Function(lambda *arguments: constant, text=text)

    def _reference(self, shape: Array | Reference, depth: int) -> Ref | None:
        if shape.nullable and (depth > min(self.size, 3) or self.random.random() < 0.1):
            return None
        shape = structs.replace(shape, nullable=False)
        # An object with nothing in it may be one that a constructor has yet to build.
        twins = [ref for ref in self.heap if ref.type == shape and (self.heap[ref])]
        if twins and (self.random.random() < 0.06 if not depth else depth > 3 and not isinstance(shape, Array)):
            return self.random.choice(twins)
        if isinstance(shape, Array):
            lengths = [self._length(depth + (shape.dimensions > 1)) for _ in range(shape.dimensions)]
            lengths[3:] = [min(length, 1) for length in lengths[3:]]
            return self.array(shape, self.elements(shape.element, prod(lengths), depth), tuple(lengths))
        return self._object(_a_class(shape, self.random), depth)

    def array(self, type: Array, cells: tuple[Value, ...], lengths: tuple[int, ...]) -> Ref:
        self.heap[ref := Ref(len(self.heap), type, lengths)] = list(cells)
        return ref

    def blank(self, type: Reference) -> Ref:
        self.heap[ref := Ref(len(self.heap), type)] = {}
        return ref

    def _object(self, type: Reference, depth: int) -> Ref:
        """Built by its constructor and methods, which keep its invariant, or else field by field."""
        assert type.definition is not None
        routines = [m for m in type.definition.members.values() if isinstance(m, Routine) and m.this and m.body]
        constructors = [routine for routine in routines if routine.kind == "constructor"]
        mutators = [routine for routine in routines if routine.kind == "method" and routine.modifies]
        if len(self.heap) > _MAX_OBJECTS:
            raise Unknown(f"the type {type}, of which no small value was found")
        ref = self.blank(type)
        if not (constructors and self.random.random() < 0.7 and self._call(constructors, ref, depth)):
            for field in fields_of(ref.type):
                held = type_of(field, ref)
                is_footprint = field.short_name == "Repr" and _is_set_for(ref, base(held))
                self.heap[ref][field] = frozenset([ref]) if is_footprint else self.value(held, depth + 1)
        for _ in range(self.size if mutators and not depth and len(self.heap) < _MAX_OBJECTS // 2 else 0):
            self._call(mutators, ref, depth)
        return ref

    def _call(self, routines: list[Routine], receiver: Ref, depth: int) -> bool:
        for _ in range(3):
            routine, heap = self.random.choice(routines), dict(self.heap)
            types = [seen_from(receiver.type, routine, parameter.type) for parameter in routine.parameters]
            values = [receiver, *(self.value(type, depth + 1) for type in types)]
            entry = State(dict(zip(routine.inputs, values, strict=True)), self.heap)
            self.evaluator.spent += 2 * len(self.heap)
            if all(self.evaluator.holds(clause.term, entry) for clause in routine.requires):
                run = self.evaluator.run(routine, entry, steps=500)
                if isinstance(run, Returned) and self.evaluator.is_well_typed(run.exit.heap):
                    self.heap = run.exit.heap
                    return True
            self.heap = heap
        return False


def _is_set_for(ref: Ref, type: Type) -> bool:
    element = base(type.element) if isinstance(type, Collection) and type.kind in ("set", "iset") else None
    return isinstance(element, Reference) and may_be_a(ref.type, element)


def _a_class(shape: Reference, random: Random) -> Reference:
    definition = shape.definition
    if definition and definition.kind == "class":
        return shape
    below = definition.descendants if definition else ()
    classes = [each for each in below if each.kind == "class" and not each.type_parameters]
    if not classes or shape.arguments:
        raise Unknown(f"an input of type {shape}")
    return Reference(random.choice(classes))


_FUNCTIONS: dict[tuple[int, str], list[tuple[str, Callable[..., Value]]]] = {
    (1, "test"): [
        ("x => x % 2 == 0", lambda x: x % 2 == 0),
        ("x => x > 0", lambda x: x > 0),
        ("x => x != 1", lambda x: x != 1),
    ],
    (1, "number"): [("x => x + 1", lambda x: x + 1), ("x => 2 * x", lambda x: 2 * x), ("x => x % 2", lambda x: x % 2)],
    (2, "test"): [("(x, y) => x <= y", int.__le__), ("(x, y) => x < y", int.__lt__), ("(x, y) => x == y", int.__eq__)],
    (2, "number"): [("(x, y) => x + y", int.__add__), ("(x, y) => x - y", int.__sub__)],
}
