"""Examples in the form that can be checked: an input, and a condition on the result in the routine's own terms."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct, structs

from dfyaudit.evaluate import Evaluator, Undefined, Unknown
from dfyaudit.evaluate.expressions import inputs_of
from dfyaudit.evaluate.guards import free_in, substituted
from dfyaudit.evaluate.values import Heap, Ref, State, Value
from dfyaudit.program import statements as s
from dfyaudit.program import terms as t
from dfyaudit.program.declarations import Routine
from dfyaudit.program.terms import Term, Variable
from dfyaudit.program.types import BOOL, Array, Collection, Parameter, Product, Type, base
from dfyaudit.search.examples import Example
from dfyaudit.search.reading import changes_state, holds_reference, reads_heap
from dfyaudit.syntax import ParseError, parse_expression, tree

EXAMPLE_STEPS = 150_000
_FORMS = "an example is `F(arguments) == value`, `F(arguments) != value` or `F(arguments) ==> condition`"


class Demand(Struct, frozen=True, eq=False):
    example: Example
    entry: State
    condition: Term
    text: str
    """The condition as the user wrote it."""


class BadExample(Exception):
    """The argument says what is wrong with it."""


def demands(routine: Routine, example: Example, evaluator: Evaluator) -> list[Demand]:
    """Raises `BadExample`, or `Unknown` for a sound example that cannot be evaluated."""
    if example.test:
        return _Replay(routine, example, evaluator).demands()
    try:
        return [_from_comment(routine, example, evaluator)]
    except ParseError as error:
        raise BadExample(error.message) from None
    except Undefined as error:
        raise BadExample(f"it {error.what}") from None


def _from_comment(routine: Routine, example: Example, evaluator: Evaluator) -> Demand:
    def value(expression: tree.Expr, type: Type) -> Term:
        return _resolved(routine.resolve_value(expression, _written_as(type)))

    match parse_expression(example.text):
        case tree.Binary("==>", tree.Call() as call, written):
            condition = _resolved(routine.resolve(written))
        case tree.Binary("==" | "!=" | "<==>" as op, tree.Call() as call, written) if routine.outs:
            outs = tuple(_as_sequence(t.var(out)) for out in routine.outs)
            result = (
                outs[0]
                if len(outs) == 1
                else t.Op("display", outs, type=Product(arguments=tuple(o.type for o in outs)))
            )
            expected = evaluator.value(value(written, result.type), steps=EXAMPLE_STEPS)
            condition = t.logic(op, result, t.Constant(expected, type=result.type))
        case tree.Call() as call if [out.type for out in routine.outs] == [BOOL]:
            condition = t.var(routine.outs[0])
        case tree.Unary("!", tree.Call() as call) if [out.type for out in routine.outs] == [BOOL]:
            condition = t.logic("!", t.var(routine.outs[0]))
        case _:
            raise BadExample(
                _FORMS if routine.outs else f"{routine.short_name} returns nothing, so use `==> condition`"
            )
    if (name := getattr(call.callee, "name", None)) != routine.short_name:
        raise BadExample(f"it calls {name}, which is not declared in this file" if name else _FORMS)
    heap: Heap = {}
    written_inputs = _arguments(routine, call)
    values = {
        v: _allocated(evaluator.value(value(e, v.type), steps=EXAMPLE_STEPS), v.type, heap) for v, e in written_inputs
    }
    return Demand(example, State(values, heap), condition, example.text)


def _arguments(routine: Routine, call: tree.Call) -> Iterator[tuple[Variable, tree.Expr]]:
    if routine.this:
        if holds_reference(routine.this.type) or not isinstance(call.callee, tree.Member):
            raise BadExample(f"{routine.short_name} needs a receiver; a class's members get their examples from a test")
        yield routine.this, call.callee.receiver
    formals = routine.syntax.parameters or ()
    given = {argument.name or place: argument.value for place, argument in enumerate(call.arguments)}
    for place, (parameter, formal) in enumerate(zip(routine.parameters, formals, strict=False)):
        if (written := given.pop(place, None) or given.pop(parameter.name, None) or formal.default) is None:
            raise BadExample(f"it gives no value for {parameter.name}")
        yield parameter, written
    if given:
        raise BadExample(f"it has more arguments than {routine.short_name} takes")


def _resolved(term: Term) -> Term:
    for part in t.walk(term):
        if isinstance(part, t.Unresolved):
            raise BadExample(f"it contains {part.reason}")
    return term


def _written_as(type: Type) -> Type | None:
    """A sequence stands for an array, and any type for a type parameter."""
    if isinstance(type, Array):
        written = _written_as(type.element)
        for _ in range(type.dimensions):
            written = written and Collection("seq", arguments=(written,))
        return written
    return None if _is_generic(type) else type


def _is_generic(type: Type) -> bool:
    return isinstance(type, Parameter) or any(map(_is_generic, type.arguments))


def _as_sequence(term: Term) -> Term:
    shape = base(term.type)
    if isinstance(shape, Array) and shape.dimensions == 1:
        return t.Op("elements", (term,), type=Collection("seq", arguments=shape.arguments))
    return term


def _allocated(value: Value, type: Type, heap: Heap) -> Value:
    if not isinstance(type, Array) or value is None:
        return value
    cells, shape = [value], []
    for _ in range(type.dimensions):
        if not all(isinstance(row, tuple) for row in cells) or len(set(map(len, cells))) > 1:
            raise BadExample(f"it gives something else where an {type} is expected")
        shape.append(len(cells[0]) if cells else 0)
        cells = [cell for row in cells for cell in row]
    cells = [_allocated(cell, type.element, heap) for cell in cells]
    heap[ref := Ref(len(heap), structs.replace(type, nullable=False), tuple(shape))] = cells
    return ref


class _Call(Struct):
    """A call that the test has made, and what the test's variables are called inside the routine."""

    entry: State
    outs: dict[Variable, Variable]
    current: bool = True
    """Nothing has changed the heap since."""


