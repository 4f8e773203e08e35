"""Z3's model, read back as Dafny values."""

from __future__ import annotations

import re
from fractions import Fraction
from itertools import product
from typing import Any

from msgspec import structs

from dfyaudit.evaluate.spelling import spell
from dfyaudit.evaluate.values import Function, Map, Multiset, Record, Ref, State, Value, copied
from dfyaudit.program.terms import Variable
from dfyaudit.program.types import CHAR, REAL, Array, Arrow, Collection, Datatype, Reference, Type, base, fields_of
from dfyaudit.solve.answers import GiveUp, Model
from dfyaudit.solve.calls import apply
from dfyaudit.solve.heap import Heap, field_type, fits, is_exact
from dfyaudit.solve.query import BUILT, Query
from dfyaudit.solve.scope import Scope
from dfyaudit.solve.script import Scalar
from dfyaudit.solve.session import Solver
from dfyaudit.solve.sorts import is_data
from dfyaudit.solve.symbolic import Symbolic, Table, is_map

_MOST_PARTS = 5000
_NUMBER = re.compile(r"(\(- )?(?:\(/ (\(- )?([\d.]+)\)? ([\d.]+)\)|([\d.]+))\)?")


def read_model(query: Query, solver: Solver) -> Model:
    query.encoder.script.steps = 20 * _MOST_PARTS
    reader = _Reader(query, solver)
    model = reader.model()
    if not reader.refs:
        return model
    # Only now are all the objects known, each with the most exact type at which it was seen.
    reader.renumber()
    return reader.model()


