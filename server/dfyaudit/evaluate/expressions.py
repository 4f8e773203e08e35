"""Compiles terms to closures. Logic is three-valued: `false && unknown` is false from either side."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import NoReturn

from dfyaudit.evaluate import binders, heaps
from dfyaudit.evaluate.machine import MAX_DEPTH, Code, Exhausted, Machine, Scope, Undefined, Unknown, sized
from dfyaudit.evaluate.membership import Membership
from dfyaudit.evaluate.operators import Operation, operation
from dfyaudit.evaluate.values import Function, Record, Ref, Value, sorts_in
from dfyaudit.program import terms as t
from dfyaudit.program.declarations import Const, Declaration, Routine
from dfyaudit.program.terms import Term
from dfyaudit.program.types import Array, Basic, BitVector, Collection, Datatype, Product, Reference, base, is_open

Matcher = Callable[[Value, Scope], bool]
Callee = Callable[[tuple[Value, ...]], Value]


class Expressions:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.membership = Membership(machine, self.compile)
        self._compiled: dict[Term, Code] = {}
        self._callees: dict[Routine, Callee] = {}

    def compile(self, term: Term) -> Code:
        if (code := self._compiled.get(term)) is None:
            try:
                code = self._translate(term)
                if _can_multiply(term):
                    code = self._paid_for(code)
            except Unknown as unknown:
                code = failing(str(unknown))
            self._compiled[term] = code
        return code

    def compile_all(self, terms: Sequence[Term]) -> Callable[[Scope], tuple[Value, ...]]:
        match [self.compile(term) for term in terms]:
            case [a]:
                return lambda scope: (a(scope),)
            case [a, b]:
                return lambda scope: (a(scope), b(scope))
            case codes:
                return lambda scope: tuple([code(scope) for code in codes])

    def _paid_for(self, code: Code) -> Code:
        built = self.machine.built
        return lambda scope: built(code(scope))

    def _translate(self, term: Term) -> Code:
        match term:
            case t.Var(variable):
                return itemgetter(variable)
            case t.Constant(value):
                return lambda scope: value
            case t.Op():
                return self._operation(term)
            case t.Call():
                return self._call(term)
            case t.If(condition, then, otherwise):
                test, yes, no = self.compile(condition), self.compile(then), self.compile(otherwise)
                return lambda scope: yes(scope) if test(scope) else no(scope)
            case t.Quantifier():
                return binders.quantifier(self, term)
            case t.Comprehension():
                return binders.comprehension(self, term)
            case t.LetSuchThat():
                return binders.such_that(self, term)
            case t.Let(patterns, values, body):
                return self._let(patterns, values, body)
            case t.Match(subject, cases):
                return self.switch(subject, [(case.pattern, self.compile(case.value)) for case in cases])
            case t.Construct(constructor, arguments):
                fields = self.compile_all(arguments)
                return lambda scope: Record(constructor, fields(scope))
            case t.IsConstructor(subject, constructor):
                record = self.compile(subject)
                return lambda scope: record(scope).constructor is constructor
            case t.Destruct(subject, name):
                record = self.compile(subject)
                return lambda scope: (found := record(scope)).fields[_position(found, name, term)]
            case t.Rebuild():
                return self._rebuild(term)
            case t.Lambda():
                return self._lambda(term)
            case t.Apply():
                return self._apply(term)
            case t.ConstRead(receiver, const):
                return self._const(receiver, const)
            case t.TypeTest(subject, tested):
                operand = self.compile(subject)
                return lambda scope: self.membership.is_instance(operand(scope), tested)
            case t.Guarded(keyword, condition, body):
                return self.compile(body) if keyword == "assert" else self._assuming(condition, body)
            case t.Read() | t.Old() | t.Unchanged():
                return heaps.compile(self, term)
            case t.Unresolved(reason):
                raise Unknown(reason)
        raise Unknown(f"a {type(term).__name__} in an expression")

    def _operation(self, term: t.Op) -> Code:
        codes = [self.compile(operand) for operand in term.operands]
        if term.op in ("&&", "||", "==>"):
            return _connective(codes[0], codes[1], stops_at=term.op == "||", gives=term.op != "&&")
        on_array = term.op in ("index", "elements", "Length") and isinstance(base(term.operands[0].type), Array)
        if on_array or term.op in ("fresh", "allocated"):
            return heaps.compile(self, term)
        if term.op == "multiset":
            codes = [self._paid_for(codes[0])]
        apply: Operation = self._tabulate if term.op == "seq" else operation(term)
        if term.op == "as" and term.type != base(term.type):
            apply = self.membership.checked(apply, term.type)
        match codes, term.operands:
            case [a], _:
                return lambda scope: apply(a(scope))
            case [a, _], [_, t.Constant(value)]:
                return lambda scope: apply(a(scope), value)
            case [a, b], _:
                return lambda scope: apply(a(scope), b(scope))
        return lambda scope: apply(*[code(scope) for code in codes])

    def _tabulate(self, length: int, function: Function) -> Value:
        if length < 0:
            raise Undefined("builds a sequence of negative length")
        self.machine.spend(sized(length))
        return tuple([function.apply(i) for i in range(length)])

    def _call(self, term: t.Call) -> Code:
        function, machine, span = term.function, self.machine, term.span
        arguments = self.compile_all((term.receiver, *term.arguments) if term.receiver else term.arguments)
        callee = self._callee(function)
        admits = self.precondition(function)

        def call(scope: Scope) -> Value:
            values = arguments(scope)
            # Inside a function, a precondition that fails is that function's own fault, and Dafny reports it there.
            if admits and not machine.depth and not admits(values):
                raise Undefined(f"calls {function.short_name} outside its precondition", span)
            return callee(values)

        return call

    def precondition(self, routine: Routine) -> Callable[[tuple[Value, ...]], bool] | None:
        """False for arguments that are known to break the `requires` or the parameters' types."""
        variables = routine.inputs
        narrow = [variable for variable in variables if variable.type != base(variable.type)]
        if not routine.requires and not narrow:
            return None
        machine, requires = self.machine, t.conjunction([clause.term for clause in routine.requires])

        def admits(values: tuple[Value, ...]) -> bool:
            scope = Scope(zip(variables, values, strict=True))
            machine.depth += 1
            try:
                typed = all(self.membership.contains(variable.type, scope[variable]) for variable in narrow)
                return typed and bool(self.compile(requires)(scope))
            except (Unknown, Undefined):
                return True
            finally:
                machine.depth -= 1

        return admits

    def _callee(self, function: Routine) -> Callee:
        if function in self._callees:
            return self._callees[function]
        machine, variables = self.machine, function.inputs
        memo: dict[tuple[Value, ...], Value] = {}
        pure = not function.reads and not function.is_twostate
        generic = any(is_open(out.type) for out in function.outs)
        dispatched = is_dispatched(function)
        body: Code | None = None

        def callee(values: tuple[Value, ...]) -> Value:
            nonlocal body
            machine.fuel -= 2
            key = (values, sorts_in(values)) if generic and pure else values
            if pure and (known := memo.get(key)) is not None:
                return known
            if dispatched and isinstance(target := override(function, values[0]), Routine) and target is not function:
                return self._callee(target)(values)
            if machine.fuel < 0 or machine.depth > MAX_DEPTH:
                raise Exhausted("the step budget")
            body = body or self._definition(function)
            looks = machine.looks
            machine.depth += 1
            try:
                value = body(Scope(zip(variables, values, strict=True)))
            except Undefined:
                raise Unknown(f"a failure inside {function.short_name}") from None
            finally:
                machine.depth -= 1
            if pure and machine.looks == looks and not machine.tainted:
                memo[key] = value
            return value

        self._callees[function] = callee
        return callee

    def _definition(self, function: Routine) -> Code:
        if not isinstance(function.body, Term):
            return failing(f"the bodyless function {function.short_name}")
        if function.is_extreme:
            return failing(f"the extreme predicate {function.short_name}")
        return self.compile(function.body)

    def _const(self, receiver: Term | None, const: Const) -> Code:
        if const.value is None:
            raise Unknown(f"the constant {const.short_name}, which has no value")
        value, owner = const.value, self.compile(receiver) if receiver else None

        def read(scope: Scope) -> Value:
            self.machine.spend()
            return self.compile(value)(Scope({const.this: owner(scope)} if const.this and owner else {}))

        return read

    def _lambda(self, term: t.Lambda) -> Code:
        body, requires = self.compile(term.body), self.compile(term.requires) if term.requires else None

        def close(scope: Scope) -> Function:
            captured = Scope(scope)

            def bound(code: Code) -> Callable[..., Value]:
                return lambda *values: code(Scope({**captured, **dict(zip(term.parameters, values, strict=True))}))

            return Function(bound(body), bound(requires) if requires else None)

        return close

    def _apply(self, term: t.Apply) -> Code:
        callee, arguments = self.compile(term.function), self.compile_all(term.arguments)

        def apply(scope: Scope) -> Value:
            self.machine.spend(2)
            function, values = callee(scope), arguments(scope)
            admitted = function.requires is None or function.requires(*values)
            if term.precondition:
                # A lambda that stands for a named function does not spell out that function's precondition.
                if admitted and function.text is None:
                    raise Unknown("the precondition of a function value")
                return admitted
            if not admitted:
                raise Undefined("applies a function outside its precondition", term.span)
            return function.apply(*values)

        return apply

    def _rebuild(self, term: t.Rebuild) -> Code:
        subject, values = self.compile(term.subject), self.compile_all(term.values)

        def rebuild(scope: Scope) -> Record:
            fields = list((record := subject(scope)).fields)
            for name, value in zip(term.names, values(scope), strict=True):
                fields[_position(record, name, term)] = value
            return Record(record.constructor, tuple(fields))

        return rebuild

    def _assuming(self, condition: Term, body: Term) -> Code:
        assume, rest = self.assumption(condition), self.compile(body)
        return lambda scope: assume(scope) or rest(scope)

    def assumption(self, condition: Term) -> Callable[[Scope], None]:
        test = self.compile(condition)

        def assume(scope: Scope) -> None:
            try:
                holds = test(scope)
            except (Unknown, Undefined):
                self.machine.tainted = holds = True
            if not holds:
                self.machine.discard()

        return assume

    def _let(self, patterns: tuple[t.Pattern, ...], values: tuple[Term, ...], body: Term) -> Code:
        matchers, codes, rest = [self.matcher(p) for p in patterns], self.compile_all(values), self.compile(body)

        def let(scope: Scope) -> Value:
            for matches, value in zip(matchers, codes(scope), strict=True):
                if not matches(value, scope):
                    raise Undefined("binds a value that does not fit its pattern")
            return rest(scope)

        return let

    def switch(self, subject: Term, cases: list[tuple[t.Pattern, Code]]) -> Code:
        code, arms = self.compile(subject), [(self.matcher(pattern), arm) for pattern, arm in cases]

        def switch(scope: Scope) -> Value:
            value = code(scope)
            for matches, arm in arms:
                if matches(value, scope):
                    return arm(scope)
            raise Undefined("reaches a match that has no case for the value", subject.span)

        return switch

    def matcher(self, pattern: t.Pattern) -> Matcher:
        match pattern:
            case t.Bind(variable):

                def bind(value: Value, scope: Scope) -> bool:
                    scope[variable] = value
                    return True

                return bind
            case t.Equals(literal):
                code = self.compile(literal)
                return lambda value, scope: bool(value == code(scope))
            case t.Either(choices):
                options = [self.matcher(choice) for choice in choices]
                return lambda value, scope: any(matches(value, scope) for matches in options)
        assert isinstance(pattern, t.Shape)
        constructor, inner = pattern.constructor, [self.matcher(field) for field in pattern.fields]

        def fits(value: Value, scope: Scope) -> bool:
            if constructor and value.constructor is not constructor:
                return False
            fields = value.fields if constructor else value
            return all(matches(field, scope) for matches, field in zip(inner, fields, strict=True))

        return fits


