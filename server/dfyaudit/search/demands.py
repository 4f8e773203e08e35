"""Examples in the form that can be checked: an input, and a condition on the result in the routine's own terms."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from msgspec import Struct, structs

from dfyaudit.evaluate import Evaluator, Undefined
from dfyaudit.evaluate.values import Heap, Ref, State, Value
from dfyaudit.program import terms as t
from dfyaudit.program.declarations import Routine
from dfyaudit.program.terms import Term, Variable
from dfyaudit.program.types import BOOL, Array, Collection, Parameter, Product, Type, base
from dfyaudit.search.examples import EXAMPLE_STEPS, Example
from dfyaudit.search.reading import holds_reference
from dfyaudit.search.replay import replay
from dfyaudit.syntax import ParseError, parse_expression, tree

_FORMS = "an example is `F(arguments) == value`, `F(arguments) != value` or `F(arguments) ==> condition`"


class Demand(Struct, frozen=True, eq=False):
    example: Example
    entry: State
    condition: Term
    text: str
    """The condition as the user wrote it."""


class BadExample(Exception):
    """The argument says what is wrong with it."""


def demands(routine: Routine, example: Example, evaluator: Evaluator) -> list[Demand]:
    """Raises `BadExample`, or `Unknown` for a sound example that cannot be evaluated."""
    if example.test:
        return [Demand(example, *found) for found in replay(example.test, routine, evaluator)]
    try:
        return [_from_comment(routine, example, evaluator)]
    except ParseError as error:
        raise BadExample(error.message) from None
    except Undefined as error:
        raise BadExample(f"it {error.what}") from None


def _from_comment(routine: Routine, example: Example, evaluator: Evaluator) -> Demand:
    def value(expression: tree.Expr, type: Type) -> Value:
        return evaluator.value(_resolved(routine.resolve_value(expression, _written_as(type))), steps=EXAMPLE_STEPS)

    result = _result_of(routine)
    match _parsed(example.text):
        case tree.Binary("==>", tree.Call() as call, written):
            condition = _resolved(routine.resolve(written))
        case tree.Binary("==" | "!=" | "<==>" as op, tree.Call() as call, written) if routine.outs:
            condition = t.logic(op, result, t.Constant(value(written, result.type), type=result.type))
        case tree.Call() as call if result.type == BOOL:
            condition = result
        case tree.Unary("!", tree.Call() as call) if result.type == BOOL:
            condition = t.logic("!", result)
        case _ if not routine.outs:
            raise BadExample(f"{routine.short_name} returns nothing, so write `==> condition` after the call")
        case _:
            raise BadExample(_FORMS)
    if (name := getattr(call.callee, "name", None)) != routine.short_name:
        raise BadExample(f"it calls {name}, which is not declared in this file" if name else _FORMS)
    entry = State({})
    for variable, written in _arguments(routine, call):
        entry.values[variable] = _allocated(value(written, variable.type), variable.type, entry.heap)
    return Demand(example, entry, condition, example.text)


def _parsed(text: str) -> tree.Expr:
    """All that follows the call's `==>` is the condition, even a `<==>`, which Dafny would bind more loosely."""
    for arrow in re.finditer(r"(?<=\))\s*==>", text):
        with suppress(ParseError):
            if isinstance(call := parse_expression(text[: arrow.start()]), tree.Call):
                condition = parse_expression(text[arrow.end() :])
                return tree.Binary("==>", call, condition, span=tree.Span(0, len(text)))
    return parse_expression(text)


def _result_of(routine: Routine) -> Term:
    outs = tuple(_as_sequence(t.var(out)) for out in routine.outs)
    return outs[0] if len(outs) == 1 else t.Op("display", outs, type=Product(arguments=tuple(o.type for o in outs)))


def _arguments(routine: Routine, call: tree.Call) -> Iterator[tuple[Variable, tree.Expr]]:
    if routine.this:
        if holds_reference(routine.this.type) or not isinstance(call.callee, tree.Member):
            raise BadExample(f"{routine.short_name} needs a receiver; a class's members get their examples from a test")
        yield routine.this, call.callee.receiver
    formals = routine.syntax.parameters or ()
    given = {argument.name or place: argument.value for place, argument in enumerate(call.arguments)}
    for place, (parameter, formal) in enumerate(zip(routine.parameters, formals, strict=False)):
        if (written := given.pop(place, None) or given.pop(parameter.name, None) or formal.default) is None:
            raise BadExample(f"it gives no value for {parameter.name}")
        yield parameter, written
    if given:
        raise BadExample(f"it has more arguments than {routine.short_name} takes")


def _resolved(term: Term) -> Term:
    for part in t.walk(term):
        if isinstance(part, t.Unresolved):
            raise BadExample(f"it contains {part.reason}")
    return term


def _written_as(type: Type) -> Type | None:
    """A sequence stands for an array, and any type for a type parameter."""
    if isinstance(type, Array):
        written = _written_as(type.element)
        for _ in range(type.dimensions):
            written = written and Collection("seq", arguments=(written,))
        return written
    return None if _is_generic(type) else type


def _is_generic(type: Type) -> bool:
    return isinstance(type, Parameter) or any(map(_is_generic, type.arguments))


def _as_sequence(term: Term) -> Term:
    shape = base(term.type)
    if isinstance(shape, Array) and shape.dimensions == 1:
        return t.Op("elements", (term,), type=Collection("seq", arguments=shape.arguments))
    return term


def _allocated(value: Value, type: Type, heap: Heap) -> Value:
    if not isinstance(type, Array) or value is None:
        return value
    cells, shape = [value], []
    for _ in range(type.dimensions):
        if not all(isinstance(row, tuple) for row in cells) or len(set(map(len, cells))) > 1:
            raise BadExample(f"it gives something else where an {type} is expected")
        shape.append(len(cells[0]) if cells else 0)
        cells = [cell for row in cells for cell in row]
    cells = [_allocated(cell, type.element, heap) for cell in cells]
    heap[ref := Ref(len(heap), structs.replace(type, nullable=False), tuple(shape))] = cells
    return ref
