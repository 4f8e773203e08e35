"""The search for a second result, from the cheapest means to the dearest, and the choice of the witness to show."""

from __future__ import annotations

from itertools import islice

from dfyaudit.evaluate import Stuck
from dfyaudit.evaluate.values import State
from dfyaudit.search.latitude import FAILURE, ORDER, TIE, UNSURE
from dfyaudit.search.outcomes import Open, Outcome, Pinned, Second, Unsettled
from dfyaudit.search.reading import changes_state, definitions, holds_reference, is_opaque, opened
from dfyaudit.search.seconds import Seconds
from dfyaudit.search.shrinking import shrink
from dfyaudit.search.study import Study, Trial, lightest
from dfyaudit.search.trivial import Trivial
from dfyaudit.solve import Impossible, Model

_INPUTS, _FEWER_INPUTS, _FIRST_INPUTS = 100, 50, 10
_FIRST_STEPS = 10_000
_LATER_STEPS = 30_000
_MANY_EDITS, _FEW_EDITS = 28, 12
_TRIVIAL_DESPITE = (TIE, ORDER, FAILURE)
"""Latitude that does not excuse a contract which a trivial program meets."""


def search(study: Study, *, thorough: bool = True) -> Outcome:
    """Unless `thorough`, on the first few inputs alone. Those show most gaps."""
    if _is_defined_outright(study):
        return Pinned(proved=True)
    seconds, first = Seconds(study, _INPUTS if thorough else _FEWER_INPUTS), list(study.trials(_FIRST_INPUTS))
    gap = _sweep(seconds, first, _FIRST_STEPS)
    if thorough and not gap and not seconds.loose:
        answer = study.prover.find_two()
        if isinstance(answer, Impossible):
            return Pinned(proved=True)
        gap = seconds.in_model(answer) if isinstance(answer, Model) else None
    if thorough and not gap:
        gap = _sweep(seconds, seconds.trials[len(first) :], _LATER_STEPS) or _solve_some(seconds)
    if not gap and seconds.may_hide_a_gap:
        return Unsettled(UNSURE)
    if second := gap or seconds.loose:
        return _best_witness(seconds, second)
    if seconds.doubt or not seconds.refuted_inputs:
        return Unsettled(seconds.doubt or _obstacle(study, seconds.trials))
    return Pinned(False, seconds.refuted_inputs, seconds.refuted_results)


def _is_defined_outright(study: Study) -> bool:
    """Whether the contract has an equation for every result."""
    outs = study.routine.outs
    if changes_state(study.routine) or any(holds_reference(out.type) for out in outs):
        return False
    equations = [term for term in opened(study.ensures) if not is_opaque(term)]
    return len(list(definitions(equations, outs))) == len(outs)


def _sweep(seconds: Seconds, trials: list[Trial], steps: int) -> Second | None:
    evaluator = seconds.study.evaluator
    limit = evaluator.spent + steps
    for number, trial in enumerate(lightest(trials)):
        gap = seconds.by_editing(trial, _MANY_EDITS if number < _FIRST_INPUTS else _FEW_EDITS)
        if gap or evaluator.spent > limit:
            return gap
    return None


def _solve_some(seconds: Seconds) -> Second | None:
    """On two small inputs. The very smallest tend to leave the result no room."""
    trials = lightest([trial for trial in seconds.trials if trial.result] or seconds.trials)
    chosen = dict.fromkeys(trials[len(trials) // share] for share in (10, 3) if trials)
    return next(filter(None, map(seconds.by_solving, chosen)), None)


def _obstacle(study: Study, trials: list[Trial]) -> str:
    if not trials:
        return study.inputs.obstacle
    stuck = (trial.run.reason for trial in trials if isinstance(trial.run, Stuck))
    return study.evaluator.doubt or next(stuck, "a contract that no result tried meets")


def _best_witness(seconds: Seconds, second: Second) -> Open:
    study, trials = seconds.study, lightest(seconds.trials)
    promising = [program for program in seconds.programs if program.is_accepted(second.trial, trials[-30:])]
    for program in sorted(promising, key=lambda program: not program.is_the_body(study, trials))[:2]:
        parted = islice(filter(None, (seconds.of_program(trial, program) for trial in trials)), 8)
        shown = min(parted, key=_excusability, default=None)
        # A plainly wrong result is a better witness than a trivial program whose own results look intended.
        if _excusability(shown or second) <= min(_excusability(second), 1) and program.is_proved(study):
            witness = _shrunk(seconds, shown, program) if shown else _shrunk(seconds, second)
            return Open(witness, program, program.is_the_body(study, trials))
    return Open(_shrunk(seconds, second))


def _excusability(second: Second) -> int:
    return 0 if second.latitude is None else 1 if second.latitude in _TRIVIAL_DESPITE else 2


def _shrunk(seconds: Seconds, second: Second, program: Trivial | None = None) -> Second:
    routine = seconds.study.routine
    portable = not changes_state(routine) and not any(holds_reference(out.type) for out in routine.outs)

    def again(trial: Trial) -> Second | None:
        same_outs = [State(second.other.values, trial.entry.heap)] if portable else []
        found = seconds.of_program(trial, program) if program else seconds.by_editing(trial, _FEW_EDITS, same_outs)
        as_good = found and found.latitude == second.latitude and found.from_body >= second.from_body
        return found if as_good else None

    return shrink(second.trial, second, again) if program or second.latitude is None else second
