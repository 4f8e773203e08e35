"""Assertions that lead Dafny through a condition at known values, from the inside out.

Dafny does not evaluate. It unfolds a function only so far, compares collections only when asked to, and instantiates a
quantifier only with terms that it has seen. So the evaluator's way through the condition is written down, one operation
on literals at a time. Dafny proves each of them: a wrong step loses a confirmation and cannot gain one.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from msgspec import Struct, structs

from dfyaudit.confirm.contract import Contract, Inexpressible
from dfyaudit.confirm.literals import Literals, shows_its_type
from dfyaudit.evaluate import Evaluator, Undefined, Unknown
from dfyaudit.evaluate.values import Function, Heap, State, Value, ordered
from dfyaudit.program import terms as t
from dfyaudit.program.declarations import Routine
from dfyaudit.program.terms import Term, Variable
from dfyaudit.program.types import (
    BOOL,
    INT,
    UNDETERMINED,
    Arrow,
    Collection,
    Instantiation,
    Product,
    Type,
    base,
    substitute,
)
from dfyaudit.program.variables import free_in
from dfyaudit.search.reading import holds_reference

_MAX_STEPS = 160
_MAX_VISITS = 6_000
_MAX_INSTANCES = 64
_EVALUATION_STEPS = 30_000
_UNKNOWN = object()
_INFIX = ("+", "-", "*", "in", "!!", "==", "!=", "<", "<=", ">", ">=")


class _Frame(Struct, frozen=True):
    """Where a term is evaluated. `home` is the routine in whose text it is written."""

    values: dict[Variable, Value]
    heap: Heap
    home: Routine
    types: Instantiation = {}

    def binding(self, variables: Sequence[Variable], values: Sequence[Value]) -> _Frame:
        return structs.replace(self, values=self.values | dict(zip(variables, values, strict=True)))


class Steps:
    def __init__(self, contract: Contract, literals: Literals, evaluator: Evaluator, old: Heap) -> None:
        self._contract, self._literals, self._evaluator, self._old = contract, literals, evaluator, old
        self._callable = {function: name for name, function in contract.routine.visible_functions()}
        self._lines: dict[bool, dict[str, None]] = {True: {}, False: {}}
        self._named: dict[tuple[str, Type, bool], str] = {}
        self._called: set[object] = set()
        self._visits = 0

    @property
    def before(self) -> list[str]:
        """Those that speak of the state on entry."""
        return list(self._lines[True])

    @property
    def after(self) -> list[str]:
        return list(self._lines[False])

    def follow(self, term: Term, home: Routine, state: State) -> None:
        """The state is the one on entry if its heap is the `old` one."""
        self._visit(term, _Frame(state.values, state.heap, home))

    def _visit(self, term: Term, frame: _Frame) -> None:
        self._visits += 1
        if self._visits > _MAX_VISITS or sum(map(len, self._lines.values())) > _MAX_STEPS:
            return
        with suppress(Inexpressible):
            for part, where in self._needed_by(term, frame):
                self._visit(part, where)
            if (value := self._value(term, frame)) is not _UNKNOWN:
                self._state(term, value, frame)

    def _needed_by(self, term: Term, frame: _Frame) -> Iterator[tuple[Term, _Frame]]:
        """The parts that decide the term's value."""
        match term:
            case t.Op("&&" | "||" | "==>" as op, (left, right)):
                if self._value(left, frame) is (op == "||"):
                    yield left, frame
                else:
                    yield from ((left, frame), (right, frame))
            case t.If(condition, then, otherwise):
                yield condition, frame
                if (way := self._value(condition, frame)) is not _UNKNOWN:
                    yield then if way else otherwise, frame
            case t.Old(inner):
                yield inner, structs.replace(frame, heap=self._old)
            case t.Let(patterns, values, body):
                yield from ((value, frame) for value in values)
                variables = _bound_by(*patterns)
                if (bound := self._value(structs.replace(term, body=_tuple_of(variables)), frame)) is not _UNKNOWN:
                    yield body, frame.binding(variables, bound)
            case t.Match(subject):
                yield subject, frame
                yield from self._chosen_case(term, frame)
            case t.Quantifier(kind, variables, range, body):
                sought = body if kind == "exists" else t.logic("!", body)
                condition = t.logic("&&", range, sought) if range else sought
                yield from ((condition, where) for where in self._instances(variables, condition, frame))
            case t.Comprehension(variables, range, element, value):
                never = t.logic("&&", range, t.truth(False))
                for where in self._instances(variables, never, frame):
                    yield range, where
                    if self._value(range, where) is True:
                        yield from ((part, where) for part in (element, value) if part)
            case t.Op("seq", (length, t.Lambda(parameters, _, body))):
                yield length, frame
                if (count := self._value(length, frame)) is not _UNKNOWN:
                    yield from ((body, frame.binding(parameters, [i])) for i in _first_indices(count))
            case t.Lambda() | t.LetSuchThat():
                pass
            case _:
                yield from ((part, frame) for part in t.children(term) if isinstance(part, Term))
                if isinstance(term, t.Call):
                    yield from self._unfolding(term, frame)
                elif isinstance(term, t.Op) and term.type == BOOL and _is_on_collections(term):
                    yield from ((probe, frame) for probe in self._probes(term, frame))

    def _chosen_case(self, term: t.Match, frame: _Frame) -> Iterator[tuple[Term, _Frame]]:
        probes = tuple(
            structs.replace(case, value=_tuple_of(_bound_by(case.pattern), t.Constant(number, type=INT)))
            for number, case in enumerate(term.cases)
        )
        if (found := self._value(structs.replace(term, cases=probes), frame)) is not _UNKNOWN:
            case = term.cases[found[-1]]
            yield case.value, frame.binding(_bound_by(case.pattern), found[:-1])

    def _instances(self, variables: tuple[Variable, ...], condition: Term, frame: _Frame) -> list[_Frame]:
        """A binding that meets the condition, or else those that the evaluator ruled out."""
        tried: list[Value] = []
        spy = Variable("spy", Arrow(arguments=(*(variable.type for variable in variables), BOOL)))
        noting = t.Apply(t.var(spy), tuple(map(t.var, variables)), type=BOOL)
        search = t.Quantifier("exists", variables, None, t.logic("&&", noting, condition), type=BOOL)

        def note(*values: Value) -> bool:
            tried.append(values)
            return True

        found = self._value(search, frame.binding([spy], [Function(note)]))
        chosen = tried[-1:] if found is True else tried[:_MAX_INSTANCES] if found is False else []
        return [frame.binding(variables, values) for values in chosen]

    def _unfolding(self, call: t.Call, frame: _Frame) -> Iterator[tuple[Term, _Frame]]:
        function = call.function
        inputs = [*([function.this] if function.this and call.receiver else []), *function.parameters]
        values = tuple(self._value(part, frame) for part in (call.receiver, *call.arguments)[-len(inputs) :] if part)
        key = function, values, id(frame.heap)
        if key in self._called or any(value is _UNKNOWN for value in values) or len(values) != len(inputs):
            return
        self._called.add(key)
        types = {name: substitute(type, frame.types) for name, type in call.instantiation.items()}
        inner = _Frame(dict(zip(inputs, values, strict=True)), frame.heap, function, types)
        yield from ((clause.term, structs.replace(inner, home=clause.home)) for clause in function.requires)
        if isinstance(function.body, Term):
            yield function.body, structs.replace(inner, home=function.body_home)

    def _probes(self, comparison: t.Op, frame: _Frame) -> list[Term]:
        operands = comparison.operands[comparison.op == "in" :]
        if operands[0].type != operands[-1].type and holds_reference(operands[0].type):
            return []  # Dafny refuses to look for an object among those of another class.
        values = [self._value(operand, frame) for operand in operands]
        return [] if any(value is _UNKNOWN for value in values) else list(_telling_apart(values, operands[0].type))

    def _state(self, term: Term, value: Value, frame: _Frame) -> None:
        if (text := self._operation(term, frame)) is None:
            return
        type = substitute(term.type, frame.types)
        if type != BOOL:
            self._add(f"assert {text} == {self._literals.of(value, type)};", frame)
        else:
            self._add(f"assert {text};" if value else f"assert !({text});", frame)

    def _operation(self, term: Term, frame: _Frame) -> str | None:
        """The term with values for its operands, if Dafny has anything to learn from it."""

        def operand(part: Term) -> str:
            return self._operand(self._value(part, frame), substitute(part.type, frame.types), frame)

        match term:
            case t.Call(function, receiver, arguments):
                name = f"{operand(receiver)}.{function.short_name}" if receiver else self._callable.get(function)
                return name and f"{name}({', '.join(map(operand, arguments))})"
            case t.Comprehension() | t.Op("seq"):
                return self._as_written(term, frame)
            case t.Op("index", (subject, *indices)):
                return f"{operand(subject)}[{', '.join(map(operand, indices))}]"
            case t.Op("elements", (array,)):
                return f"{operand(array)}[..]"
            case t.Op("slice", (subject, *bounds)):
                sliced = subject.operands[0] if isinstance(subject, t.Op) and subject.op == "elements" else subject
                # Dafny tells `s[1..]` from `s[1..|s|]`. A bound that was left out has the span of the whole slice.
                low, high = ("" if bound.span == term.span else operand(bound) for bound in bounds)
                return f"{operand(sliced)}[{low}..{high}]"
            case t.Op("update", (subject, index, value)):
                return f"{operand(subject)}[{operand(index)} := {operand(value)}]"
            case t.Op("multiset", (subject,)):
                return f"multiset({operand(subject)})"
            case t.Op("size", (subject,)) if not _is_sequence(subject.type):
                return f"|{operand(subject)}|"
            case t.Op("Keys" | "Values" as op, (subject,)):
                return f"{operand(subject)}.{op}"
            case t.Op(op, (left, right)) if _is_on_collections(term):
                sides = operand(left), operand(right)
                return None if op in ("==", "!=") and sides[0] == sides[1] else f"{sides[0]} {op} {sides[1]}"
        return None

    def _as_written(self, term: Term, frame: _Frame) -> str | None:
        """A term that binds variables is quoted, after a `var` for each variable that it uses."""
        routine, free = self._contract.routine, sorted(free_in(term), key=lambda variable: variable.name)
        movable = frame.home.scope.module is routine.scope.module and frame.home.owner in (None, routine.owner)
        own_this = all(self._literals.of(frame.values[v], v.type) == "this" for v in free if v.name == "this")
        if not movable or not own_this or any(isinstance(part, t.Old) for part in t.walk(term)):
            return None
        bindings = (
            f"var {v.name}: {(type := substitute(v.type, frame.types))} := {self._literals.of(frame.values[v], type)}; "
            for v in free
            if v.name != "this"
        )
        return f"({''.join(bindings)}{term.span.of(frame.home.entry.text)})"

    def _operand(self, value: Value, type: Type, frame: _Frame) -> str:
        if value is _UNKNOWN:
            raise Inexpressible
        text = self._literals.of(value, type)
        if shows_its_type(value, type):
            return f"({text})" if text.startswith("-") or " / " in text else text
        if _is_undetermined(type):
            raise Inexpressible
        if (key := (text, type, frame.heap is self._old)) not in self._named:
            name = self._named[key] = self._contract.unused(f"v{len(self._named) + 1}")
            self._add(f"ghost var {name}: {type} := {text};", frame)
        return self._named[key]

    def _add(self, line: str, frame: _Frame) -> None:
        self._lines[frame.heap is self._old][line] = None

    def _value(self, term: Term, frame: _Frame) -> Value:
        try:
            return self._evaluator.value(term, State(frame.values, frame.heap), self._old, _EVALUATION_STEPS)
        except (Unknown, Undefined, KeyError):  # A result that is left open has no value in the frame.
            return _UNKNOWN


