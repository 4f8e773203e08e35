"""The variables that a term leaves free, and terms with others put in their place."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from msgspec import structs

from dfyaudit.program import terms as t
from dfyaudit.program.memory import until_next_link
from dfyaudit.program.terms import Term, Variable
from dfyaudit.program.types import INT, base

_LARGEST_SUBSTITUTE = 300


@until_next_link(20_000)
def free_in(part: t.Part) -> frozenset[Variable]:
    if isinstance(part, t.Var):
        return frozenset([part.variable])
    inner = frozenset[Variable]().union(*map(free_in, t.children(part)))
    match part:
        case t.Quantifier(_, bound) | t.Comprehension(bound) | t.LetSuchThat(bound) | t.Lambda(bound):
            return inner.difference(bound)
        case t.Let(patterns):
            return inner.difference(*map(_bound_by, patterns))
        case t.Case(pattern):
            return inner.difference(_bound_by(pattern))
    return inner


def substituted(term: Term, values: Mapping[Variable, Term]) -> Term:
    """A copy with variables replaced. It binds variables of its own, so two copies never confuse theirs."""
    renamed: dict[Variable, Variable] = {}

    def visit(field: Any) -> Any:
        if isinstance(field, t.Var):
            variable = renamed.get(field.variable)
            return structs.replace(field, variable=variable) if variable else values.get(field.variable, field)
        if isinstance(field, t.Part):
            return type(field)(**{name: visit(getattr(field, name)) for name in field.__struct_fields__})
        if isinstance(field, Variable):
            return renamed.setdefault(field, Variable(field.name, field.type))
        return tuple(map(visit, field)) if type(field) is tuple else field

    copy: Term = visit(term)
    return copy


@until_next_link(512)
def unfolded(call: t.Call) -> Term | None:
    """The function's body with these arguments in it, if that is what the call is sure to mean."""
    function = call.function
    if not isinstance(function.body, Term) or function.overridden_by or function.is_extreme:
        return None
    arguments = dict(zip(function.parameters, call.arguments, strict=True))
    if function.this and call.receiver:
        arguments[function.this] = call.receiver
    return substituted(function.body, arguments) if all(map(_is_small, arguments.values())) else None


def let_body(let: t.Let) -> Term:
    """The body, with the values in place of the variables that are bound to them or to parts of their tuples.

    If a value is too large for that, the term as it is.
    """
    if not all(map(_is_small, let.values)):
        return let
    pairs = list(zip(let.patterns, let.values, strict=True))
    for pattern, value in pairs:
        if isinstance(pattern, t.Shape) and pattern.constructor is None:
            for place, (field, type) in enumerate(zip(pattern.fields, base(value.type).arguments, strict=False)):
                pairs.append((field, t.Op("component", (value, t.Constant(place, type=INT)), type=type)))
    return substituted(let.body, {bind.variable: value for bind, value in pairs if isinstance(bind, t.Bind)})


def _is_small(term: Term) -> bool:
    """Each substitution can double the size of a term."""
    return t.is_within(term, _LARGEST_SUBSTITUTE)


def _bound_by(pattern: t.Pattern) -> list[Variable]:
    return [part.variable for part in t.walk(pattern) if isinstance(part, t.Bind)]
