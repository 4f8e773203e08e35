"""Tells a gap from latitude: whether a second result that the contract accepts looks intended."""

from __future__ import annotations

import re
from collections.abc import Callable
from fractions import Fraction

from dfyaudit.evaluate.anatomy import components
from dfyaudit.evaluate.values import Record, Ref, State, Value
from dfyaudit.program.declarations import Field
from dfyaudit.program.terms import Var, Variable
from dfyaudit.program.types import INT, REAL, STRING, Datatype, Product, base
from dfyaudit.search.choices import Choices
from dfyaudit.search.difference import Difference
from dfyaudit.search.habits import Habits
from dfyaudit.search.reading import is_to_be_implemented
from dfyaudit.search.roles import Contract
from dfyaudit.search.slots import Slot
from dfyaudit.search.study import Study, Trial
from dfyaudit.search.ties import indexed_lengths, is_free_order, is_tie
from dfyaudit.search.variants import variants

TIE = "a tie"
ORDER = "the order of the elements"
FAILURE = "a failure that the body may pass on"
UNSURE = "free choices that are too many to try"
"""Neither a gap nor latitude: the body may or may not be able to return the result."""

_FAILURE_NAME = re.compile(r"fail|err|invalid|exception|abort", re.IGNORECASE)
_MESSAGE_NAME = re.compile(r"err|msg|message|reason|why|reject|denied|problem|^left$|^bad", re.IGNORECASE)
_NEGATIVE_FLAG_NAME = re.compile(r"fail|err|empty|none|full|over", re.IGNORECASE)
_TOLERANCE_NAME = re.compile(r"eps|tol|err|delta|prec|accura", re.IGNORECASE)
_FAR = 1000
_BY_CHOICE = {True: "a choice that the body itself leaves open", None: UNSURE, False: None}


class Latitude:
    def __init__(self, study: Study, trials: Callable[[], list[Trial]]) -> None:
        self.study, self.contract, self.habits = study, Contract(study.routine), Habits(trials)
        self.choices = Choices()

    def explain(self, trial: Trial, result: State, other: State) -> str | None:
        """What is left open, if every way in which the results differ looks intended."""
        if is_to_be_implemented(self.study.routine):
            return "what an implementation may choose"
        mine, theirs = trial.outcome(result), trial.outcome(other)
        values = {slot.name: slot.value for slot in trial.slots(other)}
        slots = trial.slots(result)
        same = [slot for slot in slots if slot.name in theirs and theirs[slot.name] == mine[slot.name]]
        differences = [
            Difference(trial, result, other, slot, values.get(slot.name), same, self.contract.role(slot), self.habits)
            for slot in slots
            if slot not in same
        ]
        # Two numbers that both stand for "absent" agree, as far as the other parts are concerned.
        agreeing = same + [d.slot for d in differences if len(differences) > 1 and _is_sentinel(d)]
        reasons = [_reason(d._replace(same=agreeing)) for d in differences]
        if reasons and all(reasons):
            return reasons[0]
        return _BY_CHOICE[self.choices.could_return(trial, other)]


def _reason(d: Difference) -> str | None:
    if d.slot.ghost and isinstance(d.slot.key, Variable):
        return "a ghost result"
    if _is_representation(d):
        return "the representation"
    if d.mine is None or type(d.mine) is not type(d.theirs):
        return None
    return next((reason for looks_like, reason in _KINDS if looks_like(d)), None)


def _is_representation(d: Difference) -> bool:
    ghosts = {slot.name for slot in d.trial.slots(d.result) if slot.ghost and slot.holder}
    ghosts_agree = bool(ghosts) and ghosts <= {slot.name for slot in d.same}
    return d.role.is_abstracted or (d.in_object and (ghosts_agree or d.role.is_behind_abstraction or _is_given_up(d)))


def _is_given_up(d: Difference) -> bool:
    """An array that a field held on entry, and that the body has replaced."""
    before, after = (_owners(d.slot.holder, state) for state in (d.trial.entry, d.result))
    return d.slot.key is None and bool(before) and not after


def _owners(array: Ref | None, state: State) -> list[dict[Field, Value]]:
    """The contents of the objects that have it in a field."""
    return [fields for fields in state.heap.values() if array and isinstance(fields, dict) and array in fields.values()]


def _is_sentinel(d: Difference) -> bool:
    """Any negative for "absent", anything past the end, or either sign of a comparison."""
    if d.shape != INT or d.theirs is None or d.mine * d.theirs <= 0:
        return False
    if d.accepts(0) is not False or not d.accepts(d.mine * _FAR):
        return False
    seen = set(d.habits.values(d.slot.name))
    if d.mine < 0:
        return bool(d.role.indexes) or len({value for value in seen if value < 0}) <= 1
    return seen == {-1, 0, 1} or (d.mine in indexed_lengths(d) and d.theirs > d.mine)


