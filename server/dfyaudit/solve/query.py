"""A routine's unknowns: its input, and one or more results for it."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec import Struct, structs

from dfyaudit.evaluate.values import Ref, State
from dfyaudit.program.declarations import Field
from dfyaudit.program.terms import Term, Variable
from dfyaudit.program.types import Array, Collection, Reference, Type, base
from dfyaudit.solve.answers import GiveUp, Unencodable
from dfyaudit.solve.constants import lift
from dfyaudit.solve.encoder import Encoder
from dfyaudit.solve.frames import agree, each_object, permission
from dfyaudit.solve.heap import Heap, is_exact
from dfyaudit.solve.membership import has_type
from dfyaudit.solve.scope import Scope
from dfyaudit.solve.script import Scalar, both, either, implies, negate
from dfyaudit.solve.sorts import is_data, is_reference
from dfyaudit.solve.symbolic import Symbolic

BUILT = -1
"""The object that a constructor builds."""

_DEEPEST = 2


class Query:
    """Each result is a scope, in which the outs have values and the heap is the one on exit."""

    def __init__(self, encoder: Encoder, given: State | None) -> None:
        self.encoder, self.routine, self.given = encoder, encoder.routine, given
        self.results: list[Scope] = []
        self.numbers: dict[Ref, int] = {}
        routine, entry = self.routine, encoder.entry
        if routine.kind == "iterator" or routine.is_twostate:
            raise GiveUp("an iterator" if routine.kind == "iterator" else "a twostate declaration")
        self.built = routine.this if routine.kind == "constructor" else None
        inputs: dict[Variable, Symbolic] = {self.built: BUILT} if self.built else {}
        if given is not None:
            self.numbers = {ref: number for number, ref in enumerate(given.heap, 1)}
            if self.built and self.built in given.values:
                self.numbers[given.values[self.built]] = BUILT
            entry.known = {n: (ref, given.heap[ref]) for ref, n in self.numbers.items() if n != BUILT}
        for variable in routine.inputs:
            if variable is self.built:
                continue
            if given is not None and variable in given.values:
                inputs[variable] = lift(encoder, given.values[variable], variable.type, self.numbers)
            else:
                inputs[variable] = self._unknown(variable, entry)
                if is_reference(variable.type):
                    encoder.old.add(inputs[variable])
        self.start = Scope(inputs, entry, entry)

    def result(self, *, idle: bool = False) -> Scope:
        encoder, frames = self.encoder, self.routine.modifies
        heap = Heap(encoder, encoder.entry, permission(encoder, frames, self.start) if frames and not idle else None)
        if self.built:
            encoder.script.assume(has_type(encoder, BUILT, self.built.type, heap))
        outs = {variable: self._unknown(variable, heap) for variable in self.routine.outs}
        self.results.append(Scope(self.start.values | outs, heap, heap))
        return self.results[-1]

    def known_result(self, state: State) -> Scope:
        numbers = dict(self.numbers)
        if self.built and BUILT not in numbers.values():
            ours = (ref for ref in state.heap if ref not in numbers and ref.type == self.built.type)
            numbers[state.values.get(self.built) or next(ours)] = BUILT
        numbers |= {ref: BUILT - place for place, ref in enumerate(state.heap, 1) if ref not in numbers}
        heap = Heap(self.encoder, self.encoder.entry)
        heap.known = {numbers[ref]: (ref, contents) for ref, contents in state.heap.items()}
        outs = {out: lift(self.encoder, state.values[out], out.type, numbers) for out in self.routine.outs}
        return Scope(self.start.values | outs, heap, heap)

    def state(self, facts: Sequence[Term], scope: Scope) -> None:
        for fact in facts:
            self.encoder.script.assume(self.encoder.truth(fact, scope))

    def tell_apart(self, one: Scope, other: Scope) -> None:
        """State that two results differ."""
        comparison = _Comparison(self.encoder, one.heap, other.heap)
        alike = [comparison.same(one.values[out], other.values[out], out.type) for out in self.routine.outs]
        if self.built:
            alike.append(comparison.contents(BUILT, BUILT, base(self.built.type)))
        for frame in self.routine.modifies:

            def kept(reference: Scalar, type: Type, field: Field | None = frame.field) -> Scalar:
                return comparison.contents(reference, reference, type, field)

            try:
                alike.append(each_object(self.encoder, frame.objects, self.start, kept))
            except Unencodable:
                alike.append(comparison.unseen())
            this = self.routine.this
            if this and this is not self.built and frame.objects and isinstance(frame.objects.type, Collection):
                # A set of objects does not say what fields they have, but `this` is usually among them.
                alike.append(kept(self.start.values[this], base(this.type)))
        self.encoder.script.assume(negate(both(*alike)))

    def _unknown(self, variable: Variable, heap: Heap) -> Symbolic:
        value = self.encoder.values.unknown((variable, heap), variable.type)
        self.encoder.script.assume(has_type(self.encoder, value, variable.type, heap))
        return value


class _Comparison(Struct, frozen=True):
    """Sameness across two exit heaps. Arrays, and objects that are both fresh, are compared by their contents."""

    encoder: Encoder
    heap: Heap
    other_heap: Heap
    depth: int = 0

    def same(self, one: Symbolic, other: Symbolic, type: Type) -> Scalar:
        script, values, type = self.encoder.script, self.encoder.values, base(type)
        if not values.sorts.holds(type, Array, Reference):
            return values.equal(one, other, type)
        if isinstance(type, Array | Reference):
            fresh = self.heap.is_fresh(one), self.heap.is_fresh(other)
            identical = both(script.same(one, other), either(negate(fresh[0]), script.same(one, self._built())))
            comparable = both(*fresh)
            if isinstance(type, Array):
                comparable = negate(either(script.same(one, 0), script.same(other, 0)))
            if identical is True or comparable is False:
                return identical
            return either(identical, both(comparable, self.contents(one, other, type)))
        if is_data(type) and not values.sorts.recursive(type):
            return values.each_field((one, other), type, self.same)
        if isinstance(type, Collection) and type.kind == "seq":
            elements = script.each_index(other.length, lambda i: self.same(one.at(i), other.at(i), type.element))
            return both(script.same(one.length, other.length), elements)
        if isinstance(type, Collection) and type.kind == "set":
            element = type.element
            members = values.each_key(one.support, element, lambda k: implies(one.has(k), self.same(k, k, element)))
            return both(values.equal(one, other, type), members)
        return both(values.equal(one, other, type), self.unseen())

    def contents(self, one: Scalar, other: Scalar, type: Type, field: Field | None = None) -> Scalar:
        if self.depth > _DEEPEST:
            return self.unseen()
        deeper = structs.replace(self, depth=self.depth + 1)
        alike = agree(self.heap, one, self.other_heap, other, type, field, deeper.same)
        return both(alike, field is not None or is_exact(type) or self.unseen())

    def _built(self) -> int:
        return BUILT if self.encoder.routine.kind == "constructor" else 0

    def unseen(self) -> Scalar:
        """That what we cannot compare is the same. A proof must allow for a difference, and a model not rely on one."""
        same = self.encoder.script.symbol(("unseen", self.heap, self.other_heap), "Bool")
        self.encoder.wishes[same] = None
        return same
