"""Help with a quantifier whose bounds guard nothing, as in `forall i :: 0 <= i < |s| && s[i] > 0`.

A value outside the bounds decides it. Dafny would try that value only on seeing `s[-1]`, which no program may mention,
so the quantifier is given a trigger that can be mentioned. A trigger never changes what a formula means.
"""

from __future__ import annotations

from collections.abc import Iterator

from dfyaudit.confirm.contract import Contract
from dfyaudit.program import terms as t
from dfyaudit.program.declarations import Clause
from dfyaudit.program.terms import Term
from dfyaudit.program.types import INT, base
from dfyaudit.program.variables import free_in
from dfyaudit.syntax.tree import Span


class Triggers:
    def __init__(self, contract: Contract, name: str) -> None:
        self._contract, self._name = contract, f"{name}_Try"
        self.statements: list[str] = []

    @property
    def helpers(self) -> list[str]:
        return [f"{self._contract.static}predicate {self._name}(n: int) {{ true }}"] * bool(self.statements)

    def edits(self, clause: Clause) -> dict[Span, str]:
        """What to change in the clause's text. The `statements` then mention the values."""
        edits = {}
        for part in t.walk(clause.term):
            if isinstance(part, t.Quantifier) and (values := list(self._outliers(part, clause))):
                at = clause.home.entry.text.rfind("::", part.span.start, part.body.span.start)
                terms = ", ".join(f"{self._name}({variable.name})" for variable in part.variables)
                edits[Span(at, at + 2)] = f"{{:trigger {terms}}} ::"
                self.statements += [f"assert {self._name}({value});" for value in values]
        return edits

    def _outliers(self, quantifier: t.Quantifier, clause: Clause) -> Iterator[str]:
        if quantifier.range or any(variable.type != INT for variable in quantifier.variables):
            return
        match quantifier.kind, quantifier.body:
            case ("forall", t.Op("&&") as bounds) | ("exists", t.Op("==>", (bounds, _))):
                for bound in t.operands_of("&&", bounds):
                    for limit, step in _limits(bound, quantifier):
                        if free_in(limit) <= self._contract.names.keys():
                            yield f"{self._contract.text(clause, limit.span)} {step}"


def _limits(comparison: Term, quantifier: t.Quantifier) -> Iterator[tuple[Term, str]]:
    """The limit that it sets on a variable, if that is always defined, and the step that leads past it."""
    if isinstance(comparison, t.Op) and comparison.op in ("<", "<=", ">", ">="):
        low, high = comparison.operands[:: 1 if "<" in comparison.op else -1]
        for variable, limit, step in ((high, low, "- 1"), (low, high, "+ 1")):
            bounded = isinstance(variable, t.Var) and variable.variable in quantifier.variables
            if bounded and base(limit.type) == INT and all(map(_is_total, t.walk(limit))):
                yield limit, step


def _is_total(part: t.Part) -> bool:
    return isinstance(part, t.Var | t.Constant) or (isinstance(part, t.Op) and part.op in ("size", "Length", "+", "-"))
