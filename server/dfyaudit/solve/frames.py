"""Frames: which objects a routine may change, and which stay as they were."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING

from dfyaudit.program.declarations import Field
from dfyaudit.program.terms import Frame, Term, Unchanged
from dfyaudit.program.types import BOOL, INT, Array, Collection, Type, base, fields_of
from dfyaudit.solve.answers import Unencodable
from dfyaudit.solve.heap import Heap, Permission, field_type, is_exact
from dfyaudit.solve.scope import Scope
from dfyaudit.solve.script import Scalar, both, either, implies, negate
from dfyaudit.solve.sorts import is_reference
from dfyaudit.solve.symbolic import Seq, Symbolic

if TYPE_CHECKING:
    from dfyaudit.solve.encoder import Encoder


def permission(encoder: Encoder, frames: Sequence[Frame], scope: Scope) -> Permission:
    """What a `modifies` clause allows. One that cannot be understood allows everything."""

    @cache
    def may_change(reference: Scalar, field: Field | None) -> Scalar:
        def other(member: Scalar, _: Type) -> Scalar:
            return negate(encoder.script.same(member, reference))

        relevant = [frame for frame in frames if field is None or frame.field in (None, field)]
        try:
            outside = both(*(each_object(encoder, frame.objects, scope, other) for frame in relevant))
        except Unencodable:
            return True
        return encoder.script.named(negate(outside), "Bool")

    return may_change


def each_object(encoder: Encoder, objects: Term | None, scope: Scope, body: Callable[[Scalar, Type], Scalar]) -> Scalar:
    """That something holds of an object, or of each one in a collection, unless it is `null`."""
    if objects is None:
        raise Unencodable
    type, value = scope.type(objects), encoder.value(objects, scope)
    element = base(type.element) if isinstance(type, Collection) else type
    if not is_reference(element):
        raise Unencodable

    def unless_null(reference: Scalar) -> Scalar:
        null = getattr(element, "nullable", True) and encoder.script.same(reference, 0)
        return null is True or either(null, body(reference, element))

    if not isinstance(type, Collection):
        return unless_null(value)
    if isinstance(value, Seq):
        return encoder.script.each_index(value.length, lambda index: unless_null(value.at(index)))
    return encoder.values.each_key(value.support, element, lambda key: implies(value.has(key), unless_null(key)))


def unchanged(encoder: Encoder, term: Unchanged, scope: Scope) -> Scalar:
    def frame_kept(frame: Frame) -> Scalar:
        def kept(reference: Scalar, type: Type) -> Scalar:
            same = agree(scope.heap, reference, encoder.entry, reference, type, frame.field, encoder.values.equal)
            if frame.field is not None or is_exact(type):
                return same
            encoder.values.exact = False
            untold = encoder.values.unknown(("unchanged", scope.heap), BOOL, [(reference, INT)])
            return both(same, either(negate(scope.heap.differs(reference, None)), untold))

        return each_object(encoder, frame.objects, scope, kept)

    return both(*map(frame_kept, term.frames))


def agree(
    heap: Heap,
    reference: Scalar,
    other_heap: Heap,
    other: Scalar,
    type: Type,
    only: Field | None,
    same: Callable[[Symbolic, Symbolic, Type], Scalar],
) -> Scalar:
    """That two objects have the same contents, each in its own heap, as far as their type tells."""
    if isinstance(type, Array):
        script = heap.encoder.script
        lengths = (
            script.same(heap.length(reference, type, dimension), other_heap.length(other, type, dimension))
            for dimension in range(type.dimensions)
        )

        def cell(indices: list[Scalar]) -> Scalar:
            return same(heap.element(reference, type, indices), other_heap.element(other, type, indices), type.element)

        return both(*lengths, other_heap.each_cell(other, type, cell))
    fields = (only,) if only else fields_of(type)
    return both(
        *(same(heap.read(reference, type, f), other_heap.read(other, type, f), field_type(type, f)) for f in fields)
    )
