"""The search for a second result: a legal input on which the whole contract accepts more than one outcome."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, islice

from msgspec import Struct

from dfyaudit.evaluate import Returned, Stuck
from dfyaudit.evaluate.values import State
from dfyaudit.search.candidates import guesses, near
from dfyaudit.search.latitude import FAILURE, ORDER, TIE, Latitude
from dfyaudit.search.reading import changes_state, definitions, holds_reference, is_opaque, opened
from dfyaudit.search.shrinking import shrink
from dfyaudit.search.study import Study, Trial, lightest
from dfyaudit.search.trivial import Trivial, trivial_programs
from dfyaudit.solve import Impossible, Model

INPUTS = 100
_FIRST_INPUTS = 10
_INPUT_STEPS = 12_000
_SEARCH_STEPS = 30_000
_TRIVIAL_DESPITE = (TIE, ORDER, FAILURE)
"""Latitude that does not excuse a contract which a trivial program meets."""


class Second(Struct, frozen=True, eq=False):
    """Two results that the contract accepts for one input. `result` is the body's, when that is known."""

    trial: Trial
    result: State
    other: State
    latitude: str | None = None

    @property
    def from_body(self) -> bool:
        run = self.trial.run
        return isinstance(run, Returned) and run.exit is self.result and not run.filled


class Pinned(Struct, frozen=True):
    proved: bool
    inputs: int = 0
    results: int = 0


class Open(Struct, frozen=True):
    second: Second
    trivial: Trivial | None = None
    """Proved to meet the contract."""
    trivial_body: bool = False

    @property
    def is_gap(self) -> bool:
        return self.second.latitude is None or (self.trivial is not None and self.second.latitude != FAILURE)


class Unsettled(Struct, frozen=True):
    """`reason` completes "unknown because of …"."""

    reason: str


Outcome = Pinned | Open | Unsettled


def search(study: Study) -> Outcome:
    if is_defined_outright(study):
        return Pinned(proved=True)
    return Search(study).outcome()


def is_defined_outright(study: Study) -> bool:
    """Whether the contract has an equation for every result."""
    outs = study.routine.outs
    equations = [term for term in opened(study.ensures) if not is_opaque(term)]
    return (
        not changes_state(study.routine)
        and len(list(definitions(equations, outs))) == len(outs)
        and not any(holds_reference(out.type) for out in outs)
    )


def affordable(study: Study, count: int = INPUTS, steps: int = _INPUT_STEPS) -> list[Trial]:
    """As many inputs as these steps pay for, with the body run on each."""
    limit, found = study.evaluator.spent + steps, []
    for trial in study.trials(count):
        found.append(trial)
        _ = trial.body_verdict
        if study.evaluator.spent > limit and len(found) >= 3:
            break
    return found


