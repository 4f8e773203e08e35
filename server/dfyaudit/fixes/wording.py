"""Dafny expressions put together as text, with no more parentheses than they need."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator, Mapping
from functools import lru_cache
from itertools import chain, count

from dfyaudit.fixes.fix import Edit, applied
from dfyaudit.program.declarations import Routine
from dfyaudit.syntax import parse_expression, tokens, tree
from dfyaudit.syntax.tree import Span

_OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "==", "in": "!in", "!in": "in"}
_LEVELS = {"<==>": 1, "==>": 2, "<==": 2, "||": 3, "&&": 3, **dict.fromkeys((*_OPPOSITES, "!!"), 4)}
_LEVELS |= {"<<": 5, ">>": 5, "+": 6, "-": 6, "*": 7, "/": 7, "%": 7, "&": 8, "|": 8, "^": 8}
_ATOM = 10
_OPEN_ENDED = tree.Quantifier | tree.IfExpr | tree.MatchExpr | tree.Let | tree.Lambda | tree.Comprehension
_TIDYING = [
    (re.compile(r"(?<![\w.])([\w.]+(?:\([^()]*\))?)\[0?\.\.\|\1\|\]"), r"\1"),
    (re.compile(r"(?<![\w.])([\w.]+)\[0?\.\.\1\.Length\]"), r"\1[..]"),
    (re.compile(r"\[0\.\.\]"), "[..]"),
    (re.compile(r"< ([\w.|]+) \+ 1(?= &&| ==>| ::|$)"), r"<= \1"),
    (re.compile(r"(?<=:: )0 - 1 < "), "0 <= "),
    (re.compile(r" (\+ 1 - 1|- 1 \+ 1)(?![\w.]| ?[*/%])"), ""),
]

_Occurrence = tuple[tree.Node, tree.Name | tree.Binder, bool]

parsed = lru_cache(maxsize=4096)(parse_expression)


def joined(op: str, *operands: str) -> str:
    chained = op in ("&&", "||")
    return f" {op} ".join(
        text if chained and _is_chain(parsed(text), op, text) else _grouped(text, _LEVELS[op]) for text in operands
    )


def negated(text: str) -> str:
    match node := bare(parsed(text)):
        case tree.Unary("!", inner):
            return bare(inner).span.of(text)
        case tree.Builtin("old", (inner,), None):
            return f"old({negated(inner.span.of(text))})"
        case tree.Binary(op, left, right) if op in _OPPOSITES:
            return f"{left.span.of(text)} {_OPPOSITES[op]} {right.span.of(text)}"
    return "!" + _grouped(node.span.of(text), _ATOM - 1)


def substituted(text: str, values: Mapping[str, str]) -> str:
    """With expressions in the place of names. A bound variable that would capture a name in one is renamed."""
    if not any(name in text for name in values) or not (free := values.keys() & free_names(text)):
        return text
    arriving = {name for each in free for name in free_names(values[each])}
    taken, edits = arriving | {child.name for _, child, _ in _names(text)}, []
    for parent, child, is_bound in _names(text):
        name = Span(child.span.start, child.span.start + len(child.name))
        # In a `case`, a capitalised name may well be a constructor's.
        if is_bound and child.name in arriving and child.name.islower():
            edits.append(Edit(name, unused(taken, child.name)))
        elif not is_bound and child.name in free:
            edits.append(Edit(name, _grouped(values[child.name], _demanded(parent, child))))
    return applied(text, edits)


def renamed(text: str, names: Mapping[str, str]) -> str:
    """With names in the place of calls or indexings, wherever they are spelled just so."""
    for expression, name in names.items():
        text = re.sub(rf"(?<![\w.']){re.escape(expression)}", name, text)
    return text


def tidied(text: str) -> str:
    """Without what a counter's last value leaves behind, such as `s[..|s|]`."""
    for pattern, replacement in _TIDYING:
        text = pattern.sub(replacement, text)
    return text


def written(node: tree.Node, text: str) -> str:
    """A piece of a declaration's text on one line, without its comments."""
    piece, line, end = node.span.of(text), "", 0
    if not re.search(r"[\r\n]|/\*", piece):
        return piece
    for word, span in tokens(piece):
        line += " " * (span.start > end) + word
        end = span.end
    return line


def stated(routine: Routine, keyword: str = "ensures") -> list[str]:
    """The conjuncts of the routine's own clauses."""
    clauses = (clause for clause in routine.syntax.clauses if clause.keyword == keyword)
    return [written(part, routine.entry.text) for clause in clauses for part in conjuncts(clause.expressions[0])]


@lru_cache(maxsize=4096)
def free_names(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(child.name for _, child, is_bound in _names(text) if not is_bound))


@lru_cache(maxsize=1024)
def _names(text: str) -> tuple[_Occurrence, ...]:
    """Each name in it, after the node that holds it, and with whether it is bound there."""

    def under(parent: tree.Node, bound: frozenset[str]) -> Iterator[_Occurrence]:
        if isinstance(parent, _OPEN_ENDED):
            bound = bound.union(_binders(parent))
        for child in tree.children(parent):
            if isinstance(child, tree.Name | tree.Binder):
                yield parent, child, isinstance(child, tree.Binder) or child.name in bound
            else:
                yield from under(child, bound)

    root = parsed(text)
    return tuple(under(tree.Parens(root, span=root.span), frozenset()))


def _binders(node: tree.Node) -> Iterator[str]:
    for child in tree.children(node):
        if isinstance(child, tree.Binder):
            yield child.name
        elif not isinstance(child, tree.Expr):
            yield from _binders(child)


def unused(taken: Container[str], *wishes: str) -> str:
    return next(name for name in chain(wishes, (f"{wishes[0]}{n}" for n in count(2))) if name not in taken)


def bare(node: tree.Expr) -> tree.Expr:
    return bare(node.inner) if isinstance(node, tree.Parens) else node


def conjuncts(node: tree.Expr) -> list[tree.Expr]:
    node = bare(node)
    return conjuncts(node.left) + conjuncts(node.right) if isinstance(node, tree.Binary) and node.op == "&&" else [node]


def _is_chain(node: tree.Expr, op: str, text: str) -> bool:
    return isinstance(node, tree.Binary) and node.op == op and _level(node) > 0 and not text.startswith(op)


def _grouped(text: str, level: int) -> str:
    """Fit to be the operand of an operator that binds this tightly."""
    return text if _level(parsed(text)) > level and not (level > 0 and text[0] in "&") else f"({text})"


def _level(node: tree.Expr) -> int:
    match node:
        case tree.Binary(op, _, right):
            return _level(right) and _LEVELS.get(op, 0)
        case tree.Chain(_, operands):
            return _level(operands[-1]) and _LEVELS["<"]
        case tree.Unary(_, operand) | tree.Conversion(_, operand):
            return _level(operand) and _ATOM - 1
    return 0 if isinstance(node, _OPEN_ENDED | tree.StmtExpr | tree.Exotic) else _ATOM


def _demanded(parent: tree.Node, child: tree.Node) -> int:
    match parent:
        case tree.Binary(op, left):
            return _LEVELS.get(op, _ATOM - 1) - (child is left and op in ("+", "-"))
        case tree.Chain():
            return _LEVELS["<"]
        case tree.Index(subject) | tree.Slice(subject) | tree.Update(subject):
            return _ATOM - 1 if child is subject else -1
        case tree.Argument() | tree.Parens() | tree.Builtin() | tree.Display():
            return -1
    return _ATOM - 1
