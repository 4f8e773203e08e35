"""Compiles statements to closures. One returns None to go on, or the `Jump` or `Return` that is under way."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from itertools import count, product

from dfyaudit.evaluate.binders import collector
from dfyaudit.evaluate.choices import choices, havoc
from dfyaudit.evaluate.expressions import Expressions, failing, is_dispatched, override
from dfyaudit.evaluate.heaps import cell_number
from dfyaudit.evaluate.machine import MAX_DEPTH, Code, Exhausted, Scope, Undefined, Unknown
from dfyaudit.evaluate.values import UNSET, Ref, Value, copied
from dfyaudit.program import statements as s
from dfyaudit.program import terms as t
from dfyaudit.program.declarations import Routine
from dfyaudit.program.terms import Term, Variable
from dfyaudit.program.types import Array, Instantiation, Reference, Type, base, owner_arguments, substitute

Slot = tuple[Value, Value]
"""Where an assignment goes: a scope, an array's cells or an object's fields, and the key in it."""

_STEPS_PER_CHECK = 600


class Bodies:
    def __init__(self, expressions: Expressions) -> None:
        self.expressions, self.machine = expressions, expressions.machine
        self._compiled: dict[Routine, Code] = {}

    def body(self, routine: Routine) -> Code:
        if routine not in self._compiled:
            missing = failing(f"the bodyless {routine.kind} {routine.short_name}")
            self._compiled[routine] = self.compile(routine.body) if isinstance(routine.body, s.Block) else missing
        return self._compiled[routine]

    def compile(self, statement: s.Statement) -> Code:
        if _only_proves(statement):
            return self._proof(lambda: self._translate(statement))
        return self._translate(statement)

    def _translate(self, statement: s.Statement) -> Code:
        match statement:
            case s.Block(statements):
                return _sequence([(self.compile(inner), inner) for inner in statements])
            case s.Assign():
                return self._assign(statement)
            case s.Destructure(pattern, value):
                return self.expressions.switch(value, [(pattern, lambda scope: None)])
            case s.Invoke():
                return self._invoke(statement)
            case s.Choose(variables, condition, assumed):
                return self._choose(variables, condition, assumed)
            case s.Check("assert", condition):
                return self._assertion(condition, "this assertion")
            case s.Check(_, condition):
                return self.expressions.assumption(condition)
            case s.Branch(arms, otherwise):
                return self._branch(arms, otherwise)
            case s.Switch(subject, cases):
                return self.expressions.switch(subject, [(case.pattern, self.compile(case.body)) for case in cases])
            case s.Loop():
                return self._while(statement)
            case s.For():
                return self._for(statement)
            case s.Forall():
                return self._forall(statement)
            case s.Labeled(label, body):
                return self._labeled(label, self.compile(body))
            case s.Unmodelled(reason):
                return failing(reason)
        return lambda scope: statement

    def _proof(self, translate: Callable[[], Code]) -> Code:
        """Proof steps change nothing, so they run only in the body under test, and only on spare steps."""
        machine, code = self.machine, None

        def proof(scope: Scope) -> None:
            nonlocal code
            if machine.depth or machine.steering or not (machine.spare > 0 or machine.careful):
                return
            code = code or translate()
            fuel, machine.fuel = machine.fuel, _STEPS_PER_CHECK
            try:
                code(scope)
            except Unknown:
                pass
            finally:
                machine.spare -= _STEPS_PER_CHECK - machine.fuel + 2
                machine.fuel = fuel

        return proof

    def _assertion(self, condition: Term, name: str) -> Code:
        test = self.expressions.compile(condition)

        def check(scope: Scope) -> None:
            if not test(scope):
                raise Undefined(f"breaks {name}", condition.span)

        return check

    def _invariants(self, invariants: tuple[Term, ...]) -> list[Code]:
        return [self._proof(partial(self._assertion, invariant, "this invariant")) for invariant in invariants]

    def _assign(self, statement: s.Assign) -> Code:
        slots = [self._slot(target) for target in statement.targets]
        values = [self._value(value) for value in statement.values]
        match statement.targets, statement.values:
            case [t.Var(variable)], [value] if not (variable.ghost or isinstance(value, s.Havoc)):
                code = values[0]

                def assign_one(scope: Scope) -> None:
                    scope[variable] = code(scope)

                return assign_one
        ghost = all(map(_is_ghost, statement.targets))

        def assign(scope: Scope) -> None:
            places = [slot(scope) for slot in slots]
            try:
                results = [code(scope) for code in values]
            except Unknown:
                if not ghost:
                    raise
                results = [UNSET] * len(places)
            for place, result in zip(places, results, strict=True):
                _store(place, result)

        return assign

    def _slot(self, target: Term) -> Callable[[Scope], Slot]:
        match target:
            case t.Var(variable):
                return lambda scope: (scope, variable)
            case t.Read(receiver, field):
                code = self.expressions.compile(receiver)
                return lambda scope: (self.machine.contents(code(scope)), field)
            case t.Op("index", (array, *indices)):
                code, where = self.expressions.compile(array), self.expressions.compile_all(indices)
                return lambda scope: (self.machine.contents(ref := code(scope)), cell_number(ref, where(scope)))
        return failing(target.reason if isinstance(target, t.Unresolved) else "an unusual assignment")

    def _value(self, term: Term) -> Code:
        shape = base(term.type)
        match term:
            case s.Havoc(written):
                return havoc(self.expressions, term) if written else lambda scope: UNSET
            case s.NewArray() if isinstance(shape, Array):
                return self._new_array(term, shape)
            case s.NewObject(constructor, arguments, instantiation) if isinstance(shape, Reference):
                values = self.expressions.compile_all(arguments)
                initialize = self._caller(constructor) if constructor else None

                def new(scope: Scope) -> Value:
                    given, ref = values(scope), self.machine.allocate(shape)
                    if initialize:
                        initialize((ref, *given), instantiation)
                    return ref

                return new
        return self.expressions.compile(term)

    def _new_array(self, term: s.NewArray, type: Array) -> Code:
        sizes = self.expressions.compile_all(term.sizes)
        items = self.expressions.compile_all(term.items) if term.items is not None else None
        initializer = self.expressions.compile(term.initializer) if term.initializer else None

        def new(scope: Scope) -> Value:
            if min(shape := sizes(scope)) < 0:
                raise Undefined("allocates an array of negative length", term.span)
            cells = self.machine.contents(ref := self.machine.allocate(type, shape))
            if items:
                if len(given := items(scope)) != len(cells):
                    raise Undefined("gives an array the wrong number of elements", term.span)
                cells[:] = given
            elif initializer and cells:
                self.machine.spend(len(cells))
                function = initializer(scope)
                cells[:] = [function.apply(*indices) for indices in product(*map(range, shape))]
            return ref

        return new

    def _invoke(self, statement: s.Invoke) -> Code:
        method, receiver = statement.method, statement.receiver
        arguments = self.expressions.compile_all((receiver, *statement.arguments) if receiver else statement.arguments)
        slots, call = [self._slot(target) for target in statement.targets], self._caller(method)

        def invoke(scope: Scope) -> None:
            places = [slot(scope) for slot in slots]
            outs = call(arguments(scope), statement.instantiation)
            for place, out in zip(places, method.outs, strict=False):
                _store(place, outs.get(out, UNSET))

        return invoke

    def _caller(self, method: Routine) -> Callable[[tuple[Value, ...], Instantiation], Scope]:
        machine, admits = self.machine, self.expressions.precondition(method)
        dispatched, generic_owner = is_dispatched(method), method.owner and method.owner.type_parameters
        promise = self.expressions.assumption(t.conjunction([clause.term for clause in method.ensures]))
        two_state = cache(lambda: _looks_back(method))

        def call(values: tuple[Value, ...], instantiation: Instantiation) -> Scope:
            if admits and not machine.depth and not admits(values):
                raise Undefined(f"calls {method.short_name} outside its precondition")
            if dispatched and isinstance(target := override(method, values[0]), Routine) and target is not method:
                passed = zip(
                    target.type_parameters, map(instantiation.__getitem__, method.type_parameters), strict=False
                )
                outs = self._caller(target)(values, dict(passed))
                return Scope({own: outs[its] for own, its in zip(method.outs, target.outs, strict=True)})
            machine.spend(3)
            if machine.depth > MAX_DEPTH:
                raise Exhausted("the step budget")
            scope, old, types = Scope(zip(method.inputs, values, strict=True)), machine.old, machine.types
            if instantiation or types or generic_owner:
                given = {name: substitute(type, types) for name, type in instantiation.items()}
                machine.types = given | receiver_types(method, scope)
            if machine.careful or two_state():
                machine.old = copied(machine.heap)
            machine.depth += 1
            try:
                if method.kind != "lemma" or (method.outs and method.body):
                    self.body(method)(scope)
                if machine.careful and machine.depth == 1:
                    promise(scope)
            except Undefined:
                raise Unknown(f"a failure inside {method.short_name}") from None
            finally:
                machine.depth -= 1
                machine.old, machine.types = old, types
            return scope

        return call

    def _choose(self, variables: tuple[Variable, ...], condition: Term, assumed: bool) -> Code:
        options = choices(self.expressions, variables, condition)

        def choose(scope: Scope) -> None:
            if not (found := options(scope)):
                if assumed:
                    self.machine.discard()
                raise Undefined("chooses a value where there is none", condition.span)
            scope.update(zip(variables, self.machine.choose(found), strict=True))

        return choose

    def _guard(self, arm: s.Arm) -> Code:
        if isinstance(arm.guard, s.Havoc):
            return lambda scope: self.machine.choose((False, True))
        if not arm.variables:
            return self.expressions.compile(arm.guard)
        options = choices(self.expressions, arm.variables, arm.guard)

        def binds(scope: Scope) -> bool:
            if found := options(scope):
                scope.update(zip(arm.variables, self.machine.choose(found), strict=True))
            return bool(found)

        return binds

    def _open_arm(self, arms: tuple[s.Arm, ...]) -> Callable[[Scope], Code | None]:
        """Picks the body of an arm whose guard holds."""
        compiled = [(self._guard(arm), self.compile(arm.body)) for arm in arms]
        if len(compiled) == 1:
            ((guard, body),) = compiled
            return lambda scope: body if guard(scope) else None
        return lambda scope: self.machine.choose([body for guard, body in compiled if guard(scope)] or [None])

    def _branch(self, arms: tuple[s.Arm, ...], otherwise: s.Block | None) -> Code:
        def stuck(scope: Scope) -> None:
            raise Undefined("reaches an if with no case that applies")

        open_arm, fallback = self._open_arm(arms), self.compile(otherwise) if otherwise else stuck
        return lambda scope: (open_arm(scope) or fallback)(scope)

    def _while(self, loop: s.Loop) -> Code:
        machine, open_arm, invariants = self.machine, self._open_arm(loop.arms), self._invariants(loop.invariants)

        def repeat(scope: Scope) -> Value:
            while True:
                machine.spend(2)
                for invariant in invariants if machine.spare > 0 or machine.careful else ():
                    invariant(scope)
                if (body := open_arm(scope)) is None:
                    return None
                if (jump := body(scope)) and not _is(jump, "continue", loop.label):
                    return None if _is(jump, "break", loop.label) else jump

        return repeat

    def _for(self, loop: s.For) -> Code:
        machine, body, invariants = self.machine, self.compile(loop.body), self._invariants(loop.invariants)
        first, last = self.expressions.compile(loop.first), loop.last and self.expressions.compile(loop.last)
        step = 1 if loop.upward else -1

        def repeat(scope: Scope) -> Value:
            start, end = first(scope), last(scope) if last else None
            if end is not None and (end - start) * step < 0:
                raise Undefined("starts a for loop past its end", loop.first.span)
            for scope[loop.variable] in count(start, step):
                machine.spend(2)
                for invariant in invariants if machine.spare > 0 or machine.careful else ():
                    invariant(scope)
                if scope[loop.variable] == end:
                    break
                if not loop.upward:
                    scope[loop.variable] -= 1
                if (jump := body(scope)) and not _is(jump, "continue", loop.label):
                    return None if _is(jump, "break", loop.label) else jump
            return None

        return repeat

    def _forall(self, statement: s.Forall) -> Code:
        slot, value = self._slot(statement.target), self._value(statement.value)
        collect = collector(self.expressions, statement.variables, statement.range, lambda at: (slot(at), value(at)))

        def forall(scope: Scope) -> None:
            for place, result in collect(scope, []):
                _store(place, result)

        return forall

    def _labeled(self, label: str, body: Code) -> Code:
        def labeled(scope: Scope) -> Value:
            if not self.machine.depth:
                self.machine.labels[label] = copied(self.machine.heap)
            jump = body(scope)
            return None if _is(jump, "break", label) else jump

        return labeled


def receiver_types(routine: Routine, scope: Scope) -> dict[str, Type]:
    """The type arguments that the routine's object was allocated with."""
    receiver = scope.get(routine.this) if routine.this else None
    return owner_arguments(receiver.type, routine) if isinstance(receiver, Ref) else {}


