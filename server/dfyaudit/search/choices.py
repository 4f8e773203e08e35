"""Whether a body that makes free choices could itself return a given result."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence

from dfyaudit.evaluate import Returned, Stuck
from dfyaudit.evaluate.anatomy import Typed
from dfyaudit.evaluate.steering import Steering
from dfyaudit.evaluate.values import State, Value
from dfyaudit.program.types import INT
from dfyaudit.search.reading import holds_reference
from dfyaudit.search.study import Trial

_MOST_RUNS = 64
_MOST_STEPS = 6_000
_MOST_CONSTANTS = 8

Outcome = dict[str, Value]


class Choices:
    """Runs the body along one sequence of choices after another."""

    def __init__(self) -> None:
        self._tours: dict[Trial, _Tour] = {}
        self.exhausted_one = False
        """For some input the body has several outcomes, and all of them are known."""

    def could_return(self, trial: Trial, result: State) -> bool | None:
        if not (isinstance(trial.run, Returned) and trial.run.chose):
            return False
        if trial not in self._tours:
            numbers = [value for value, type in trial.study.constants if type == INT][:_MOST_CONSTANTS]
            self._tours[trial] = _Tour(trial, [(n + step, INT) for n in numbers for step in (0, 1, -1)], insist=False)
        wanted, tour = trial.outcome(result), self._tours[trial]
        if tour.reaches(wanted):
            self.exhausted_one |= tour.is_complete
            return True
        if tour.is_complete:
            return False
        parts = [(slot.value, slot.type) for slot in trial.slots(result) if not holds_reference(slot.type)]
        aimed = _Tour(trial, parts, insist=True)
        if aimed.reaches(wanted):
            return True
        # A body that returns just what it chooses was offered this very result, and could not take it.
        return False if aimed.is_finished and _returns_its_choices(tour.runs + aimed.runs) else None


class _Tour:
    def __init__(self, trial: Trial, offered: Sequence[Typed], *, insist: bool) -> None:
        self.runs: list[tuple[Outcome, Steering]] = []
        self._paths: deque[tuple[int, ...]] = deque([()])
        self._partial = self._stuck = False
        self._rest = self._outcomes(trial, offered, insist)

    def reaches(self, wanted: Outcome) -> bool:
        return any(outcome == wanted for outcome, _ in self.runs) or wanted in self._rest

    @property
    def is_finished(self) -> bool:
        """Whether every option that was listed has been followed to its end."""
        return not self._paths and not self._stuck

    @property
    def is_complete(self) -> bool:
        return self.is_finished and not self._partial

    def _outcomes(self, trial: Trial, offered: Sequence[Typed], insist: bool) -> Iterator[Outcome]:
        evaluator, steps = trial.study.evaluator, _MOST_STEPS
        for _ in range(_MOST_RUNS):
            if not self._paths or steps < 0:
                return
            steering, spent = Steering(self._paths.popleft(), offered, insist=insist), evaluator.spent
            run = evaluator.run(trial.study.routine, trial.entry, steering=steering)
            steps -= evaluator.spent - spent
            self._paths += steering.turnings()
            self._partial |= steering.partial
            self._stuck |= isinstance(run, Stuck) and not run.discarded
            if isinstance(run, Returned):
                self.runs.append((outcome := trial.outcome(run.exit), steering))
                yield outcome


def _returns_its_choices(runs: list[tuple[Outcome, Steering]]) -> bool:
    """Whether each part of the result that varies is always a value that was chosen on its own."""
    varying = {name for outcome, _ in runs for name, value in outcome.items() if runs[0][0].get(name) != value}
    return all((outcome.get(name),) in steering.taken for outcome, steering in runs for name in varying)
