"""Tries a clause on the body's runs, which it must accept, and on wrong results, which it should reject."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import Enum
from functools import cached_property, reduce
from itertools import chain, islice, tee
from operator import or_
from typing import NamedTuple

from dfyaudit.evaluate import Returned, Undefined, Unknown
from dfyaudit.evaluate.values import State, Value
from dfyaudit.fixes.exports import is_exportable
from dfyaudit.fixes.runs import RUN_STEPS, RUNS, Ordeal, Sample, accepted_guesses
from dfyaudit.fixes.wording import parsed
from dfyaudit.program import terms as t
from dfyaudit.program.declarations import Routine
from dfyaudit.program.terms import Term
from dfyaudit.program.types import BOOL, UNDETERMINED, parts_of
from dfyaudit.program.variables import free_in
from dfyaudit.rules.case import Case
from dfyaudit.search.candidates import near
from dfyaudit.search.outcomes import Open
from dfyaudit.search.reading import calls, changes_state, equated, is_opaque, reads_result
from dfyaudit.search.study import Trial
from dfyaudit.search.variants import interleaved
from dfyaudit.solve import Model
from dfyaudit.syntax import ParseError, tree

_SCREENING_RUNS = 16
_FEW_OUTCOMES = 4
_THIN_RUNS = 8
_FEWEST_RUNS, _TRIALS_PER_RUN = 3, 8
_OPEN_RESULTS, _CLOSED_RESULTS, _RESULT_STEPS = 30, 12, 8_000
_CLAUSE_STEPS = 1_500
_STEPS_PER_QUESTION = 8_000


class Phrase(NamedTuple):
    text: str
    term: Term


class Candidate(NamedTuple):
    """Sets of wrong results are bit masks over `Sieve.wrong`."""

    text: str
    term: Term
    rejects: int
    undefined: int
    """Where it is ill-formed, so that an earlier clause has to reject the result first."""

    @property
    def functions(self) -> set[Routine]:
        return {call.function for call in calls(self.term)}


class Blank(Enum):
    """In the place of a value."""

    UNDEFINED = 0
    UNKNOWN = 1


class Sieve:
    def __init__(self, case: Case) -> None:
        self.case, self.study, self.routine = case, case.study, case.routine
        self.second = case.outcome.second if isinstance(case.outcome, Open) else None
        trials = [*([self.second.trial] if self.second else []), *self.study.affordable(RUNS, RUN_STEPS)]
        runs = [
            Sample(each, each.run.exit) for each in trials if isinstance(each.run, Returned) and not each.run.filled
        ]
        self.from_body = bool(runs)
        """If the body cannot be run, results that the contract accepts stand in for its runs."""
        self.runs = _varied(runs or list(accepted_guesses(trials[:_SCREENING_RUNS])))
        self.is_partial = self.from_body and len(runs) * _TRIALS_PER_RUN < len(trials)
        """Whether the body could be run on few of the inputs, such as those that skip a loop."""
        self.is_scarce = self.from_body and bool(self.routine.requires) and len(runs) < _FEWEST_RUNS
        """Whether hardly any input was found that meets the `requires`."""
        self.is_thin = self.from_body and len(runs) < _THIN_RUNS
        """Whether there are so few runs that a guess may well hold by chance."""
        self._ordeal = Ordeal(self.study, few_outcomes=len(set(map(_outcome, self.runs))) <= _FEW_OUTCOMES)
        self._phrases: dict[str, Phrase | None] = {}
        self._known: dict[Term, Iterator[Value]] = {}
        self._results: dict[Term, bool] = {}
        self._survivors: dict[str, bool] = {}

    def aim_at(self, condition: Term) -> None:
        """Ask the solver for an input on which a condition has the value that it has on no run. Call it first."""
        seen = set(self.values(condition))
        if seen not in ({True}, {False}):
            return
        wanted = t.logic("!", condition) if True in seen else condition
        found = self.study.prover.find(*self.study.requires, t.Old(wanted, type=wanted.type))
        if isinstance(found, Model) and self.study.inputs.is_legal(found.entry):
            trial = Trial(self.study, found.entry)
            if isinstance(trial.run, Returned) and not trial.run.filled:
                self._ordeal.aimed.append(Sample(trial, trial.run.exit))
                self.runs.insert(0, self._ordeal.aimed[-1])
                self._known.clear()

    def read(self, condition: str) -> Term | None:
        """None unless it parses, resolves, is well typed and may stand in the contract."""
        found = self.phrase(condition)
        return found.term if found and found.term.type == BOOL and is_exportable(found.term, self.routine) else None

    def phrase(self, expression: str) -> Phrase | None:
        """As `read`, for an expression of any type."""
        if expression not in self._phrases:
            self._phrases[expression] = _resolved(expression, self.routine)
        return self._phrases[expression]

    def is_result(self, term: Term) -> bool:
        """Whether anything that the body does could change its value."""
        if term not in self._results:
            possible = changes_state(self.routine) or not free_in(term).isdisjoint(self.routine.outs)
            self._results[term] = possible and reads_result(term, self.routine)
        return self._results[term]

    def values(self, term: Term) -> Iterator[Value]:
        """On `runs`, each worked out once, and only when it is asked for."""
        self._known[term], found = tee(self._known.get(term) or self._values(term, self.runs))
        return found

    def _more_values(self, term: Term) -> Iterator[Value]:
        return self._values(term, self._ordeal.runs_for(term))

    def _values(self, term: Term, samples: Iterable[Sample]) -> Iterator[Value]:
        """A term that proves costly is unknown from then on."""
        evaluator, allowance = self.study.evaluator, _STEPS_PER_QUESTION
        for trial, result in samples:
            spent, value = evaluator.spent, Blank.UNKNOWN
            try:
                if allowance > 0:
                    state = State(trial.entry.values | result.values, result.heap)
                    value = evaluator.value(term, state, trial.old, _CLAUSE_STEPS)
            except Undefined:
                value = Blank.UNDEFINED
            except Unknown:
                pass
            allowance -= evaluator.spent - spent
            yield value

    def weigh(self, condition: str) -> Candidate | None:
        """None unless it holds on `runs`, and is false of some result."""
        term = self.read(condition)
        if term is None or _is_circular(term) or not _holds(self.values(term), len(self.runs) // 3):
            return None
        candidate = self.measure(condition, term)
        return candidate if candidate.rejects else None

    def measure(self, text: str, term: Term) -> Candidate:
        values = list(self._values(term, self.wrong))
        return Candidate(text, term, mask(v is False for v in values), mask(v is Blank.UNDEFINED for v in values))

    def survives(self, candidate: Candidate) -> bool:
        """The last and dearest test: many more runs. With none at all, it has to follow from the contract."""
        if candidate.text not in self._survivors:
            self._survivors[candidate.text] = (
                self._holds_always(candidate.term)
                if self.from_body
                else not candidate.rejects & self.open and self.study.proves(candidate.term, *self.study.ensures)
            )
        return self._survivors[candidate.text]

    def admits(self, term: Term) -> bool:
        """Whether no run of the body, if there is any, breaks it."""
        return not self.from_body or (_holds(self.values(term), -1) and self._holds_always(term, -1))

    def _holds_always(self, term: Term, least: int = 0) -> bool:
        """A clause has to be well formed even for the inputs that an `expect` or an `assume` turns away."""
        return _holds(self._more_values(term), least) and not any(
            set(self._values(term, results)) == {Blank.UNDEFINED} for results in self._ordeal.turned_away
        )

    def is_confirmed(self, term: Term) -> bool:
        """Whether enough runs of the body can be seen to meet it."""
        return self.from_body and not self.is_partial and _holds(self.values(term), len(self.runs) // 3)

    def rarely_fails(self, term: Term) -> bool:
        """Whether it is true of all `runs`, but not of all the many more."""
        return self.from_body and _holds(self.values(term)) and not _holds(self._more_values(term))

    @property
    def is_uniform(self) -> bool:
        """Whether different inputs all led to the same result."""
        outcomes = [trial.outcome(result) for trial, result in self.runs]
        return self.from_body and len(outcomes) > 2 and all(outcome == outcomes[0] for outcome in outcomes)

    @cached_property
    def wrong(self) -> list[Sample]:
        """Results that are not the body's: the witness, others that the contract accepts, and some that it does not."""
        return [*self._wrong[True], *self._wrong[False]]

    @cached_property
    def open(self) -> int:
        """The wrong results that the contract accepts."""
        return (1 << len(self._wrong[True])) - 1

    @cached_property
    def witness(self) -> int:
        return int(self.second is not None and self.second.from_body)

    @cached_property
    def _wrong(self) -> dict[bool, list[Sample]]:
        found: dict[bool, list[Sample]] = {True: [], False: []}
        found[True] += [Sample(self.second.trial, self.second.other)] if self.second and self.witness else []
        limit = self.study.evaluator.spent + _RESULT_STEPS
        most = {True: _OPEN_RESULTS * (self.second is not None or self.case.captured == "unknown")}
        most[False] = _CLOSED_RESULTS if self.case.real else 0
        for sample in islice(interleaved(*map(_others, self.runs)), 200):
            verdict = sample.trial.accepts(sample.result)
            # What a clause cannot be decided on is not known to be rejected.
            kind = verdict is not False and most[True] > 0
            found[kind] += [sample] if len(found[kind]) < most[kind] else []
            if self.study.evaluator.spent > limit or all(len(found[each]) >= most[each] for each in most):
                break
        return found