def _sequence(steps: list[tuple[Code, s.Statement]]) -> Code:
    def sequence(scope: Scope) -> Value:
        for code, statement in steps:
            try:
                if jump := code(scope):
                    return jump
            except Undefined as undefined:
                undefined.span = undefined.span or statement.span
                raise
        return None

    return sequence


def _store(slot: Slot, value: Value) -> None:
    holder, key = slot
    if value is UNSET and isinstance(holder, dict):
        holder.pop(key, None)
    else:
        holder[key] = value


def _is(jump: Value, keyword: str, label: str) -> bool:
    return isinstance(jump, s.Jump) and jump.keyword == keyword and jump.label == label


def _is_ghost(target: Term) -> bool:
    return (isinstance(target, t.Var) and target.variable.ghost) or (isinstance(target, t.Read) and target.field.ghost)


def _only_proves(statement: s.Statement) -> bool:
    match statement:
        case s.Check(keyword):
            return keyword == "assert"
        case s.Invoke(targets, method):
            return method.kind == "lemma" and not targets
        case s.Branch(arms, otherwise):
            blocks = [arm.body for arm in arms] + ([otherwise] if otherwise else [])
            return all(_only_proves(inner) for block in blocks for inner in block.statements)
    return False


def _looks_back(method: Routine) -> bool:
    """Whether running the body needs the heap as it was on entry."""
    pending: list[t.Part] = [method.body] if method.body else []
    for part in pending:
        match part:
            case t.Old() | t.Unchanged() | t.Op("fresh") | t.Call(Routine(is_twostate=True)):
                return True
        if isinstance(part, s.Loop | s.For):
            pending += (child for child in t.children(part) if child not in part.invariants)
        elif not (isinstance(part, s.Statement) and _only_proves(part)):
            pending += t.children(part)
    return False
