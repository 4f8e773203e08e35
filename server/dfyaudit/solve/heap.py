"""Objects and arrays at one moment.

A reference is an integer: zero for `null`, positive for an object that existed on entry, and negative for a fresh one.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from math import prod
from typing import TYPE_CHECKING, Any

from msgspec import structs

from dfyaudit.evaluate.values import Ref
from dfyaudit.program.declarations import Field
from dfyaudit.program.types import (
    BOOL,
    INT,
    Abstract,
    Array,
    Arrow,
    Parameter,
    Reference,
    Type,
    Undetermined,
    base,
    fields_of,
    may_be_a,
    seen_from,
)
from dfyaudit.solve.answers import GiveUp
from dfyaudit.solve.constants import lift
from dfyaudit.solve.membership import has_type
from dfyaudit.solve.script import Scalar, both, either, implies, negate
from dfyaudit.solve.sorts import erased
from dfyaudit.solve.symbolic import Seq, Symbolic

if TYPE_CHECKING:
    from dfyaudit.solve.encoder import Encoder

Permission = Callable[[Scalar, Field | None], Scalar]
"""Whether a field of an old object may have changed; without a field, whether any part of it may."""

_MOST_DIMENSIONS = 8


class Heap:
    """The entry heap or, given what came `before`, an exit heap. `known` objects have concrete contents."""

    def __init__(self, encoder: Encoder, before: Heap | None = None, may_change: Permission | None = None) -> None:
        self.encoder, self.before, self.may_change = encoder, before, may_change
        self.known: dict[int, tuple[Ref, Any]] | None = None
        self._read: dict[tuple[Any, ...], Symbolic] = {}

    def read(self, reference: Scalar, owner: Type, field: Field) -> Symbolic:
        type = field_type(owner, field)
        return self._cell(reference, owner, field, (), type, lambda ref, fields: self._lift(fields[field], type))

    def element(self, reference: Scalar, array: Array, indices: Sequence[Scalar]) -> Symbolic:
        def concrete(ref: Ref, cells: list[Any]) -> Symbolic:
            offset = indices[0]
            for length, index in zip(ref.shape[1:], indices[1:], strict=True):
                offset = self.encoder.script.total([*[offset] * length, index])
            if isinstance(offset, int) and 0 <= offset < prod(ref.shape):
                return self._lift(cells[offset], array.element)
            return self.encoder.values.sequence([self._lift(c, array.element) for c in cells], array.element).at(offset)

        return self._cell(reference, array, None, tuple(indices), array.element, concrete)

    def elements(self, reference: Scalar, array: Array) -> Seq:
        return Seq(self.length(reference, array, 0), lambda index: self.element(reference, array, [index]))

    def length(self, reference: Scalar, array: Array, dimension: int) -> Scalar:
        if array.dimensions > _MOST_DIMENSIONS:
            raise GiveUp(f"an array of more than {_MOST_DIMENSIONS} dimensions")
        script, values = self.encoder.script, self.encoder.values
        cases = [(test, ref.shape[dimension]) for test, ref, _ in self._candidates(reference, array)]
        if cases and cases[-1][0] is True:
            return cases[-1][1]
        if self.before is not None:
            rest = self.before.length(reference, array, dimension)
        else:
            values.sized = True
            rest = script.confine(script.symbol(("Length", dimension), "Int", [reference], ["Int"]), 0, values.bound)
        length: Scalar = values.first([*cases, (True, rest)], INT)
        return length

    def each_cell(self, reference: Scalar, array: Array, body: Callable[[list[Scalar]], Scalar]) -> Scalar:
        def rest(indices: list[Scalar]) -> Scalar:
            if len(indices) == array.dimensions:
                return body(indices)
            length = self.length(reference, array, len(indices))
            return self.encoder.script.each_index(length, lambda index: rest([*indices, index]))

        return rest([])

    def state_cell_types(self, reference: Scalar, array: Array) -> None:
        """Reading a cell states its type, so read them all."""
        self.encoder.script.bind(["Int"] * array.dimensions, lambda *indices: self.element(reference, array, indices))

    def state_types_within(self, value: Symbolic, type: Type, depth: int = 3) -> None:
        """If the value is an object, that its cells and fields have their types, and so on for theirs."""
        if isinstance(shape := base(type), Array):
            self.state_cell_types(value, shape)
        for field in fields_of(shape) if depth else ():
            self.state_types_within(self.read(value, shape, field), field_type(shape, field), depth - 1)

    def holds(self, reference: Scalar, type: Array | Reference) -> Scalar:
        """That an object is allocated here and has this type."""
        script = self.encoder.script
        if self.known is not None:
            return either(*(test for test, _, _ in self._candidates(reference, type)))
        allocated = script.symbol(("allocated", self), "Bool", [reference], ["Int"])
        if self.before is None:
            return both(script.less(0, reference), allocated, self._is(reference, type))
        fresh = self.is_fresh(reference)
        return either(self.before.holds(reference, type), fresh and both(fresh, allocated, self._is(reference, type)))

    def is_fresh(self, reference: Scalar) -> Scalar:
        return reference not in self.encoder.old and self.encoder.script.less(reference, 0)

    def differs(self, reference: Scalar, field: Field | None) -> Scalar:
        """Whether something about an object may be other than it was on entry."""
        if self.before is None:
            return False
        if self.may_change is None or (field is not None and not field.mutable):
            return self.is_fresh(reference)
        return either(self.is_fresh(reference), self.may_change(reference, field))

    def tag(self, reference: Scalar) -> Scalar:
        """An object's class, as its position in `Encoder.classes`."""
        return self.encoder.script.symbol("class", "Int", [reference], ["Int"])

    def _is(self, reference: Scalar, type: Array | Reference) -> Scalar:
        encoder = self.encoder
        if isinstance(type, Reference) and type.definition is None:
            return True
        dimensions = encoder.script.symbol("dimensions", "Int", [reference], ["Int"])
        tagged = encoder.script.same(dimensions, type.dimensions if isinstance(type, Array) else 0)
        if (kind := _class_of(type)) is not None:
            position = encoder.classes.setdefault(kind, (len(encoder.classes) + 1, type))[0]
            tagged = both(tagged, encoder.script.same(self.tag(reference), position))
            if not type.arguments:
                return tagged
        key = ("is", type.definition if isinstance(type, Reference) else type.dimensions, type.arguments)
        return both(tagged, encoder.values.unknown(key, BOOL, [(reference, INT)]))

    def _cell(
        self,
        reference: Scalar,
        owner: Type,
        field: Field | None,
        indices: tuple[Scalar, ...],
        type: Type,
        concrete: Callable[[Ref, Any], Symbolic],
    ) -> Symbolic:
        values = self.encoder.values
        if self.known is not None:
            cases = [(test, concrete(ref, contents)) for test, ref, contents in self._candidates(reference, owner)]
            return values.first(cases, type)
        differs = True if self.before is None else self.differs(reference, field)
        if self.before is not None and differs is False:
            return self.before._cell(reference, owner, field, indices, type, concrete)
        if (key := (reference, owner, field, indices)) not in self._read:
            arguments = [(term, INT) for term in (reference, *indices)]
            value = self._read[key] = values.unknown(("cell", self, field), type, arguments)
            self._assume_typed(value, type, reference, owner, indices)
        if self.before is None or differs is True:
            return self._read[key]
        earlier = self.before._cell(reference, owner, field, indices, type, concrete)
        return values.choose(differs, self._read[key], earlier, type)

    def _assume_typed(
        self, value: Symbolic, type: Type, reference: Scalar, owner: Type, indices: tuple[Scalar, ...]
    ) -> None:
        script = self.encoder.script
        if (typed := has_type(self.encoder, value, type, self)) is True or not isinstance(owner, Array | Reference):
            return
        exists = self.holds(reference, owner)
        if isinstance(owner, Array):
            exists = both(exists, *(script.within(i, self.length(reference, owner, d)) for d, i in enumerate(indices)))
        script.assume(implies(exists, typed))
        if self.before is None and isinstance(base(type), Array | Reference) and reference in self.encoder.old:
            # What is read from `null` or out of range is arbitrary, so it may as well be old too.
            script.assume(negate(script.less(value, 0)))
            self.encoder.old.add(value)

    def _candidates(self, reference: Scalar, type: Type) -> list[tuple[Scalar, Ref, Any]]:
        """The known objects that a reference may be."""
        return [
            (test, ref, contents)
            for number, (ref, contents) in (self.known or {}).items()
            if (test := self.encoder.script.same(reference, number)) is not False and fits(ref.type, type)
        ]

    def _lift(self, value: Any, type: Type) -> Symbolic:
        if self.known is None and self.before is not None:
            return self.before._lift(value, type)
        numbers = {ref: number for number, (ref, _) in (self.known or {}).items()}
        return lift(self.encoder, value, type, numbers)