class _Reader:
    def __init__(self, query: Query, solver: Solver) -> None:
        self.query, self.solver, self.values = query, solver, query.encoder.values
        self.refs = {number: ref for ref, number in query.numbers.items()}
        self.parts = 0
        self.scalars: dict[str, Any] = {}
        self.met: dict[Heap, list[int]] = {scope.heap: [] for scope in (query.start, *query.results)}
        """The objects that each heap must hold."""
        for number in self.refs:
            self._meet(number, query.start.heap)

    def model(self) -> Model:
        query, self.parts = self.query, 0
        given = query.given.values if query.given else {}
        inputs = {v: given[v] if v in given else self.variable(v, query.start) for v in query.start.values}
        outs = [{out: self.variable(out, scope) for out in query.routine.outs} for scope in query.results]
        entry, *exits = self.heaps()
        if query.built:
            entry.setdefault(inputs[query.built], {})
        return Model(State(inputs, entry), *map(State, outs, exits))

    def renumber(self) -> None:
        """Number the old objects before the fresh ones, as the evaluator does."""
        if self.query.given is None:
            for place, number in enumerate(sorted(self.refs, key=lambda number: (number < 0, number != BUILT))):
                self.refs[number] = structs.replace(self.refs[number], number=place)

    def variable(self, variable: Variable, scope: Scope) -> Value:
        return self.value(scope.values[variable], variable.type, scope.heap)

    def heaps(self) -> list[dict[Ref, Any]]:
        given, entry = self.query.given, self.query.start.heap
        found: dict[Heap, dict[Ref, Any]] = {heap: {} for heap in self.met}
        if given is not None:
            found[entry] = copied(given.heap)
        while pending := [(h, n) for h, numbers in self.met.items() for n in numbers if self.refs[n] not in found[h]]:
            for heap, number in pending:
                found[heap][self.refs[number]] = self._contents(heap, number)
        return list(found.values())

    def value(self, value: Symbolic, type: Type, heap: Heap) -> Value:
        self._count(1)
        values, type = self.values, base(type)
        if isinstance(type, Array | Reference):
            return self._reference(self._scalar(value), type, heap)
        if isinstance(type, Collection) and type.kind == "seq":
            self._count(length := self._scalar(value.length))
            return tuple(self.value(value.at(index), type.element, heap) for index in range(length))
        if isinstance(type, Collection):
            return self._table(value, type, heap)
        if isinstance(type, Arrow):
            return self._function(value, type, heap)
        if is_data(type):
            variants = values.sorts.variants(type)
            variant = next(v for v in range(len(variants)) if self._scalar(values.is_variant(value, type, v)))
            types = enumerate(variants[variant])
            fields = tuple(self.value(values.field(value, type, variant, k), its, heap) for k, its in types)
            return Record(type.definition.constructors[variant], fields) if isinstance(type, Datatype) else fields
        if isinstance(type, Datatype):
            raise GiveUp("a codatatype")
        scalar = self._scalar(value)
        if type == CHAR:
            return chr(scalar) if 0 <= scalar < 0xD800 or 0xDFFF < scalar < 0x110000 else "a"
        return Fraction(scalar) if type == REAL else scalar

    def _table(self, table: Table, type: Collection, heap: Heap) -> Value:
        keys = [key for key in table.support or () if self._scalar(table.has(key))]
        members = [self.value(key, type.element, heap) for key in keys]
        if is_map(type):
            return Map(zip(members, (self.value(table.get(key), type.arguments[1], heap) for key in keys), strict=True))
        if type.kind == "multiset":
            return Multiset(dict(zip(members, (self._scalar(table.get(key)) for key in keys), strict=True)))
        return frozenset(members)

    def _function(self, function: Symbolic, type: Arrow, heap: Heap) -> Function:
        """It agrees with the model wherever the query applied it, and is constant elsewhere."""
        *parameters, result = type.arguments
        encoder, scope = self.query.encoder, self.query.start
        elsewhere = [self.values.unknown("elsewhere", parameter) for parameter in parameters]
        table = {}
        for arguments in [*encoder.applications.get(function, ()), elsewhere]:
            point = tuple(self.value(argument, its, heap) for argument, its in zip(arguments, parameters, strict=True))
            table[point] = default = self.value(apply(encoder, function, type, arguments, scope), result, heap)
        names = [f"x{position}" for position in range(len(parameters))]
        text = spell(default, result)
        for point, value in table.items():
            if value != default:
                test = " && ".join(map("{} == {}".format, names, map(spell, point, parameters)))
                text = f"if {test} then {spell(value, result)} else {text}"
        return Function(lambda *arguments: table.get(arguments, default), text=f"({', '.join(names)}) => {text}")

    def _reference(self, number: int, type: Array | Reference, heap: Heap) -> Ref | None:
        building = number == BUILT and self.query.built is not None
        if (number == 0 and not type.nullable) or (number < 0 and heap.before is None and not building):
            # So far from the inputs that the query never stated this value's type.
            raise GiveUp("a model with too many objects")
        if number == 0:
            return None
        known = self.refs.get(number)
        if known is None or not fits(known.type, type):
            if known is not None and is_exact(known.type):
                raise GiveUp("a model with an object of two types")
            if not is_exact(type):
                tag = self._scalar(heap.tag(number))
                classes = (its for position, its in self.query.encoder.classes.values() if position == tag)
                type = next((its for its in classes if fits(its, type)), type)
            shape = [heap.length(number, type, d) for d in range(type.dimensions)] if isinstance(type, Array) else []
            unused = max((ref.number for ref in self.refs.values()), default=-1) + 1
            type = structs.replace(type, nullable=False)
            self.refs[number] = Ref(known.number if known else unused, type, tuple(map(self._scalar, shape)))
        self._meet(number, heap)
        return self.refs[number]

    def _meet(self, number: int, heap: Heap) -> None:
        """An old object is in every heap, and the one that a constructor builds is in every exit heap."""
        entry = self.query.start.heap
        for other, numbers in self.met.items():
            if number not in numbers and (number > 0 or (other is not entry and heap in (other, entry))):
                numbers.append(number)

    def _contents(self, heap: Heap, number: int) -> Any:
        ref = self.refs[number]
        if isinstance(type := ref.type, Array):
            self._count(sum(ref.shape))
            cells = product(*map(range, ref.shape))
            return [self.value(heap.element(number, type, indices), type.element, heap) for indices in cells]
        fields = fields_of(type)
        return {field: self.value(heap.read(number, type, field), field_type(type, field), heap) for field in fields}

    def _scalar(self, term: Scalar) -> Any:
        if not isinstance(term, str):
            return term
        if term not in self.scalars:
            self.scalars[term] = _parsed(self.solver.evaluate(self.query.encoder.script.flush(), term))
        return self.scalars[term]

    def _count(self, parts: int) -> None:
        self.parts += max(parts, 0)
        if self.parts > _MOST_PARTS:
            raise GiveUp("a model that is too large")


def _parsed(answer: str) -> bool | int | Fraction:
    if answer in ("true", "false"):
        return answer == "true"
    if answer.startswith("#"):
        return int("0" + answer[1:], 0)
    if (number := _NUMBER.fullmatch(" ".join(answer.split()))) is None:
        raise GiveUp("a model that cannot be read")
    minus, inner_minus, numerator, denominator, whole = number.groups()
    magnitude = int(whole) if whole and whole.isdigit() else Fraction(whole or numerator) / Fraction(denominator or 1)
    return -magnitude if minus or inner_minus else magnitude
