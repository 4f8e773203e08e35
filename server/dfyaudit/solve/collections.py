"""Built-in operations on sequences, sets, multisets and maps."""

from __future__ import annotations

from collections.abc import Callable
from math import inf
from typing import TYPE_CHECKING

from dfyaudit.program.terms import Op, Term
from dfyaudit.program.types import INT, Arrow, Collection, Product, Type
from dfyaudit.solve.answers import Unencodable
from dfyaudit.solve.calls import apply
from dfyaudit.solve.scope import Scope
from dfyaudit.solve.script import Scalar, both, call, either, implies, negate
from dfyaudit.solve.sorts import is_bits
from dfyaudit.solve.symbolic import (
    Built,
    Seq,
    Symbolic,
    Table,
    Values,
    as_collection,
    counted,
    is_map,
    joint_support,
    value_type,
)

if TYPE_CHECKING:
    from dfyaudit.solve.encoder import Encoder


def operate(encoder: Encoder, term: Op, scope: Scope) -> Symbolic:
    """An operation whose first operand is a collection."""
    first, *rest = term.operands
    type = as_collection(scope.type(first))
    subject = encoder.value(first, scope)
    if term.op in (">", ">="):
        return _included(encoder.values, encoder.value_as(rest[0], scope, type), subject, type, strictly=term.op == ">")
    if term.op in ("<", "<="):
        return _included(encoder.values, subject, encoder.value_as(rest[0], scope, type), type, strictly=term.op == "<")
    return (_sequence if type.kind == "seq" else _table)(encoder, term.op, subject, type, rest, scope)


def build(encoder: Encoder, term: Op, scope: Scope) -> Symbolic:
    """A display, or `seq(n, f)`."""
    script, values, type = encoder.script, encoder.values, as_collection(scope.type(term))
    if term.op == "seq":
        count, function = index(encoder, term.operands[0], scope), encoder.value(term.operands[1], scope)
        if not isinstance(arrow := scope.type(term.operands[1]), Arrow):
            raise Unencodable
        encoder.wish(scope, script.no_more(0, count))
        return Seq(
            script.at_least(0, count),
            lambda i: apply(encoder, function, arrow, [i], scope.under(script.within(i, count))),
        )
    types = type.arguments
    items = [encoder.value_as(item, scope, types[k % len(types)]) for k, item in enumerate(term.operands)]
    if is_map(type):
        entries = [(True, key, value) for key, value in zip(items[::2], items[1::2], strict=True)]
        # Of two entries for one key, Dafny keeps the last and a table the first.
        return values.table(entries[::-1], type)
    if type.kind in ("set", "iset"):
        return values.table([(True, item, 1) for item in items], type)
    sequence = values.sequence(items, type.element)
    return sequence if type.kind == "seq" else _multiset_of(values, sequence, type.element)


def membership(encoder: Encoder, term: Op, scope: Scope) -> Scalar:
    type = as_collection(scope.type(term.operands[1]))
    member, collection = encoder.value_as(term.operands[0], scope, type.element), encoder.value(term.operands[1], scope)
    if isinstance(collection, Table):
        return collection.has(member)
    return _occurs(encoder.values, member, collection, type.element)


def index(encoder: Encoder, term: Term, scope: Scope) -> Scalar:
    type = scope.type(term)
    position: Scalar = encoder.value_as(term, scope, type if is_bits(type) else INT)
    return call("bv2nat", position) if is_bits(type) else position


