"""The pieces that messages share: code on one line, lists of names, inputs and results."""

from __future__ import annotations

import re
from collections.abc import Iterable

from dfyaudit.evaluate.values import State
from dfyaudit.report import Witness
from dfyaudit.search.demands import Demand
from dfyaudit.search.outcomes import Second
from dfyaudit.search.study import Trial

_WIDTH = 90
_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\\r\n]|\\.)*")|//[^\r\n]*')


def one_line(code: str) -> str:
    return shortened(" ".join(_STRING_OR_COMMENT.sub(r"\1", code).split()))


def shortened(text: str) -> str:
    return text if len(text) <= _WIDTH else text[: _WIDTH - 1] + "…"


def listed(names: Iterable[str]) -> str:
    *most, last = names
    return f"{', '.join(most)} and {last}" if most else last


def assignments(values: dict[str, str]) -> str:
    return ", ".join(f"{name} = {shortened(value)}" for name, value in values.items())


def on_input(trial: Trial) -> str:
    """For example " for s = [2, 1]", with its leading space; nothing if there are no inputs."""
    inputs = trial.spelled_inputs()
    return f" for {assignments(inputs)}" if inputs else ""


def the_body_gives(trial: Trial, result: State, only: Iterable[str] = ()) -> str:
    values = trial.spelled_result(result)
    values = {name: values[name] for name in only if name in values} or values
    outs = [out.name for out in trial.study.routine.outs]
    if list(values) == outs and len(outs) == 1:
        return f"the body returns {shortened(values[outs[0]])}"
    return f"the body {'returns' if set(values) <= set(outs) else 'leaves'} {assignments(values)}"


def also_accepts(name: str, second: Second) -> str:
    trial = second.trial
    mine, theirs = trial.spelled_result(second.result), trial.spelled_result(second.other)
    outs = {out.name for out in trial.study.routine.outs}
    shown = {key: value for key, value in theirs.items() if key in outs or mine.get(key) != value} or theirs
    if second.from_body:
        body = the_body_gives(trial, second.result, shown)
        return f"{name}'s contract also accepts {assignments(shown)}{on_input(trial)}; {body}"
    first = assignments({key: mine[key] for key in shown if key in mine} or mine)
    return f"{name}'s contract accepts both {first} and {assignments(shown)}{on_input(trial)}"


def the_example(demand: Demand) -> str:
    test = demand.example.test
    return f"{test.short_name}'s check {shortened(demand.text)}" if test else f"the example {shortened(demand.text)}"


def witness(trial: Trial, body: State | None = None, accepted: State | None = None) -> Witness:
    results = [trial.spelled_result(result) if result else None for result in (body, accepted)]
    return Witness(trial.spelled_inputs(), *results)


def witness_of(second: Second) -> Witness:
    return witness(second.trial, second.result if second.from_body else None, second.other)