def rejected_by(candidates: Iterable[Candidate]) -> int:
    return reduce(or_, (candidate.rejects for candidate in candidates), 0)


def mask(flags: Iterable[bool]) -> int:
    return sum(flag << place for place, flag in enumerate(flags))


def _holds(values: Iterable[Value], least: int = 0) -> bool:
    confirmed = 0
    for value in values:
        if value is False or value is Blank.UNDEFINED:
            return False
        confirmed += value is True
    return confirmed > least


def _is_circular(term: Term) -> bool:
    """As `r == if r > n then r else n` is, which is what an assertion inside a loop can turn into."""
    choices = ((left, right) for left, right in equated(term) if isinstance(right, t.If))
    return any(isinstance(left, t.Var) and left.variable in free_in(right) for left, right in choices)


def _resolved(expression: str, routine: Routine) -> Phrase | None:
    try:
        node = parsed(expression)
    except ParseError:
        return None
    # Only a condition can be resolved, so it stands in `[expression] == []`.
    sides = (tree.Display("seq", elements, span=node.span) for elements in ((node,), ()))
    match whole := routine.resolve(tree.Binary("==", *sides, span=node.span)):
        case t.Op(_, (t.Op(_, (term,)), _)) if not is_opaque(whole) and _is_typed(term):
            return Phrase(expression, term)
    return None


