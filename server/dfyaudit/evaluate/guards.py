"""A condition taken apart into facts that must all hold for it to be true."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from msgspec import structs

from dfyaudit.program import terms as t
from dfyaudit.program.declarations import Routine
from dfyaudit.program.terms import Term, Variable
from dfyaudit.program.types import BOOL, INT, NAT, Constrained, base

_NEGATED = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
_TOTALLY_ORDERED = ("int", "char", "real")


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
        case t.Let(patterns, values, body):
            bound = {p.variable: value for p, value in zip(patterns, values, strict=True) if isinstance(p, t.Bind)}
            return facts(substituted(body, bound), holds)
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


def unfolded(call: t.Call) -> Term | None:
    """The function's body with these arguments in it, if that is what the call is sure to mean."""
    function = call.function
    if not isinstance(function.body, Term) or function.overridden_by or is_extreme(function):
        return None
    arguments = dict(zip(function.parameters, call.arguments, strict=True))
    if function.this and call.receiver:
        arguments[function.this] = call.receiver
    return substituted(function.body, arguments)


def is_extreme(function: Routine) -> bool:
    return not function.syntax.modifiers.isdisjoint({"least", "greatest"})


def substituted(term: Term, values: Mapping[Variable, Term]) -> Term:
    """A copy with variables replaced. It binds variables of its own, so two copies never confuse theirs."""
    renamed = {variable: Variable(variable.name, variable.type) for variable in _bound_in(term)}

    def visit(field: Any) -> Any:
        if isinstance(field, t.Var) and field.variable in values:
            return values[field.variable]
        if isinstance(field, t.Part):
            return structs.replace(field, **{name: visit(getattr(field, name)) for name in field.__struct_fields__})
        if isinstance(field, Variable):
            return renamed.get(field, field)
        return tuple(map(visit, field)) if type(field) is tuple else field

    copy: Term = visit(term)
    return copy


def free_in(term: t.Part) -> set[Variable]:
    return {part.variable for part in t.walk(term) if isinstance(part, t.Var)}.difference(_bound_in(term))


def _bound_in(term: t.Part) -> Iterator[Variable]:
    for part in t.walk(term):
        match part:
            case t.Bind(variable):
                yield variable
            case (
                t.Quantifier(_, variables) | t.Comprehension(variables) | t.LetSuchThat(variables) | t.Lambda(variables)
            ):
                yield from variables