def _sequence(encoder: Encoder, op: str, subject: Seq, type: Collection, rest: list[Term], scope: Scope) -> Symbolic:
    script, values = encoder.script, encoder.values
    match op:
        case "size":
            return subject.length
        case "index" | "update":
            position = index(encoder, rest[0], scope)
            encoder.wish(scope, script.within(position, subject.length))
            if op == "index":
                return subject.at(position)
            item = encoder.value_as(rest[1], scope, type.element)
            return Seq(
                subject.length, lambda i: values.choose(script.same(i, position), item, subject.at(i), type.element)
            )
        case "slice":
            start, end = (index(encoder, bound, scope) for bound in rest)
            if start == 0 and end == subject.length:
                return subject
            in_range = both(script.no_more(0, start), script.no_more(start, end), script.no_more(end, subject.length))
            encoder.wish(scope, in_range)
            length = script.at_least(0, script.subtract(end, start))
            if (most := script.range(subject.length)[1]) < inf:
                length = script.at_most(int(most), length)
            return Seq(length, lambda i: subject.at(script.add(start, i)))
        case "+":
            return _concatenation(values, subject, encoder.value_as(rest[0], scope, type), type.element)
        case "multiset":
            return _multiset_of(values, subject, type.element)
    raise Unencodable


def _concatenation(values: Values, front: Seq, back: Seq, element: Type) -> Seq:
    script = values.script
    if front.length == 0 or back.length == 0:
        return back if front.length == 0 else front

    def at(position: Scalar) -> Symbolic:
        if (early := script.less(position, front.length)) is True:
            return front.at(position)
        late = back.at(script.subtract(position, front.length))
        return late if early is False else values.choose(early, front.at(position), late, element)

    return Seq(script.add(front.length, back.length), at, parts=(front, back))


def _occurs(values: Values, member: Symbolic, sequence: Seq, element: Type) -> Scalar:
    values.script.spend()
    if sequence.parts:
        return either(*(_occurs(values, member, part, element) for part in sequence.parts))
    absent = values.script.each_index(sequence.length, lambda i: negate(values.equal(member, sequence.at(i), element)))
    return negate(absent)


def _multiset_of(values: Values, sequence: Seq, element: Type) -> Table:
    script, type = values.script, Collection("multiset", arguments=(element,))
    if (indices := script.indices(sequence.length)) is not None:
        items = [(script.less(position, sequence.length), sequence.at(position)) for position in indices]

        def count(key: Symbolic) -> Scalar:
            script.spend(len(items))
            return script.total(
                script.choose(both(there, values.equal(key, item, element)), 1, 0) for there, item in items
            )

        return counted(script, count, list(dict.fromkeys(item for _, item in items)), size=sequence.length)
    script.spend()
    if sequence.parts:
        front, back = (_multiset_of(values, part, element) for part in sequence.parts)
        return _combined(values, "+", front, back, type)
    values.exact = False
    bag: Table = values.unknown("multiset", type, [(sequence, Collection("seq", arguments=(element,)))])
    script.assume(script.each_index(sequence.length, lambda position: bag.has(sequence.at(position))))
    script.assume(script.same(_size(values, bag, type), sequence.length))
    return Table(lambda key: _occurs(values, key, sequence, element), bag.get, None, bag.handle, sequence.length)


def _table(encoder: Encoder, op: str, subject: Table, type: Collection, rest: list[Term], scope: Scope) -> Symbolic:
    script, values = encoder.script, encoder.values
    match op:
        case "size":
            return _size(values, subject, type)
        case "index":
            key = encoder.value_as(rest[0], scope, type.element)
            encoder.wish(scope, not is_map(type) or subject.has(key))
            return subject.get(key)
        case "update":
            key = encoder.value_as(rest[0], scope, type.element)
            value = encoder.value_as(rest[1], scope, value_type(type))
            if is_map(type):
                return _combined(values, "+", subject, values.table([(True, key, value)], type), type)
            encoder.wish(scope, script.no_more(0, value))
            return counted(
                script,
                lambda k: script.choose(values.equal(k, key, type.element), script.at_least(0, value), subject.get(k)),
                None if subject.support is None else [*subject.support, key],
            )
        case "+" | "-" | "*":
            removes_keys = is_map(type) and op == "-"
            other = encoder.value_as(rest[0], scope, as_collection(scope.type(rest[0])) if removes_keys else type)
            return _combined(values, op, subject, other, type)
        case "!!":
            other = encoder.value_as(rest[0], scope, type)
            support = other.support if subject.support is None else subject.support
            return values.each_key(support, type.element, lambda key: negate(both(subject.has(key), other.has(key))))
        case "multiset" if type.kind == "set":
            return Table(subject.has, lambda key: script.choose(subject.has(key), 1, 0), subject.support)
        case "Keys":
            size = _size(values, subject, type) if subject.support is None and type.kind == "map" else None
            return Table(subject.has, lambda _: 1, subject.support, size=size)
        case "Values":
            return _image(values, subject, type, subject.get, value_type(type))
        case "Items":
            pair = Product(arguments=type.arguments)
            return _image(values, subject, type, lambda key: Built(0, (key, subject.get(key))), pair)
    raise Unencodable


