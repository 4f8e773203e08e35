"""Unary and binary operators, and the mixtures of them that Dafny refuses.

A chain arrives as one list in which operands and operators alternate.
"""

from __future__ import annotations

from typing import Any, Literal

from dfyaudit.syntax.errors import ParseError
from dfyaudit.syntax.tree import Binary, Chain, Conversion, Exotic, Expr, Span, TypeExpr, Unary

_CHAINABLE = ({"==", "!=", "<", "<="}, {"==", "!=", ">", ">="}, {"!!"})


def unary(span: Span, op: str, operand: Expr) -> Unary:
    return Unary(op, operand, span=span)


def binary(span: Span, left: Expr, op: str, right: Expr) -> Binary:
    return Binary(op, left, right, span=span)


def conversion(span: Span, operand: Expr, op: Literal["as", "is"], type_: TypeExpr) -> Conversion:
    return Conversion(op, operand, type_, span=span)


def bitwise(span: Span, left: Expr, op: str, right: Expr) -> Binary:
    if isinstance(left, Binary) and left.op != op:
        raise _ambiguous(left.op, op, left, right)
    return Binary(op, left, right, span=span)


def implication(span: Span, chain: list[Any]) -> Expr:
    if _sole_operator(chain) == "<==":
        return junction(span, chain)
    result: Expr = chain[-1]
    for left in chain[-3::-2]:
        result = Binary("==>", left, result, span=Span(span.start if left is chain[0] else left.span.start, span.end))
    return result


def junction(span: Span, chain: list[Any]) -> Expr:
    op = _sole_operator(chain)
    result: Expr = chain[0]
    for right in chain[2::2]:
        result = Binary(op, result, right, span=Span(span.start, right.span.end))
    return result


def bulleted(span: Span, chain: list[Any]) -> Expr:
    bullet, operand, *rest = chain
    if rest and rest[0] != bullet:
        raise _ambiguous(bullet, rest[0], operand, rest[1])
    return junction(span, chain[1:]) if rest else operand


def comparison(span: Span, chain: list[Any]) -> Expr:
    if len(chain) == 3 and isinstance(chain[1], str):
        return Binary(chain[1], chain[0], chain[2], span=span)
    ops, operands = chain[1::2], tuple(chain[::2])
    if prefix_ops := [op for op in ops if not isinstance(op, str)]:
        return Exotic(f"{prefix_ops[0][0]}#", (*(depth for _, depth in prefix_ops), *operands), span=span)
    if ops.count("!=") > 1 or not any(family.issuperset(ops) for family in _CHAINABLE):
        names = " and ".join(f"`{op}`" for op in dict.fromkeys(ops))
        raise ParseError(f"{names} cannot be chained like this; add parentheses or `&&`", span)
    return Chain(tuple(ops), operands, span=span)


def _sole_operator(chain: list[Any]) -> str:
    op: str = chain[1]
    for at in range(3, len(chain), 2):
        if chain[at] != op:
            raise _ambiguous(op, chain[at], chain[at - 1], chain[at + 1])
    return op


def _ambiguous(one: str, other: str, before: Expr, after: Expr) -> ParseError:
    message = f"`{one}` and `{other}` cannot be mixed without parentheses"
    return ParseError(message, Span(before.span.start, after.span.end))
