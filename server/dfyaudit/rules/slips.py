"""Formulas that are likely to mean something other than what was intended, each with its likely repair."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile
from typing import NamedTuple

from dfyaudit.program import terms as t
from dfyaudit.program.declarations import Routine
from dfyaudit.program.types import Array, Reference, base
from dfyaudit.rules.phrases import one_line
from dfyaudit.syntax import tree
from dfyaudit.syntax.tree import Span

_ORDERINGS = ("<", "<=", ">", ">=")
_LOOSER = ("||", "==>", "<==", "<==>")
"""Operators that cannot stand beside `&&` without parentheses."""


class Slip(NamedTuple):
    span: Span
    message: str
    repair: tuple[tuple[Span, str], ...] = ()
    """Replacements within the declaration's text."""


def slips(routine: Routine) -> Iterator[Slip]:
    text = routine.entry.text
    if "exists" in text or "forall" in text or "==>" in text:
        for formula in _formulas(routine.syntax):
            for node in tree.walk(formula):
                yield from list(_in_syntax(node, text)) or _overrun(node, text)
    if "old" in text and routine.modifies:
        roots = [clause.term for clause in routine.ensures if clause.home is routine]
        for root in filter(None, (*roots, routine.body)):
            yield from _stale_references(root, text)


def _formulas(routine: tree.RoutineDecl) -> list[tree.Expr]:
    """Clauses and invariants, and the body of a predicate, which is a clause under another name."""
    clauses = [node for node in tree.walk(routine) if isinstance(node, tree.Clause)]
    body = [routine.body] if routine.kind == "predicate" and isinstance(routine.body, tree.Expr) else []
    return [expression for clause in clauses for expression in clause.expressions] + body


def _in_syntax(node: tree.Node, text: str) -> Iterator[Slip]:
    match node:
        case tree.Quantifier("exists", _, tree.Binary("==>") as body):
            yield from _exists_implies(node, body, text)
        case tree.Quantifier("forall", _, tree.Binary("&&") as body):
            yield from _forall_and(node, body, text)
        case tree.Binary("<==>", tree.Binary("<==>") as left):
            yield from _chained_equivalence(node, left, text)
        case tree.Binary("==>" | "<==>" as op, tree.Binary("&&") as left, right):
            yield from _bulleted_implication(op, _joined("&&", left)[-1], right, text)


def _exists_implies(node: tree.Quantifier, body: tree.Binary, text: str) -> Iterator[Slip]:
    if _names(body.left) & {variable.binder.name for variable in node.variables}:
        premise = one_line(body.left.span.of(text))
        message = f"this exists is true as soon as {premise} is false; && is usual here, not ==>"
        loose = [side for side in (body.left, body.right) if isinstance(side, tree.Binary) and side.op in _LOOSER]
        brackets = tuple(edit for side in loose for edit in _bracketed(side.span))
        yield Slip(node.span, message, _swap("==>", "&&", body.left, body.right, text) + brackets)


def _forall_and(node: tree.Quantifier, body: tree.Binary, text: str) -> Iterator[Slip]:
    parts = _joined("&&", body)
    bounds = list(takewhile(lambda part: _is_bound_on(part, node.variables), parts))
    if 0 < len(bounds) < len(parts) and not any(variable.range or variable.source for variable in node.variables):
        demanded = one_line(text[bounds[0].span.start : bounds[-1].span.end])
        message = f"this forall demands {demanded} of every value, which makes it false; ==> is usual here, not &&"
        yield Slip(node.span, message, _swap("&&", "==>", bounds[-1], parts[len(bounds)], text))


def _chained_equivalence(node: tree.Binary, left: tree.Binary, text: str) -> Iterator[Slip]:
    if len(_joined("<==>", left)) == 2:
        message = "a <==> b <==> c does not say that all three agree: it is also true when exactly one holds"
        middle, (opening, closing) = left.right.span, _bracketed(node.span)
        yield Slip(node.span, message, (opening, (Span(middle.end, middle.end), f") && ({middle.of(text)}"), closing))


def _bulleted_implication(op: str, premise: tree.Expr, right: tree.Expr, text: str) -> Iterator[Slip]:
    """A line `&& a ==> b` looks like one item of a list, but the arrow binds more loosely than the bullets."""
    bullet = _line_before(premise.span.start, text)
    start = premise.span.start - len(bullet)
    while isinstance(right, tree.Binary) and right.op in ("&&", "==>", "<==>") and _breaks_line(right.span.of(text)):
        right = right.left
    if bullet.strip() != "&&" or _breaks_line(text[premise.span.end : right.span.start]):
        return
    below = re.match(r"[ \t]*(?://[^\r\n]*)?\s*?[\r\n]([ \t]*&&)", text[right.span.end :])
    listed = re.search(r"[\r\n]" + re.escape(bullet.rstrip()), text[:start])
    if (below and below[1] == bullet.rstrip()) or (listed and not _names(premise) & _quantified_before(text, start)):
        message = f"this {op} is not confined to its line: the && lines above it are part of its left side"
        message += ", and those below part of its right" * bool(below)
        span = Span(premise.span.start, right.span.end)
        yield Slip(span, message, _bracketed(span))


