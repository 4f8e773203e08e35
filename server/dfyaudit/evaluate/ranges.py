"""Which values a bound variable must run through: all those, and perhaps more, for which a condition can be true."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import combinations
from operator import attrgetter

from dfyaudit.evaluate.anatomy import all_values, everything_in, plainest
from dfyaudit.evaluate.bounds import LOWER, UPPER, Bounds
from dfyaudit.evaluate.guards import Fact, alternatives, type_facts
from dfyaudit.evaluate.machine import Code, Exhausted, Machine, Scope, Undefined, Unknown
from dfyaudit.evaluate.values import Value, ordered
from dfyaudit.program import terms as t
from dfyaudit.program.terms import Term, Variable
from dfyaudit.program.types import CHAR, INT, REAL, BitVector, Collection, Product, base
from dfyaudit.program.variables import free_in

Finder = Callable[[Scope], Sequence[Value] | None]
"""Gives the candidates, or None if they cannot all be listed."""

_MAX_CASE_SPLITS = 4
_SAMPLES = 24


class Ranges:
    """Plans the enumeration of `variables` under `facts`; `in_scope` are the variables that have values already."""

    def __init__(self, machine: Machine, compile: Callable[[Term], Code], in_scope: set[Variable]) -> None:
        self.machine, self.compile, self.in_scope = machine, compile, in_scope

    def plan(self, variables: Sequence[Variable], facts: list[Fact]) -> Iterator[tuple[Variable, Finder, Code]]:
        """Each variable in turn, with its candidates, and samples to try when there is no end to those."""
        facts = [*(fact for variable in variables for fact in type_facts(variable)), *facts]
        waiting = list(variables)
        while waiting:
            direct = ((variable, self._direct(variable, facts)) for variable in waiting)
            variable, finders = next((pair for pair in direct if pair[1]), (waiting[0], []))
            waiting.remove(variable)
            yield variable, self._finder(variable, facts, finders, _MAX_CASE_SPLITS), self._sampler(variable, facts)
            self.in_scope.add(variable)

    def _unbound(self, term: Term) -> frozenset[Variable]:
        return free_in(term) - self.in_scope

    def _finder(self, variable: Variable, facts: list[Fact], direct: list[Finder], splits: int) -> Finder:
        # The rest of the plan is rarely needed, and so is made late, for the scope as it stands now.
        now = Ranges(self.machine, self.compile, set(self.in_scope))
        indirect = cache(
            lambda: [
                now._nothing(facts),
                *now._through_others(variable, facts, splits),
                *now._by_cases(variable, facts, splits),
            ]
        )

        def find(scope: Scope) -> Sequence[Value] | None:
            found = _first(direct, scope)
            return _first(indirect(), scope) if found is None else found

        return find

    def _direct(self, variable: Variable, facts: list[Fact]) -> list[Finder]:
        about = [fact for fact in facts if fact.holds and variable in free_in(fact.term)]
        finders = [finder for fact in about for finder in self._sources(variable, fact.term)]
        shape = base(variable.type)
        if shape in (INT, CHAR) or isinstance(shape, BitVector):
            lows, highs = self._bounds(variable, facts)
            if lows and highs:
                finders.append(_interval(self.machine, lows, highs, shape == CHAR))
        if few := all_values(shape):
            finders.append(lambda scope: few)
        return finders

    def _bounds(self, variable: Variable, facts: list[Fact]) -> tuple[list[Code], list[Code]]:
        bounds = Bounds(facts, self.compile, self._unbound)
        lows, highs = bounds.on(variable, LOWER), bounds.on(variable, UPPER)
        if isinstance(shape := base(variable.type), BitVector):
            return [*lows, lambda scope: 0], [*highs, lambda scope: (1 << shape.width) - 1]
        return lows, highs

    def _sources(self, variable: Variable, term: Term) -> Iterator[Finder]:
        """Facts that name the candidates outright: an equation, a membership, a subset, a count above zero."""
        if not isinstance(term, t.Op) or len(term.operands) != 2:
            return
        for near, far, op in (*term.operands, term.op), (*term.operands[::-1], _MIRRORED.get(term.op)):
            if op is None:
                continue
            if bags := self._counted_in(variable, op, near, far):
                yield _members([self.compile(bag) for bag in bags], lambda value: [value])
            elif not self._unbound(far) and (pick := _picker(variable, near)):
                kind = _kind(far)
                if op == "in":
                    yield _members([self.compile(far)], pick)
                elif op == "==" or (op in ("<", "<=") and kind in ("seq", "set")):
                    yield _derived(self.compile(far), pick, _BELOW[kind] if op != "==" else lambda value: [value])

    def _counted_in(self, variable: Variable, op: str, near: Term, far: Term) -> list[Term]:
        """The multisets of which one must hold the variable, since outside them all its counts are zero."""
        bags = []
        for side in near, far:
            match side:
                case t.Op("index", (bag, t.Var(counted))) if counted is variable and not self._unbound(bag):
                    bags += [bag] if _kind(bag) == "multiset" else []
        if len(bags) == 2:
            return bags if op in ("!=", ">") else []
        match far:
            case t.Constant(int(n)) if (op == ">" and n >= 0) or (op in ("==", ">=") and n > 0) or (op, n) == ("!=", 0):
                return bags
        return []

    def _nothing(self, facts: list[Fact]) -> Finder:
        """No candidate is needed if a fact that can be checked already is false."""
        checks = [_denial(self.compile(fact.term), fact.holds) for fact in facts if not self._unbound(fact.term)]
        return lambda scope: _first(checks, scope)

    def _through_others(self, variable: Variable, facts: list[Fact], splits: int) -> Iterator[Finder]:
        """`exists i :: 0 <= i < n && x == s[i]` names the candidates for x once i runs through its own."""
        about = [self._unbound(fact.term) for fact in facts if variable in free_in(fact.term)] if splits else []
        others = dict.fromkeys(other for unbound in about for other in unbound if other is not variable)
        for other in sorted(others, key=attrgetter("name")):
            if outer := self._direct(other, facts):
                inside = Ranges(self.machine, self.compile, self.in_scope | {other})
                inner = inside._finder(variable, facts, inside._direct(variable, facts), splits - 1)
                yield _for_each(self.machine, other, outer, inner)
                return

    def _by_cases(self, variable: Variable, facts: list[Fact], splits: int) -> Iterator[Finder]:
        about = [fact for fact in facts if variable in free_in(fact.term)] if splits else []
        splittable = [(fact, cases) for fact in about if (cases := alternatives(fact))]
        # Whatever is not split now gets its turn one level down.
        for fact, cases in sorted(splittable, key=lambda pair: len(pair[1]))[:1]:
            merged = [[other for other in facts if other is not fact] + case for case in cases]
            yield _union([self._finder(variable, case, self._direct(variable, case), splits - 1) for case in merged])

    def _sampler(self, variable: Variable, facts: list[Fact]) -> Code:
        shape, now = base(variable.type), Ranges(self.machine, self.compile, set(self.in_scope))
        limits = cache(lambda: now._bounds(variable, facts) if shape == INT else ([], []))

        def sample(scope: Scope) -> list[Value]:
            self.machine.spend(10)
            roots = [(value, other.type) for other, value in scope.items() if other in now.in_scope]
            seen = [value for value, type in everything_in(roots, self.machine.heap, 40) if base(type) == shape]
            if shape == INT:
                low, high = (_limits(codes, scope) for codes in limits())
                start, step = (min(high), -1) if high and not low else (max(low, default=-4), 1)
                seen = [*(n + d for n in seen[:5] for d in (0, 1, -1)), *range(start, start + step * _SAMPLES, step)]
            elif shape == REAL:
                seen = [n + Fraction(d, 2) for n in (*seen[:5], 0) for d in (0, 1, -1, 2)]
            elif isinstance(shape, Collection) or shape == CHAR:
                seen.append(plainest(shape))
            return list(dict.fromkeys(seen))[:_SAMPLES]

        return sample


_MIRRORED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}


def _kind(term: Term) -> str | None:
    return shape.kind if isinstance(shape := base(term.type), Collection) else None


def _subsets(whole: frozenset[Value]) -> list[Value]:
    if len(whole) > 8:
        raise Unknown("the subsets of a large set")
    return [frozenset(part) for size in range(len(whole) + 1) for part in combinations(ordered(whole), size)]


_BELOW: dict[str | None, Callable[[Value], list[Value]]] = {
    "seq": lambda whole: [whole[:length] for length in range(len(whole) + 1)],
    "set": _subsets,
}

Picker = Callable[[Value], list[Value]]


def _picker(variable: Variable, term: Term) -> Picker | None:
    """Reads the variable out of a value that the term equals, if the term only wraps it in tuples and constructors."""
    match term:
        case t.Var(found) if found is variable:
            return lambda value: [value]
        case t.Op("display", parts) if isinstance(base(term.type), Product):
            constructor = None
        case t.Construct(constructor, parts):
            pass
        case _:
            return None
    inner = [(place, pick) for place, part in enumerate(parts) if (pick := _picker(variable, part))]
    if not inner:
        return None
    place, read = inner[0]
    if constructor is None:
        return lambda value: read(value[place])
    return lambda value: read(value.fields[place]) if value.constructor is constructor else []


def _members(collections: list[Code], pick: Picker) -> Finder:
    def find(scope: Scope) -> list[Value]:
        found = [code(scope) for code in collections]
        return _distinct(pick(member) for each in found for member in (each if type(each) is tuple else ordered(each)))

    return find


def _derived(source: Code, pick: Picker, derive: Picker) -> Finder:
    return lambda scope: _distinct(map(pick, derive(source(scope))))


def _distinct(groups: Iterable[Sequence[Value]]) -> list[Value]:
    return list({value: None for group in groups for value in group})


def _interval(machine: Machine, lows: list[Code], highs: list[Code], characters: bool) -> Finder:
    lowest = lows[0] if len(lows) == 1 else lambda scope: max([code(scope) for code in lows])
    highest = highs[0] if len(highs) == 1 else lambda scope: min([code(scope) for code in highs])

    def find(scope: Scope) -> Sequence[Value] | None:
        try:
            low, high = lowest(scope), highest(scope)
        except (Unknown, Undefined):
            below, above = _limits(lows, scope), _limits(highs, scope)
            if not (below and above):
                return None
            low, high = max(below), min(above)
        if high - low > max(machine.fuel, 5_000):
            return None
        return _characters(low, high) if characters else range(low, high + 1)

    return find


def _characters(low: int, high: int) -> list[str] | None:
    """Whether surrogates are characters depends on an option of Dafny's."""
    if low <= 0xDFFF and high >= 0xD800:
        return None
    return list(map(chr, range(max(low, 0), min(high + 1, 0x110000))))


