"""The further runs of a body that a clause has to survive before it is offered."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from dfyaudit.evaluate import Returned, Stuck
from dfyaudit.evaluate.values import State
from dfyaudit.program.declarations import Routine
from dfyaudit.program.terms import Term
from dfyaudit.search.candidates import guesses
from dfyaudit.search.inputs import Inputs, constants_of
from dfyaudit.search.reading import calls
from dfyaudit.search.study import Study, Trial
from dfyaudit.search.variants import Pool

RUNS, RUN_STEPS = 60, 10_000
_MORE_RUNS, _MORE_RUN_STEPS = 160, 16_000
_EDGE_RUNS, _LARGER_RUNS, _EXTRA_STEPS = 30, 16, 4_000
_LARGER_SIZES = (5, 6, 7, 6)
_CHOICES = 3
_DISCARDED = 8
_USUAL_NUMBERS = range(-1, 5)


class Sample(NamedTuple):
    trial: Trial
    result: State


class Ordeal:
    """With `few_outcomes`, as of a yes or no, there are more runs: a wrong clause can agree with many."""

    def __init__(self, study: Study, *, few_outcomes: bool) -> None:
        self._study, self._count = study, _MORE_RUNS if few_outcomes else RUNS
        self.aimed: list[Sample] = []
        """Runs on inputs that the solver found."""
        self._at_edges: dict[Routine, list[Sample]] = {}

    def runs_for(self, term: Term) -> Iterator[Sample]:
        yield from self.aimed
        yield from self._usual
        yield from self._larger
        for function in dict.fromkeys(call.function for call in calls(term)):
            if function not in self._at_edges:
                self._at_edges[function] = list(self._returned(self._near_constants_of(function)))
            yield from self._at_edges[function]

    @cached_property
    def turned_away(self) -> list[list[Sample]]:
        """For inputs that an `expect` or an `assume` discards, results that the contract accepts."""
        trials = self._study.affordable(RUNS, RUN_STEPS)
        discarded = (trial for trial in trials if isinstance(trial.run, Stuck) and trial.run.discarded)
        return [list(accepted_guesses([trial])) for trial in islice(discarded, _DISCARDED)]

    @cached_property
    def _usual(self) -> list[Sample]:
        return list(self._returned(self._study.affordable(self._count, _MORE_RUN_STEPS)))

    @cached_property
    def _larger(self) -> list[Sample]:
        """A guess such as `at == 0 || at == 1` holds of every short sequence. These use none of the constants."""
        inputs = Inputs(self._study.routine, self._study.evaluator, Pool(()), _LARGER_SIZES)
        return list(self._returned(self._drawn(inputs, _LARGER_RUNS)))

    def _near_constants_of(self, function: Routine) -> Iterator[Trial]:
        """The usual inputs know only the routine's own constants, and would miss where `n < 100` turns."""
        study = self._study
        new = [each for each in constants_of(function) if not (each[0] in _USUAL_NUMBERS or each in study.constants)]
        return self._drawn(Inputs(study.routine, study.evaluator, Pool(new)), _EDGE_RUNS if new else 0)

    def _drawn(self, inputs: Inputs, count: int) -> Iterator[Trial]:
        """The budget covers what the caller does with each."""
        evaluator = self._study.evaluator
        limit = evaluator.spent + _EXTRA_STEPS
        for _ in range(count):
            if entry := inputs.more(limit - evaluator.spent):
                yield Trial(self._study, entry)

    def _returned(self, trials: Iterable[Trial]) -> Iterator[Sample]:
        for trial in trials:
            seeds = range(1, _CHOICES + 1) if isinstance(trial.run, Returned) and trial.run.chose else ()
            again = (self._study.evaluator.run(self._study.routine, trial.entry, seed=seed) for seed in seeds)
            yield from (Sample(trial, run.exit) for run in (trial.run, *again) if isinstance(run, Returned))


def accepted_guesses(trials: Iterable[Trial]) -> Iterator[Sample]:
    return (Sample(trial, guess) for trial in trials for guess in guesses(trial, 4) if trial.accepts(guess))
