"""A routine fixed at a witness: the input as preconditions, and a result as statements.

The preconditions cannot contradict each other, as each gives one variable, cell or field a value of its own. The
routine's own `requires` is never among them: that is for Dafny to prove.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import combinations, product

from dfyaudit.confirm.contract import Contract, Inexpressible
from dfyaudit.confirm.literals import Literals
from dfyaudit.evaluate.anatomy import everything_in, type_of
from dfyaudit.evaluate.values import UNSET, Heap, Ref, State, Value
from dfyaudit.program.types import NAT, Abstract, Array, Constrained, Parameter, Reference, Type, base, fields_of
from dfyaudit.search.study import Trial


class Scene:
    """Raises `Inexpressible`. Ask for `parameters` and `requires` last: they cover the values written until then."""

    def __init__(self, contract: Contract, trial: Trial) -> None:
        self._contract, self._trial = contract, trial
        self.literals = Literals(contract)
        self.helpers: list[str] = []
        """Declarations that the statements call."""
        names = self.literals.objects
        for variable, value in trial.entry.values.items():
            if isinstance(value, Ref):
                names.setdefault(value, variable.name)
        self._unnamed = self._name_rest(trial.entry, trial.entry.heap)
        self._given = [ref for ref in names if ref in trial.old]
        nullable = (
            v.name for v, value in trial.entry.values.items() if isinstance(value, Ref) and _is_nullable(v.type)
        )
        self._equations = [
            *(f"{name} != null" for name in nullable),
            *(
                f"{variable.name} == {text}"
                for variable, value in trial.entry.values.items()
                if (text := self.literals.of(value, variable.type)) != variable.name
            ),
            *(" && ".join(facts) for ref in self._given if (facts := list(self._description(ref)))),
        ]

    @property
    def parameters(self) -> list[str]:
        """Beside the routine's own: the objects that those lead to, and the values that have no literal."""
        unknowns = self.literals.unknowns
        return [
            *(f"{self.literals.objects[ref]}: {ref.type}" for ref in self._unnamed),
            *(f"{name}: {type}" for type, named in unknowns.items() for name in named.values()),
        ]

    @property
    def requires(self) -> list[str]:
        names = self.literals.objects
        objects = [(names[a], names[b]) for a, b in combinations(self._given, 2) if a.type == b.type]
        values = [pair for named in self.literals.unknowns.values() for pair in combinations(named.values(), 2)]
        distinct = " && ".join(f"{a} != {b}" for a, b in (*objects, *values))
        return [*self._equations, *filter(None, [distinct])]

    @cached_property
    def typings(self) -> list[str]:
        """Statements that verify only if the input's values meet the constraints of their types."""
        entry = self._trial.entry
        reached = everything_in([(value, variable.type) for variable, value in entry.values.items()], self._trial.old)
        narrow = (each for each in reached if isinstance(each[1], Constrained) or (each[1] == NAT and each[0] < 0))
        typed = dict.fromkeys(
            f"{type} := {self.literals.of(value, type)}" for value, type in narrow if _is_closed(type)
        )
        return [f"var v{number}: {each};" for number, each in enumerate(typed, 1)]

    def reaching(self, result: State, name: str) -> list[str]:
        """Statements that bring about the result. Helpers are named after `name`."""
        routine, names = self._contract.routine, self.literals.objects
        built = self._trial.entry.values[routine.this] if routine.kind == "constructor" and routine.this else None
        new = self._name_rest(State(self._trial.entry.values | result.values), result.heap)
        objects = [ref for ref in new if not isinstance(ref.type, Array)]
        lines = [self._new_object(ref, f"{name}_New{number}") for number, ref in enumerate(objects, 1)]
        lines += [self._new_array(ref, result.heap) for ref in reversed(new) if isinstance(ref.type, Array)]
        for ref in (*filter(None, [built]), *self._given, *new):
            was = dict(self._cells(ref, self._trial.old)) if ref in self._given else {}
            constants = {f"{names[ref]}.{field.short_name}" for field in fields_of(ref.type) if not field.mutable}
            for place, text in self._cells(ref, result.heap) if ref not in new or len(ref.shape) != 1 else ():
                if ref in objects and place in constants:
                    lines.append(f"assume {{:axiom}} {place} == {text};")
                elif was.get(place) != text:
                    lines.append(f"{place} := {text};")
            lines += ["new;"] * (ref == built)
        outs = [self.literals.of(result.values[out], out.type) for out in routine.outs]
        return lines + [f"{self._contract.listed(routine.outs)} := {', '.join(outs)};"] * bool(outs)

    def _name_rest(self, state: State, heap: Heap) -> list[Ref]:
        """Gives a name to each object that the variables reach and that has none yet."""
        names = self.literals.objects
        reached = everything_in([(value, variable.type) for variable, value in state.values.items()], heap)
        unnamed = list(dict.fromkeys(value for value, _ in reached if isinstance(value, Ref) and value not in names))
        for ref in unnamed:
            names[ref] = self._contract.unused(f"{'array' if ref.shape else 'object'}_{len(names)}")
        return unnamed

    def _description(self, ref: Ref) -> Iterator[str]:
        name = self.literals.objects[ref]
        for dimension, length in enumerate(ref.shape):
            yield f"{name}.Length{dimension if len(ref.shape) > 1 else ''} == {length}"
        yield from (f"{place} == {text}" for place, text in self._cells(ref, self._trial.old))

    def _cells(self, ref: Ref, heap: Heap) -> Iterator[tuple[str, str]]:
        """Each cell or field, and its value."""
        name, contents = self.literals.objects[ref], heap[ref]
        places: list[tuple[str, Value, Type]]
        if isinstance(ref.type, Array):
            indices = (", ".join(map(str, index)) for index in product(*map(range, ref.shape)))
            places = [(f"{name}[{at}]", cell, ref.type.element) for at, cell in zip(indices, contents, strict=True)]
        else:
            places = [(f"{name}.{f.short_name}", contents.get(f, UNSET), type_of(f, ref)) for f in fields_of(ref.type)]
        return ((place, self.literals.of(value, type)) for place, value, type in places if value is not UNSET)

    def _new_object(self, ref: Ref, name: str) -> str:
        declaration, call = self._contract.allocator(name, str(ref.type))
        self.helpers.append(declaration)
        return f"var {self.literals.objects[ref]} := {call};"

    def _new_array(self, ref: Ref, heap: Heap) -> str:
        assert isinstance(ref.type, Array)
        cells = [text for _, text in self._cells(ref, heap)]
        if len(cells) != len(heap[ref]):
            raise Inexpressible
        if len(ref.shape) == 1:
            initial = f" [{', '.join(cells)}]"
        else:
            initial = f"(({', '.join('_' * len(ref.shape))}) => {cells[0]})" if cells else ""
        sizes = ", ".join(map(str, ref.shape))
        return f"var {self.literals.objects[ref]} := new {ref.type.element}[{sizes}]{initial};"


def _is_nullable(type: Type) -> bool:
    return isinstance(shape := base(type), Array | Reference) and shape.nullable


def _is_closed(type: Type) -> bool:
    """Whether its values can be written without the names that a scene gives."""
    shape = base(type)
    return not isinstance(shape, Array | Reference | Parameter | Abstract) and all(map(_is_closed, shape.arguments))