def _is_typed(term: Term) -> bool:
    """Dafny rejects `|[]|`, where nothing says what the elements are."""
    displays = (part for part in t.walk(term) if isinstance(part, t.Construct | t.Op) and not t.children(part))
    return not any(UNDETERMINED in parts_of(display.type) for display in displays)


def _varied(runs: list[Sample]) -> list[Sample]:
    """A few, among which a rare outcome has its place. Large ones lead, as they refute a guess soonest."""
    by_outcome = defaultdict[Value, list[int]](list)
    for number, run in enumerate(runs):
        by_outcome[_outcome(run)].append(number)
    numbers = chain(range(len(runs))[: _SCREENING_RUNS // 3], interleaved(*map(iter, by_outcome.values())))
    chosen = [runs[number] for number in list(dict.fromkeys(numbers))[:_SCREENING_RUNS]]
    return sorted(chosen, key=lambda run: -run.trial.weight)


def _outcome(run: Sample) -> Value:
    return tuple(run.trial.outcome(run.result).items())


def _others(run: Sample) -> Iterator[Sample]:
    trial, outcome = run.trial, run.trial.outcome(run.result)
    edits = list(near(trial, run.result, 12))
    # Each input starts with another kind of edit, so that the first few results are of many kinds.
    trial.study.generator.random.shuffle(edits)
    for other in filter(None, chain(edits, [trial.arbitrary_result()])):
        if trial.is_typed(other) and trial.outcome(other) != outcome:
            yield Sample(trial, other)
