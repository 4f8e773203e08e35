"""Examples to record: a result of the body as expected, or the witness as rejected."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct

from dfyaudit.evaluate import Returned, Unknown
from dfyaudit.evaluate.values import State
from dfyaudit.fixes.sieve import Sieve
from dfyaudit.search.demands import BadExample, demands
from dfyaudit.search.examples import Example
from dfyaudit.search.reading import changes_state
from dfyaudit.search.study import Trial

_LONGEST = 200
_ATTEMPTS = 4


class Recording(Struct, frozen=True):
    text: str
    expected: bool


def recordings(sieve: Sieve) -> Iterator[Recording]:
    if not sieve.from_body:
        return
    witness = sieve.second if sieve.witness else None
    # Neither the emptiest input nor the largest makes a telling example.
    runs = sieve.runs[len(sieve.runs) // 3 :] + sieve.runs
    for trial, result in [(witness.trial, witness.result)] if witness else runs[:_ATTEMPTS]:
        if _is_usable(text := _example(trial, result, expected=True), sieve):
            yield Recording(text, expected=True)
            break
    if witness and _is_usable(text := _example(witness.trial, witness.other, expected=False), sieve):
        yield Recording(text, expected=False)


def _example(trial: Trial, result: State, *, expected: bool) -> str:
    routine, inputs, outcome = trial.study.routine, trial.spelled_inputs(), trial.spelled_result(result)
    receiver = f"{inputs.pop('this')}." if "this" in inputs else ""
    call = f"{receiver}{routine.short_name}({', '.join(inputs.values())})"
    if not changes_state(routine):
        values = ", ".join(outcome.values())
        return f"{call} {'==' if expected else '!='} {values if len(outcome) == 1 else f'({values})'}"
    names = {slot.name: slot.name + "[..]" * bool(slot.array) for slot in trial.slots(result)}
    op, joint = ("==", " && ") if expected else ("!=", " || ")
    return f"{call} ==> {joint.join(f'{names[name]} {op} {value}' for name, value in outcome.items())}"


def _is_usable(text: str, sieve: Sieve) -> bool:
    """Read back as the rules will read it: not every value can be written in an example."""
    study = sieve.study
    if len(text) > _LONGEST or any(example.text == text for example in sieve.case.brief.examples):
        return False
    try:
        (demand,) = demands(study.routine, Example(text), study.evaluator)
    except (BadExample, Unknown):
        return False
    trial = Trial(study, demand.entry)
    certain = study.inputs.is_legal(demand.entry) and isinstance(trial.run, Returned) and not trial.run.chose
    return bool(certain and trial.result and trial.holds(demand.condition, trial.result))
