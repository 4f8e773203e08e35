"""Statements and clauses. A parameter named `_` receives punctuation."""

from __future__ import annotations

from typing import Literal, NamedTuple

from msgspec.structs import replace

from dfyaudit.syntax import tree
from dfyaudit.syntax.build.lists import Items
from dfyaudit.syntax.errors import ParseError
from dfyaudit.syntax.tree import Alternative, Attribute, Block, CheckStmt, Clause, Expr, KeywordStmt, Span, Stmt

_Attributes = Items[Attribute]
_Check = Literal["assume", "assert", "expect"]
_CheckedBy = tuple[_Check, _Attributes] | None
_CalcLine = tuple[Expr, object, Items[Stmt]]


# Clauses


def labeled_clause(
    span: Span, keyword: str, attributes: _Attributes, label: str | None, condition: Expr, *_: str
) -> Clause:
    return Clause(keyword, (condition,), attributes or (), label, span=span)


def condition_clause(span: Span, keyword: str, attributes: _Attributes, condition: Expr, *_: str) -> Clause:
    return Clause(keyword, (condition,), attributes or (), span=span)


def list_clause(span: Span, keyword: str, attributes: _Attributes, expressions: tuple[Expr, ...], *_: str) -> Clause:
    return Clause(keyword, expressions, attributes or (), span=span)


def yield_clause(span: Span, clause: Clause) -> Clause:
    return replace(clause, keyword=f"yield {clause.keyword}", span=span)


# Assignments and calls


class _Update(NamedTuple):
    op: Literal[":=", ":|", ":-"]
    values: tuple[Expr, ...]
    keyword: _Check | None = None
    attributes: tuple[Attribute, ...] = ()


def plain_update(span: Span, values: tuple[Expr, ...]) -> _Update:
    return _Update(":=", values)


def choice_update(span: Span, attributes: _Attributes, checked_by: _CheckedBy, condition: Expr) -> _Update:
    keyword, more = checked_by or (None, None)
    return _Update(":|", (condition,), keyword, (attributes or ()) + (more or ()))


def failure_update(span: Span, checked_by: _CheckedBy, values: tuple[Expr, ...]) -> _Update:
    keyword, attributes = checked_by or (None, None)
    return _Update(":-", values, keyword, attributes or ())


def assignment(span: Span, targets: tuple[Expr, ...], update: _Update, proof: Block | None) -> tree.Assignment:
    return tree.Assignment(targets, *update, proof, span=span)


def failure_statement(span: Span, update: _Update, proof: Block | None) -> tree.Assignment:
    return assignment(span, (), update, proof)


def var_statement(
    span: Span, keyword: str, patterns: tuple[tree.Pattern, ...], update: _Update | None, proof: Block | None
) -> tree.VarStmt:
    op, values, checked_by, attributes = update or (None, (), None, ())
    return tree.VarStmt(patterns, op, values, checked_by, attributes, proof, keyword != "var", span=span)


def call_statement(span: Span, call: Expr, attributes: _Attributes, proof: Block | None) -> tree.CallStmt:
    return tree.CallStmt(call, proof, span=span)


# Statements that start with a keyword


def assert_(
    span: Span, keyword: _Check, attributes: _Attributes, label: str | None, condition: Expr, proof: Block | None
) -> CheckStmt:
    return CheckStmt(keyword, condition, attributes or (), label, proof=proof, span=span)


def assume(span: Span, keyword: _Check, attributes: _Attributes, condition: Expr, _: str) -> CheckStmt:
    return CheckStmt(keyword, condition, attributes or (), span=span)


def expect(
    span: Span, keyword: _Check, attributes: _Attributes, condition: Expr, message: Expr | None, _: str
) -> CheckStmt:
    return CheckStmt(keyword, condition, attributes or (), message=message, span=span)


def keyword_statement(span: Span, keyword: str, operands: Items[Expr], _: str) -> KeywordStmt:
    return KeywordStmt(keyword, operands or (), span=span)