def field_type(owner: Type, field: Field) -> Type:
    """A field's type as seen in an object of this type, which may have inherited it."""
    return seen_from(base(owner), field, field.type)


def is_exact(type: Type) -> bool:
    """Whether a reference type says all that its objects hold, as a trait and `object` do not."""
    return not isinstance(type, Reference) or (type.definition is not None and type.definition.kind == "class")


def fits(actual: Array | Reference, wanted: Type) -> bool:
    """Whether an object may be what a reference of the wanted type points at."""
    if not isinstance(wanted, Array):
        return isinstance(wanted, Reference) and may_be_a(actual, wanted)
    if not isinstance(actual, Array) or actual.dimensions != wanted.dimensions:
        return False
    classes = _class_of(actual), _class_of(wanted)
    return classes[0] == classes[1] if all(classes) else erased(actual.element) == erased(wanted.element)


def _class_of(type: Array | Reference) -> Hashable:
    """Objects with different answers are different objects. None promises nothing."""
    if isinstance(type, Reference):
        return type.definition if is_exact(type) else None
    return None if _is_open(type.element) else _unconstrained(type)


def _unconstrained(type: Type) -> Type:
    type = base(type)
    type = structs.replace(type, nullable=False) if isinstance(type, Array | Reference) else type
    return structs.replace(type, arguments=tuple(map(_unconstrained, type.arguments)))


def _is_open(type: Type) -> bool:
    type = base(type)
    return isinstance(type, Parameter | Abstract | Arrow | Undetermined) or any(map(_is_open, type.arguments))
