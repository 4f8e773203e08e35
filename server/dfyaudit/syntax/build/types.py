"""Types, and the variables and patterns that carry them."""

from __future__ import annotations

from typing import NamedTuple

from dfyaudit.syntax import tree
from dfyaudit.syntax.build.lists import Items
from dfyaudit.syntax.tree import Attribute, Binder, Expr, NamedType, Pattern, Span, TypeExpr


class _Group(NamedTuple):
    """Types in parentheses: a tuple, the parameters of an arrow, or just one type."""

    types: tuple[TypeExpr, ...]
    ghost: bool


def named_type(span: Span, name: str, arguments: Items[TypeExpr] = None) -> NamedType:
    return NamedType(name, arguments or (), span=span)


def qualified_type(span: Span, qualifier: NamedType, name: str, arguments: Items[TypeExpr] = None) -> NamedType:
    return NamedType(name, arguments or (), qualifier, span=span)


def type_group(span: Span, components: Items[tuple[str | None, TypeExpr]]) -> _Group:
    return _Group(tuple(type_ for _, type_ in components or ()), any(ghost for ghost, _ in components or ()))


def tuple_type(span: Span, group: _Group) -> TypeExpr:
    return group.types[0] if len(group.types) == 1 and not group.ghost else tree.TupleType(group.types, span=span)


def arrow_type(span: Span, domain: _Group | TypeExpr, arrow: str, result: TypeExpr) -> tree.ArrowType:
    return tree.ArrowType(domain.types if isinstance(domain, _Group) else (domain,), arrow, result, span=span)


def type_parameter(
    span: Span, variance: None, name: str, characteristics: Items[str], bounds: Items[TypeExpr]
) -> tree.TypeParameter:
    return tree.TypeParameter(name, characteristics or (), bounds or (), span=span)


def binder(span: Span, name: str, type_: TypeExpr | None) -> Binder:
    return Binder(name, type_, span=span)


def variable(
    span: Span, bound: Binder, source: Expr | None, attributes: Items[Attribute], range_: Expr | None
) -> tree.QuantifiedVariable:
    return tree.QuantifiedVariable(bound, source, range_, attributes or (), span=span)


def constructor_pattern(span: Span, name: str | None, arguments: Items[Pattern]) -> tree.ConstructorPattern:
    return tree.ConstructorPattern(name, arguments or (), span=span)


def literal_pattern(span: Span, value: Expr) -> tree.LiteralPattern:
    return tree.LiteralPattern(value, span=span)


def or_pattern(span: Span, choices: list[Pattern]) -> Pattern:
    return choices[0] if len(choices) == 1 else tree.OrPattern(tuple(choices), span=span)
