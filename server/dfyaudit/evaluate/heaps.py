"""Terms that read the heap: fields, array cells, and those that compare two states."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from dfyaudit.evaluate.machine import Code, Scope, Undefined, Unknown
from dfyaudit.evaluate.values import UNSET, Ref, Value, ordered
from dfyaudit.program import terms as t
from dfyaudit.program.declarations import Field
from dfyaudit.program.terms import Term

if TYPE_CHECKING:
    from dfyaudit.evaluate.expressions import Expressions

Region = list[tuple[Ref, Field | None]]
"""What a frame covers: whole objects, or single fields of them."""


def compile(expressions: Expressions, term: Term) -> Code:
    machine = expressions.machine
    match term:
        case t.Op("index", (array, *indices)):
            return _cell(expressions, array, indices)
        case t.Op("Length", (array, t.Constant(int(dimension)))):
            code = expressions.compile(array)
            return lambda scope: _not_null(code(scope)).shape[dimension]
        case t.Op("elements", (array,)):
            code = expressions.compile(array)
            return lambda scope: _assigned(tuple(machine.contents(code(scope))))
        case t.Op("fresh", (objects,)):
            code = expressions.compile(objects)
            return lambda scope: all(ref is not None and ref not in machine.old for ref in _objects(code(scope)))
        case t.Op("allocated", (objects,)):
            code = expressions.compile(objects)
            return lambda scope: all(ref in machine.heap for ref in _objects(code(scope)) if isinstance(ref, Ref))
        case t.Read(receiver, field):
            return _field(expressions, receiver, field)
        case t.Old(inner, label):
            return _old(expressions, inner, label)
        case t.Unchanged(frames):
            covered = region(expressions, frames)
            return lambda scope: all(_is_unchanged(expressions, ref, field) for ref, field in covered(scope))
    raise Unknown("an operation on the heap")


def region(expressions: Expressions, frames: Sequence[t.Frame]) -> Callable[[Scope], Region]:
    codes = [(expressions.compile(frame.objects), frame.field) for frame in frames if frame.objects]
    return lambda scope: [(ref, field) for code, field in codes for ref in _objects(code(scope)) if type(ref) is Ref]


def cell_number(array: Ref | None, indices: Sequence[int]) -> int:
    number = 0
    for index, length in zip(indices, _not_null(array).shape, strict=True):
        if not 0 <= index < length:
            raise Undefined(f"uses the index {index}, which is out of range")
        number = number * length + index
    return number


def _cell(expressions: Expressions, array: Term, indices: list[Term]) -> Code:
    machine, code, first = expressions.machine, expressions.compile(array), expressions.compile(indices[0])
    every = expressions.compile_all(indices) if len(indices) > 1 else None

    def cell(scope: Scope) -> Value:
        cells = machine.contents(ref := code(scope))
        number = cell_number(ref, every(scope)) if every else first(scope)
        value = cells[number if 0 <= number < len(cells) else cell_number(ref, (number,))]
        if value is UNSET:
            raise Unknown("an uninitialised cell")
        return value

    return cell


def _field(expressions: Expressions, receiver: Term, field: Field) -> Code:
    machine, code = expressions.machine, expressions.compile(receiver)

    def read(scope: Scope) -> Value:
        ref = code(scope)
        value = machine.contents(ref).get(field, UNSET) if isinstance(ref, Ref | None) else UNSET
        if value is UNSET:
            raise Unknown(f"the undetermined value of {field.short_name}")
        return value

    return read


def _old(expressions: Expressions, inner: Term, label: str | None) -> Code:
    machine, code = expressions.machine, expressions.compile(inner)

    def old(scope: Scope) -> Value:
        # Only the body under test records its labels, and a callee's may have the same names.
        if label and (machine.depth or label not in machine.labels):
            raise Unknown(f"the state at label {label}")
        now, machine.heap = machine.heap, machine.labels[label] if label else machine.old
        try:
            return code(scope)
        finally:
            machine.heap = now

    return old


def _is_unchanged(expressions: Expressions, ref: Ref, field: Field | None) -> bool:
    if ref not in expressions.machine.old:
        raise Unknown("an object that did not exist yet")
    before, after = expressions.machine.old[ref], expressions.machine.contents(ref)
    return bool(before.get(field) == after.get(field) if field else before == after)


def _objects(value: Value) -> list[Value]:
    return ordered(value) if isinstance(value, tuple | frozenset | dict) else [value]


def _not_null(ref: Ref | None) -> Ref:
    if ref is None:
        raise Undefined("dereferences null")
    return ref


def _assigned(cells: tuple[Value, ...]) -> tuple[Value, ...]:
    if id(UNSET) in map(id, cells):
        raise Unknown("an uninitialised cell")
    return cells
