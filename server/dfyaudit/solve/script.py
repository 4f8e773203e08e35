"""SMT-LIB text, with booleans and integers folded as it is built. Every symbol in it is generated here.

A bound variable is named after its depth and its sort, so equal formulas get equal text, and the variables that a
piece of text leaves open can be read off it.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from math import inf
from typing import TypeVar

from dfyaudit.solve.answers import GiveUp, Unencodable

Scalar = bool | int | str
"""A known boolean or integer, or the text of a term."""
S = TypeVar("S", bound=Scalar)

_BOUND = re.compile(r"\?\d+\w+")
_DEFINED = re.compile(r"\bd\d+")
_SHORT = 48
_MOST_BITS = 1000
_HIGHEST_DEGREE = 48
_MOST_EXPANDED = 64


class Script:
    """The commands of one query, and the integer operations, which keep track of the range of each term."""

    def __init__(self, steps: int) -> None:
        self.steps = steps
        """What is left to spend on building the query."""
        self.commands: list[str] = []
        self.assumed: set[Scalar] = {True}
        self.ranges: dict[Scalar, tuple[float, float]] = {}
        self.shifted: set[str] = set()
        """Applications such as `s[i + 1]`, whose argument is computed from a bound variable."""
        self._names: dict[Hashable, str] = {}
        self._degrees: dict[str, int] = {}
        self.depth = 0
        """How many variables are bound around what is being written."""

    def flush(self) -> str:
        """The commands written since the last time."""
        written, self.commands = "\n".join(self.commands), []
        return written

    def spend(self, steps: int = 1) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise GiveUp("a formula that is too large for the solver")

    def symbol(self, key: Hashable, sort: str, arguments: Sequence[Scalar] = (), sorts: Sequence[str] = ()) -> str:
        """An uninterpreted function, applied. Equal keys and sorts give the same function."""
        signature = (key, sort, *sorts)
        if (name := self._names.get(signature)) is None:
            name = self._names[signature] = f"f{len(self._names)}"
            self.commands.append(f"(declare-fun {name} ({' '.join(sorts)}) {sort})")
        applied = call(name, *arguments)
        if "?" in applied and any("?" in term and term[:2] in ("(+", "(-", "(d") for term in map(text, arguments)):
            self.shifted.add(applied)
        return self.named(applied, sort)

    def dependent(self, description: str, sort: str) -> str:
        """A value that stands for this text, and so varies with the bound variables in it."""
        variables = open_variables(description)
        return self.symbol(("dependent", description), sort, variables, [_sort_of(name) for name in variables])

    def named(self, term: S, sort: str) -> S | str:
        """A short spelling of a term, so that text does not grow when the term is used many times."""
        if not isinstance(term, str) or len(term) <= _SHORT:
            return term
        return self._define(term, sort)

    def _define(self, term: str, sort: str, closed: Sequence[str] = ()) -> str:
        if (spelling := self._names.get(term)) is None:
            self.spend(1 + len(term) // 200)
            name, variables = f"d{len(self._names)}", [found for found in open_variables(term) if found not in closed]
            self.commands.append(f"(define-fun {name} ({_declared(variables)}) {sort} {term})")
            spelling = self._names[term] = call(name, *variables)
            if self._degrees:
                self._degrees[name] = self._degree(term)
            if term in self.ranges:
                self.ranges[spelling] = self.ranges[term]
        return spelling

    def assume(self, fact: Scalar) -> None:
        """Assert something that holds for all values of the bound variables in it."""
        if fact not in self.assumed:
            self.assumed.add(fact)
            self.require(closure(fact))

    def require(self, formula: Scalar) -> None:
        """Assert a formula that leaves no variable open."""
        self.commands.append(f"(assert {text(formula)})")

    def bind(self, sorts: Sequence[str], body: Callable[..., Scalar]) -> tuple[list[str], Scalar]:
        variables = [f"?{self.depth + offset}{sort}" for offset, sort in enumerate(sorts)]
        self.depth += len(variables)
        try:
            return variables, body(*variables)
        finally:
            self.depth -= len(variables)

    def forall(self, sorts: Sequence[str], body: Callable[..., Scalar]) -> Scalar:
        variables, formula = self.bind(sorts, body)
        if not isinstance(formula, str) or not (used := [v for v in open_variables(formula) if v in variables]):
            return formula
        return self._define(f"(forall ({_declared(used)}) {formula})", "Bool", used)

    def each_index(self, length: Scalar, body: Callable[[Scalar], Scalar]) -> Scalar:
        """That something holds from zero up to a length."""
        if (indices := self.indices(length)) is not None:
            return both(*(implies(self.less(index, length), body(index)) for index in indices))
        return self.forall(["Int"], lambda index: implies(self.within(index, length), body(index)))

    def indices(self, length: Scalar) -> range | None:
        """All that may be below a length, when they are few."""
        most = self.range(length)[1]
        if most > _MOST_EXPANDED:
            return None
        self.spend(max(int(most), 0))
        return range(int(most))

    def range(self, term: Scalar) -> tuple[float, float]:
        return self.ranges.get(term, (-inf, inf)) if isinstance(term, str) else (term, term)

    def confine(self, term: str, least: int, most: int | None) -> str:
        """Assume that a term lies in a range."""
        if term not in self.ranges:
            self.assume(call("<=", least, term) if most is None else call("<=", least, term, most))
            self.ranges[term] = (least, inf if most is None else most)
        return term

    def add(self, left: Scalar, right: Scalar) -> Scalar:
        if left == 0 or right == 0:
            return right if left == 0 else left
        (a, b), (c, d) = self.range(left), self.range(right)
        return self._ranged(a + c, b + d, "+", left, right)

    def subtract(self, left: Scalar, right: Scalar) -> Scalar:
        if right == 0 or left == right:
            return left if right == 0 else 0
        (a, b), (c, d) = self.range(left), self.range(right)
        return self._ranged(a - d, b - c, "-", left, right)

    def multiply(self, left: Scalar, right: Scalar, sort: str) -> Scalar:
        """Repeated squaring makes huge numbers and polynomials, on which Z3 heeds no limit, so it is refused."""
        if isinstance(left, int) and isinstance(right, int):
            if left.bit_length() + right.bit_length() > _MOST_BITS:
                raise Unencodable
            return left * right
        if (degree := self._degree(text(left)) + self._degree(text(right))) > _HIGHEST_DEGREE:
            raise Unencodable
        product = self._define(call("*", left, right), sort)
        self._degrees[_DEFINED.findall(product)[0]] = degree
        return product

    def _degree(self, term: str) -> int:
        return max((self._degrees.get(name, 1) for name in _DEFINED.findall(term)), default=1)

    def total(self, terms: Iterable[Scalar]) -> Scalar:
        result: Scalar = 0
        for term in terms:
            result = self.add(result, term)
        return result

    def at_least(self, least: int, term: Scalar) -> Scalar:
        low, high = self.range(term)
        if low >= least:
            return term
        return self._ranged(least, max(least, high), "ite", call("<", term, least), least, term)

    def at_most(self, most: int, term: Scalar) -> Scalar:
        low, high = self.range(term)
        return term if high <= most else self._ranged(min(low, most), most, "ite", call("<", most, term), most, term)

    def less(self, left: Scalar, right: Scalar) -> Scalar:
        (a, b), (c, d) = self.range(left), self.range(right)
        if a >= d or left == right:
            return False
        return b < c or call("<", left, right)

    def no_more(self, left: Scalar, right: Scalar) -> Scalar:
        return negate(self.less(right, left))

    def within(self, index: Scalar, length: Scalar) -> Scalar:
        return both(self.no_more(0, index), self.less(index, length))

    def same(self, left: Scalar, right: Scalar) -> Scalar:
        if left == right:
            return True
        if isinstance(left, bool):
            return right if left else negate(right)
        if isinstance(right, bool):
            return left if right else negate(left)
        (a, b), (c, d) = self.range(left), self.range(right)
        return a <= d and c <= b and call("=", *sorted((text(left), text(right))))

    def choose(self, condition: Scalar, then: Scalar, otherwise: Scalar, sort: str = "Int") -> Scalar:
        if not isinstance(condition, str) or then == otherwise:
            return then if condition else otherwise
        if sort != "Int":
            return self.named(call("ite", condition, then, otherwise), sort)
        (a, b), (c, d) = self.range(then), self.range(otherwise)
        return self._ranged(min(a, c), max(b, d), "ite", condition, then, otherwise)

    def _ranged(self, least: float, most: float, function: str, *arguments: Scalar) -> Scalar:
        if least == most:
            return int(least)
        term = self.named(call(function, *arguments), "Int")
        self.ranges[term] = (least, most)
        return term


def text(term: Scalar) -> str:
    if isinstance(term, str):
        return term
    if isinstance(term, bool):
        return "true" if term else "false"
    return f"{term:d}" if term >= 0 else f"(- {-term:d})"


def call(function: str, *arguments: Scalar) -> str:
    return f"({function} {' '.join(map(text, arguments))})" if arguments else function


def negate(term: Scalar) -> Scalar:
    if not isinstance(term, str):
        return not term
    return term[5:-1] if term.startswith("(not ") else f"(not {term})"


def both(*terms: Scalar) -> Scalar:
    return _joined("and", True, terms)


def either(*terms: Scalar) -> Scalar:
    return _joined("or", False, terms)


def implies(premise: Scalar, conclusion: Scalar) -> Scalar:
    return either(negate(premise), conclusion)


def closure(formula: Scalar) -> Scalar:
    variables = open_variables(formula)
    return f"(forall ({_declared(variables)}) {formula})" if variables else formula


def open_variables(term: Scalar) -> list[str]:
    return list(dict.fromkeys(_BOUND.findall(term))) if isinstance(term, str) and "?" in term else []


def _joined(connective: str, neutral: bool, terms: Sequence[Scalar]) -> Scalar:
    kept: dict[str, None] = {}
    for term in terms:
        if term is neutral:
            continue
        if not isinstance(term, str | bool):
            raise GiveUp("an expression that is not well typed")
        if isinstance(term, bool) or (kept and negate(term) in kept):
            return not neutral
        kept[term] = None
    return f"({connective} {' '.join(kept)})" if len(kept) > 1 else next(iter(kept), neutral)


def _sort_of(variable: str) -> str:
    return variable.lstrip("?0123456789")


def _declared(variables: Iterable[str]) -> str:
    return " ".join(f"({name} {_sort_of(name)})" for name in variables)