def _is_past_the_end(d: Difference) -> bool:
    if not d.is_sequence:
        return False
    limits = [slot.value for slot in d.same if base(slot.type) == INT and d.role.contract.role(slot).is_a_limit]
    return any(
        0 <= n <= min(len(d.mine), len(d.theirs)) and d.mine[:n] == d.theirs[:n] for n in limits + _fill_level(d)
    )


def _fill_level(d: Difference) -> list[int]:
    """How much of its buffer an object uses: the largest of its numbers that is less than the capacity."""
    owners = _owners(d.slot.array or (d.slot.holder if d.slot.key is None else None), d.result)
    numbers = [n for owner in owners for n in owner.values() if type(n) is int and -1 <= n < len(d.mine)]
    return [max(0, *numbers)] if numbers else []


def _is_under_a_flag(d: Difference) -> bool:
    if isinstance(d.shape, Product | Datatype) and d.role.is_guarded_by(d.role):
        pairs = zip(components(d.mine, d.shape), components(d.theirs, d.shape), strict=False)
        if any(mine is False and theirs is False for (mine, _), (theirs, _) in pairs):
            return True
    if not any(_says_none(slot) and d.role.is_guarded_by(d.role.contract.role(slot)) for slot in d.same):
        return False
    probes = [probe for probe in variants(d.mine, d.slot.type, d.trial.pool, 3) if d.slot.can_hold(probe)]
    return all(d.accepts(probe) for probe in probes if d.trial.is_typed(d.having(probe)))


def _is_tolerance(d: Difference) -> bool:
    if any(leaf.type != REAL for leaf in d.leaves()):
        return False
    inputs = d.trial.entry.values.items()
    named = [
        value for variable, value in inputs if base(variable.type) == REAL and _TOLERANCE_NAME.search(variable.name)
    ]
    margins = {margin: d.value(margin, d.result) for margin in d.role.margins}
    stated = [m for margin, m in margins.items() if isinstance(m, Fraction) and (m < 1 or isinstance(margin, Var))]
    tolerance = max((*named, *stated, *d.role.contract.small_reals), default=Fraction(0))
    if d.shape == REAL and any(d.accepts(d.mine + side * _FAR * (1 + tolerance)) for side in (1, -1)):
        return False
    # The tolerance may apply to something computed from the result, such as its square.
    step = 1 if tolerance else Fraction(1, 100)
    hemmed_in = d.shape == REAL and not (d.accepts(d.mine + step) or d.accepts(d.mine - step))
    return hemmed_in or all(abs(a - b) <= 4 * tolerance * max(1, abs(a)) for a, b, _ in d.leaves())


def _is_error_text(d: Difference) -> bool:
    if _is_failure(d.mine) and _is_failure(d.theirs):
        return True
    if isinstance(d.mine, Record) and all(leaf.type in (STRING, STRING.element) for leaf in d.leaves()):
        constructor = d.mine.constructor
        names = [constructor.name, *(field.name or "" for field in constructor.fields)]
        return len(constructor.datatype.constructors) > 1 and any(map(_MESSAGE_NAME.search, names))
    return d.shape == STRING and bool(_MESSAGE_NAME.search(d.slot.name) and d.mine and d.theirs)


def _is_passed_on_failure(d: Difference) -> bool:
    return _is_failure(d.theirs) and d.role.contract.passes_on_failure


def _is_failure(value: Value) -> bool:
    return isinstance(value, Record) and bool(_FAILURE_NAME.search(value.constructor.name))


def _says_none(slot: Slot) -> bool:
    match slot.value:
        case bool(flag):
            return not flag or bool(_NEGATIVE_FLAG_NAME.search(slot.name))
        case int(number):
            return number < 0
        case Record(_, fields):
            return not fields or _is_failure(slot.value)
    return slot.value is None


_KINDS: list[tuple[Callable[[Difference], bool], str]] = [
    (is_free_order, ORDER),
    (_is_sentinel, 'which number stands for a fixed answer, such as "absent"'),
    (is_tie, TIE),
    (_is_past_the_end, "what lies past the part in use"),
    (_is_under_a_flag, "a value that means nothing in this case"),
    (_is_tolerance, "a tolerance"),
    (_is_error_text, "the details of an error"),
    (_is_passed_on_failure, FAILURE),
]
