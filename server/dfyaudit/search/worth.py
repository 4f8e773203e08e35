"""What each `ensures` is worth: whether any result can break it, and whether a spec predicate has a say in that.

Samples can only show that a clause has force. That it has none is always proved.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import chain, count, islice
from typing import Literal

from cachetools import LRUCache, cached
from msgspec import Struct

from dfyaudit.evaluate.values import State
from dfyaudit.program import terms as t
from dfyaudit.program.declarations import Clause, Routine
from dfyaudit.program.terms import Term, Variable
from dfyaudit.program.types import BOOL, INT, REAL, base
from dfyaudit.program.variables import free_in
from dfyaudit.search.candidates import near
from dfyaudit.search.reading import alike, calls, changes_state, conjuncts, heeded, is_opaque, reads_heap, reads_result
from dfyaudit.search.study import Study, Trial

Cause = Literal["logic", "type", "requires", "frame", "inputs"]

_INPUTS = 8
_STEPS_PER_QUESTION = 2_500


class Worth(Struct, frozen=True, eq=False, kw_only=True):
    clause: Clause
    empty: Cause | None = None
    """Why it holds whatever the body does; None for a real clause."""
    named: tuple[Routine, ...] = ()
    """The spec predicates in it."""
    binds: tuple[Routine, ...] = ()
    hollow: t.Call | None = None
    """The call of a predicate that is always true."""
    impossible: Term | None = None
    """A premise that cannot hold, or a quantifier whose range is always empty."""
    constrains: frozenset[Variable] = frozenset()


def plain_worth(clause: Clause, routine: Routine) -> Worth:
    """For a clause that is meant to be valid, as a lemma's is: only its form can make it empty."""
    if is_trivial(clause.term):
        return Worth(clause=clause, empty="logic")
    one_state = not routine.modifies and not routine.is_twostate
    given = conjuncts(routine.requires) if one_state else []
    copied = all(is_trivial(part) or any(alike(part, fact) for fact in given) for part in conjuncts([clause]))
    return Worth(clause=clause, empty="requires" if copied else None)


def is_trivial(term: Term) -> bool:
    match term:
        case t.Op("&&", operands):
            return all(map(is_trivial, operands))
        case t.Op("||", operands):
            return any(map(is_trivial, operands))
        case t.Op("==>", (premise, conclusion)):
            return is_trivial(conclusion) or alike(premise, conclusion)
        case t.Op("==" | "<==>" | "<=" | ">=", (left, right)):
            return alike(left, right)
        case t.Quantifier("forall", _, _, body):
            return is_trivial(body)
    return isinstance(term, t.Constant) and term.value is True


