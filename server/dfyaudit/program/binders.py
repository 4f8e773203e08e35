"""Expressions that branch or bind variables: `if`, `match`, `var`, quantifiers, comprehensions and lambdas."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from dfyaudit.program.calls import call_function
from dfyaudit.program.inference import Hole, carrier, is_known
from dfyaudit.program.names import Callee, member
from dfyaudit.program.operators import MAPS, membership
from dfyaudit.program.patterns import MISFIT, all_of, pattern
from dfyaudit.program.terms import (
    ILL_TYPED,
    Bind,
    Case,
    Comprehension,
    If,
    Lambda,
    Let,
    LetSuchThat,
    Match,
    Quantifier,
    Term,
    Unresolved,
    Variable,
    conjunction,
)
from dfyaudit.program.types import BOOL, UNDETERMINED, Arrow, Collection, Type
from dfyaudit.syntax import tree
from dfyaudit.syntax.tree import Span

if TYPE_CHECKING:
    from dfyaudit.program.resolver import Resolver


def quantified(
    resolver: Resolver, syntax: Sequence[tree.QuantifiedVariable]
) -> tuple[tuple[Variable, ...], Term | None]:
    """Bring the variables into scope, and join their ranges."""
    variables, ranges = [], []
    for part in syntax:
        source = resolver.optional(part.source)
        variables.append(variable := resolver.declare(resolver.binder(part.binder)))
        if source is not None:
            ranges.append(membership(resolver, resolver.read(variable, part.binder.span), source, part.span))
        if part.range is not None:
            ranges.append(resolver.condition(part.range))
    for part in syntax:
        resolver.attributes(part.attributes)
    return tuple(variables), conjunction(ranges) if ranges else None


def such_that(
    resolver: Resolver, binders: Sequence[tree.Binder], condition: tree.Expr, ghost: bool = False
) -> tuple[tuple[Variable, ...], Term]:
    return tuple(resolver.declare(resolver.binder(binder, ghost)) for binder in binders), resolver.condition(condition)


def function_value(resolver: Resolver, syntax: tree.Lambda, expected: Type | None = None) -> Term:
    with resolver.nested():
        parameters = tuple(resolver.declare(resolver.binder(binder)) for binder in syntax.parameters)
        if expected is not None and isinstance(wanted := carrier(expected), Arrow):
            for given, parameter in zip(wanted.arguments[:-1], parameters, strict=False):
                resolver.flow(given, parameter.type)
        requires, reads = [], False
        for clause in syntax.clauses:
            if clause.keyword == "requires":
                requires.append(resolver.condition(clause.expressions[0]))
            else:
                reads = bool(resolver.frames(clause.expressions))
        body = resolver.term(syntax.body)
    arrow = "~>" if reads else "-->" if requires else "->"
    type = Arrow(arrow, arguments=(*(parameter.type for parameter in parameters), body.type))
    return Lambda(parameters, conjunction(requires) if requires else None, body, type=type, span=syntax.span)


def _if(resolver: Resolver, syntax: tree.IfExpr) -> Term:
    guard, span = syntax.guard, syntax.span
    if not isinstance(guard, tree.BindingGuard):
        condition = resolver.condition(guard)
        return _choice(resolver, condition, resolver.term(syntax.then), resolver.term(syntax.otherwise), span)
    with resolver.nested():
        variables, condition = such_that(resolver, guard.binders, guard.condition)
        body = resolver.term(syntax.then)
    exists = Quantifier("exists", variables, None, condition, type=BOOL, span=guard.span)
    then = resolver.keep(LetSuchThat(variables, condition, body, type=body.type, span=span))
    return _choice(resolver, exists, then, resolver.term(syntax.otherwise), span)


def _choice(resolver: Resolver, condition: Term, then: Term, otherwise: Term, span: Span) -> Term:
    type = resolver.inference.join(then.type, otherwise.type)
    # Beside an ill-typed branch, the other one would pass for a value of any type.
    if type is None or any(isinstance(arm, Unresolved) and arm.reason == ILL_TYPED for arm in (then, otherwise)):
        return resolver.ill_typed(span, condition, then, otherwise)
    return resolver.keep(If(condition, then, otherwise, type=type, span=span))


def _match(resolver: Resolver, syntax: tree.MatchExpr) -> Term:
    subject, result = resolver.term(syntax.subject), Hole()
    cases, values = [], []
    for case in syntax.cases:
        with resolver.nested():
            matched = pattern(resolver, case.pattern, subject.type, case=True)
            values.append(resolver.checked(case.value, result))
        if matched is not None:
            cases.append(Case(matched, values[-1], span=case.span))
    if len(cases) < len(values):
        return resolver.unmodelled(MISFIT, syntax.span, subject, *values, type=result)
    return Match(subject, tuple(cases), type=result, span=syntax.span)


def _let(resolver: Resolver, syntax: tree.Let) -> Term:
    span = syntax.span
    with resolver.nested():
        if syntax.op == ":|":
            binders = [found for found in syntax.patterns if isinstance(found, tree.Binder)]
            variables, condition = such_that(resolver, binders, syntax.values[0])
            body = resolver.term(syntax.body)
            return LetSuchThat(variables, condition, body, type=body.type, span=span)
        values = tuple(map(resolver.term, syntax.values))
        if syntax.op == ":=":
            return _bind(resolver, syntax, values)
        outcome = resolver.variable("outcome#", values[0].type)
        failed = resolver.fitted(_ask(resolver, outcome, "IsFailure", span), BOOL)
        failure = _ask(resolver, outcome, "PropagateFailure", span)
        if syntax.patterns:
            success = _bind(resolver, syntax, (_ask(resolver, outcome, "Extract", span),))
        else:
            success = resolver.term(syntax.body)
    body = _choice(resolver, failed, failure, success, span)
    return Let((Bind(outcome, span=span),), values[:1], body, type=body.type, span=span)


def _bind(resolver: Resolver, syntax: tree.Let, values: tuple[Term, ...]) -> Term:
    counted = len(values) == len(syntax.patterns)
    types = [value.type for value in values] if counted else [UNDETERMINED] * len(syntax.patterns)
    patterns = all_of([pattern(resolver, *pair) for pair in zip(syntax.patterns, types, strict=True)])
    body = resolver.term(syntax.body)
    if patterns is None or not counted:
        return resolver.unmodelled(MISFIT, syntax.span, *values, body, type=body.type)
    return resolver.keep(Let(patterns, values, body, type=body.type, span=syntax.span))


def _ask(resolver: Resolver, outcome: Variable, name: str, span: Span) -> Term:
    match found := member(resolver, resolver.read(outcome, span), name, span):
        case Callee() if found.routine.is_function:
            return call_function(resolver, found, (), span)
        case Term() if not is_known(outcome.type):
            return found
    return resolver.unmodelled(f"a value without a function {name}", span)


def _quantifier(resolver: Resolver, syntax: tree.Quantifier) -> Term:
    with resolver.nested():
        variables, range = quantified(resolver, syntax.variables)
        return Quantifier(syntax.kind, variables, range, resolver.condition(syntax.body), type=BOOL, span=syntax.span)


def _comprehension(resolver: Resolver, syntax: tree.Comprehension) -> Term:
    span = syntax.span
    with resolver.nested():
        variables, range = quantified(resolver, syntax.variables)
        key, term = resolver.optional(syntax.key), resolver.optional(syntax.term)
    element, value = (key, term) if syntax.kind in MAPS else (term, None)
    if (element is None and len(variables) > 1) or (value is None and syntax.kind in MAPS):
        return resolver.ill_typed(span, *filter(None, (range, key, term)))
    element = element or resolver.read(variables[0], span)
    type = Collection(syntax.kind, arguments=(element.type, value.type) if value else (element.type,))
    return Comprehension(variables, range or conjunction([]), element, value, type=type, span=span)


CASES: dict[type[tree.Expr], Callable[[Resolver, Any], Term]] = {
    tree.IfExpr: _if,
    tree.MatchExpr: _match,
    tree.Let: _let,
    tree.Quantifier: _quantifier,
    tree.Comprehension: _comprehension,
    tree.Lambda: function_value,
}