class _Replay:
    """Steps through a test, and hands each `expect` or `assert` to the call whose results it is about."""

    def __init__(self, routine: Routine, example: Example, evaluator: Evaluator) -> None:
        assert example.test is not None
        self.routine, self.example, self.test, self.evaluator = routine, example, example.test, evaluator
        self.state = State({})
        self.calls: list[_Call] = []
        self.checks: dict[int, list[tuple[Term, Term]]] = {}

    def demands(self) -> list[Demand]:
        if self.routine not in self.test.uses or not isinstance(self.test.body, s.Block):
            return []
        for statement in _straightened(self.test.body):
            if isinstance(statement, s.Check):
                for part in t.operands_of("&&", statement.condition) if statement.keyword != "assume" else ():
                    self._check(part)
            else:
                self._step(statement)
        text = self.test.entry.text
        return [
            Demand(
                self.example,
                self.calls[number].entry,
                t.conjunction([own for own, _ in checks]),
                " && ".join(" ".join(written.span.of(text).split()) for _, written in checks),
            )
            for number, checks in self.checks.items()
        ]

    def _step(self, statement: s.Statement) -> None:
        assigned = {part.variable for part in getattr(statement, "targets", ()) if isinstance(part, t.Var)}
        quiet = isinstance(statement, s.Invoke) and not changes_state(statement.method)
        quiet |= isinstance(statement, s.Assign) and len(assigned) == len(statement.targets)
        for call in self.calls:
            call.current &= quiet
            call.outs = {local: out for local, out in call.outs.items() if not _may_assign(statement, local)}
        match statement:
            case s.Invoke(targets, method, receiver, arguments) if method is self.routine:
                self._note(receiver, arguments, dict(zip(targets, method.outs, strict=False)))
            case s.Assign((target,), (t.Call(function, receiver, arguments),)) if function is self.routine:
                self._note(receiver, arguments, {target: function.outs[0]})
        # What the routine returns is the very thing under test, so it is run only if the test goes on to use it.
        lazily = (
            bool(self.calls) and not changes_state(self.routine) and assigned and assigned == set(self.calls[-1].outs)
        )
        after = self.evaluator.execute(statement, self.state, 2_000 if lazily else EXAMPLE_STEPS)
        known = {
            v: value
            for v, value in self.state.values.items()
            if v not in assigned and (quiet or not holds_reference(v.type))
        }
        self.state = after or State(
            known if quiet or assigned or isinstance(statement, s.Invoke) else {}, self.state.heap
        )

    def _note(self, receiver: Term | None, arguments: tuple[Term, ...], targets: dict[Term, Variable]) -> bool:
        try:
            values = [self.evaluator.value(a, self.state, steps=EXAMPLE_STEPS) for a in (receiver, *arguments) if a]
        except (Unknown, Undefined):
            return False
        outs = {target.variable: out for target, out in targets.items() if isinstance(target, t.Var)}
        self.calls.append(_Call(State(dict(zip(inputs_of(self.routine), values, strict=True)), self.state.heap), outs))
        return True

    def _check(self, written: Term) -> None:
        condition, mentioned = written, free_in(written)
        about = [number for number, call in enumerate(self.calls) if not mentioned.isdisjoint(call.outs)]
        direct = [part for part in t.walk(written) if isinstance(part, t.Call) and part.function is self.routine]
        if not about and len(direct) == 1 and not reads_heap(direct[0]) and free_in(direct[0]) <= self._literals():
            result = Variable("result", direct[0].type)
            if self._note(direct[0].receiver, direct[0].arguments, {t.var(result): self.routine.outs[0]}):
                condition = t.rewrite(written, lambda part: t.var(result) if part is direct[0] else None)
                about = [len(self.calls) - 1]
        elif not about and self.calls and changes_state(self.routine) and reads_heap(written):
            about = [len(self.calls) - 1]
        if len(about) == 1 and (own := self._translated(condition, self.calls[about[0]])):
            self.checks.setdefault(about[0], []).append((own, written))

    def _literals(self) -> set[Variable]:
        """The test's variables that do not hold what some method returned."""
        assert self.test.body is not None
        invoked = [part for part in t.walk(self.test.body) if isinstance(part, s.Invoke)]
        return set(self.state.values).difference(
            v for invoke in invoked for target in invoke.targets for v in free_in(target)
        )

    def _translated(self, condition: Term, call: _Call) -> Term | None:
        if (reads_heap(condition) and not call.current) or any(
            isinstance(part, t.Old | t.Unresolved) for part in t.walk(condition)
        ):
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


def _straightened(block: s.Block) -> Iterator[s.Statement]:
    for statement in block.statements:
        if isinstance(statement, s.Block):
            yield from _straightened(statement)
        else:
            yield statement
