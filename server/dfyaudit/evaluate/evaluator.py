"""The evaluator as others see it: the value of a term, and what a body does with an input."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from random import Random

from msgspec import Struct

from dfyaudit.evaluate.anatomy import plainest, stored, type_of
from dfyaudit.evaluate.bodies import Bodies, receiver_types
from dfyaudit.evaluate.expressions import Expressions
from dfyaudit.evaluate.heaps import Region, region
from dfyaudit.evaluate.machine import Discarded, Exhausted, Machine, Scope, Undefined, Unknown
from dfyaudit.evaluate.steering import Steering
from dfyaudit.evaluate.values import UNSET, Heap, State, Value, copied
from dfyaudit.program.declarations import Routine
from dfyaudit.program.statements import Statement
from dfyaudit.program.terms import Frame, Term, Variable
from dfyaudit.program.types import Array, Type, fields_of
from dfyaudit.syntax.tree import Span

STEPS = 4_000
_NOTHING = State({})


class Returned(Struct, frozen=True):
    exit: State
    chose: bool = False
    """The body made a free choice, so another run may end otherwise."""
    filled: bool = False
    """The body left part of its result unassigned, and plain values stand in for it."""
    tainted: bool = False
    """It passed an assumption that could not be checked."""


class Broke(Struct, frozen=True):
    """`what` completes "the body …"."""

    what: str
    span: Span | None


class Stuck(Struct, frozen=True):
    """`reason` completes "unknown because of …"."""

    reason: str
    exhausted: bool = False
    discarded: bool = False


Run = Returned | Broke | Stuck


class Evaluator:
    """Keeps compiled code and the results of pure calls, and counts the steps spent."""

    def __init__(self, *, assertion_steps: int = 0) -> None:
        self._machine = Machine()
        self._machine.spare = assertion_steps
        self._expressions = Expressions(self._machine)
        self._bodies = Bodies(self._expressions)
        self.spent = 0
        self.doubt = ""
        """Why the last answer that was None was not known."""
        self.exhausted = False
        """Whether that was for want of steps."""

    def value(self, term: Term, state: State = _NOTHING, old: Heap | None = None, steps: int = STEPS) -> Value:
        """Raises `Unknown` or `Undefined`."""
        return self._evaluate(self._expressions.compile(term), state, old, steps)

    def holds(self, term: Term, state: State = _NOTHING, old: Heap | None = None, steps: int = STEPS) -> bool | None:
        return self._decide(self._expressions.compile(term), state, old, steps)

    def contains(self, type: Type, value: Value) -> bool | None:
        if not self.is_narrow(type):
            return True
        return self._decide(lambda scope: self._expressions.membership.contains(type, value), _NOTHING, None, STEPS)

    def is_well_typed(self, heap: Heap, besides: Heap | None = None) -> bool:
        """Whether every cell and field holds a value of its type, leaving out objects that are as in `besides`."""
        changed = (ref for ref, contents in heap.items() if besides is None or besides.get(ref) is not contents)
        narrow = (ref for ref in changed if not isinstance(ref.type, Array) or self.is_narrow(ref.type.element))
        return all(self.contains(type, value) for ref in narrow for value, type in stored(ref, heap))

    def is_narrow(self, type: Type) -> bool:
        return self._expressions.membership.is_narrow(type)

    def region(self, frames: Sequence[Frame], state: State) -> Region:
        """Raises `Unknown` or `Undefined`."""
        covered: Region = self._evaluate(region(self._expressions, frames), state, None, STEPS)
        return covered

    def run(
        self,
        routine: Routine,
        entry: State,
        *,
        seed: int = 0,
        steering: Steering | None = None,
        careful: bool = False,
        steps: int = STEPS,
    ) -> Run:
        """Free choices take their first option, unless a `seed` makes them random or `steering` leads them.

        A `careful` run is discarded if a callee does not keep its own contract.
        """
        machine, heap = self._machine, copied(entry.heap)

        def execute(scope: Scope) -> Scope:
            machine.careful, machine.steering, machine.choices = careful, steering, Random(seed) if seed else None
            machine.types = receiver_types(routine, scope)
            if isinstance(routine.body, Term):
                scope[routine.outs[0]] = self._expressions.compile(routine.body)(scope)
            else:
                self._bodies.body(routine)(scope)
            return scope

        try:
            scope = self._evaluate(execute, State(entry.values, heap), before(routine, entry), steps)
            filled = _fill(routine.outs, scope, heap)
        except Undefined as failure:
            return Stuck("an assumption") if machine.tainted else Broke(failure.what, failure.span)
        except Unknown as unknown:
            return Stuck(str(unknown), isinstance(unknown, Exhausted), isinstance(unknown, Discarded))
        return Returned(State({out: scope[out] for out in routine.outs}, heap), machine.chose, filled, machine.tainted)

    def execute(self, statement: Statement, state: State, steps: int = STEPS) -> State | None:
        """The state after one statement, if it ends normally."""
        after = State({}, copied(state.heap))

        def step(scope: Scope) -> bool:
            jump = self._bodies.compile(statement)(scope)
            after.values.update(scope)
            _fill((), scope, after.heap)
            return not jump

        return after if self._decide(step, State(state.values, after.heap), state.heap, steps) else None

    def _decide(self, code: Callable[[Scope], Value], state: State, old: Heap | None, steps: int) -> bool | None:
        try:
            return bool(self._evaluate(code, state, old, steps))
        except Unknown as unknown:
            self.doubt, self.exhausted = str(unknown), isinstance(unknown, Exhausted)
        except Undefined as undefined:
            self.doubt, self.exhausted = f"a clause that {undefined.what}", False
        return None

    def _evaluate(self, code: Callable[[Scope], Value], state: State, old: Heap | None, steps: int) -> Value:
        self._machine.start(state.heap, state.heap if old is None else old, steps)
        try:
            return code(Scope(state.values))
        except RecursionError:
            raise Exhausted("the depth of recursion") from None
        finally:
            self.spent += steps - self._machine.fuel + 4


def before(routine: Routine, entry: State) -> Heap:
    """The heap that `old` and `fresh` refer to, in which a constructor's object does not exist yet."""
    if routine.kind != "constructor" or routine.this is None:
        return entry.heap
    return {ref: contents for ref, contents in entry.heap.items() if ref != entry.values[routine.this]}


def _fill(outs: Sequence[Variable], scope: Scope, heap: Heap) -> bool:
    """Give a plain value to whatever the body left unassigned, and say whether there was any."""
    gaps: list[tuple[Value, Value, Type]] = [(scope, out, out.type) for out in outs if out not in scope]
    for ref, contents in heap.items():
        if isinstance(ref.type, Array):
            gaps += [(contents, number, ref.type.element) for number, cell in enumerate(contents) if cell is UNSET]
        else:
            gaps += [(contents, field, type_of(field, ref)) for field in fields_of(ref.type) if field not in contents]
    for holder, key, type in gaps:
        holder[key] = plainest(type)
    return bool(gaps)
