"""Steps through a Dafny test, and hands each `expect` or `assert` to the call whose results it is about."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct, field

from dfyaudit.evaluate import Evaluator, Undefined, Unknown
from dfyaudit.evaluate.evaluator import STEPS
from dfyaudit.evaluate.values import Ref, State
from dfyaudit.program import statements as s
from dfyaudit.program import terms as t
from dfyaudit.program.declarations import Routine
from dfyaudit.program.terms import Term, Variable
from dfyaudit.program.variables import free_in, substituted
from dfyaudit.search.examples import EXAMPLE_STEPS
from dfyaudit.search.reading import calls, changes_state, holds_reference, reads_heap, straightened


def replay(test: Routine, routine: Routine, evaluator: Evaluator) -> Iterator[tuple[State, Term, str]]:
    """For each call of the routine that the test checks: the input, the condition, and how the test spells that."""
    if routine not in test.uses or not isinstance(test.body, s.Block):
        return
    player = _Player(routine, evaluator)
    for statement in straightened(test.body):
        if not isinstance(statement, s.Check):
            player.step(statement)
        elif statement.keyword != "assume":
            for part in t.operands_of("&&", statement.condition):
                player.check(part)
    for call in player.calls:
        if call.checks:
            written = " && ".join(" ".join(check.span.of(test.entry.text).split()) for check in call.checks)
            yield call.entry, t.conjunction(list(call.checks.values())), written


class _Call(Struct):
    entry: State
    outs: dict[Variable, Variable]
    """The test's variables that still hold its outs."""
    current: bool = True
    """Nothing has changed the heap since."""
    checks: dict[Term, Term] = field(default_factory=dict)
    """As the test has them, and in the routine's own terms."""


class _Player:
    def __init__(self, routine: Routine, evaluator: Evaluator) -> None:
        self.routine, self.evaluator = routine, evaluator
        self.state = State({})
        self.calls: list[_Call] = []
        self.returned: set[Variable] = set()
        """The test's variables that hold what some method returned."""

    def step(self, statement: s.Statement) -> None:
        assigned = {local for local in {*self.state.values, *self.returned} if _may_assign(statement, local)}
        keeps_heap = _keeps_heap(statement)
        for call in self.calls:
            call.current &= keeps_heap
            call.outs = {local: out for local, out in call.outs.items() if not _may_assign(statement, local)}
        under_test = None
        match statement:
            case s.Invoke(targets, method, receiver, arguments):
                self.returned.update(*map(free_in, targets))
                under_test = self._enter(receiver, arguments, targets) if method is self.routine else None
            case s.Assign(targets, (t.Call(function, receiver, arguments),)) if function is self.routine:
                under_test = self._enter(receiver, arguments, targets)
        # The call under test gets a run of its own later. Here it only feeds what follows, so it gets few steps.
        steps = STEPS if under_test and keeps_heap else EXAMPLE_STEPS
        if after := self.evaluator.execute(statement, self.state, steps):
            self.state = after
            return
        lost = assigned | {local for local in self.state.values if not keeps_heap and holds_reference(local.type)}
        self.state = State({local: v for local, v in self.state.values.items() if local not in lost}, self.state.heap)

    def check(self, written: Term) -> None:
        condition, about = written, [call for call in self.calls if not free_in(written).isdisjoint(call.outs)]
        direct = [call for call in calls(written) if call.function is self.routine]
        if not about and len(direct) == 1 and not reads_heap(direct[0]) and self.returned.isdisjoint(free_in(written)):
            result = t.var(Variable("result", direct[0].type))
            condition = t.rewrite(written, lambda part: result if part is direct[0] else None)
            about = list(filter(None, [self._enter(direct[0].receiver, direct[0].arguments, (result,))]))
        elif not about and changes_state(self.routine) and reads_heap(written):
            about = self.calls[-1:]
        if len(about) == 1 and (own := self._translated(condition, about[0])):
            about[0].checks[written] = own

    def _enter(self, receiver: Term | None, arguments: tuple[Term, ...], targets: tuple[Term, ...]) -> _Call | None:
        try:
            values = [self.evaluator.value(a, self.state, steps=EXAMPLE_STEPS) for a in (receiver, *arguments) if a]
        except (Unknown, Undefined):
            return None
        entry = State(dict(zip(self.routine.inputs, values, strict=True)), self.state.heap)
        pairs = zip(targets, self.routine.outs, strict=False)
        self.calls.append(_Call(entry, {target.variable: out for target, out in pairs if isinstance(target, t.Var)}))
        return self.calls[-1]

    def _translated(self, condition: Term, call: _Call) -> Term | None:
        out_of_reach = any(isinstance(part, t.Old | t.Unresolved) for part in t.walk(condition))
        if out_of_reach or (reads_heap(condition) and not call.current):
            return None
        inputs = {value: variable for variable, value in call.entry.values.items() if isinstance(value, Ref)}
        terms: dict[Variable, Term] = {}
        for local in free_in(condition):
            value = self.state.values.get(local)
            if local in call.outs:
                terms[local] = t.Var(call.outs[local], type=local.type)
            elif isinstance(value, Ref) and value in inputs:
                terms[local] = t.Var(inputs[value], type=local.type)
            elif local in self.state.values and not holds_reference(local.type):
                terms[local] = t.Constant(value, type=local.type)
            else:
                return None
        return substituted(condition, terms)


def _keeps_heap(statement: s.Statement) -> bool:
    if not isinstance(statement, s.Assign | s.Invoke) or not all(isinstance(to, t.Var) for to in statement.targets):
        return False
    return isinstance(statement, s.Assign) or not changes_state(statement.method)


def _may_assign(statement: s.Statement, local: Variable) -> bool:
    for part in t.walk(statement):
        match part:
            case s.Unmodelled():
                return True
            case s.Choose(variables) if local in variables:
                return True
            case s.Assign(targets) | s.Invoke(targets) if any(getattr(to, "variable", None) is local for to in targets):
                return True
    return False
