"""One routine under examination: its legal inputs, what the body does with each, and what the contract accepts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property

from dfyaudit.evaluate import Evaluator, Returned, Run, Stuck, Undefined, Unknown
from dfyaudit.evaluate.anatomy import Typed, everything_in, type_of
from dfyaudit.evaluate.evaluator import STEPS, before
from dfyaudit.evaluate.heaps import Region
from dfyaudit.evaluate.spelling import spell
from dfyaudit.evaluate.values import Ref, State, Value
from dfyaudit.program import terms as t
from dfyaudit.program.declarations import Clause, Routine
from dfyaudit.program.terms import Term
from dfyaudit.program.types import Array, fields_of
from dfyaudit.search.generate import Generator
from dfyaudit.search.inputs import Inputs, constants_of
from dfyaudit.search.likeness import comparable, is_reshuffled
from dfyaudit.search.slots import Slot, names_in, slots_of, spelled
from dfyaudit.search.variants import Pool, weight
from dfyaudit.solve import Answer, Impossible, Model, Prover

_FIRST_INPUT_STEPS = 8_000
_NEXT_INPUT_STEPS = 1_200
_ASSERTION_STEPS = 1_500


class Study:
    def __init__(self, routine: Routine) -> None:
        self.routine = routine
        self.evaluator = Evaluator(assertion_steps=_ASSERTION_STEPS)
        self.prover = Prover(routine)
        self.requires = [t.Old(clause.term, type=clause.term.type) for clause in routine.requires]
        """As facts for the prover."""
        self.ensures = [clause.term for clause in routine.ensures]
        self._trials: list[Trial] = []
        self._dry = False

    @cached_property
    def constants(self) -> list[Typed]:
        return constants_of(self.routine)

    @cached_property
    def inputs(self) -> Inputs:
        return Inputs(self.routine, self.evaluator, Pool(self.constants))

    @cached_property
    def generator(self) -> Generator:
        return Generator(self.evaluator, Pool(self.constants), seed=2)

    @cached_property
    def any_input(self) -> Answer:
        """The solver's answer on whether the `requires` can be met."""
        return self.prover.find(*self.requires, effort=2)

    @cached_property
    def is_contradictory(self) -> bool:
        narrow = any(self.evaluator.is_narrow(parameter.type) for parameter in self.routine.parameters)
        return bool(self.requires or narrow) and not any(self.trials(1)) and isinstance(self.any_input, Impossible)

    def trials(self, count: int) -> Iterator[Trial]:
        """The first legal inputs, as many of them as can be found; always the same, and made only when asked for."""
        for number in range(count):
            if number == len(self._trials) and not self._extend():
                return
            yield self._trials[number]

    def affordable(self, count: int, steps: int = 12_000) -> list[Trial]:
        """As many inputs as these steps pay for, with the body run on each."""
        limit, found = self.evaluator.spent + steps, []
        for trial in self.trials(count):
            found.append(trial)
            _ = trial.body_verdict
            if self.evaluator.spent > limit and len(found) >= 3:
                break
        return found

    def _extend(self) -> bool:
        if self._dry:
            return False
        entry = self.inputs.more(_NEXT_INPUT_STEPS if self._trials else _FIRST_INPUT_STEPS)
        if entry is None and not self._trials and self.requires and isinstance(self.any_input, Model):
            entry = self.any_input.entry if self.inputs.is_legal(self.any_input.entry) else None
            if entry:
                self.inputs.add(entry)
        self._dry = entry is None
        self._trials += [Trial(self, entry)] if entry else []
        return not self._dry

    def proves(self, goal: Term, *given: Term, idle: bool = False) -> bool:
        """Whether the goal holds for every legal input and every result."""
        return self.prover.excludes(*self.requires, *given, t.logic("!", goal), idle=idle)


