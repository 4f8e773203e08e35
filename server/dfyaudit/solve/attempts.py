"""How a question is answered: first for inputs of any size and then, if that gives no good model, for small ones."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import TypeVar

from dfyaudit.evaluate.values import State
from dfyaudit.program.declarations import Routine
from dfyaudit.solve.answers import Answer, GiveUp, Impossible, Model, Question, Undecided
from dfyaudit.solve.encoder import Encoder
from dfyaudit.solve.models import read_model
from dfyaudit.solve.preferences import preferences
from dfyaudit.solve.query import Query
from dfyaudit.solve.script import both, implies
from dfyaudit.solve.session import Session, Solver
from dfyaudit.solve.spare import fresh_session

_STEPS = 4000
_RESOURCES = 60_000
_MILLISECONDS = 2000
"""A last guard: the resource limit is meant to end a check long before."""
_MOST_SHIFTED = 6
"""Z3's search for a model of a quantifier takes time exponential in their number, and ignores the resource limit."""
_ROUNDS = 5
_SMALL, _LARGER = 3, 5

T = TypeVar("T")


class Attempts:
    """All those made about one routine. They share a Z3 context, which the first that needs one starts."""

    def __init__(self, routine: Routine) -> None:
        self.routine = routine
        self.session: Session | None = None
        self.made = 0

    def close(self) -> None:
        if self.session is not None:
            self.session.close()
        self.session = None

    def answer(self, question: Question) -> Answer:
        with ExitStack() as solvers:
            general = self._attempt(question, None, solvers)
            verdict: Answer | None = _guarded(general.check)
            if verdict is None and general.exact:
                verdict = _guarded(general.model)
            if isinstance(verdict, Impossible | Model) or (verdict and not general.has_sizes):
                return verdict
            least = max(_SMALL, _longest(question.entry) + 1)
            for bound in (least, least + _LARGER):
                small = self._attempt(question, bound, solvers)
                if (outcome := _guarded(small.check)) is None:
                    return _guarded(small.model)
                if isinstance(outcome, Undecided):
                    return outcome
            return verdict or _guarded(general.model)

    def is_impossible(self, question: Question) -> bool:
        with ExitStack() as solvers:
            return isinstance(_guarded(self._attempt(question, None, solvers).check), Impossible)

    def _attempt(self, question: Question, bound: int | None, solvers: ExitStack) -> _Attempt:
        self.made += 1
        fuel = question.fuel if bound is None or question.fuel is None else bound + 2
        encoder = Encoder(self.routine, f"S{self.made}s", steps=_STEPS * question.effort, fuel=fuel, bound=bound)
        return _Attempt(question, encoder, lambda: solvers.enter_context(self._solver(question.effort)))

    def _solver(self, effort: int) -> Solver:
        self.session = self.session or fresh_session()
        return Solver(self.session, milliseconds=_MILLISECONDS * effort)


class _Attempt:
    """One encoding of a question, with a bound or without."""

    def __init__(self, question: Question, encoder: Encoder, start: Callable[[], Solver]) -> None:
        self.question, self.encoder, self.script, self.start = question, encoder, encoder.script, start

    @property
    def exact(self) -> bool:
        return self.encoder.values.exact

    @property
    def has_sizes(self) -> bool:
        """Whether a bound could make any difference."""
        return self.encoder.values.sized or any(self.encoder.recursive.values())

    def check(self) -> Impossible | None:
        """None when there is a model."""
        self.query = Query(self.encoder, self.question.entry)
        self.question.pose(self.query)
        if self.encoder.values.bound is not None:
            self.script.require(both(*self.encoder.wishes))
            self.encoder.wishes.clear()
        if False in self.script.assumed:
            return Impossible()
        self.solver = self.start()
        self.solver.add(self.script.flush())
        if (possible := self._check(_RESOURCES)) is None:
            raise GiveUp("the solver's resource limit")
        return None if possible else Impossible()

    def model(self) -> Model:
        """One that meets the encoder's wishes, and as many preferences as a few more checks can reconcile with them."""
        script, solver, switches = self.script, self.solver, []
        script.steps += _STEPS
        for position, condition in enumerate([both(*self.encoder.wishes), *preferences(self.query)]):
            switches.append(script.symbol(("switch", position), "Bool"))
            script.require(implies(switches[-1], condition))
        solver.add(script.flush())
        needed, *optional = switches
        for remaining in reversed(range(_ROUNDS)):
            optional = optional if remaining else []
            if verdict := self._check(_RESOURCES // (3 if optional else 1), [needed, *optional]):
                break
            conflict = set(optional) if verdict is None else solver.core() - {needed}
            if not conflict:
                if verdict is None and self.encoder.values.bound is not None:
                    break
                raise GiveUp("a specification that the solver can only approximate")
            optional = [switch for switch in optional if switch not in conflict]
        return read_model(self.query, solver)

    def _check(self, resources: int, assumptions: Sequence[str] = ()) -> bool | None:
        mbqi = len(self.script.shifted) <= _MOST_SHIFTED
        return self.solver.check(resources * self.question.effort, assumptions, mbqi=mbqi)


def _guarded(step: Callable[[], T]) -> T | Undecided:
    try:
        return step()
    except GiveUp as reason:
        return Undecided(str(reason))
    except RecursionError:
        return Undecided("an expression that nests too deeply")
    except Exception:  # Ill-typed programs reach the encoder too, and break its assumptions in many ways.
        return Undecided("an expression that the solver cannot encode")


def _longest(entry: State | None) -> int:
    values = [*entry.values.values(), *entry.heap.values()] if entry else []
    return max((len(value) for value in values if isinstance(value, tuple | list | frozenset | dict)), default=0)
