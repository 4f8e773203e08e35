"""Looks for a second result on one input at a time, and keeps count of what was refuted on the way."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain

from dfyaudit.evaluate import Stuck
from dfyaudit.evaluate.values import State
from dfyaudit.search.candidates import guesses, near
from dfyaudit.search.latitude import UNSURE, Latitude
from dfyaudit.search.outcomes import Second
from dfyaudit.search.study import Study, Trial
from dfyaudit.search.trivial import Trivial, trivial_programs
from dfyaudit.solve import Impossible, Model


class Seconds:
    """Each way of looking gives a plainly wrong result, or None. One that looks intended is only kept in `loose`."""

    def __init__(self, study: Study, inputs: int) -> None:
        self.study, self._inputs = study, inputs
        self.latitude = Latitude(study, lambda: self.trials)
        self.loose: Second | None = None
        self.doubt: str | None = None
        self.refuted_inputs = self.refuted_results = 0
        self._unsure = False

    @property
    def may_hide_a_gap(self) -> bool:
        """Whether some second result could not be told from the body's own, with no smaller input to settle that."""
        return self._unsure and not self.latitude.choices.exhausted_one

    @cached_property
    def trials(self) -> list[Trial]:
        return self.study.affordable(self._inputs)

    @cached_property
    def programs(self) -> list[Trivial]:
        return trivial_programs(self.study)

    def by_editing(self, trial: Trial, most: int, first: Iterable[State] = ()) -> Second | None:
        if (result := self._reference(trial)) is None:
            return None
        evaluator, refuted = self.study.evaluator, 0
        for other in chain(first, self._trivial_results(trial, 6), near(trial, result, most)):
            verdict = trial.accepts(other)
            if verdict is False:
                refuted += 1
            elif not trial.differ(result, other):
                continue
            elif verdict is None and evaluator.exhausted:
                return None
            elif verdict is None:
                self.doubt = evaluator.doubt
            elif gap := self._classified(trial, result, other):
                return gap
        self.refuted_inputs += 1
        self.refuted_results += refuted
        return None

    def by_solving(self, trial: Trial) -> Second | None:
        """Edits cannot reach a result that differs in many places at once; the solver can."""
        known = [trial.result] if trial.result else []
        for _ in range(2):
            answer = self.study.prover.find(*self.study.ensures, entry=trial.entry, unlike=known)
            if isinstance(answer, Impossible) and known and not trial.result:
                self.refuted_inputs += 1
            if not (isinstance(answer, Model) and trial.bears_out(answer.exit)):
                return None
            known.append(answer.exit)
            if gap := self._among(trial, known):
                return gap
        return None

    def in_model(self, model: Model) -> Second | None:
        if model.other is None or not self.study.inputs.is_legal(model.entry):
            return None
        trial = Trial(self.study, model.entry)
        accepted = [result for result in (model.exit, model.other) if trial.bears_out(result)]
        return self._among(trial, accepted) if accepted else None

    def of_program(self, trial: Trial, program: Trivial) -> Second | None:
        """The trivial program's result, if it is accepted and is not the body's, whether or not that looks intended."""
        result, other = trial.result, program.result(trial)
        if result and trial.differ(result, other) and trial.accepts(other):
            return Second(trial, result, other, self.latitude.explain(trial, result, other))
        return None

    def _reference(self, trial: Trial) -> State | None:
        """The result to compare others with: the body's, or failing that any that the contract accepts."""
        if trial.result or (isinstance(trial.run, Stuck) and trial.run.exhausted):
            return trial.result
        return next(filter(trial.accepts, chain(self._trivial_results(trial, 12), guesses(trial, 6))), None)

    def _trivial_results(self, trial: Trial, most: int) -> Iterator[State]:
        return (program.result(trial) for program in self.programs[:most])

    def _among(self, trial: Trial, accepted: list[State]) -> Second | None:
        result = trial.result or accepted[0]
        gaps = (self._classified(trial, result, other) for other in accepted if trial.differ(result, other))
        return next(filter(None, gaps), None)

    def _classified(self, trial: Trial, result: State, other: State) -> Second | None:
        second = Second(trial, result, other, self.latitude.explain(trial, result, other))
        if second.latitude is None:
            return second
        if second.latitude == UNSURE:
            self.doubt, self._unsure = UNSURE, True
        else:
            self.loose = self.loose or second
        return None
