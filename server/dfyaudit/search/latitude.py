"""Tells a gap from latitude: whether a second result that the contract accepts looks intended."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from dfyaudit.evaluate import Returned
from dfyaudit.evaluate.anatomy import components
from dfyaudit.evaluate.values import Record, State, Value
from dfyaudit.program.terms import Variable
from dfyaudit.program.types import INT, REAL, STRING, Collection, Datatype, Product, Type, base
from dfyaudit.search.habits import Habits, elements_of
from dfyaudit.search.reading import is_to_be_implemented
from dfyaudit.search.roles import Roles
from dfyaudit.search.slots import Slot, replaced, slots_of
from dfyaudit.search.study import Study, Trial
from dfyaudit.search.variants import variants

TIE = "a tie"
ORDER = "the order of the elements"
SENTINEL = 'which number stands for a fixed answer, such as "absent"'
UNUSED = "a value that means nothing in this case"
TOLERANCE = "a tolerance"
REPRESENTATION = "the representation"
ERROR_TEXT = "the details of an error"
FREE_CHOICE = "a choice that the body itself leaves open"
FAILURE = "a failure that the body may pass on"
GHOST = "a ghost result"
OVERRIDABLE = "what an implementation may choose"

_FAILURE_NAME = re.compile(r"fail|err|invalid|exception|abort", re.IGNORECASE)
_MESSAGE_NAME = re.compile(r"err|msg|message|reason", re.IGNORECASE)


class Difference(NamedTuple):
    trial: Trial
    result: State
    """The body's result, or the first one found."""
    slot: Slot
    other: Value
    same: list[Slot]
    """The parts in which the two results agree."""

    def accepts(self, value: Value) -> bool | None:
        return self.trial.accepts(replaced(self.result, [(self.slot, value)], self.trial.old))


