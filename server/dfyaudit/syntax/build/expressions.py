"""Expressions other than literals and operators."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal

from dfyaudit.syntax import tree
from dfyaudit.syntax.build.lists import Items
from dfyaudit.syntax.errors import ParseError
from dfyaudit.syntax.tree import Argument, Attribute, Binder, Exotic, Expr, Pattern, QuantifiedVariable, Span, TypeExpr

Suffix = Callable[[Expr, Span], Expr]
"""Makes the node once it is given what the suffix follows, and the span of both."""

_Arguments = tuple[Argument, ...]
_Variables = tuple[QuantifiedVariable, ...]
_DECREASES_TO = ("decreases to", "nonincreases to")


def name(span: Span, text: str, type_arguments: Items[TypeExpr]) -> tree.Name:
    return tree.Name(text, type_arguments or (), span=span)


def this(span: Span) -> tree.This:
    return tree.This(span=span)


def wildcard(span: Span) -> tree.Wildcard:
    return tree.Wildcard(span=span)


def argument(span: Span, parameter: str | None, value: Expr) -> Argument:
    return Argument(value, parameter, span=span)


def parenthesized(span: Span, components: Items[tuple[str | None, Argument]]) -> Expr:
    arguments = tuple(component for _, component in components or ())
    if components and len(components) == 1 and not components[0][0] and arguments[0].name is None:
        return tree.Parens(arguments[0].value, span=span)
    # `(a, b decreases to c, d)` arrives as three components.
    values = tuple(component.value for component in arguments)
    for at, value in enumerate(values):
        if isinstance(value, Exotic) and value.construct in _DECREASES_TO and not _is_enclosed(value):
            return Exotic(value.construct, (*values[:at], *value.parts, *values[at + 1 :]), span=span)
    return tree.TupleDisplay(arguments, span=span)


def _is_enclosed(comparison: Exotic) -> bool:
    return not comparison.parts or comparison.span.start < comparison.parts[0].span.start


def decreases_to(span: Span, left: Expr, keyword: str, right: Expr | None) -> Exotic:
    return Exotic(f"{keyword} to", (left, right) if right else (left,), span=span)


def nothing_decreases_to(span: Span, keyword: str, right: Items[Expr]) -> Exotic:
    return Exotic(f"{keyword} to", right or (), span=span)


def state_function(span: Span, function: str, label: str | None, arguments: tuple[Expr, ...]) -> tree.Builtin:
    if function != "unchanged" and (len(arguments) > 1 or isinstance(arguments[0], tree.Wildcard | tree.FieldFrame)):
        raise ParseError(f"`{function}` takes one expression", span)
    return tree.Builtin(function, arguments, label, span=span)


def field_frame(span: Span, receiver: Expr | None, field: str) -> tree.FieldFrame:
    return tree.FieldFrame(receiver, field, span=span)


def location(span: Span, place: str | tuple[Expr, ...]) -> Exotic:
    return Exotic("memory location", () if isinstance(place, str) else place, span=span)


def size(span: Span, operand: Expr) -> tree.Size:
    return tree.Size(operand, span=span)


# Suffixes


def suffixed(span: Span, operand: Expr, suffix: Suffix) -> Expr:
    return suffix(operand, span)


def member(span: Span, text: str, type_arguments: Items[TypeExpr]) -> Suffix:
    return lambda receiver, whole: tree.Member(receiver, text, type_arguments or (), span=whole)


def two_members(span: Span, number: str) -> Suffix:
    """The lexer takes the end of `pair.0.1` for a real."""
    outer, dot, inner = number.partition(".")
    if not dot or "e" in number:
        raise ParseError("expected the name of a member", span)

    def select(receiver: Expr, whole: Span) -> Expr:
        middle = tree.Member(receiver, outer, span=Span(whole.start, whole.end - len(inner) - 1))
        return tree.Member(middle, inner, span=whole)

    return select


def datatype_update(span: Span, updates: _Arguments) -> Suffix:
    for change in updates:
        if change.name is None:
            raise ParseError("expected `field := value`", change.span)
    return lambda receiver, whole: tree.DatatypeUpdate(receiver, updates, span=whole)


def call(span: Span, arguments: _Arguments) -> Suffix:
    return lambda callee, whole: tree.Call(callee, arguments, span=whole)


def labeled_call(span: Span, label: str, arguments: _Arguments) -> Suffix:
    return lambda callee, whole: tree.Call(callee, arguments, label, span=whole)


def prefix_call(span: Span, depth: Expr, arguments: _Arguments) -> Suffix:
    return lambda callee, whole: tree.Call(callee, arguments, depth=depth, span=whole)


def index(span: Span, indices: tuple[Expr, ...]) -> Suffix:
    return lambda collection, whole: tree.Index(collection, indices, span=whole)


def slice_(span: Span, low: Expr | None, high: Expr | None) -> Suffix:
    return lambda collection, whole: tree.Slice(collection, low, high, span=whole)


def update(span: Span, key: Expr, value: Expr) -> Suffix:
    return lambda collection, whole: tree.Update(collection, key, value, span=whole)


def split(span: Span, lengths: list[Expr], final: Expr | None) -> Suffix:
    every = (*lengths, final) if final else tuple(lengths)
    return lambda collection, whole: tree.Split(collection, every, final is None, span=whole)


def location_suffix(span: Span, place: str | tuple[Expr, ...]) -> Suffix:
    rest = location(span, place)
    return lambda receiver, whole: Exotic(rest.construct, (receiver, *rest.parts), span=whole)


# Collections


def sequence_display(span: Span, items: Items[Expr]) -> tree.Display:
    return tree.Display("seq", items or (), span=span)


def set_display(span: Span, kind: Literal["iset", "multiset"] | None, items: Items[Expr]) -> tree.Display:
    return tree.Display(kind or "set", items or (), span=span)


def map_display(span: Span, kind: Literal["map", "imap"], maplets: list[tuple[Expr, Expr]] | None) -> tree.Display:
    return tree.Display(kind, tuple(item for maplet in maplets or () for item in maplet), span=span)


def multiset_of(span: Span, collection: Expr) -> tree.Builtin:
    return tree.Builtin("multiset", (collection,), span=span)


def sequence_of(span: Span, type_arguments: Items[TypeExpr], length: Expr, function: Expr) -> tree.Builtin:
    return tree.Builtin("seq", (length, function), span=span)


def set_comprehension(
    span: Span, kind: Literal["set", "iset"], variables: _Variables, term: Expr | None
) -> tree.Comprehension:
    if term is None and len(variables) > 1:
        raise ParseError("a set comprehension over several variables needs `::` and a term", span)
    return tree.Comprehension(kind, variables, None, term, span=span)


def map_comprehension(
    span: Span, kind: Literal["map", "imap"], variables: _Variables, term: Expr, mapped: Expr | None
) -> tree.Comprehension:
    if mapped is None and len(variables) > 1:
        raise ParseError("a map comprehension over several variables needs `key := value`", span)
    return tree.Comprehension(kind, variables, term if mapped else None, mapped or term, span=span)


# Expressions that go on as far as they can


def binding_guard(
    span: Span, binders: tuple[Binder, ...], attributes: Items[Attribute], condition: Expr
) -> tree.BindingGuard:
    return tree.BindingGuard(binders, condition, span=span)


def if_expression(span: Span, guard: Expr, then: Expr, otherwise: Expr) -> tree.IfExpr:
    return tree.IfExpr(guard, then, otherwise, span=span)


def match_expression(span: Span, subject: Expr, cases: Items[tree.CaseExpr]) -> tree.MatchExpr:
    return tree.MatchExpr(subject, cases or (), span=span)


def case_expression(span: Span, attributes: Items[Attribute], pattern: Pattern, value: Expr) -> tree.CaseExpr:
    return tree.CaseExpr(pattern, value, span=span)


def quantifier(span: Span, kind: Literal["forall", "exists"], variables: _Variables, _: str, body: Expr) -> Expr:
    return tree.Quantifier(kind, variables, body, span=span)


def lambda_parameter(span: Span, text: str) -> tuple[Binder]:
    return (Binder(text, span=span),)


def lambda_(span: Span, parameters: Items[Binder], clauses: Items[tree.Clause], body: Expr) -> tree.Lambda:
    return tree.Lambda(parameters or (), clauses or (), body, span=span)


def let(
    span: Span,
    keyword: str,
    patterns: tuple[Pattern, ...],
    attributes: Items[Attribute],
    op: Literal[":=", ":|", ":-"],
    values: tuple[Expr, ...],
    body: Expr,
) -> tree.Let:
    if len(values) != (len(patterns) if op == ":=" else 1):
        message = "expected one value for each variable" if op == ":=" else f"expected one expression after `{op}`"
        raise ParseError(message, Span(span.start, values[-1].span.end))
    return tree.Let(patterns, op, values, body, span=span)


def failure_let(span: Span, value: Expr, body: Expr) -> tree.Let:
    return tree.Let((), ":-", (value,), body, span=span)


def statement_expression(span: Span, statement: tree.Stmt, body: Expr) -> tree.StmtExpr:
    return tree.StmtExpr(statement, body, span=span)


def lemma_call(span: Span, lemma: Expr, body: Expr) -> tree.StmtExpr:
    if not isinstance(lemma, tree.Call):
        raise ParseError("only a lemma call can be followed by `;` here", lemma.span)
    return tree.StmtExpr(tree.CallStmt(lemma, span=lemma.span), body, span=span)


# Right-hand sides


def new_object(span: Span, type_: TypeExpr, arguments: _Arguments | None = None) -> tree.NewObject:
    return tree.NewObject(type_, arguments, span=span)


def new_array(span: Span, element: TypeExpr | None, sizes: Items[Expr], initializer: Expr | None) -> tree.NewArray:
    if sizes is None:
        raise ParseError("a new array needs a size, or a list of its elements", span)
    return tree.NewArray(element, sizes, initializer, span=span)


def new_array_display(span: Span, element: TypeExpr | None, sizes: Items[Expr], items: Items[Expr]) -> tree.NewArray:
    return tree.NewArray(element, sizes or (), items=items or (), span=span)
