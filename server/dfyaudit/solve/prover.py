"""Questions about one routine."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from dfyaudit.evaluate.values import State
from dfyaudit.program.declarations import Routine
from dfyaudit.program.terms import Old, Term
from dfyaudit.solve.answers import Answer, Question

if TYPE_CHECKING:
    from dfyaudit.solve.attempts import Attempts
    from dfyaudit.solve.query import Query

_FUEL = 2


class Prover:
    """Cheap to make: the encoder is imported, and Z3 started, by the first question that needs them.

    `effort` scales every budget. No question raises an exception.
    """

    def __init__(self, routine: Routine) -> None:
        self.routine = routine

    def find(
        self,
        *facts: Term,
        entry: State | None = None,
        unlike: Sequence[State] = (),
        idle: bool = False,
        unfold: bool = True,
        effort: int = 1,
    ) -> Answer:
        """Can the facts all be true on exit? Only types and the `modifies` clause are taken for granted.

        `entry` fixes the input. The result must differ from each exit state in `unlike`. With `idle`, no old object
        changes. Without `unfold`, the program's functions stay uninterpreted.
        """
        return self._attempts.answer(_question(facts, entry, unlike, idle, unfold, effort))

    def excludes(
        self, *facts: Term, entry: State | None = None, idle: bool = False, unfold: bool = True, effort: int = 1
    ) -> bool:
        """Whether `find` would say `Impossible`. Much quicker when it would not, since no model is looked for."""
        return self._attempts.is_impossible(_question(facts, entry, (), idle, unfold, effort))

    def excludes_every_result(self, entry: State) -> bool:
        """Whether, for this input, nothing meets the `ensures` and the types of the results and of what they hold."""

        def pose(query: Query) -> None:
            result = query.result()
            query.state([clause.term for clause in self.routine.ensures], result)
            for variable in filter(None, (query.built, *self.routine.outs)):
                result.heap.state_types_within(result.values[variable], variable.type)

        return self._attempts.is_impossible(Question(pose, entry, _FUEL, 1))

    def find_two(self, *, effort: int = 1) -> Answer:
        """Is there a legal input for which the `ensures` accepts two different results?"""

        def pose(query: Query) -> None:
            one, other = query.result(), query.result()
            query.state([Old(clause.term, type=clause.term.type) for clause in self.routine.requires], one)
            for result in (one, other):
                query.state([clause.term for clause in self.routine.ensures], result)
            query.tell_apart(one, other)

        return self._attempts.answer(Question(pose, None, 0, effort))

    def close(self) -> None:
        """Free Z3's memory, about 17 MB, without waiting for the garbage collector. A later question starts afresh."""
        if "_attempts" in vars(self):
            self._attempts.close()

    @cached_property
    def _attempts(self) -> Attempts:
        from dfyaudit.solve.attempts import Attempts

        return Attempts(self.routine)


def _question(
    facts: Sequence[Term], entry: State | None, unlike: Sequence[State], idle: bool, unfold: bool, effort: int
) -> Question:
    def pose(query: Query) -> None:
        result = query.result(idle=idle)
        query.state(facts, result)
        for state in unlike:
            query.tell_apart(result, query.known_result(state))

    return Question(pose, entry, _FUEL if unfold else None, effort)
