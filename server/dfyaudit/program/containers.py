"""Collections, tuples and arrays: displays, sizes, indexing, slices and updates."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from dfyaudit.program.inference import Hole, carrier, is_known, plain
from dfyaudit.program.operators import MAPS, heap_operation, integer
from dfyaudit.program.terms import Constant, Op, Term
from dfyaudit.program.types import INT, NAT, Array, Arrow, Collection, Product, Type
from dfyaudit.syntax import tree
from dfyaudit.syntax.tree import Span

if TYPE_CHECKING:
    from dfyaudit.program.resolver import Resolver


def _display(resolver: Resolver, syntax: tree.Display) -> Term:
    arguments = (Hole(), Hole()) if syntax.kind in MAPS else (Hole(),)
    items = tuple(resolver.checked(item, arguments[at % len(arguments)]) for at, item in enumerate(syntax.items))
    return Op("display", items, type=Collection(syntax.kind, arguments=arguments), span=syntax.span)


def _tuple(resolver: Resolver, syntax: tree.TupleDisplay) -> Term:
    given = {part.name or str(at): resolver.term(part.value) for at, part in enumerate(syntax.components)}
    positions = [str(at) for at in range(len(syntax.components))]
    if given.keys() != set(positions):
        return resolver.ill_typed(syntax.span, *given.values())
    items = tuple(given[position] for position in positions)
    return Op("display", items, type=Product(arguments=tuple(item.type for item in items)), span=syntax.span)


def _size(resolver: Resolver, syntax: tree.Size) -> Term:
    def finite(type: Type) -> bool:
        return isinstance(type, Collection) and type.kind not in ("iset", "imap")

    operand = resolver.term(syntax.operand)
    if isinstance(type := carrier(operand.type), Hole) and type.root().literal is None:
        resolver.doubt(type, finite)
    elif not finite(type):
        return resolver.ill_typed(syntax.span, operand, type=INT)
    return Op("size", (operand,), type=INT, span=syntax.span)


def _index(resolver: Resolver, syntax: tree.Index) -> Term:
    subject, span = resolver.term(syntax.collection), syntax.span
    indices = tuple(map(resolver.term, syntax.indices))
    match type := carrier(subject.type):
        case Array(dimensions) if dimensions == len(indices):
            return Op("index", (subject, *(integer(resolver, at) for at in indices)), type=type.element, span=span)
        case Collection("seq") if len(indices) == 1:
            return Op("index", (subject, integer(resolver, indices[0])), type=type.element, span=span)
        case Collection("map" | "imap" | "multiset") if len(indices) == 1:
            if resolver.inference.agree(indices[0].type, type.element):
                result = NAT if type.kind == "multiset" else type.arguments[1]
                return Op("index", (subject, *indices), type=result, span=span)
    return _misapplied(resolver, subject, span, *indices)


def _slice(resolver: Resolver, syntax: tree.Slice) -> Term:
    subject, span = resolver.term(syntax.collection), syntax.span
    low, high = (integer(resolver, resolver.term(bound)) if bound else None for bound in (syntax.low, syntax.high))
    match type := carrier(subject.type):
        case Array(1):
            subject = resolver.op("elements", (subject,), Collection("seq", arguments=type.arguments), span)
            return _between(resolver, subject, low, high, span) if low or high else subject
        case Collection("seq"):
            return _between(resolver, subject, low, high, span)
    return _misapplied(resolver, subject, span, *filter(None, (low, high)))


def _split(resolver: Resolver, syntax: tree.Split) -> Term:
    subject, span = resolver.term(syntax.collection), syntax.span
    lengths = [integer(resolver, resolver.term(length)) for length in syntax.lengths]
    if not (isinstance(type := carrier(subject.type), Collection) and type.kind == "seq"):
        return _misapplied(resolver, subject, span, *lengths)
    pieces: list[Term] = []
    start: Term | None = None
    for length in lengths:
        end = length if start is None else resolver.op("+", (start, length), INT, span)
        pieces.append(_between(resolver, subject, start, end, span))
        start = end
    if syntax.rest:
        pieces.append(_between(resolver, subject, start, None, span))
    return Op("display", tuple(pieces), type=Collection("seq", arguments=(plain(subject.type),)), span=span)


def _between(resolver: Resolver, sequence: Term, low: Term | None, high: Term | None, span: Span) -> Term:
    sequence, low = resolver.repeatable(sequence), low or Constant(0, type=INT, span=span)
    high = high or Op("size", (sequence,), type=INT, span=span)
    return resolver.op("slice", (sequence, low, high), plain(sequence.type), span)


def _update(resolver: Resolver, syntax: tree.Update) -> Term:
    subject, index, value = map(resolver.term, (syntax.collection, syntax.index, syntax.value))
    added: tuple[Type, ...]
    match type := carrier(subject.type):
        case Collection("seq"):
            index, added = integer(resolver, index), (value.type,)
        case Collection("multiset"):
            value, added = integer(resolver, value), (index.type,)
        case Collection("map" | "imap"):
            added = (index.type, value.type)
        case _:
            return _misapplied(resolver, subject, syntax.span, index, value)
    if (joined := resolver.inference.join(type, Collection(type.kind, arguments=added))) is None:
        return resolver.ill_typed(syntax.span, subject, index, value)
    result = joined if plain(subject.type) is type else plain(subject.type)
    return Op("update", (subject, index, value), type=result, span=syntax.span)


def _builtin(resolver: Resolver, syntax: tree.Builtin) -> Term:
    span = syntax.span
    match syntax.name, syntax.arguments:
        case "seq", (length, initializer):
            element = Hole()
            size = integer(resolver, resolver.term(length))
            function = resolver.checked(initializer, Arrow("~>", arguments=(INT, element)))
            return Op("seq", (size, function), type=Collection("seq", arguments=(element,)), span=span)
        case "multiset", (argument,):
            operand = resolver.term(argument)
            if isinstance(type := carrier(operand.type), Collection) and type.kind in ("seq", "set"):
                return Op("multiset", (operand,), type=Collection("multiset", arguments=type.arguments), span=span)
            return _misapplied(resolver, operand, span)
        case "seq" | "multiset", arguments:
            return resolver.ill_typed(span, *map(resolver.term, arguments))
    return heap_operation(resolver, syntax)


def _misapplied(resolver: Resolver, subject: Term, span: Span, *parts: Term) -> Term:
    if is_known(subject.type):
        return resolver.ill_typed(span, subject, *parts)
    return resolver.stuck(subject, span, *parts)


CASES: dict[type[tree.Expr], Callable[[Resolver, Any], Term]] = {
    tree.Display: _display,
    tree.TupleDisplay: _tuple,
    tree.Size: _size,
    tree.Index: _index,
    tree.Slice: _slice,
    tree.Split: _split,
    tree.Update: _update,
    tree.Builtin: _builtin,
}
