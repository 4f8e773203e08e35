"""Quantifiers, comprehensions and `:|`. A variable whose guards leave it few values is replaced by each in turn."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import inf
from typing import TYPE_CHECKING

from msgspec import structs

from dfyaudit.program import terms
from dfyaudit.program.terms import Op, Term, Var, Variable, operands_of
from dfyaudit.program.types import BOOL, CHAR, INT, NAT, Collection, Undetermined
from dfyaudit.solve.answers import Unencodable
from dfyaudit.solve.membership import has_type
from dfyaudit.solve.opaque import uninterpreted
from dfyaudit.solve.scope import Scope
from dfyaudit.solve.script import Scalar, both, implies, negate
from dfyaudit.solve.symbolic import Seq, Symbolic, Table, as_collection, value_type

if TYPE_CHECKING:
    from dfyaudit.solve.encoder import Encoder

_MOST_VALUES = 40

Instance = tuple[Scalar, Scope]
"""A scope that gives variables values, and the condition under which those count."""


def quantifier(encoder: Encoder, term: terms.Quantifier, scope: Scope) -> Scalar:
    guards = operands_of("&&", term.range) if term.range else []
    if term.kind == "exists":
        return negate(_forall(encoder, term.variables, guards + operands_of("&&", term.body), scope, lambda _: False))
    body = term.body
    while isinstance(body, Op) and body.op == "==>":
        guards, body = guards + operands_of("&&", body.operands[0]), body.operands[1]
    return _forall(encoder, term.variables, guards, scope, lambda inner: encoder.truth(body, inner))


def comprehension(encoder: Encoder, term: terms.Comprehension, scope: Scope) -> Table:
    values, type, guards = encoder.values, as_collection(scope.type(term)), operands_of("&&", term.range)

    def key_in(inner: Scope) -> Symbolic:
        return encoder.value_as(term.element, inner, type.element)

    def value_in(inner: Scope) -> Symbolic:
        return 1 if term.value is None else encoder.value_as(term.value, inner, value_type(type))

    if (instances := _all_instances(encoder, term.variables, guards, scope)) is not None:
        return values.table([(test, key_in(inner), value_in(inner)) for test, inner in instances], type)
    if isinstance(term.element, Var) and term.variables == (term.element.variable,):
        (variable,) = term.variables

        def instance(key: Symbolic) -> Instance:
            return _guarded(encoder, guards, *_typed(encoder, {variable: key}, scope))

        return Table(lambda key: instance(key)[0], lambda key: value_in(instance(key)[1]) if term.value else 1)

    def has(key: Symbolic) -> Scalar:
        def other(inner: Scope) -> Scalar:
            return negate(values.equal(key, key_in(inner), type.element))

        return negate(_forall(encoder, term.variables, guards, scope, other))

    return Table(has, uninterpreted(encoder, term, scope, type).get if term.value else lambda _: 1)


def such_that(encoder: Encoder, term: terms.LetSuchThat, scope: Scope) -> Symbolic:
    """The choice is unknown, but it is a function of what the term mentions, and is a fitting one if there is any."""
    guards = operands_of("&&", term.condition)
    chosen = {v: uninterpreted(encoder, term, scope, scope.declared(v), k) for k, v in enumerate(term.variables)}
    fitting, inner = _guarded(encoder, guards, *_typed(encoder, chosen, scope))
    possible = negate(_forall(encoder, term.variables, guards, scope, lambda _: False))
    encoder.script.assume(implies(possible, fitting))
    encoder.wish(scope, fitting)
    return encoder.value_as(term.body, inner, scope.declared(term))


def _forall(
    encoder: Encoder, variables: Sequence[Variable], guards: list[Term], scope: Scope, body: Callable[[Scope], Scalar]
) -> Scalar:
    script, values = encoder.script, encoder.values
    if not variables:
        test, inner = _guarded(encoder, guards, True, scope)
        return test is False or implies(test, body(inner))

    def rest(instance: Instance, done: Sequence[Variable]) -> Scalar:
        test, inner = instance
        left = [variable for variable in variables if variable not in done]
        return test is False or implies(test, _forall(encoder, left, guards, inner, body))

    def member_at(variable: Variable, source: Seq, index: Scalar) -> Scalar:
        member, inner = source.at(index), scope.under(script.within(index, source.length))
        return rest(_typed(encoder, {variable: member}, inner), [variable])

    for variable in variables:
        if (instances := _instances(encoder, variable, variables, guards, scope)) is not None:
            return script.named(both(*(rest(instance, [variable]) for instance in instances)), "Bool")
    for variable in variables:
        for guard, source in _sources(encoder, variable, variables, guards, scope):
            if isinstance(source, Seq):
                # Z3 does better with a quantifier over positions than with one over members.
                guards = [other for other in guards if other is not guard]
                return script.each_index(source.length, partial(member_at, variable, source))
    types = [scope.declared(variable) for variable in variables]
    if any(isinstance(type, Undetermined) for type in types):
        raise Unencodable

    def bound(*names: str) -> Scalar:
        chosen = dict(zip(variables, map(values.view, names, types), strict=True))
        return rest(_typed(encoder, chosen, scope), variables)

    return script.forall([values.sorts(type) for type in types], bound)


def _all_instances(
    encoder: Encoder, variables: Sequence[Variable], guards: list[Term], scope: Scope
) -> list[Instance] | None:
    if not variables:
        test, inner = _guarded(encoder, guards, True, scope)
        return [] if test is False else [(test, inner)]
    for variable in variables:
        if (instances := _instances(encoder, variable, variables, guards, scope)) is not None:
            found = []
            for test, inner in instances:
                rest = _all_instances(encoder, [other for other in variables if other is not variable], guards, inner)
                if rest is None:
                    return None
                found += [(both(test, more), innermost) for more, innermost in rest]
            return found
    return None


def _typed(encoder: Encoder, chosen: dict[Variable, Symbolic], scope: Scope) -> Instance:
    test = both(*(has_type(encoder, value, scope.declared(variable), scope.heap) for variable, value in chosen.items()))
    return test, scope.binding(chosen).under(test)


def _guarded(encoder: Encoder, guards: list[Term], test: Scalar, scope: Scope) -> Instance:
    tests = [test]
    for guard in guards:
        if tests[-1] is False:
            break
        tests.append(encoder.truth(guard, scope))
        scope = scope.under(tests[-1])
    return encoder.script.named(both(*tests), "Bool"), scope


def _instances(
    encoder: Encoder, variable: Variable, unbound: Sequence[Variable], guards: list[Term], scope: Scope
) -> list[Instance] | None:
    candidates = None if encoder.thrifty else _candidates(encoder, variable, unbound, guards, scope)
    if candidates is None or len(candidates) > _MOST_VALUES:
        return None
    return [found for value in candidates if (found := _typed(encoder, {variable: value}, scope))[0] is not False]


def _candidates(
    encoder: Encoder, variable: Variable, unbound: Sequence[Variable], guards: list[Term], scope: Scope
) -> Sequence[Symbolic] | None:
    """At least all the values that the guards allow."""
    if scope.type(variable) == BOOL:
        return [False, True]
    for _, source in _sources(encoder, variable, unbound, guards, scope):
        if isinstance(source, Table) and source.support is not None:
            return source.support
        if isinstance(source, Seq) and (indices := encoder.script.indices(source.length)) is not None:
            return [source.at(index) for index in indices]
    if scope.type(variable) not in (INT, CHAR):
        return None
    most = _limit(encoder, variable, 1, unbound, guards, scope, ())
    least = -inf if most == inf else -_limit(encoder, variable, -1, unbound, guards, scope, ())
    return range(int(least), int(most) + 1) if most - least < _MOST_VALUES else None


def _sources(
    encoder: Encoder, variable: Variable, unbound: Sequence[Variable], guards: list[Term], scope: Scope
) -> Iterator[tuple[Term, Symbolic]]:
    """The guards that put the variable in a collection, each with that collection."""
    for guard in guards:
        match guard:
            case Op("in", (Var(member), source)) if member is variable and not _mentions(source, unbound):
                if isinstance(scope.type(source), Collection):
                    yield guard, encoder.value(source, _unreached(scope))


def _limit(
    encoder: Encoder,
    variable: Variable,
    sign: int,
    unbound: Sequence[Variable],
    guards: list[Term],
    scope: Scope,
    visited: tuple[Variable, ...],
) -> float:
    """An upper bound on `sign * variable`."""
    limit = 0 if sign < 0 and scope.declared(variable) == NAT else inf
    for guard in guards:
        if not isinstance(guard, Op) or guard.op not in ("<", "<=", ">", ">="):
            continue
        in_order = guard.op.startswith("<") == (sign > 0)
        lower, upper = guard.operands if in_order else reversed(guard.operands)
        if not (isinstance(lower, Var) and lower.variable is variable and scope.type(upper) in (INT, CHAR)):
            continue
        strict = "=" not in guard.op
        if isinstance(upper, Var) and upper.variable in unbound and upper.variable not in visited:
            further = _limit(encoder, upper.variable, sign, unbound, guards, scope, (*visited, variable))
            limit = min(limit, further - strict)
        elif not _mentions(upper, unbound):
            least, most = encoder.script.range(encoder.value(upper, _unreached(scope)))
            limit = min(limit, (most if sign > 0 else -least) - strict)
    return limit


def _unreached(scope: Scope) -> Scope:
    """For a look at a term out of its turn, which must not wish that it were defined."""
    return structs.replace(scope, path=(False,))


def _mentions(term: Term, variables: Sequence[Variable]) -> bool:
    return any(
        isinstance(part, terms.Unresolved) or (isinstance(part, Var) and part.variable in variables)
        for part in terms.walk(term)
    )
