"""Quantifiers, comprehensions and choices. One sample can refute a `forall`, but only all values can confirm it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from dfyaudit.evaluate.anatomy import all_values
from dfyaudit.evaluate.guards import Fact, facts
from dfyaudit.evaluate.machine import Code, Exhausted, Scope, Undefined, Unknown
from dfyaudit.evaluate.ranges import Finder, Ranges
from dfyaudit.evaluate.values import Map, Value
from dfyaudit.program import terms as t
from dfyaudit.program.terms import Term, Variable
from dfyaudit.program.types import Array, Datatype, Reference, Type, base
from dfyaudit.program.variables import free_in

if TYPE_CHECKING:
    from dfyaudit.evaluate.expressions import Expressions

Search = Callable[[Scope, Code], bool]
"""Binds the variables in turn until the given code is true. Raises `Unknown` if it never was, but might have been."""
TypeTest = Callable[[Type, Value], bool]


def quantifier(expressions: Expressions, term: t.Quantifier) -> Code:
    sought = term.body if term.kind == "exists" else t.logic("!", term.body)
    condition = t.logic("&&", term.range, sought) if term.range else sought
    search, test = searcher(expressions, term.variables, condition), expressions.compile(condition)
    if term.kind == "exists":
        return lambda scope: search(scope, test)
    return lambda scope: not search(scope, test)


def comprehension(expressions: Expressions, term: t.Comprehension) -> Code:
    parts = expressions.compile_all((term.element, term.value) if term.value else (term.element,))
    collect = collector(expressions, term.variables, term.range, parts)
    if term.value:
        return lambda scope: Map(collect(scope, []))
    return lambda scope: frozenset([element for (element,) in collect(scope, [])])


def such_that(expressions: Expressions, term: t.LetSuchThat) -> Code:
    collect = collector(expressions, term.variables, term.condition, expressions.compile(term.body))

    def choice(scope: Scope) -> Value:
        values = collect(scope, [])
        if not values:
            raise Undefined("chooses a value where there is none", term.span)
        if values.count(values[0]) != len(values):
            raise Unknown("a ghost choice")
        return values[0]

    return choice


def collector(
    expressions: Expressions, variables: Sequence[Variable], condition: Term, item: Code
) -> Callable[[Scope, list[Value]], list[Value]]:
    """Adds to a list the item for every binding that meets the condition. If it fails, those found so far stay."""
    search, test = searcher(expressions, variables, condition), expressions.compile(condition)

    def collect(scope: Scope, found: list[Value]) -> list[Value]:
        def note(scope: Scope) -> bool:
            if test(scope):
                found.append(item(scope))
            return False

        search(scope, note)
        return found

    return collect


def searcher(expressions: Expressions, variables: Sequence[Variable], condition: Term) -> Search:
    search: Search | None = None

    # Most quantifiers sit in branches or invariants that never run, so the plan waits until it is needed.
    def planned(scope: Scope, visit: Code) -> bool:
        nonlocal search
        if search is None:
            ranges = Ranges(expressions.machine, expressions.compile, set(free_in(condition)).difference(variables))
            known = facts(condition)
            for variable, finder, sampler in reversed(list(ranges.plan(variables, known))):
                search = _loop(expressions, variable, finder, sampler, _type_test(expressions, variable, known), search)
        return search(scope, visit) if search else bool(visit(scope))

    return planned


def _type_test(expressions: Expressions, variable: Variable, known: list[Fact]) -> TypeTest | None:
    """Candidates that were made up, or taken from a collection of a wider type, need not be of the variable's."""
    type, membership = variable.type, expressions.membership
    if isinstance(shape := base(type), Array | Reference) and shape.arguments and not _is_vouched_for(variable, known):
        return lambda type, value: membership.is_instance(value, type)
    made_up = isinstance(type, Datatype) and all_values(type)
    return membership.contains if made_up or type != shape or type.arguments or isinstance(type, Reference) else None


def _is_vouched_for(variable: Variable, known: list[Fact]) -> bool:
    """Whether it must be in a collection whose elements have its own type arguments."""
    for term, holds in known:
        match term:
            case t.Op("in", (t.Var(member), source)) if holds and member is variable:
                elements = base(source.type).arguments[:1]
                if any(base(element).arguments == base(variable.type).arguments for element in elements):
                    return True
    return False


def _loop(
    expressions: Expressions,
    variable: Variable,
    finder: Finder,
    sampler: Code,
    contains: TypeTest | None,
    inner: Search | None,
) -> Search:
    machine, type = expressions.machine, variable.type

    def loop(scope: Scope, visit: Code) -> bool:
        doubt = None
        if (values := finder(scope)) is None:
            values, doubt = sampler(scope), Unknown(f"a quantifier over all of {type}")
        for value in values:
            machine.fuel -= 1
            if machine.fuel < 0:
                raise Exhausted("the step budget")
            scope[variable] = value
            try:
                if (contains is None or contains(type, value)) and (inner(scope, visit) if inner else visit(scope)):
                    return True
            except Exhausted:
                raise
            except Unknown as unknown:
                doubt = unknown
        if doubt:
            raise doubt
        return False

    return loop