class Trial:
    """One legal input. A result for it is a `State`: the outs, and the heap on exit."""

    def __init__(self, study: Study, entry: State, steps: int = STEPS) -> None:
        self.study, self.entry, self.steps = study, entry, steps
        self.old = before(study.routine, entry)

    @cached_property
    def run(self) -> Run:
        if self.study.routine.body is None:
            return Stuck("the missing body")
        return self.study.evaluator.run(self.study.routine, self.entry, steps=self.steps)

    @cached_property
    def body_verdict(self) -> bool | None:
        """Whether the contract accepts what the body returned."""
        return self.accepts(self.run.exit) if isinstance(self.run, Returned) else None

    @property
    def result(self) -> State | None:
        """What the body returned, unless the contract rejects that."""
        return self.run.exit if isinstance(self.run, Returned) and self.body_verdict is not False else None

    def holds(self, term: Term, result: State) -> bool | None:
        state = State(self.entry.values | result.values, result.heap)
        return self.study.evaluator.holds(term, state, self.old, self.steps)

    def is_typed(self, result: State) -> bool | None:
        evaluator = self.study.evaluator
        for out, value in result.values.items():
            if not (fits := evaluator.contains(out.type, value)):
                return fits
        return result.heap is self.entry.heap or evaluator.is_well_typed(result.heap, besides=self.entry.heap)

    def accepts(self, result: State) -> bool | None:
        if not (verdict := self.is_typed(result)):
            return verdict
        evaluator, state = self.study.evaluator, State(self.entry.values | result.values, result.heap)
        for term in self.study.ensures:
            holds = evaluator.holds(term, state, self.old, self.steps)
            if holds is False:
                return False
            verdict = verdict and holds
        return verdict

    def broken_clause(self, result: State) -> Clause | None:
        return next((c for c in self.study.routine.ensures if self.holds(c.term, result) is False), None)

    def bears_out(self, result: State) -> bool:
        """Whether a result that the solver proposed is really one that a body could give and the contract accepts."""
        return self._keeps_frame(result) and bool(self.accepts(result))

    def _keeps_frame(self, result: State) -> bool:
        for ref, contents in self.old.items():
            now, whole = result.heap.get(ref), (ref, None) in self.region
            if now is None or (isinstance(ref.type, Array) and not whole and now != contents):
                return False
            fixed = [f for f in fields_of(ref.type) if not (f.mutable and (whole or (ref, f) in self.region))]
            if any(now.get(field) != contents.get(field) for field in fixed):
                return False
        return True

    @cached_property
    def region(self) -> Region:
        """What the body may change; as much of it as is known."""
        routine = self.study.routine
        built: Region = (
            [(self.entry.values[routine.this], None)] if routine.kind == "constructor" and routine.this else []
        )
        try:
            return [*built, *self.study.evaluator.region(routine.modifies, self.entry)] if routine.modifies else built
        except (Unknown, Undefined):
            return built

    @cached_property
    def names(self) -> dict[Ref, str]:
        return {ref: name for ref, name in names_in(self.entry).items() if ref in self.old} if self.entry.heap else {}

    @cached_property
    def pool(self) -> Pool:
        roots = [(value, variable.type) for variable, value in self.entry.values.items()]
        arrays = [(slot.value, slot.type) for slot in slots_of(self.entry)] if self.entry.heap else []
        return Pool([*arrays, *everything_in(roots, self.entry.heap, 60), *self.study.constants[:40]])

    @cached_property
    def weight(self) -> float:
        aliased = len(refs := [v for v in self.entry.values.values() if isinstance(v, Ref)]) - len(set(refs))
        return sum(weight(slot.value) for slot in slots_of(self.entry)) + 50 * aliased

    def slots(self, result: State) -> list[Slot]:
        """The parts of a result. An object that is returned counts by its contents, whether it is fresh or not."""
        framed = {ref for ref, _ in self.region}
        returned = {value for value in result.values.values() if isinstance(value, Ref)} - framed
        known = {ref: name for ref, name in self.names.items() if ref not in returned} if returned else self.names
        return slots_of(result, self.region, known)

    def changeable(self, result: State) -> list[Slot]:
        """The parts of a result that another body could have given other values."""
        return slots_of(result, self.region, self.names)

    def outcome(self, result: State) -> dict[str, Value]:
        """The result in a form that is equal for results that count as the same."""
        return {slot.name: comparable(self, slot, result) for slot in self.slots(result)}

    def differ(self, result: State, other: State) -> bool:
        return self.outcome(result) != self.outcome(other) and not is_reshuffled(self, result, other)

    def arbitrary_result(self) -> State | None:
        """Any outs of the right types, with the heap as it was."""
        generator, routine = self.study.generator, self.study.routine
        sizes = [len(slot.value) for slot in slots_of(self.entry) if type(slot.value) is tuple]
        generator.restyle(min(generator.random.choice([*sizes, *sizes, generator.random.randrange(4)]), 8))
        generator.heap = dict(self.entry.heap)
        try:
            if routine.kind == "constructor" and routine.this:
                ref = self.region[0][0]
                fields = {field: generator.value(type_of(field, ref), 1) for field in fields_of(ref.type)}
                generator.heap[ref] = fields
            values = {out: generator.value(out.type) for out in routine.outs}
        except Unknown:
            return None
        return State(values, generator.heap)

    def spelled_inputs(self) -> dict[str, str]:
        spelled_so_far: dict[Ref, str] = {}
        inputs = {}
        for variable, value in self.entry.values.items():
            if not isinstance(value, Ref) or value in self.old:
                inputs[variable.name] = spell(value, variable.type, self.entry.heap, spelled_so_far, variable.name)
            if isinstance(value, Ref):
                spelled_so_far.setdefault(value, variable.name)
        return inputs

    def spelled_result(self, result: State) -> dict[str, str]:
        return {slot.name: spelled(slot, result, self.names) for slot in self.slots(result)}


def lightest(trials: Sequence[Trial]) -> list[Trial]:
    return sorted(trials, key=lambda trial: trial.weight)