def _image(values: Values, table: Table, type: Collection, of: Callable[[Symbolic], Symbolic], element: Type) -> Table:
    def has(member: Symbolic) -> Scalar:
        def other(key: Symbolic) -> Scalar:
            return negate(both(table.has(key), values.equal(member, of(key), element)))

        return negate(values.each_key(table.support, type.element, other))

    return Table(has, lambda _: 1, None if table.support is None else [of(key) for key in table.support])


def _combined(values: Values, op: str, left: Table, right: Table, type: Collection) -> Table:
    """A union, difference or intersection. In a union of maps, the right one wins."""
    script = values.script
    support = joint_support(left, right) if op == "+" else left.support
    if op == "*" and support is None:
        support = right.support

    def count(key: Symbolic) -> Scalar:
        script.spend()
        one, other = left.get(key), right.get(key)
        if op == "*":
            return script.choose(script.less(one, other), one, other)
        return script.add(one, other) if op == "+" else script.at_least(0, script.subtract(one, other))

    def has(key: Symbolic) -> Scalar:
        script.spend()
        one, other = left.has(key), right.has(key)
        if op == "+":
            return script.named(either(one, other), "Bool")
        return script.named(both(one, other if op == "*" else negate(other)), "Bool")

    def get(key: Symbolic) -> Symbolic:
        return values.choose(right.has(key), right.get(key), left.get(key), value_type(type))

    if type.kind != "multiset":
        return Table(has, get if is_map(type) and op == "+" else left.get, support)
    size = script.add(left.size, right.size) if op == "+" and left.size is not None and right.size is not None else None
    return counted(script, count, support, size=size)


def _included(values: Values, left: Symbolic, right: Symbolic, type: Collection, *, strictly: bool) -> Scalar:
    script = values.script
    if type.kind == "seq":
        shorter = (script.less if strictly else script.no_more)(left.length, right.length)
        if shorter is False:
            return False
        starts = script.each_index(left.length, lambda i: values.equal(left.at(i), right.at(i), type.element))
        return both(shorter, starts)

    def covered(key: Symbolic) -> Scalar:
        if type.kind == "multiset":
            return script.no_more(left.get(key), right.get(key))
        return implies(left.has(key), right.has(key))

    included = values.each_key(left.support, type.element, covered)
    return both(included, negate(_included(values, right, left, type, strictly=False))) if strictly else included


def _size(values: Values, table: Table, type: Collection) -> Scalar:
    script = values.script
    if table.size is not None:
        return table.size
    if table.support is not None:
        sizes = []
        for position, key in enumerate(table.support):
            script.spend(position)
            repeated = either(*(values.equal(key, earlier, type.element) for earlier in table.support[:position]))
            weight = table.get(key) if type.kind == "multiset" else 1
            sizes.append(script.choose(both(table.has(key), negate(repeated)), weight, 0))
        return script.total(sizes)
    values.exact = False
    size = script.confine(values.unknown("size", INT, [(table, type)]), 0, None)
    empty = values.each_key(None, type.element, lambda key: negate(table.has(key)))
    script.assume(script.same(script.same(size, 0), empty))
    return size
