"""Bounds on an integer or character variable, read off the comparisons that it takes part in."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from math import isqrt

from dfyaudit.evaluate.guards import Fact
from dfyaudit.evaluate.machine import Code, Scope, Unknown
from dfyaudit.program import terms as t
from dfyaudit.program.terms import Term, Variable
from dfyaudit.program.types import CHAR, INT, BitVector, base

LOWER, UPPER = -1, 1
"""A side is also the sign to multiply by, so that a lower bound can be treated as an upper one."""

Bound = tuple[int, Code]
_SIDES = {"<": (UPPER,), "<=": (UPPER,), ">": (LOWER,), ">=": (LOWER,), "==": (LOWER, UPPER)}


class Bounds:
    """`unbound` gives the variables of a term that have no value yet. Code raises `Unknown` when it has no bound."""

    def __init__(
        self, facts: list[Fact], compile: Callable[[Term], Code], unbound: Callable[[Term], frozenset[Variable]]
    ) -> None:
        self.compile, self.unbound = compile, unbound
        self.comparisons = [
            (fact.term.op, fact.term.operands[0], fact.term.operands[1])
            for fact in facts
            if fact.holds and isinstance(fact.term, t.Op) and fact.term.op in _SIDES
            if _is_counted(fact.term.operands[0])
        ]
        self.asked: set[Variable] = set()

    def on(self, variable: Variable, side: int) -> list[Code]:
        if variable in self.asked or len(self.asked) > 3:
            return []
        self.asked.add(variable)
        found = [code for its_side, code in self._all_on(variable, side) if its_side == side]
        self.asked.remove(variable)
        return found

    def _all_on(self, variable: Variable, wanted: int) -> Iterator[Bound]:
        for op, left, right in self.comparisons:
            for near, far, sign in ((left, right, 1), (right, left, -1)):
                if variable not in self.unbound(near):
                    continue
                for side in (sign * written for written in _SIDES[op]):
                    if isinstance(near, t.Var) and side != wanted:
                        continue
                    if limit := self._extreme(far, side):
                        inclusive = _plus(limit, -side) if op in ("<", ">") else limit
                        yield from self._isolate(variable, near, side, inclusive)
                match near, far:
                    case t.Op("%", (multiple, t.Var())), t.Constant(0) if op == "==" and not self.unbound(multiple):
                        yield from _either_side(_nonzero_size(self.compile(multiple)))

    def _isolate(self, variable: Variable, term: Term, side: int, limit: Code) -> Iterator[Bound]:
        """What a bound on the term says about the variable inside it."""
        if variable not in self.unbound(term):
            return
        if isinstance(term, t.Var):
            yield side, limit
        elif isinstance(term, t.Op) and base(term.type) == INT:
            for inner, (its_side, its_limit) in self._undo(term, side, limit):
                yield from self._isolate(variable, inner, its_side, its_limit)

    def _undo(self, term: t.Op, side: int, limit: Code) -> Iterator[tuple[Term, Bound]]:
        match term:
            case t.Op("as", (inner,)) if _is_counted(inner):
                yield inner, (side, limit)
            case t.Op("neg", (inner,)):
                yield inner, (-side, lambda scope: -limit(scope))
            case t.Op("+", (a, b)):
                for inner, rest in ((a, b), (b, a)):
                    if self.unbound(inner) and (other := self._extreme(rest, -side)):
                        yield inner, (side, _combine(int.__sub__, limit, other))
            case t.Op("-", (a, b)):
                if self.unbound(a) and (other := self._extreme(b, side)):
                    yield a, (side, _combine(int.__add__, limit, other))
                if self.unbound(b) and (other := self._extreme(a, -side)):
                    yield b, (-side, _combine(int.__sub__, other, limit))
            case t.Op("/", (inner, t.Constant(int(k)))) if k > 0:
                remainder = k - 1 if side == UPPER else 0
                yield inner, (side, lambda scope: k * limit(scope) + remainder)
            case t.Op("*", (t.Var(a) as inner, t.Var(b))) if a is b:
                if side == UPPER:
                    yield from ((inner, bound) for bound in _either_side(lambda scope: isqrt(max(limit(scope), 0))))
            case t.Op("*", (a, b)):
                for inner, factor in ((a, b), (b, a)):
                    if not self.unbound(factor):
                        yield inner, (side, _combine(_by_positive, limit, self.compile(factor)))
                    elif side == UPPER and self.unbound(inner) and (least := self._extreme(factor, LOWER)):
                        yield inner, (side, _combine(lambda top, k: _by_positive(max(top, 0), k), limit, least))

    def _extreme(self, term: Term, side: int) -> Code | None:
        """How far the term can go, whatever its unbound variables turn out to be."""
        if not self.unbound(term):
            code = self.compile(term)
            return (lambda scope: ord(code(scope))) if base(term.type) == CHAR else code
        match term:
            case t.Var(variable) if codes := self.on(variable, side):
                return lambda scope: side * min([side * code(scope) for code in codes])
            case t.Op("size" | "%" | "Length") if side == LOWER:
                return lambda scope: 0
            case t.Op("+" | "-" | "*" as op, (a, b)) if base(term.type) == INT and (op != "*" or side == LOWER):
                first, second = self._extreme(a, side), self._extreme(b, -side if op == "-" else side)
                if first and second:
                    return _combine({"+": int.__add__, "-": int.__sub__, "*": _least_product}[op], first, second)
        return None


def _is_counted(term: Term) -> bool:
    return (shape := base(term.type)) in (INT, CHAR) or isinstance(shape, BitVector)


def _plus(code: Code, offset: int) -> Code:
    return lambda scope: code(scope) + offset


def _combine(operation: Callable[[int, int], int], a: Code, b: Code) -> Code:
    return lambda scope: operation(a(scope), b(scope))


def _either_side(size: Code) -> Iterator[Bound]:
    yield UPPER, size
    yield LOWER, lambda scope: -size(scope)


def _nonzero_size(code: Code) -> Code:
    def size(scope: Scope) -> int:
        if (number := code(scope)) == 0:
            raise Unknown("the divisors of zero")
        return int(abs(number))

    return size


def _by_positive(limit: int, factor: int) -> int:
    if factor <= 0:
        raise Unknown("a factor that is not positive")
    return limit // factor


def _least_product(a: int, b: int) -> int:
    if a < 0 or b < 0:
        raise Unknown("a factor that may be negative")
    return a * b
