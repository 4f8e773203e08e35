"""Legal inputs: random ones, mended clause by clause until the `requires` holds."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from dfyaudit.evaluate import Evaluator, Undefined, Unknown
from dfyaudit.evaluate.anatomy import Typed, everything_in
from dfyaudit.evaluate.evaluator import STEPS
from dfyaudit.evaluate.values import Ref, State, Value, ordered
from dfyaudit.program import terms as t
from dfyaudit.program.declarations import Const, Declaration, Routine, TypeDefinition
from dfyaudit.program.terms import Term, Variable
from dfyaudit.program.types import INT, REAL, Array, Collection, Reference, base
from dfyaudit.program.variables import free_in
from dfyaudit.search.generate import Generator
from dfyaudit.search.reading import conjuncts, opened
from dfyaudit.search.slots import replaced, slots_of
from dfyaudit.search.variants import Pool, variants

_SIZES = (1, 2, 0, 3, 2, 1, 3, 2, 4, 3, 2, 4, 3, 5, 1, 4)
_REPAIRS = 10
_STEPS_PER_CLAUSE = 1_500
_MAX_LENGTH = 40

_OFFSETS = {"==": (0,), "<=": (0, -1, -2, -3), "<": (-1, -1, -2, -3), ">=": (0, 1, 2, 3), ">": (1, 1, 2, 3)}
_MIRRORED = {"==": "==", "<=": ">=", "<": ">", ">=": "<=", ">": "<"}


class Inputs:
    def __init__(self, routine: Routine, evaluator: Evaluator, constants: Pool, sizes: Sequence[int] = _SIZES) -> None:
        self.routine, self.evaluator, self.constants, self._sizes = routine, evaluator, constants, sizes
        self.generator = Generator(evaluator, constants, seed=1)
        self.variables = routine.inputs
        self.conditions = opened(conjuncts(routine.requires))
        self.found: list[State] = []
        self.obstacle = "a precondition that no input tried meets"
        """Why there are none, if so."""
        self._seen: set[Value] = set()
        self._attempts = self._in_vain = 0

    def more(self, steps: int) -> State | None:
        """One that has not been given before, if these steps are enough to find it."""
        limit = self.evaluator.spent + steps
        while self.evaluator.spent < limit and self._in_vain < (25 if self.found else 150):
            self._in_vain += 1
            try:
                if (entry := self._attempt(limit)) and self.add(entry):
                    self._in_vain = 0
                    return entry
            except Unknown as unknown:
                self.obstacle, self._in_vain = str(unknown), self._in_vain + 9
        return None

    def add(self, entry: State) -> bool:
        """Keep a legal input, unless it is known already."""
        key = tuple(getattr(slot.value, "text", slot.value) for slot in slots_of(entry)) if entry.heap else None
        key = key or tuple(getattr(value, "text", value) for value in entry.values.values())
        if key in self._seen:
            return False
        self._seen.add(key)
        self.found.append(entry)
        return True

    def is_legal(self, entry: State, steps: int = STEPS) -> bool | None:
        if self.routine.bounds:
            return None  # Numbers stand in for type parameters, and extend nothing.
        for variable, value in entry.values.items():
            if not (fits := self.evaluator.contains(variable.type, value)):
                return fits
        for condition in self.conditions:
            if not (holds := self.evaluator.holds(condition, entry, steps=steps)):
                return holds
        return self.evaluator.is_well_typed(entry.heap) or None

    def _attempt(self, limit: int) -> State | None:
        if self.routine.bounds:
            raise Unknown("a type parameter that extends a trait")
        generator = self.generator
        self._attempts += 1
        generator.restyle(self._sizes[self._attempts % len(self._sizes)])
        # Legal inputs that are hard to come by are best found next to one another.
        if self.found and self._in_vain > 1 and self._attempts % 2:
            return self._neighbour(generator.random.choice(self.found))
        generator.heap = {}
        values = {variable: self._fresh(variable) for variable in self.variables}
        entry = State(values, generator.heap)
        reached = self._progress(entry)
        for _ in range(_REPAIRS):
            if reached == len(self.conditions) or self.evaluator.spent > limit:
                break
            generator.heap = dict(entry.heap)
            change = self._repair(self.conditions[reached], entry)
            mended = State(entry.values | change, generator.heap)
            if not change:
                break
            if (further := self._progress(mended)) >= reached:
                entry, reached = mended, further
        return entry if reached == len(self.conditions) and self.evaluator.is_well_typed(entry.heap) else None

    def _fresh(self, variable: Variable) -> Value:
        if (
            variable is self.routine.this
            and self.routine.kind == "constructor"
            and isinstance(variable.type, Reference)
        ):
            return self.generator.blank(variable.type)
        return self.generator.value(variable.type)

    def _progress(self, entry: State) -> int:
        for number, condition in enumerate(self.conditions):
            if not (holds := self.evaluator.holds(condition, entry, steps=_STEPS_PER_CLAUSE)):
                if holds is None:
                    self.obstacle = self.evaluator.doubt
                    self._in_vain += 1
                return number
        return len(self.conditions)

    def _neighbour(self, entry: State) -> State | None:
        choice = self.generator.random.choice
        for _ in range(choice((1, 1, 2, 3))):
            if not (slots := slots_of(entry)):
                return None
            slot = choice(slots)
            options = variants(slot.value, slot.type, self.constants, 6)
            if options := [v for v in options if slot.can_hold(v)]:
                entry = replaced(entry, [(slot, choice(options))], {})
        return entry if self.is_legal(entry) else None

    def _repair(self, condition: Term, entry: State) -> dict[Variable, Value]:
        """New values for one of the inputs that the failing condition is about."""
        generator = self.generator
        fixes = list(self._direct_repairs(condition, entry))
        if fixes:
            return generator.random.choice(fixes)
        mentioned = free_in(condition)
        if not (suspects := [variable for variable in self.variables if variable in mentioned]):
            return {}
        variable = generator.random.choice(suspects)
        generator.restyle(generator.size)
        length = _length(entry.values[variable])
        keep = length is not None and generator.random.random() < 0.7
        return (self._resized(variable, length) if keep else None) or {variable: self._fresh(variable)}

    def _direct_repairs(self, condition: Term, entry: State) -> Iterator[dict[Variable, Value]]:
        if not (isinstance(condition, t.Op) and len(condition.operands) == 2):
            return
        left, right = condition.operands
        for near, far, op in (left, right, condition.op), (right, left, _MIRRORED.get(condition.op)):
            with suppress(Unknown, Undefined):
                if op and (fix := self._solve(near, op, far, entry)):
                    yield fix

    def _solve(self, near: Term, op: str, far: Term, entry: State) -> dict[Variable, Value] | None:
        choice = self.generator.random.choice
        match near:
            case t.Var(variable) if op == "in":
                value = choice(ordered(self.evaluator.value(far, entry)) or [None])
            case t.Var(variable) if op in _OFFSETS and base(variable.type) in (INT, REAL):
                value = self.evaluator.value(far, entry) + choice(_OFFSETS[op])
            case t.Var(variable) if op == "==":
                value = self.evaluator.value(far, entry)
            case t.Op("size" | "Length", (t.Var(variable), *_)) if op in _OFFSETS:
                return self._resized(variable, self.evaluator.value(far, entry) + choice(_OFFSETS[op]))
            case _:
                return None
        return {variable: value} if value is not None and self.evaluator.contains(variable.type, value) else None

    def _resized(self, variable: Variable, length: int | None) -> dict[Variable, Value] | None:
        shape = variable.type
        if length is None or not 0 <= length <= _MAX_LENGTH:
            return None
        if isinstance(shape, Collection) and shape.kind == "seq":
            if self.generator.uniform and length < 6:
                self.generator.size = length
            return {variable: self.generator.elements(shape.element, length)}
        if isinstance(shape, Array) and shape.dimensions == 1:
            return {variable: self.generator.array(shape, self.generator.elements(shape.element, length), (length,))}
        return None


def _length(value: Value) -> int | None:
    return value.shape[0] if isinstance(value, Ref) and value.shape else len(value) if type(value) is tuple else None


def constants_of(routine: Routine) -> list[Typed]:
    """The literals in the routine's contract and body, and in the functions and types that it uses."""
    reached: list[Declaration] = [routine]
    for declaration in reached:
        if len(reached) < 16:
            reached += [
                used for used in declaration.uses if used not in reached and getattr(used, "kind", "") != "lemma"
            ]
    parts = [part for declaration in reached for root in _roots(declaration) for part in t.walk(root)]
    literals = [(part.value, part.type) for part in parts if isinstance(part, t.Constant) and part.value is not None]
    return list(everything_in(literals, {}, limit=2_000))


def _roots(declaration: Declaration) -> list[t.Part]:
    match declaration:
        case Routine():
            roots = [*(clause.term for clause in (*declaration.requires, *declaration.ensures)), declaration.body]
        case TypeDefinition():
            roots = [declaration.constraint]
        case _:
            roots = [declaration.value] if isinstance(declaration, Const) else []
    return [root for root in roots if root]
