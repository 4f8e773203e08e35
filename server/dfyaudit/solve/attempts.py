"""How a question is answered: first for inputs of any size and then, if that gives no good model, for small ones."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property

from dfyaudit.evaluate.values import State, Value
from dfyaudit.program.declarations import Routine
from dfyaudit.solve.answers import Answer, GiveUp, Impossible, Model, Undecided
from dfyaudit.solve.encoder import Encoder
from dfyaudit.solve.models import read_model
from dfyaudit.solve.opaque import is_twostate
from dfyaudit.solve.preferences import preferences
from dfyaudit.solve.query import Query
from dfyaudit.solve.script import both, implies, text
from dfyaudit.solve.session import Session, Solver

_STEPS = 6000
_RESOURCES = 60_000
_MILLISECONDS = 2000
"""A last guard: the resource limit is meant to end a check long before."""
_ROUNDS = 5
_SMALL, _LARGE = 3, 8

_OUT_OF_RESOURCES = Undecided("the solver's resource limit")


class Attempts:
    def __init__(self, routine: Routine) -> None:
        self.routine = routine
        self.made = 0

    @cached_property
    def session(self) -> Session:
        return Session()

    def answer(self, pose: Callable[[Query], None], entry: State | None, fuel: int | None, effort: int) -> Answer:
        if self.routine.kind == "iterator" or is_twostate(self.routine):
            return Undecided("an iterator" if self.routine.kind == "iterator" else "a twostate declaration")
        general, real = self._attempt(pose, entry, fuel, effort, None)
        if real:
            return general
        least = max(_SMALL, _longest([*entry.values.values(), *entry.heap.values()]) + 1 if entry else 0)
        for bound in (least, least + _LARGE - _SMALL):
            small, _ = self._attempt(pose, entry, None if fuel is None else bound + 2, effort, bound)
            if not isinstance(small, Impossible):
                return small if isinstance(small, Model) else general
        return general

    def _attempt(
        self, pose: Callable[[Query], None], entry: State | None, fuel: int | None, effort: int, bound: int | None
    ) -> tuple[Answer, bool]:
        """The answer within a bound, and whether it is as good as any that a smaller bound could give."""
        self.made += 1
        encoder = Encoder(self.routine, f"S{self.made}s", steps=_STEPS * effort, fuel=fuel, bound=bound)
        try:
            query = Query(encoder, entry)
            pose(query)
            if bound is not None:
                encoder.script.commands.extend(f"(assert {text(wish)})" for wish in encoder.wishes)
                encoder.wishes.clear()
            if False in encoder.script.assumed:
                return Impossible(), True
            with Solver(self.session, milliseconds=_MILLISECONDS * effort) as solver:
                solver.add(encoder.script.flush())
                if (possible := solver.check(_RESOURCES * effort)) is None:
                    return _OUT_OF_RESOURCES, False
                if not possible:
                    return Impossible(), True
                granted = _improve(query, solver, _RESOURCES * effort // 3)
                return read_model(query, solver), granted and encoder.values.exact
        except GiveUp as reason:
            return Undecided(str(reason)), False
        except RecursionError:
            return Undecided("an expression that nests too deeply"), False
        except Exception:  # Ill-typed programs reach the encoder too, and break its assumptions in many ways.
            if DEBUG:
                raise
            return Undecided("an expression that the solver cannot encode"), False


import os

DEBUG = os.environ.get("SOLVE_DEBUG")


def _improve(query: Query, solver: Solver, resources: int) -> bool:
    """Look for a simpler model, giving up preferences that conflict. Says whether the encoder's wishes were met."""
    script, wishes = query.encoder.script, both(*query.encoder.wishes)
    script.steps += _STEPS
    switches = []
    for position, condition in enumerate([wishes, *preferences(query)]):
        switches.append(script.symbol(("switch", position), "Bool"))
        script.commands.append(f"(assert {text(implies(switches[-1], condition))})")
    solver.add(script.flush())
    needed, *optional = switches
    for remaining in reversed(range(_ROUNDS)):
        verdict = solver.check(resources, [needed, *optional] if remaining else [needed])
        if verdict or not (optional and remaining):
            return bool(verdict)
        conflict = solver.core() - {needed} if verdict is False else set(optional)
        if not conflict:
            break
        optional = [switch for switch in optional if switch not in conflict]
    return False


def _longest(values: Iterable[Value]) -> int:
    return max((len(value) for value in values if isinstance(value, tuple | list | frozenset | dict)), default=0)
