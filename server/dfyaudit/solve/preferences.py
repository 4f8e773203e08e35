"""What makes a model easy to read: short collections, small numbers, letters."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from dfyaudit.program.terms import Variable
from dfyaudit.program.types import CHAR, INT, REAL, Array, Collection, Parameter, Reference, Type, base, fields_of
from dfyaudit.solve.heap import Heap, field_type, is_exact
from dfyaudit.solve.query import Query
from dfyaudit.solve.scope import Scope
from dfyaudit.solve.script import Scalar, both, call
from dfyaudit.solve.sorts import is_bits, is_data
from dfyaudit.solve.symbolic import Symbolic, Values, value_type

_SHORT = 3
_LENGTHS = (_SHORT, 12, 600)
_MAGNITUDES = (9, 1000)
_DEEPEST = 3


def preferences(query: Query) -> list[Scalar]:
    """Conditions that can be given up one by one. Reading an object's fields also makes their types known to Z3."""
    values, groups = query.encoder.values, []
    for scope in (query.start, *query.results):
        for variable, value in scope.values.items():
            if _is_settled(query, variable, scope):
                continue
            grouped: dict[object, list[Scalar]] = {}
            for group, condition in _simple(values, scope.heap, value, variable.type, 0):
                grouped.setdefault(group, []).append(condition)
            groups += [both(*conditions) for conditions in grouped.values()]
    return [group for group in dict.fromkeys(groups) if isinstance(group, str)]


def _is_settled(query: Query, variable: Variable, scope: Scope) -> bool:
    """Whether there is nothing to choose: an input that was given or, on exit, one that holds no object."""
    if scope is query.start:
        return query.given is not None
    return variable in query.start.values and not query.encoder.values.sorts.holds(variable.type, Array, Reference)


def _simple(values: Values, heap: Heap, value: Symbolic, type: Type, depth: int) -> Iterator[tuple[object, Scalar]]:
    script, type = values.script, base(type)
    parts: list[tuple[Symbolic, Type]] = []
    lengths: list[Scalar] = []
    if depth and isinstance(type, Array | Reference) and type.nullable:
        yield ("null", depth), script.same(value, 0)
    if type == INT or isinstance(type, Parameter):
        yield from ((most, call("<=", -most, value, most)) for most in _MAGNITUDES)
    elif type == CHAR:
        yield "letter", call("<=", ord("a"), value, ord("z"))
        yield "printable", call("<=", ord(" "), value, ord("~"))
    elif type == REAL:
        yield "real", call("<=", "(- 9.0)", value, "9.0")
    elif is_bits(type) and type.width > 4:
        yield "bits", call("bvult", value, f"(_ bv16 {type.width})")
    elif depth >= _DEEPEST:
        return
    elif isinstance(type, Array):
        lengths = [heap.length(value, type, dimension) for dimension in range(type.dimensions)]
        cells = product(range(_SHORT if type.dimensions <= _DEEPEST else 1), repeat=type.dimensions)
        parts = [(heap.element(value, type, indices), type.element) for indices in cells]
        heap.state_cell_types(value, type)
    elif isinstance(type, Reference):
        parts = [(heap.read(value, type, field), field_type(type, field)) for field in fields_of(type)]
        if not is_exact(type):
            for _, its_class in list(heap.encoder.classes.values()):
                yield from _simple(values, heap, value, its_class, depth)
    elif isinstance(type, Collection) and type.kind == "seq":
        lengths, parts = [value.length], [(value.at(index), type.element) for index in range(_SHORT)]
    elif isinstance(type, Collection):
        parts = [(key, type.element) for key in value.support or ()]
        parts += [(value.get(key), value_type(type)) for key in value.support or ()]
    elif is_data(type):
        variants = enumerate(values.sorts.variants(type))
        parts = [(values.field(value, type, v, k), its) for v, fields in variants for k, its in enumerate(fields)]
    for length in lengths:
        yield from ((("length", depth, most), script.no_more(length, most)) for most in _LENGTHS)
    for part, its in parts:
        script.spend()
        yield from _simple(values, heap, part, its, depth + 1)