class Appraisal:
    """Weighs the clauses of a routine that has results."""

    def __init__(self, study: Study, is_spec: Callable[[Routine], bool]) -> None:
        self.study, self.routine, self.is_spec = study, study.routine, is_spec
        self._samples: list[tuple[Trial, State]] = []
        self._supply = self._draw()

    def worth(self, clause: Clause) -> Worth:
        causes = {part: self._emptiness(part) for part in t.operands_of("&&", clause.term)}
        real = [part for part, cause in causes.items() if cause is None]
        named = [call for call in calls(clause.term) if self.is_spec(call.function)]
        applied = [(call, part) for part in causes for call in calls(part) if call in named]
        heeding = [part for part in causes if named and reads_result(part, self.routine)]
        given = [(call, part) for call, part in applied if part in heeding or free_in(call) & set(self.routine.outs)]
        hollow = [call for call, part in given if self._is_hollow(call, part) and self._matters(call, part)]
        live = [(call, part) for call, part in applied if part in heeding and part in real and call not in hollow]
        effective = any(self._matters(call, part) for call, part in live)
        impossible = (found for part in causes if part not in real for found in self._impossible(part, [], ()))
        return Worth(
            clause=clause,
            empty=None if real else next(cause for cause in _RANK if cause in causes.values()),
            named=tuple(dict.fromkeys(call.function for call in named)),
            binds=tuple(dict.fromkeys(call.function for call, _ in live)) if effective else (),
            hollow=next(iter(hollow), None),
            impossible=next(impossible, None),
            constrains=frozenset(v for part in real for v in (self.routine.outs if is_opaque(part) else heeded(part))),
        )

    def _emptiness(self, term: Term) -> Cause | None:
        if is_trivial(term):
            return "logic"
        if is_opaque(term) or self._is_plainly_real(term) or self._can_be(term, False):
            return None
        if not self.study.proves(term):
            return None if reads_result(term, self.routine) else "inputs"
        related = any(free_in(term) & free_in(fact) for fact in self.study.requires)
        if related and not self.study.prover.excludes(t.logic("!", term)):
            return "requires"
        if any(isinstance(part, t.Old | t.Unchanged) for part in t.walk(term)):
            return "frame"
        return "type" if _is_range(term) else "logic"

    def _is_plainly_real(self, term: Term) -> bool:
        """`r == e`, for a number or a boolean, rules out every other value, and `false` rules out all."""
        match term:
            case t.Op("==" | "<==>", (t.Var(out), other)) if out in self.routine.outs:
                return out.type in (BOOL, INT, REAL) and out not in free_in(other)
        return isinstance(term, t.Constant) and term.value is False

    def _can_be(self, term: Term, wanted: bool) -> bool:
        if (changes_state(self.routine) and reads_heap(term)) or not free_in(term).isdisjoint(self.routine.outs):
            samples = self._each_sample()
        else:
            trials = self.study.trials(_INPUTS if free_in(term) or reads_heap(term) else 1)
            samples = ((trial, State({}, trial.entry.heap)) for trial in trials)
        return any(trial.holds(term, result) is wanted for trial, result in samples)

    def _each_sample(self) -> Iterator[tuple[Trial, State]]:
        limit = self.study.evaluator.spent + _STEPS_PER_QUESTION
        for number in count():
            if number == len(self._samples):
                self._samples += islice(self._supply, 1)
            if number == len(self._samples) or (number and self.study.evaluator.spent > limit):
                return
            yield self._samples[number]

    def _draw(self) -> Iterator[tuple[Trial, State]]:
        """Legal inputs with results of the right types, right or wrong."""
        for trial in self.study.trials(_INPUTS):
            starts = [result for result in (trial.arbitrary_result(), trial.arbitrary_result(), trial.result) if result]
            for result in chain(starts, islice(near(trial, starts[-1], 6), 8) if starts else ()):
                if trial.is_typed(result):
                    yield trial, result

    def _matters(self, call: t.Call, term: Term) -> bool:
        """Unless it is proved that the term has the same value whatever the call yields."""
        if _decides(call, term):
            return True

        def having(value: Term) -> Term:
            return t.rewrite(term, lambda part: value if part.span == call.span and alike(part, call) else None)

        if call.type == BOOL:
            sampled = t.logic("!=", having(t.truth(True)), having(t.truth(False)))
        elif base(call.type) == INT:
            sampled = t.logic("!=", having(t.Op("+", (call, t.Constant(1, type=INT)), type=INT)), term)
        else:
            sampled = None
        if sampled and self._can_be(sampled, True):
            return True
        anything = [having(t.Unresolved("any value", type=call.type)) for _ in range(2)]
        return not self.study.proves(t.logic("<==>", *anything))

    def _is_hollow(self, call: t.Call, term: Term) -> bool:
        return call.type == BOOL and not (term is call and self._can_be(call, False)) and is_hollow(call.function)

    def _impossible(self, term: Term, context: list[Term], variables: tuple[Variable, ...]) -> Iterator[Term]:
        """Premises and ranges that nothing meets, in a term that always holds."""
        match term:
            case t.Op("==>", (premise, conclusion)):
                guard, rest, culprit = premise, conclusion, premise
            case t.Quantifier("forall", bound, range, body):
                guard, rest, culprit, variables = range or t.truth(True), body, term, variables + bound
            case t.Op("!", (t.Quantifier("exists", bound, range, body) as search,)):
                *bounds, rest = t.operands_of("&&", body)
                guard, culprit, variables = range or t.conjunction(bounds), search, variables + bound
                rest = t.logic("!", rest)
            case _:
                return
        reached = t.conjunction([*context, guard])
        reached = t.Quantifier("exists", variables, None, reached, type=BOOL) if variables else reached
        if not self._can_be(reached, True) and self.study.proves(t.logic("!", reached)):
            yield culprit
        else:
            yield from self._impossible(rest, [*context, guard], variables)


@cached(LRUCache(maxsize=2_000), key=lambda predicate: predicate.fingerprint)
def is_hollow(predicate: Routine) -> bool:
    """Whether it is proved true of all arguments that it may be given, and there are such."""
    body = predicate.body
    if not isinstance(body, Term) or predicate.overridden_by or predicate.is_extreme:
        return False
    study = Study(predicate)
    with closing(study.prover):
        if any(study.evaluator.holds(body, trial.entry, steps=500) is False for trial in study.trials(12)):
            return False
        return study.proves(body) and not study.is_contradictory


def _decides(call: t.Call, term: Term) -> bool:
    """Whether the call is the whole of a real clause, or one side of its comparison."""
    match term:
        case t.Op("==" | "<==>" | "!=" | "<" | "<=" | ">" | ">=" | "!" | "in", operands):
            return call in operands
    return term is call


def _is_range(term: Term) -> bool:
    match term:
        case t.Op("<" | "<=" | ">" | ">=" | "!=", operands):
            return any(not free_in(operand) for operand in operands)
        case t.Quantifier("forall", _, _, inner) | t.Op("==>", (_, inner)):
            return _is_range(inner)
        case t.Op("&&", operands):
            return all(map(_is_range, operands))
    return isinstance(term, t.Call | t.IsConstructor)


_RANK: list[Cause] = ["inputs", "requires", "frame", "type", "logic"]
