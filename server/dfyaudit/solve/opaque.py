"""Terms that have no encoding, as uninterpreted functions of all that they may depend on."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

from dfyaudit.program import terms
from dfyaudit.program.declarations import Routine
from dfyaudit.program.terms import Part, Term, Variable
from dfyaudit.program.types import Array, Arrow, Instantiation, Reference, Type, substitute
from dfyaudit.solve.membership import has_type
from dfyaudit.solve.scope import Scope
from dfyaudit.solve.symbolic import Symbolic

if TYPE_CHECKING:
    from dfyaudit.solve.encoder import Encoder


def uninterpreted(encoder: Encoder, term: Term, scope: Scope, type: Type, role: Hashable = None) -> Symbolic:
    """Terms of the same shape share a function, unless they hold something unresolved or make a choice."""
    parts = list(terms.walk(term))
    encoder.script.spend(len(parts))
    seen: dict[Variable, int] = {}
    shape = _shape(term, scope, seen)
    unresolved = any(isinstance(part, terms.Unresolved) for part in parts)
    free = list(scope.values) if unresolved else [variable for variable in seen if variable in scope.values]
    routine = encoder.routine
    inputs = (*routine.parameters, None if routine.kind == "constructor" else routine.this)
    if scope.pure or not (unresolved or any(_reads_heap(encoder, part, scope) for part in parts)):
        heaps = None
    elif not unresolved and scope.exit.may_change is None and all(variable in inputs for variable in free):
        heaps = (encoder.entry, encoder.entry)
    else:
        heaps = (scope.heap, scope.exit)
    key = (shape, role, heaps, tuple(scope.types.items()) if unresolved else None)
    value = encoder.values.unknown(key, type, [(scope.values[variable], scope.declared(variable)) for variable in free])
    if not unresolved:
        encoder.script.assume(has_type(encoder, value, type, None))
    return value


def _shape(item: Any, scope: Scope, seen: dict[Variable, int]) -> Hashable:
    match item:
        case Variable():
            return seen.setdefault(item, len(seen)), item in scope.values, scope.declared(item)
        case terms.Var(variable) if variable not in seen and variable not in scope.values:
            return variable
        case Part():
            fields = (getattr(item, name) for name in item.__struct_fields__ if name != "span")
            itself = item if isinstance(item, terms.Unresolved | terms.LetSuchThat) else type(item)
            return itself, *(_shape(field, scope, seen) for field in fields)
        case Type():
            return substitute(item, scope.types)
        case tuple():
            return tuple(_shape(element, scope, seen) for element in item)
        case dict() if type(item) is dict:
            return tuple((name, _shape(argument, scope, seen)) for name, argument in item.items())
    constant: Hashable = item
    return constant


def _reads_heap(encoder: Encoder, part: Part, scope: Scope) -> bool:
    match part:
        case terms.Op("fresh" | "allocated") | terms.Unchanged() | terms.Read():
            return True
        case terms.Op("index" | "elements", (subject, *_)):
            return not scope.type(subject).arguments or isinstance(scope.type(subject), Array)
        case terms.Call(function):
            return not is_pure(encoder, function, part.instantiation)
        case terms.Apply(function):
            return not isinstance(arrow := scope.type(function), Arrow) or arrow.arrow == "~>"
        case terms.Quantifier(variables=variables) | terms.Comprehension(variables) | terms.LetSuchThat(variables):
            return any(encoder.values.sorts.holds(scope.declared(v), Array, Reference) for v in variables)
    return False


def is_pure(encoder: Encoder, function: Routine, types: Instantiation) -> bool:
    """Whether a function gives the same result in every heap."""
    return not (function.reads or sees_beyond_frame(encoder, function, types))


def sees_beyond_frame(encoder: Encoder, function: Routine, types: Instantiation) -> bool:
    """No `reads` clause covers `old`, nor the constants of an object, which its constructor chooses."""
    given = (substitute(variable.type, types) for variable in function.inputs)
    building = encoder.routine.kind == "constructor"
    return function.is_twostate or (building and any(encoder.values.sorts.holds(type, Reference) for type in given))