def is_dispatched(member: Routine) -> bool:
    return member.this is not None and member.owner is not None and member.owner.kind == "trait"


def override(member: Routine, receiver: Value) -> Declaration:
    """The member that a call on this receiver runs."""
    if isinstance(receiver, Record):
        return receiver.constructor.datatype.members.get(member.short_name, member)
    if isinstance(receiver, Ref) and isinstance(receiver.type, Reference) and receiver.type.definition:
        return receiver.type.definition.members.get(member.short_name, member)
    raise Unknown(f"a call of the trait member {member.short_name}")


def failing(reason: str) -> Code:
    def fail(scope: Scope) -> NoReturn:
        raise Unknown(reason)

    return fail


def _can_multiply(term: Term) -> bool:
    """Whether the term builds a value that may be much larger than each of its operands, or copies a large one."""
    match term:
        case t.Op("display", parts) | t.Construct(_, parts):
            return sum(not isinstance(base(part.type), Basic | BitVector | Array | Reference) for part in parts) > 1
        case t.Op("+" | "update" | "seq" | "elements") | t.Comprehension() | t.Rebuild():
            return isinstance(base(term.type), Collection | Datatype | Product)
    return False


def _connective(left: Code, right: Code, stops_at: bool, gives: bool) -> Code:
    def connective(scope: Scope) -> Value:
        try:
            if left(scope) == stops_at:
                return gives
        except Unknown:
            try:
                if right(scope) == gives:
                    return gives
            except Undefined:
                pass
            raise
        return right(scope)

    return connective


def _position(record: Record, name: str, term: Term) -> int:
    for position, field in enumerate(record.constructor.fields):
        if field.name == name:
            return position
    raise Undefined(f"asks {record.constructor.name} for its {name}", term.span)
