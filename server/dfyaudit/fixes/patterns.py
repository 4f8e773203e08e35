"""The clauses that weak contracts most often lack, as guesses."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, product

from dfyaudit.fixes.hints import Hints
from dfyaudit.fixes.vocabulary import Row, Vocabulary
from dfyaudit.fixes.wording import bare, free_names, joined, negated, parsed, stated, substituted
from dfyaudit.program.types import CHAR, INT, REAL, Array, Reference, base
from dfyaudit.syntax import tree

_ORDERINGS = ("<=", ">=")


def likely_clauses(words: Vocabulary, hints: Hints) -> Iterator[str]:
    clauses = stated(words.routine)
    for clause in clauses:
        yield from _converses(clause)
        yield from _attained(clause)
        yield from _of_other_results(clause, words)
    yield from _equations(words)
    for row in words.rows:
        if row.is_result:
            yield from _of_row(row, words)
            yield from _untouched(row, words, hints)
    yield from (joined("||", *answers) for answers in map(words.answers, words.results) if len(answers) > 1)
    for text, term in words.results:
        if base(term.type) in (INT, REAL):
            yield from _one_of_its_bounds(text, clauses)
        # Of a result that never varies, they would hold by chance or for want of a smaller value.
        if base(term.type) == INT and len(set(words.sieve.values(term))) > 1:
            yield from _extremes(text, clauses, words.other_index)
        yield from (f"{text} in {row.whole}" for row in words.rows if base(row.element) == base(term.type))


def likely_conditions(words: Vocabulary) -> Iterator[str]:
    """Those that often hold in one case only, such as when something was found."""
    k = words.index
    limits = [p.text for p in (*words.lengths, *words.inputs) if base(p.term.type) == INT][:4]
    for text, term in words.results:
        if base(term.type) == INT:
            yield from (f"0 <= {text} < {limit}" for limit in limits)
        for row, op in product(words.rows, _ORDERINGS):
            if base(row.element) == base(term.type) and base(term.type) in (INT, REAL):
                yield f"forall {k} :: 0 <= {k} < {row.length} ==> {row.at(k)} {op} {text}"
    for (text, term), row in product(words.inputs, words.rows):
        if base(row.element) == base(term.type) and not row.is_result:
            yield f"{text} in {row.whole}"


def _converses(clause: str) -> Iterator[str]:
    match bare(parsed(clause)):
        case tree.Binary("==>", premise, conclusion):
            yield joined("==>", bare(conclusion).span.of(clause), bare(premise).span.of(clause))
        case tree.Quantifier("forall", _, body) as whole:
            head = clause[whole.span.start : body.span.start]
            match bare(body):
                case tree.Binary("==>", range, right) if isinstance(bare(right), tree.Binary):
                    inner = _converses(right.span.of(clause))
                    yield from (f"{head}{range.span.of(clause)} ==> {converse}" for converse in inner)
            yield from (head + converse for converse in _converses(body.span.of(clause)))


def _attained(clause: str) -> Iterator[str]:
    """From `forall i :: … ==> a[i] <= r`, that some element is equal."""
    match bare(parsed(clause)):
        case tree.Quantifier("forall", _, body) as whole:
            head, range = "exists" + clause[whole.span.start + len("forall") : body.span.start], []
            if isinstance(claim := bare(body), tree.Binary) and claim.op == "==>":
                range, claim = [claim.left.span.of(clause)], bare(claim.right)
            if isinstance(claim, tree.Binary) and claim.op in _ORDERINGS:
                yield head + joined("&&", *range, f"{claim.left.span.of(clause)} == {claim.right.span.of(clause)}")


def _of_other_results(clause: str, words: Vocabulary) -> Iterator[str]:
    for one, other in combinations(words.routine.outs, 2):
        if one.type == other.type and {one.name, other.name}.intersection(free_names(clause)):
            yield substituted(clause, {one.name: other.name, other.name: one.name})


def _one_of_its_bounds(result: str, clauses: list[str]) -> Iterator[str]:
    bounds = []
    for clause in clauses:
        if isinstance(node := parsed(clause), tree.Binary) and node.op in _ORDERINGS:
            sides = [node.left.span.of(clause), node.right.span.of(clause)]
            bounds += [side for side in sides if side != result and result in sides]
    if bounds:
        yield joined("||", *(f"{result} == {bound}" for bound in bounds))


def _extremes(result: str, clauses: list[str], k: str) -> Iterator[str]:
    """That the result is the greatest, or the first, of the values that a clause admits."""
    for clause in clauses:
        node = parsed(clause)
        premise = [node.left.span.of(clause)] if isinstance(node, tree.Binary) and node.op == "==>" else []
        claim = node.right.span.of(clause) if isinstance(node, tree.Binary) and premise else clause
        if result in free_names(claim) and "forall" not in claim:
            greatest = negated(substituted(claim, {result: f"{result} + 1"}))
            first = f"forall {k} :: 0 <= {k} < {result} ==> {negated(substituted(claim, {result: k}))}"
            yield from (" ==> ".join([*premise, extreme]) for extreme in (greatest, first))


def _equations(words: Vocabulary) -> Iterator[str]:
    operands = [*words.inputs, *words.lengths]
    for text, term in words.results:
        if not isinstance(base(term.type), Array | Reference) or f"old({text})" in dict(words.inputs):
            alike = [other.text for other in operands if base(other.term.type) == base(term.type)]
            alike.sort(key=lambda other: other != f"old({text})")
            yield from (f"{text} == {other}" for other in alike[:5])


def _of_row(row: Row, words: Vocabulary) -> Iterator[str]:
    k, later = words.index, words.other_index
    sources = [other for other in words.rows if not other.is_result][:3]
    yield from (f"{row.length} == {other.length}" for other in sources if other.length != row.length)
    yield from (f"{row.length} == {text}" for text, term in words.inputs if base(term.type) == INT)
    yield from (f"{row.length} == {a.length} + {b.length}" for a, b in combinations(sources, 2))
    alike = [other for other in sources if base(other.element) == base(row.element)]
    yield from (f"{row.whole} == {a.whole} + {b.whole}" for a, b in combinations(alike, 2))
    for other in alike:
        yield f"multiset({row.whole}) == multiset({other.whole})"
        yield f"multiset({row.whole}) <= multiset({other.whole})"
        yield f"forall {k} :: 0 <= {k} < {other.length} ==> {other.at(k)} in {row.whole}"
        yield f"forall {k} :: 0 <= {k} < {row.length} ==> {row.at(k)} == {other.at(f'{other.length} - 1 - {k}')}"
    if base(row.element) in (INT, REAL, CHAR):
        for op in ("<=", "!="):
            yield f"forall {k}, {later} :: 0 <= {k} < {later} < {row.length} ==> {row.at(k)} {op} {row.at(later)}"


def _untouched(row: Row, words: Vocabulary, hints: Hints) -> Iterator[str]:
    k, indices = words.index, hints.written_indices(row.name)
    is_array = row.whole != row.name
    if f"old({row.whole})" not in dict(words.inputs) or not (is_array or hints.updates(row.name)):
        return
    numbers = [text for text, term in words.operands if base(term.type) == INT][:3]
    ranges = [" && ".join([f"0 <= {k} < {row.length}", *(joined("!=", k, index) for index in indices)])]
    ranges += [f"0 <= {k} < {row.length} && {k} {op} {number}" for number in numbers for op in ("<", ">=", ">")]
    yield from (f"forall {k} :: {range} ==> {row.at(k)} == old({row.at(k)})" for range in ranges)
