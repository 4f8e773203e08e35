"""What `x :| condition` and `x := *` have to choose from."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import islice, product

from dfyaudit.evaluate.anatomy import all_values, plainest
from dfyaudit.evaluate.binders import collector
from dfyaudit.evaluate.expressions import Expressions
from dfyaudit.evaluate.machine import Code, Scope, Unknown
from dfyaudit.evaluate.values import UNSET, Value
from dfyaudit.program import terms as t
from dfyaudit.program.terms import Term, Variable
from dfyaudit.program.types import substitute

_MOST_OFFERS = 27


def choices(
    expressions: Expressions, variables: tuple[Variable, ...], condition: Term
) -> Callable[[Scope], list[Value]]:
    """The values of the variables that meet the condition, as many as can be found."""
    values = expressions.compile_all([t.var(variable) for variable in variables])
    collect, test = collector(expressions, variables, condition, values), expressions.compile(condition)

    def fits(scope: Scope, offer: tuple[Value, ...]) -> bool:
        scope.update(zip(variables, offer, strict=True))
        return all(expressions.membership.contains(v.type, scope[v]) for v in variables) and test(scope)

    def options(scope: Scope) -> list[Value]:
        found: list[Value] = []
        complete = True
        try:
            collect(scope, found)
        except Unknown:
            if not found:
                raise
            complete = False
        if steering := expressions.machine.steering:
            offers = islice(product(*(steering.offers(variable.type) for variable in variables)), _MOST_OFFERS)
            return steering.options(found, [offer for offer in offers if fits(scope, offer)], complete=complete)
        return found

    return options


def havoc(expressions: Expressions, term: Term) -> Code:
    machine = expressions.machine

    def anything(scope: Scope) -> Value:
        type = substitute(term.type, machine.types)
        every, fits = all_values(type), partial(expressions.membership.contains, type)
        options = [(value,) for value in every or [plainest(type)]]
        if steering := machine.steering:
            offers = [(value,) for value in steering.offers(type) if fits(value)]
            options = steering.options(options, offers, complete=bool(every))
        machine.chose = True
        (value,) = machine.choose(options)
        return value if fits(value) else UNSET

    return anything