def divider(span: Span, keyword: str, _: str) -> KeywordStmt:
    return KeywordStmt(keyword, span=span)


def modify(span: Span, keyword: str, attributes: _Attributes, frames: tuple[Expr, ...], end: Block | str) -> Stmt:
    return KeywordStmt(keyword, frames, end if isinstance(end, Block) else None, span=span)


def break_(span: Span, breaks: tuple[str, ...], label: str | None, _: str) -> tree.JumpStmt:
    return _jump(span, "break", label, len(breaks))


def continue_(
    span: Span, breaks: Items[str], keyword: Literal["continue"], attributes: _Attributes, label: str | None, _: str
) -> tree.JumpStmt:
    return _jump(span, keyword, label, len(breaks or ()) + 1)


def _jump(span: Span, keyword: Literal["break", "continue"], label: str | None, depth: int) -> tree.JumpStmt:
    if label and depth > 1:
        raise ParseError("a jump takes a label or several `break`s, not both", span)
    return tree.JumpStmt(keyword, label, depth, span=span)


def skeleton(span: Span, *parts: object) -> tree.Skeleton:
    flat = (item for part in parts for item in (part if isinstance(part, tuple) else (part,)))
    return tree.Skeleton(tuple(item for item in flat if isinstance(item, tree.Node)), span=span)


# Statements that hold others


def block(span: Span, statements: Items[Stmt]) -> Block:
    return Block(statements or (), span=span)


def opaque_block(span: Span, clauses: Items[Clause], body: Block) -> Block:
    return Block(body.statements, clauses or (), span=span)


def labeled(span: Span, label: str, statement: Stmt | None) -> tree.LabeledStmt:
    return tree.LabeledStmt(label, statement, span=span)


def if_statement(span: Span, attributes: _Attributes, guard: Expr, then: Block, otherwise: Stmt | None) -> Stmt:
    return tree.IfStmt(guard, then, otherwise, span=span)


def if_case(span: Span, attributes: _Attributes, alternatives: tuple[Alternative, ...]) -> Stmt:
    return tree.IfCaseStmt(alternatives, span=span)


def alternative(span: Span, attributes: _Attributes, guard: Expr, body: Items[Stmt]) -> Alternative:
    return Alternative(guard, body or (), span=span)


def while_statement(
    span: Span, attributes: _Attributes, guard: Expr, clauses: Items[Clause], body: Block | None
) -> Stmt:
    return tree.WhileStmt(guard, clauses or (), body, span=span)


def while_case(
    span: Span, attributes: _Attributes, clauses: Items[Clause], alternatives: tuple[Alternative, ...]
) -> Stmt:
    return tree.WhileCaseStmt(clauses or (), alternatives, span=span)


def for_statement(
    span: Span,
    attributes: _Attributes,
    binder: tree.Binder,
    first: Expr,
    direction: Literal["to", "downto"],
    last: Expr,
    clauses: Items[Clause],
    body: Block | None,
) -> Stmt:
    return tree.ForStmt(binder, first, direction, last, clauses or (), body, span=span)


def forall_statement(
    span: Span, variables: Items[tree.QuantifiedVariable], clauses: Items[Clause], body: Block | None
) -> Stmt:
    return tree.ForallStmt(variables or (), clauses or (), body, span=span)


def match_statement(span: Span, attributes: _Attributes, subject: Expr, cases: Items[tree.CaseStmt]) -> Stmt:
    return tree.MatchStmt(subject, cases or (), span=span)


def case_statement(span: Span, attributes: _Attributes, pattern: tree.Pattern, body: Items[Stmt]) -> tree.CaseStmt:
    return tree.CaseStmt(pattern, body or (), span=span)


def calc(span: Span, lines: Items[_CalcLine]) -> Stmt:
    hints = tuple(hint for _, _, hints in lines or () for hint in hints or ())
    return tree.CalcStmt(tuple(line for line, _, _ in lines or ()), hints, span=span)
