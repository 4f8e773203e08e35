"""A condition taken apart into facts that must all hold for it to be true."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from msgspec import structs

from dfyaudit.program import terms as t
from dfyaudit.program.declarations import Routine
from dfyaudit.program.memory import until_next_link
from dfyaudit.program.terms import Term, Variable
from dfyaudit.program.types import BOOL, INT, NAT, Constrained, base

_NEGATED = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
_TOTALLY_ORDERED = ("int", "char", "real")
_LARGEST_SUBSTITUTE = 300


class Fact(NamedTuple):
    term: Term
    holds: bool = True


def facts(term: Term, holds: bool = True) -> list[Fact]:
    """What follows from the term's being true, or false. A variable that an inner quantifier binds is left free."""
    match term:
        case t.Op("!", (inner,)):
            return facts(inner, not holds)
        case t.Op("&&", (left, right)) if holds:
            return facts(left) + facts(right)
        case t.Op("||" | "==>" as op, (left, right)) if not holds:
            return facts(left, op == "==>") + facts(right, False)
        case t.Op(op, operands) if not holds and op in _NEGATED:
            if op in ("==", "!=") or str(base(operands[0].type)) in _TOTALLY_ORDERED:
                return [Fact(t.logic(_NEGATED[op], *operands))]
        case t.Quantifier(kind, variables, range, body) if holds == (kind == "exists"):
            inner_facts = [fact for variable in variables for fact in type_facts(variable)]
            return [*inner_facts, *(facts(range) if range else ()), *facts(body, holds)]
        case t.Guarded(_, _, body):
            return facts(body, holds)
        case t.Let() if (body := let_body(term)) is not term:
            return facts(body, holds)
    return [Fact(term, holds)]


def type_facts(variable: Variable) -> list[Fact]:
    found, type = [], variable.type
    while isinstance(type, Constrained):
        if type.definition.variable and type.definition.constraint:
            found += facts(substituted(type.definition.constraint, {type.definition.variable: t.var(variable)}))
        type = type.base
    return [*found, Fact(t.logic(">=", t.var(variable), t.Constant(0, type=INT)))] if type == NAT else found


def alternatives(fact: Fact) -> list[list[Fact]]:
    """The cases of which one must hold, if the fact has any. A call has one: the function's body."""
    match term := fact.term:
        case t.Op("&&" | "||" as op, (left, right)):
            return [facts(left, op == "||"), facts(right, op == "||")]
        case t.Op("==>", (left, right)):
            return [facts(left, False), facts(right)]
        case t.Op("<==>" | "==" | "!=" as op, (left, right)) if left.type == BOOL:
            agree = fact.holds == (op != "!=")
            return [facts(left) + facts(right, agree), facts(left, False) + facts(right, not agree)]
        case t.If(condition, then, otherwise):
            return [facts(condition, way) + facts(arm, fact.holds) for way, arm in ((True, then), (False, otherwise))]
        case t.Call() if (body := unfolded(term)) is not None:
            return [facts(body, fact.holds)]
    return []


@until_next_link(512)
def unfolded(call: t.Call) -> Term | None:
    """The function's body with these arguments in it, if that is what the call is sure to mean."""
    function = call.function
    if not isinstance(function.body, Term) or function.overridden_by or is_extreme(function):
        return None
    arguments = dict(zip(function.parameters, call.arguments, strict=True))
    if function.this and call.receiver:
        arguments[function.this] = call.receiver
    return substituted(function.body, arguments) if all(map(_is_small, arguments.values())) else None


def is_extreme(function: Routine) -> bool:
    return not function.syntax.modifiers.isdisjoint({"least", "greatest"})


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


def _bound_by(pattern: t.Pattern) -> list[Variable]:
    return [part.variable for part in t.walk(pattern) if isinstance(part, t.Bind)]
