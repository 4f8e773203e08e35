"""A condition taken apart into facts that must all hold for it to be true."""

from __future__ import annotations

from typing import NamedTuple

from dfyaudit.program import terms as t
from dfyaudit.program.terms import Term, Variable
from dfyaudit.program.types import BOOL, CHAR, INT, NAT, REAL, Constrained, base
from dfyaudit.program.variables import let_body, substituted, unfolded

_NEGATED = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
_TOTALLY_ORDERED = (INT, CHAR, REAL)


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
            if op in ("==", "!=") or base(operands[0].type) in _TOTALLY_ORDERED:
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
