"""The trivial programs: each out is a constant or an argument, and nothing else changes."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, product

from msgspec import Struct, structs

from dfyaudit.evaluate import Unknown
from dfyaudit.evaluate.anatomy import plainest
from dfyaudit.evaluate.spelling import spell
from dfyaudit.evaluate.values import Record, Ref, State, Value
from dfyaudit.program import statements as s
from dfyaudit.program import terms as t
from dfyaudit.program.terms import Term, Variable
from dfyaudit.program.types import BOOL, INT, Abstract, Array, Collection, Datatype, Parameter, Type, base, field_types
from dfyaudit.search.study import Study, Trial
from dfyaudit.search.variants import Pool

_MAX_PROGRAMS = 60


class Trivial(Struct, frozen=True, eq=False):
    values: dict[Variable, Term]
    texts: tuple[str, ...]

    def __str__(self) -> str:
        names = ", ".join(out.name for out in self.values)
        return f"{names} := {', '.join(self.texts)};" if self.values else ""

    def result(self, trial: Trial) -> State:
        values: dict[Variable, Value] = {}
        heap = trial.entry.heap
        for out, term in self.values.items():
            match term:
                case t.Constant(value):
                    values[out] = value
                case s.NewArray(type=Array() as type):
                    values[out] = Ref(len(heap), type, (0,))
                    heap = {**heap, values[out]: []}
                case _:
                    values[out] = trial.study.evaluator.value(term, trial.entry)
        return State(values, heap)

    def is_accepted(self, first: Trial, others: list[Trial]) -> bool:
        """Surely on the first input, and for all we can tell on the others."""
        verdicts = (trial.accepts(self.result(trial)) for trial in reversed(others))
        return bool(first.accepts(self.result(first))) and False not in verdicts

    def is_proved(self, study: Study) -> bool:
        """That it meets the contract on every input, given that it `is_accepted`."""
        if not study.inputs.variables:
            return True
        facts = [fact for out, term in self.values.items() for fact in _facts(t.var(out), term)]
        return study.proves(t.conjunction(study.ensures), *facts, idle=True)

    def is_the_body(self, study: Study, trials: list[Trial]) -> bool:
        body = study.routine.body
        if body is None or not all(map(_computes_nothing, t.walk(body))):
            return False
        return all(trial.result and not trial.differ(trial.result, self.result(trial)) for trial in trials)


def trivial_programs(study: Study) -> list[Trivial]:
    if study.routine.kind == "constructor":
        return []
    outs = study.routine.outs
    options = [list(_options(study, out.type)) for out in outs]
    if len(outs) > 2:
        options = [each[:3] for each in options]
    return [
        Trivial({out: term for out, (term, _) in zip(outs, chosen, strict=True)}, tuple(text for _, text in chosen))
        for chosen in islice(product(*options), _MAX_PROGRAMS)
    ]


def _options(study: Study, type: Type) -> Iterator[tuple[Term, str]]:
    constants = [(t.Constant(value, type=type), spell(value, type)) for value in _constants(study, type)]
    yield from constants[:1]
    if isinstance(type, Array) and type.dimensions == 1:
        yield s.NewArray((), type=structs.replace(type, nullable=False)), f"new {type.element}[0]"
    for parameter in study.routine.parameters:
        shape = parameter.type
        if type in (shape, base(shape)) and not parameter.ghost:
            yield t.var(parameter), parameter.name
        elif shape == Array(arguments=type.arguments) and type == Collection("seq", arguments=shape.arguments):
            yield t.Op("elements", (t.var(parameter),), type=type), f"{parameter.name}[..]"
    yield from constants[1:]


def _constants(study: Study, type: Type) -> list[Value]:
    shape, found = base(type), []
    if isinstance(shape, Datatype):
        for constructor in shape.definition.constructors:
            with suppress(Unknown):
                types = field_types(constructor, shape)
                found += [Record(constructor, tuple(map(plainest, types)))] if all(map(_has_literals, types)) else []
    elif _has_literals(shape):
        with suppress(Unknown):
            found = [plainest(shape), *([True] if shape == BOOL else [-1, 1] if shape == INT else [])]
            found += Pool(study.constants).of(shape, 4)
    return [value for value in dict.fromkeys(found) if study.evaluator.contains(type, value)]


def _has_literals(type: Type) -> bool:
    """No constant can be written for a type parameter, though one can for a collection of it."""
    if isinstance(shape := base(type), Collection | Parameter | Abstract):
        return isinstance(shape, Collection)
    return all(map(_has_literals, shape.arguments))


def _computes_nothing(part: t.Part) -> bool:
    if isinstance(part, t.Op):
        return part.op in ("display", "neg", "elements")
    return isinstance(part, s.Block | s.Assign | s.Return | s.NewArray | t.Var | t.Constant | t.Construct)


def _facts(out: Term, term: Term) -> list[Term]:
    if not isinstance(term, s.NewArray):
        return [t.logic("==", out, term)]
    zero = t.Constant(0, type=INT)
    return [t.logic("fresh", out), t.logic("==", t.Op("Length", (out, zero), type=INT), zero)]