def _overrun(node: tree.Node, text: str) -> Iterator[Slip]:
    """An arrow or a quantifier that looks like one item of a list of `&&`s, and takes in the items below it."""
    match node:
        case tree.Binary("==>" | "<==>" as what, left, right) if len(_joined("&&", left)) == 1:
            start, rest = left.span.start, right
            if _breaks_line(text[start : right.span.start]):
                return
        case tree.Quantifier(what, _, rest):
            start = node.span.start
        case _:
            return
    bullet = re.search(r"&&\s*$", _line_before(start, text))
    for gap, starts_implication in _conjunctions_between_lines(rest, text):
        below = _line_before(text.index("&&", gap.start, gap.end), text)
        aligned = bullet and not below.strip() and len(below) == bullet.start()
        two_arrows = starts_implication and isinstance(node, tree.Binary) and not _breaks_line(text[start : gap.start])
        if aligned or two_arrows:
            span = Span(start, gap.start)
            message = f"this {what} does not end where it seems to: the && after it is part of it"
            # With a second arrow, that one needs parentheses too, and where it ends is a guess.
            yield Slip(span, message, () if starts_implication else _bracketed(span))
            return


def _conjunctions_between_lines(node: tree.Expr, text: str) -> Iterator[tuple[Span, bool]]:
    """The gap around each `&&` at a line break outside parentheses, and whether a one-line implication follows it."""
    if not (isinstance(node, tree.Binary) and node.op in ("&&", *_LOOSER)):
        return
    parts = _joined("&&", node.left if node.op != "&&" else node)
    for before, after in pairwise(parts):
        gap = Span(before.span.end, after.span.start)
        if _breaks_line(gap.of(text)):
            is_premise = node.op == "==>" and after is parts[-1]
            yield gap, is_premise and not _breaks_line(text[gap.end : node.right.span.start])
    if node.op != "&&":
        yield from _conjunctions_between_lines(node.right, text)


def _line_before(offset: int, text: str) -> str:
    return text[max(text.rfind("\n", 0, offset), text.rfind("\r", 0, offset)) + 1 : offset]


def _quantified_before(text: str, offset: int) -> set[str]:
    """After `forall x ::`, a list of bulleted lines that ends in an arrow is the range, and meant that way."""
    heads = re.findall(r"(?:forall|exists)([^|]*?)(?:::|\|)", text[:offset])
    return set(re.findall(r"[\w']+", heads[-1])) if heads else set()


def _stale_references(root: t.Part, text: str) -> Iterator[Slip]:
    pending = [root]
    for part in pending:
        match part:
            case t.Old():
                continue
            case t.Op("index" | "elements", operands):
                subjects = operands[:1]
            case t.Read(receiver, field) if field.mutable:
                subjects = (receiver,)
            case t.Call(function, receiver, arguments) if function.reads:
                subjects = (receiver, *arguments) if receiver else arguments
            case _:
                subjects = ()
        for subject in subjects:
            if isinstance(subject, t.Old) and not subject.label and isinstance(base(subject.type), Array | Reference):
                inner, whole = subject.inner.span.of(text), part.span
                moved = text[whole.start : subject.span.start] + inner + text[subject.span.end : whole.end]
                message = f"old({one_line(inner)}) is only the old reference: its contents are read in the new state"
                yield Slip(
                    subject.span,
                    f"{message}. For the old contents write old({one_line(moved)})",
                    ((whole, f"old({moved})"),),
                )
        pending += (child for child in t.children(part) if child not in pending)


def _joined(op: str, node: tree.Expr) -> list[tree.Expr]:
    return (
        [*_joined(op, node.left), *_joined(op, node.right)]
        if isinstance(node, tree.Binary) and node.op == op
        else [node]
    )


def _is_bound_on(node: tree.Expr, variables: tuple[tree.QuantifiedVariable, ...]) -> bool:
    """Whether it limits a variable that ranges over all integers."""
    types: tuple[str, ...]
    match node:
        case tree.Parens(inner):
            return _is_bound_on(inner, variables)
        case tree.Chain(ops, operands) if set(ops) <= set(_ORDERINGS):
            sides, types = operands, ("int", "nat")
        case tree.Binary(op, left, right) if op in _ORDERINGS and not _names(left) & _names(right):
            sides, types = (left, right), ("int",)
        case _:
            return False
    unlimited = {v.binder.name for v in variables if getattr(v.binder.type, "name", "int") in types}
    return any(isinstance(side, tree.Name) and side.name in unlimited for side in sides)


def _names(node: tree.Node) -> set[str]:
    return {part.name for part in tree.walk(node) if isinstance(part, tree.Name)}


def _swap(old: str, new: str, left: tree.Expr, right: tree.Expr, text: str) -> tuple[tuple[Span, str], ...]:
    at = text.find(old, left.span.end, right.span.start)
    return ((Span(at, at + len(old)), new),)


def _bracketed(span: Span) -> tuple[tuple[Span, str], ...]:
    return (Span(span.start, span.start), "("), (Span(span.end, span.end), ")")


def _breaks_line(text: str) -> bool:
    return "\n" in text or "\r" in text
