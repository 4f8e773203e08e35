"""Literals and operators: which operand types each takes, and the type of its result."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from dfyaudit.program.inference import NULL, Hole, carrier, is_integral, is_known, is_reference, plain
from dfyaudit.program.terms import Constant, Old, Op, Term, TypeTest, Unchanged
from dfyaudit.program.types import (
    BOOL,
    CHAR,
    INT,
    REAL,
    STRING,
    UNDETERMINED,
    Array,
    BitVector,
    Collection,
    Datatype,
    Parameter,
    Type,
)
from dfyaudit.syntax import tree
from dfyaudit.syntax.limits import MAX_DEPTH
from dfyaudit.syntax.tree import Span

if TYPE_CHECKING:
    from dfyaudit.program.resolver import Resolver

SETS = ("set", "iset", "multiset")
MAPS = ("map", "imap")
MOST_DISJOINT = 50


def _constant(resolver: Resolver, syntax: tree.Constant) -> Term:
    value = syntax.value
    if value is None or isinstance(value, bool):
        return Constant(value, type=NULL if value is None else BOOL, span=syntax.span)
    return Constant(value, type=Hole(INT if isinstance(value, int) else REAL, plain=True), span=syntax.span)


def _unary(resolver: Resolver, syntax: tree.Unary) -> Term:
    operand, span = resolver.term(syntax.operand), syntax.span
    type = carrier(operand.type)
    if syntax.op == "!":
        if isinstance(type, BitVector) or (isinstance(type, Hole) and type.root().literal is INT):
            return _checked(resolver, "~", (operand,), _result(operand.type), _is_bit_vector, span)
        return Op("!", (operand if type is BOOL else resolver.fitted(operand, BOOL),), type=BOOL, span=span)
    if isinstance(syntax.operand, tree.Constant) and isinstance(type, Hole) and syntax.operand.value is not None:
        # The least value of a newtype may be one whose magnitude is not in it.
        return Constant(-syntax.operand.value, type=operand.type, span=span)
    return _checked(resolver, "neg", (operand,), _result(operand.type), _is_number, span)


def _binary(resolver: Resolver, syntax: tree.Binary) -> Term:
    if syntax.op not in ("&&", "||", "==>", "<==", "<==>"):
        return _operation(resolver, syntax.op, resolver.term(syntax.left), resolver.term(syntax.right), syntax.span)
    # Long conjunctions lean left, and would otherwise use up the stack.
    spine = [syntax]
    while isinstance(left := spine[-1].left, tree.Binary) and left.op == syntax.op:
        spine.append(left)
    term = resolver.condition(spine[-1].left)
    for node in reversed(spine):
        right = resolver.condition(node.right)
        op, operands = ("==>", (right, term)) if node.op == "<==" else (node.op, (term, right))
        term = Op(op, operands, type=BOOL, span=node.span)
    return term


def _chain(resolver: Resolver, syntax: tree.Chain) -> Term:
    operands = [resolver.term(operand) for operand in syntax.operands]
    operands[1:-1] = map(resolver.repeatable, operands[1:-1])
    spans = [operand.span for operand in syntax.operands]
    if len(operands) > (MOST_DISJOINT if "!!" in syntax.ops else MAX_DEPTH):
        return resolver.unmodelled("a chain that is too long", syntax.span, *operands, type=BOOL)
    links = []
    for position, op in enumerate(syntax.ops):
        # `a !! b !! c` makes all three disjoint, not only neighbours.
        for first in range(0 if op == "!!" else position, position + 1):
            span = Span(spans[first].start, spans[position + 1].end)
            links.append(_operation(resolver, op, operands[first], operands[position + 1], span))
    term = links[0]
    for link in links[1:]:
        term = Op("&&", (term, link), type=BOOL, span=Span(syntax.span.start, link.span.end))
    return term


def _operation(resolver: Resolver, op: str, left: Term, right: Term, span: Span) -> Term:
    if op in ("in", "!in"):
        term = membership(resolver, left, right, span)
        return term if op == "in" else Op("!", (term,), type=BOOL, span=span)
    first, second, inference = carrier(left.type), carrier(right.type), resolver.inference
    relation = op in RELATIONS
    failed = BOOL if relation else UNDETERMINED
    if first is UNDETERMINED or second is UNDETERMINED:
        return resolver.ill_typed(span, left, right, type=failed)
    if op in ("==", "!="):
        if inference.agree(left.type, right.type) or (isinstance(first, Array) and isinstance(second, Array)):
            return Op(op, (left, right), type=BOOL, span=span)
        return resolver.ill_typed(span, left, right, type=BOOL)
    if op in ("<<", ">>"):
        return _checked(resolver, op, (left, integer(resolver, right)), _result(left.type), _is_bit_vector, span)
    if op in ("<", ">") and (isinstance(first, Datatype) or isinstance(second, Datatype)):
        ranked = isinstance(first, Datatype | Parameter) and isinstance(second, Datatype | Parameter)
        if ranked or not (is_known(first) and is_known(second)):
            return Op(op, (left, right), type=BOOL, span=span)
    if op == "-" and isinstance(first, Collection) and first.kind in MAPS:
        keys = isinstance(second, Collection) and second.kind in SETS and inference.agree(first.element, second.element)
        return resolver.op(op, (left, right), plain(left.type), span) if keys else resolver.ill_typed(span, left, right)
    if type(first) is Hole and type(second) is Hole:
        resolver.doubt(first, ACCEPTS[op] if relation else _is_number)
    if type(left.type) is Hole and _is_settled(right.type):
        inference.loosen(left.type)
    if type(right.type) is Hole and _is_settled(left.type):
        inference.loosen(right.type)
    if isinstance(first, Collection) and not relation:
        joined = inference.join(plain(left.type), plain(right.type))
    else:
        joined = left.type if inference.agree(left.type, right.type) else None
    if joined is None:
        return resolver.ill_typed(span, left, right, type=failed)
    return _checked(resolver, op, (left, right), BOOL if relation else _result(joined), ACCEPTS[op], span)


def membership(resolver: Resolver, element: Term, collection: Term, span: Span) -> Term:
    type = carrier(collection.type)
    if isinstance(type, Hole):
        resolver.doubt(type)
    elif isinstance(type, Collection) and resolver.inference.agree(element.type, type.element):
        return Op("in", (element, collection), type=BOOL, span=span)
    return resolver.ill_typed(span, element, collection, type=BOOL)


def integer(resolver: Resolver, term: Term) -> Term:
    """An index, a bound or a size, which may be of any integer type."""
    if term.type is INT:
        return term
    resolver.inference.loosen(term.type)
    type = carrier(term.type)
    fits = resolver.inference.agree(type, Hole(INT)) if isinstance(type, Hole) else is_integral(type)
    return term if fits else resolver.ill_typed(term.span, term, type=INT)


def _checked(
    resolver: Resolver, op: str, operands: tuple[Term, ...], result: Type, accepts: Callable[[Type], bool], span: Span
) -> Term:
    type = carrier(operands[0].type)
    if isinstance(type, Hole):
        resolver.doubt(type, accepts)
    elif not accepts(type):
        return resolver.ill_typed(span, *operands, type=BOOL if op in RELATIONS else UNDETERMINED)
    return Op(op, operands, type=result, span=span)


def _result(operand: Type) -> Type:
    found = plain(operand)
    return Hole(plain=True, link=found.root()) if isinstance(found, Hole) else found


def _is_settled(type: Type) -> bool:
    """Whether the type is known from a declaration or a value, and not only from how it has been used."""
    while isinstance(type, Hole):
        if type.exact is None or not type.assigned:
            return type.plain and type.variable
        if type.variable:
            break
        type = type.exact
    return True


def _is_number(type: Type) -> bool:
    return type is REAL or is_integral(type)


def _is_bit_vector(type: Type) -> bool:
    return isinstance(type, BitVector)


def _among(*kinds: str, char: bool = False) -> Callable[[Type], bool]:
    return lambda type: (
        _is_number(type) or (char and type is CHAR) or (isinstance(type, Collection) and type.kind in kinds)
    )


RELATIONS = frozenset(("==", "!=", "<", "<=", ">", ">=", "!!"))
ACCEPTS: dict[str, Callable[[Type], bool]] = {
    **dict.fromkeys(("<", "<="), _among(*SETS, "seq", char=True)),
    **dict.fromkeys((">", ">=", "-"), _among(*SETS, char=True)),
    **dict.fromkeys(("&", "|", "^"), _is_bit_vector),
    "+": _among(*SETS, *MAPS, "seq", char=True),
    "*": _among(*SETS),
    "/": _is_number,
    "%": is_integral,
    "!!": lambda type: isinstance(type, Collection) and type.kind in SETS,
}


def _conversion(resolver: Resolver, syntax: tree.Conversion) -> Term:
    operand, target = resolver.term(syntax.operand), resolver.type(syntax.type)
    source, below = carrier(operand.type), carrier(target)
    if _is_number(below) or below is CHAR:
        fits = _is_number(source) or source is CHAR or isinstance(source, Hole)
        fits = fits or resolver.inference.agree(source, target)
    else:
        fits = resolver.inference.agree(source, below) or resolver.inference.agree(operand.type, target)
    if not fits or source is UNDETERMINED or below is UNDETERMINED:
        return resolver.ill_typed(syntax.span, operand, type=target if syntax.op == "as" else BOOL)
    if syntax.op == "as":
        return Op("as", (operand,), type=target, span=syntax.span)
    return resolver.keep(TypeTest(operand, target, type=BOOL, span=syntax.span))


def heap_operation(resolver: Resolver, syntax: tree.Builtin) -> Term:
    name, span = syntax.name, syntax.span
    term: Term
    if name == "unchanged":
        term = Unchanged(resolver.frames(syntax.arguments), type=BOOL, span=span)
    else:
        operands = tuple(map(resolver.term, syntax.arguments))
        if len(operands) != 1 or name == "assigned":
            return resolver.unmodelled(f"this use of {name}", span, *operands, type=BOOL)
        if name == "old":
            return Old(operands[0], syntax.label, type=operands[0].type, span=span)
        type = carrier(operands[0].type)
        if name == "fresh" and is_known(type) and not (is_reference(type) or isinstance(type, Collection)):
            return resolver.ill_typed(span, *operands, type=BOOL)
        term = Op(name, operands, type=BOOL, span=span)
    return resolver.unmodelled(f"{name} at a label", span, term, type=BOOL) if syntax.label else term


def _exotic(resolver: Resolver, syntax: tree.Exotic) -> Term:
    parts = map(resolver.term, syntax.parts)
    return resolver.unmodelled(f"the construct {syntax.construct}", syntax.span, *parts, type=Hole())


CASES: dict[type[tree.Expr], Callable[[Resolver, Any], Term]] = {
    tree.Constant: _constant,
    tree.CharLiteral: lambda _, syntax: Constant(syntax.value, type=CHAR, span=syntax.span),
    tree.StringLiteral: lambda _, syntax: Constant(tuple(syntax.value), type=STRING, span=syntax.span),
    tree.Unary: _unary,
    tree.Binary: _binary,
    tree.Chain: _chain,
    tree.Conversion: _conversion,
    tree.Exotic: _exotic,
}