class Latitude:
    def __init__(self, study: Study, trials: list[Trial]) -> None:
        self.study, self.roles, self.habits = study, Roles(study.routine), Habits(trials)
        self._choices: dict[Trial, list[dict[str, Value]]] = {}

    def explain(self, trial: Trial, result: State, other: State) -> str | None:
        """What is left open, if every way in which the results differ looks intended."""
        if is_to_be_implemented(self.study.routine):
            return OVERRIDABLE
        mine, theirs, values = (
            trial.outcome(result),
            trial.outcome(other),
            {s.name: s.value for s in trial.slots(other)},
        )
        slots = trial.slots(result)
        same = [slot for slot in slots if slot.name in theirs and theirs[slot.name] == mine[slot.name]]
        reasons = []
        for slot in slots:
            if slot not in same:
                difference = Difference(trial, result, slot, values.get(slot.name, slot.value), same)
                reasons.append(self._reason(difference))
        if reasons and all(reasons):
            return reasons[0]
        return FREE_CHOICE if self._could_return(trial, theirs) else None

    def _reason(self, difference: Difference) -> str | None:
        if difference.slot.ghost and isinstance(difference.slot.key, Variable):
            return GHOST
        if self._is_representation(difference):
            return REPRESENTATION
        if difference.other is None or difference.slot.value is None:
            return None
        checks: list[tuple[Callable[[Difference], bool], str]] = [
            (self._is_sentinel, SENTINEL),
            (self._is_tie, TIE),
            (self._is_unused, UNUSED),
            (self._is_tolerance, TOLERANCE),
            (self._is_error_text, ERROR_TEXT),
            (self._is_passed_on_failure, FAILURE),
        ]
        return self._reordering(difference) or next((reason for check, reason in checks if check(difference)), None)

    def _is_representation(self, d: Difference) -> bool:
        in_object = d.slot.holder is not None and not (
            d.slot.key is None and "." not in d.slot.name and d.slot.name[:-4] in self._parameters
        )
        if in_object and not d.slot.ghost:
            ghosts = [slot for slot in d.trial.slots(d.result) if slot.ghost and slot.holder]
            if ghosts and all(slot.name in {same.name for same in d.same} for slot in ghosts):
                return True
        if in_object:
            return self.roles.abstracts_state and not self.roles.mentions(d.slot)
        return self.roles.is_abstracted(d.slot)

    @cached_property
    def _parameters(self) -> set[str]:
        return {parameter.name for parameter in (*self.study.routine.parameters, *self.study.routine.outs)}

    def _is_sentinel(self, d: Difference) -> bool:
        if base(d.slot.type) != INT or d.accepts(0) is not False:
            return False
        seen = set(self.habits.values(d.slot.name))
        if d.slot.value < 0 and d.other < 0:
            return len({value for value in seen if value < 0}) <= 1 and bool(d.accepts(-1000))
        if d.slot.value > 0 and d.other > 0 and d.accepts(d.slot.value + 1000):
            past_the_end = d.slot.value in [len(s) for s in self.roles.indexed_by(d.slot, d.trial, d.result)]
            return seen == {-1, 0, 1} or (past_the_end and d.other > d.slot.value)
        return False

    def _is_tie(self, d: Difference) -> bool:
        pairs = list(_differing_leaves(d.slot.value, d.other, d.slot.type))
        if pairs and all(type == INT for _, _, type in pairs):
            lengths = [len(sequence) for sequence in self.roles.indexed_by(d.slot, d.trial, d.result)]
            if lengths and all(0 <= index < max(lengths) for a, b, _ in pairs for index in (a, b)):
                return True
            if self.roles.is_optimum(d.slot) or self.roles.is_witness_of(d.slot, d.same):
                return all(min(a, b) >= 0 for a, b, _ in pairs)
        pieces = [piece for slot in slots_of(d.trial.entry) for piece in elements_of(slot.value, slot.type)]
        mine, theirs = _payload(d.slot.value), _payload(d.other)
        if mine in pieces and theirs in pieces:
            return self.roles.is_judged_by_property(d.slot)
        return (
            self.roles.is_optimum(d.slot)
            and type(mine) is tuple
            and len(mine) == len(theirs)
            and self.roles.is_drawn(d.slot)
        )

    def _reordering(self, d: Difference) -> str | None:
        shape = base(d.slot.type)
        if not (isinstance(shape, Collection) and shape.kind == "seq") or Counter(d.slot.value) != Counter(d.other):
            return None
        if not self.habits.rearranges(d.slot):
            return None if self.roles.is_positional(d.slot) else ORDER
        if not self.habits.order_is_constrained(d.slot):
            return None
        return TIE if all(is_kept(d.other) for is_kept in self.habits.orders(d.slot)) else None

    def _is_unused(self, d: Difference) -> bool:
        if type(d.slot.value) is tuple and isinstance(base(d.slot.type), Collection):
            counts = [slot.value for slot in d.same if base(slot.type) == INT and self.roles.is_a_limit(slot)]
            if any(0 <= n <= min(len(d.slot.value), len(d.other)) and d.slot.value[:n] == d.other[:n] for n in counts):
                return True
        if isinstance(d.slot.value, Record | tuple) and not isinstance(base(d.slot.type), Collection):
            parts = list(zip(components(d.slot.value, d.slot.type), components(d.other, d.slot.type), strict=False))
            agreed = [mine for (mine, _), (theirs, _) in parts if mine == theirs]
            return any(mine is False for mine in agreed) and self.roles.is_guarded_by(d.slot, d.slot)
        flags = [slot for slot in d.same if _says_none(slot) and self.roles.is_guarded_by(d.slot, slot)]
        probes = variants(d.slot.value, d.slot.type, d.trial.pool, 3) if flags else []
        return bool(flags) and all(
            d.accepts(p)
            for p in probes
            if self.study.evaluator.contains(d.slot.type, p) and (d.slot.key or len(p) == len(d.slot.value))
        )

    def _is_tolerance(self, d: Difference) -> bool:
        pairs = list(_differing_leaves(d.slot.value, d.other, d.slot.type))
        if not pairs or any(type != REAL for _, _, type in pairs):
            return False
        allowance = max(self.roles.tolerances(d.trial), default=Fraction(0))
        return all(
            abs(a - b) <= 4 * allowance * max(1, abs(a))
            or (
                base(d.slot.type) == REAL
                and allowance > 0
                and not (d.accepts(a + 1000) or d.accepts(a - 1000))
                and abs(a - b) <= 1
            )
            for a, b, _ in pairs
        )

    def _is_error_text(self, d: Difference) -> bool:
        if _is_failure(d.slot.value) and _is_failure(d.other):
            return True
        return d.slot.type == STRING and bool(_MESSAGE_NAME.search(d.slot.name) and d.slot.value and d.other)

    def _is_passed_on_failure(self, d: Difference) -> bool:
        return _is_failure(d.other) and self.roles.passes_on_failure

    def _could_return(self, trial: Trial, outcome: dict[str, Value]) -> bool:
        if not (isinstance(trial.run, Returned) and trial.run.chose):
            return False
        if trial not in self._choices:
            runs = (self.study.evaluator.run(self.study.routine, trial.entry, seed=seed) for seed in range(1, 25))
            self._choices[trial] = [trial.outcome(run.exit) for run in runs if isinstance(run, Returned)]
        outcomes = self._choices[trial]
        # With this many different outcomes, the one in question may simply not have come up.
        return outcome in outcomes or len({tuple(each.values()) for each in outcomes}) > 5


def _differing_leaves(a: Value, b: Value, type: Type) -> Iterator[tuple[Value, Value, Type]]:
    if a == b:
        return
    shape = base(type)
    aligned = isinstance(shape, Product) or (isinstance(shape, Datatype) and a.constructor is b.constructor)
    if aligned or (
        isinstance(shape, Collection) and shape.kind == "seq" and len(a) == len(b) and base(shape.element) != INT
    ):
        for (mine, part), (theirs, _) in zip(components(a, shape), components(b, shape), strict=True):
            yield from _differing_leaves(mine, theirs, part)
    else:
        yield a, b, shape


def _payload(value: Value) -> Value:
    return (
        value.fields[0]
        if isinstance(value, Record) and len(value.fields) == 1 and len(value.constructor.datatype.constructors) > 1
        else value
    )


def _is_failure(value: Value) -> bool:
    return isinstance(value, Record) and bool(_FAILURE_NAME.search(value.constructor.name))


def _says_none(slot: Slot) -> bool:
    match slot.value:
        case bool(flag):
            return not flag or bool(re.search(r"fail|err|empty|none|full|over", slot.name, re.IGNORECASE))
        case int(number):
            return number < 0
        case Record(_, fields):
            return not fields or _is_failure(slot.value)
    return slot.value is None