class Search:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.loose: Second | None = None
        self.doubt: str | None = None
        self.refuted_inputs = self.refuted_results = 0

    @cached_property
    def trials(self) -> list[Trial]:
        return affordable(self.study)

    @cached_property
    def latitude(self) -> Latitude:
        return Latitude(self.study, lambda: self.trials)

    @cached_property
    def programs(self) -> list[Trivial]:
        return trivial_programs(self.study)

    def outcome(self) -> Outcome:
        first = lightest(list(self.study.trials(_FIRST_INPUTS)))
        gap = self._sweep(first, _SEARCH_STEPS // 3)
        if not gap and not self.loose:
            answer = self.study.prover.find_two()
            if isinstance(answer, Impossible):
                return Pinned(proved=True)
            gap = self._check_model(answer) if isinstance(answer, Model) else None
        gap = gap or self._sweep(lightest(self.trials[len(first) :]), _SEARCH_STEPS) or self._solve_fixed()
        if second := gap or self.loose:
            return self._conclude(second)
        if self.doubt or not self.refuted_inputs:
            return Unsettled(self.doubt or self._obstacle())
        return Pinned(False, self.refuted_inputs, self.refuted_results)

    def _obstacle(self) -> str:
        stuck = [trial.run.reason for trial in self.trials if isinstance(trial.run, Stuck)]
        return (
            (self.study.evaluator.doubt or next(iter(stuck), "a contract that no result tried meets"))
            if self.trials
            else self.study.inputs.obstacle
        )

    def _sweep(self, trials: list[Trial], steps: int) -> Second | None:
        limit = self.study.evaluator.spent + steps
        for number, trial in enumerate(trials):
            if gap := self.gap_at(trial, most=28 if number < 12 else 12):
                return gap
            if self.study.evaluator.spent > limit:
                break
        return None

    def gap_at(self, trial: Trial, most: int, extra: Iterable[State] = ()) -> Second | None:
        """A plainly wrong result for this input. A second result that looks intended is only noted."""
        if (result := self.reference(trial)) is None:
            return None
        tried = 0
        for other in self.others(trial, result, most, extra):
            verdict = trial.accepts(other)
            if verdict is False:
                tried += 1
            elif trial.outcome(other) == trial.outcome(result):
                continue
            elif verdict is None:
                if self.study.evaluator.exhausted:
                    return None
                self.doubt = self.study.evaluator.doubt
            elif gap := self._classify(trial, result, other):
                return gap
        self.refuted_inputs += 1
        self.refuted_results += tried
        return None

    def others(self, trial: Trial, result: State, most: int, extra: Iterable[State] = ()) -> Iterator[State]:
        return chain(extra, self._trivial_results(trial, 6), near(trial, result, most))

    def reference(self, trial: Trial) -> State | None:
        """The result to compare others with: the body's, or failing that any that the contract accepts."""
        if trial.result is not None:
            return trial.result
        if isinstance(trial.run, Stuck) and trial.run.exhausted:
            return None
        attempts = chain(self._trivial_results(trial, 12), guesses(trial, 6))
        return next((result for result in attempts if trial.accepts(result)), None)

    def _trivial_results(self, trial: Trial, most: int) -> Iterator[State]:
        return (program.result(trial) for program in self.programs[:most])

    def _classify(self, trial: Trial, result: State, other: State) -> Second | None:
        latitude = self.latitude.explain(trial, result, other)
        if latitude is None:
            return Second(trial, result, other)
        self.loose = self.loose or Second(trial, result, other, latitude)
        return None

    def _check_model(self, model: Model) -> Second | None:
        if model.other is None or not self.study.inputs.is_legal(model.entry):
            return None
        trial = Trial(self.study, model.entry)
        results = [
            result for result in (model.exit, model.other) if trial.keeps_frame(result) and trial.accepts(result)
        ]
        return self._compare(trial, results)

    def _compare(self, trial: Trial, accepted: list[State]) -> Second | None:
        if not accepted:
            return None
        result = trial.result or accepted[0]
        others = (other for other in accepted if trial.outcome(other) != trial.outcome(result))
        return next(filter(None, (self._classify(trial, result, other) for other in others)), None)

    def _solve_fixed(self) -> Second | None:
        """Edits cannot reach a result that differs in many places at once; the solver can."""
        trials = lightest([trial for trial in self.trials if trial.result] or self.trials)
        for trial in dict.fromkeys(trials[len(trials) // share] for share in (10, 3) if trials):
            known = [trial.result] if trial.result else []
            for _ in range(2):
                answer = self.study.prover.find(*self.study.ensures, entry=trial.entry, unlike=known)
                if isinstance(answer, Impossible) and known:
                    self.refuted_inputs += not trial.result
                if not (isinstance(answer, Model) and trial.keeps_frame(answer.exit) and trial.accepts(answer.exit)):
                    break
                known.append(answer.exit)
                if gap := self._compare(trial, known):
                    return gap
        return None

    def _conclude(self, second: Second) -> Open:
        for program in islice(self._valid_on_samples(second), 2):
            shown = self._shown_by(program) or second
            # A plainly wrong result is a better witness than a trivial program whose own results look intended.
            telling = shown.latitude is None or (second.latitude is not None and shown.latitude in _TRIVIAL_DESPITE)
            if telling and program.is_proved(self.study):
                return Open(self._shrink(shown, program), program, program.is_the_body(self.study, self.trials))
        return Open(self._shrink(second, None))

    def _valid_on_samples(self, second: Second) -> Iterator[Trivial]:
        trials = [second.trial, *lightest(self.trials)[::-1][:30]]
        valid = [
            p
            for p in self.programs
            if trials[0].accepts(p.result(trials[0]))
            and all(trial.accepts(p.result(trial)) is not False for trial in trials)
        ]
        return iter(sorted(valid, key=lambda program: not program.is_the_body(self.study, self.trials)))

    def _shown_by(self, program: Trivial) -> Second | None:
        """An input on which the trivial program and the body part ways."""
        found = (self._against(trial, program) for trial in lightest(self.trials))
        seconds = islice(filter(None, found), 8)
        return min(seconds, key=lambda second: (bool(second.latitude), second.latitude not in _TRIVIAL_DESPITE), default=None)

    def _against(self, trial: Trial, program: Trivial) -> Second | None:
        other = program.result(trial)
        if not trial.result or trial.outcome(other) == trial.outcome(trial.result) or not trial.accepts(other):
            return None
        return Second(trial, trial.result, other, self.latitude.explain(trial, trial.result, other))

    def _shrink(self, second: Second, program: Trivial | None) -> Second:
        shown_by = program if program and self._against(second.trial, program) else None

        def again(trial: Trial) -> Second | None:
            found = self._against(trial, shown_by) if shown_by else self.gap_at(trial, 12, _carried(second, trial))
            return (
                found if found and found.latitude == second.latitude and found.from_body >= second.from_body else None
            )

        return shrink(second.trial, second, again) if shown_by or second.latitude is None else second


def _carried(second: Second, trial: Trial) -> list[State]:
    """The same wrong outs, offered for another input."""
    plain = not changes_state(trial.study.routine) and not any(holds_reference(out.type) for out in second.other.values)
    return [State(second.other.values, trial.entry.heap)] if plain else []