def _limits(codes: list[Code], scope: Scope) -> list[int]:
    """Those of the bounds that have a value here."""
    found = []
    for code in codes:
        try:
            found.append(code(scope))
        except Exhausted:
            raise
        except (Unknown, Undefined):
            continue
    return found


def _denial(code: Code, expected: bool) -> Finder:
    return lambda scope: None if code(scope) == expected else ()


def _union(finders: list[Finder]) -> Finder:
    return lambda scope: _joined(finder(scope) for finder in finders)


def _joined(parts: Iterable[Sequence[Value] | None]) -> list[Value] | None:
    listed = []
    for part in parts:
        if part is None:
            return None
        listed.append(part)
    return _distinct(listed)


def _for_each(machine: Machine, variable: Variable, outer: list[Finder], inner: Finder) -> Finder:
    def find(scope: Scope) -> list[Value] | None:
        if (values := _first(outer, scope)) is None:
            return None
        machine.spend(len(values))
        return _joined(inner(Scope({**scope, variable: value})) for value in values)

    return find


def _first(finders: list[Finder], scope: Scope) -> Sequence[Value] | None:
    """Finders run outside the guards that protect them, so one that fails just has no answer."""
    for finder in finders:
        try:
            if (found := finder(scope)) is not None:
                return found
        except Exhausted:
            raise
        except (Unknown, Undefined):
            continue
    return None
