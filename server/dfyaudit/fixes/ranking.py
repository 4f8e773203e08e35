"""Which of two clauses that both hold is the likelier to be wanted."""

from __future__ import annotations

from collections.abc import Container

from dfyaudit.fixes.applications import is_padded
from dfyaudit.fixes.relevance import Callee
from dfyaudit.fixes.sieve import Candidate, Sieve
from dfyaudit.program import terms as t
from dfyaudit.program.types import BOOL
from dfyaudit.program.variables import free_in
from dfyaudit.search.reading import alike, calls, conjuncts, is_recursive


class Ranking:
    def __init__(self, sieve: Sieve, specs: list[Callee], derived: Container[str]) -> None:
        self._sieve, self._derived, routine = sieve, derived, sieve.routine
        self._specs = {callee.function: callee for callee in specs}
        self._ensured = {call.function for clause in routine.ensures for call in calls(clause.term)}
        required = {call.function for clause in routine.requires for call in calls(clause.term)}
        self.subordinate = {callee.function for callee in specs if callee.is_part} | self._ensured | required
        """What another function or the contract calls already is less likely to be the missing specification."""
        self._required = conjuncts(routine.requires)

    def key(self, candidate: Candidate) -> tuple[int, ...]:
        """The least is the best."""
        sieve, functions = self._sieve, candidate.functions
        rejects = candidate.rejects | candidate.undefined
        closed, is_derived = (rejects & sieve.open).bit_count(), candidate.text in self._derived
        specs = [self._specs[function] for function in functions if function in self._specs]
        is_unused = any(callee.is_unused for callee in specs)
        head = t.operands_of("&&", candidate.term)[0]
        new_predicate = isinstance(head, t.Call) and head.function not in self._ensured
        is_kept = any(alike(head, required) for required in self._required)
        is_plain = all(callee.is_unused for callee in specs) and not is_padded(candidate.term)
        merits = (
            # On a handful of runs, much holds by chance.
            is_derived or is_unused or not sieve.is_thin,
            rejects & sieve.witness,
            # A predicate that fits as it stands, and has no other use or is an invariant, was written for this.
            new_predicate and (is_kept or (is_unused and is_plain)) and bool(closed or not sieve.open),
            closed,
            not any(map(self._is_misapplied, calls(candidate.term))),
            # Dafny would need an induction that the body does not have.
            not any(is_recursive(callee.function) and not callee.is_reached for callee in specs),
            # What the proof has established needs no new one, but a plain use of a spare function says it better.
            bool(specs) and is_plain,
            is_derived and "exists " not in candidate.text,
            not any(callee.is_stranger for callee in specs) or bool(sieve.open),
            new_predicate,
            # An equivalence says more than the runs may show.
            self._decides_answer(head),
            is_unused,
            any(callee.affinity for callee in specs),
            not functions <= self.subordinate,
            "fresh(" in candidate.text,
            rejects.bit_count(),
            -len(candidate.text),
        )
        return tuple(-merit for merit in merits)

    def _decides_answer(self, term: t.Term) -> bool:
        """As `found <==> P(s)` and `r == "yes" <==> P(s)` do."""
        match term:
            case t.Op("<==>" | "==", (t.Var() | t.Op("==", (t.Var(), t.Constant())), other)) if other.type == BOOL:
                return not self._sieve.is_result(other) and not (isinstance(other, t.Op) and other.op == "!")
        return False

    def _is_misapplied(self, call: t.Call) -> bool:
        """Whether a function that is named for an input here is given a result in its place."""
        routine = self._sieve.routine
        inputs = {parameter.name for parameter in routine.parameters}
        return call.function not in self._ensured and any(
            parameter.name in inputs and not free_in(argument).isdisjoint(routine.outs)
            for parameter, argument in zip(call.function.parameters, call.arguments, strict=True)
        )