def _bound_by(*patterns: t.Pattern) -> list[Variable]:
    return [part.variable for pattern in patterns for part in t.walk(pattern) if isinstance(part, t.Bind)]


def _tuple_of(variables: Sequence[Variable], *more: Term) -> Term:
    parts = (*map(t.var, variables), *more)
    return t.Op("display", parts, type=Product(arguments=tuple(part.type for part in parts)))


def _first_indices(count: int) -> range:
    return range(min(count, _MAX_INSTANCES))


def _is_sequence(type: Type) -> bool:
    return isinstance(shape := base(type), Collection) and shape.kind == "seq"


def _is_undetermined(type: Type) -> bool:
    return type == UNDETERMINED or any(map(_is_undetermined, type.arguments))


def _is_on_collections(term: t.Op) -> bool:
    return term.op in _INFIX and isinstance(base(term.operands[-1].type), Collection)


def _telling_apart(collections: list[Value], type: Type) -> Iterator[Term]:
    """Terms for the elements that decide a search of one collection, or a comparison of two."""
    shape, first, last = base(type), collections[0], collections[-1]
    if not isinstance(shape, Collection) or (len(collections) == 2 and first == last):
        return
    for collection in collections:
        whole = t.Constant(collection, type=type)
        if shape.kind == "seq":
            indices = (t.Constant(index, type=INT) for index in _first_indices(len(collection)))
            yield from (t.Op("index", (whole, index), type=shape.element) for index in indices)
            continue
        for odd in ordered(key for key in (*first, *last) if _lookup(first, key) != _lookup(last, key))[:1]:
            key = t.Constant(odd, type=shape.element)
            if shape.kind == "multiset" or (isinstance(collection, dict) and odd in collection):
                yield t.Op("index", (whole, key), type=INT if shape.kind == "multiset" else shape.arguments[1])
            else:
                yield t.logic("in", key, whole)


def _lookup(collection: Value, key: Value) -> Value:
    return collection.get(key, _UNKNOWN) if isinstance(collection, dict) else key in collection
