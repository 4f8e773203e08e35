"""Clauses that follow from reading the body, each under the conditions of the path on which it holds."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from dfyaudit.fixes.paths import LONGEST, Path, Walk
from dfyaudit.fixes.statements import pointwise
from dfyaudit.fixes.wording import bare, free_names, joined, parsed, renamed, tidied
from dfyaudit.program.declarations import Routine
from dfyaudit.syntax import tree

_MOST_WITNESSES = 2


class Derivation(NamedTuple):
    clauses: list[str]
    """In the order in which the body establishes them."""
    cases: list[str]
    """The conditions that lead to each exit."""


def derived(routine: Routine) -> Derivation:
    walk, outs = Walk(routine), [out.name for out in routine.outs]
    exits = [(list(_claims(path, walk, outs, routine)), _case(path, walk, outs)) for path in walk.exits]
    common = [claim for claims, _ in exits[:1] for claim in claims if all(claim in other for other, _ in exits)]
    guarded = [joined("==>", case, claim) for claims, case in exits if case for claim in claims if claim not in common]
    if len(exits) == 2 and len(outs) == 1 and all(case for _, case in exits):
        guarded[:0] = _decision(outs[0], walk.exits, [case for _, case in exits])
    clauses = [tidied(clause) for clause in dict.fromkeys(common + guarded) if len(clause) <= LONGEST]
    return Derivation(clauses, [case for _, case in exits if case])


def _decision(out: str, exits: list[Path], cases: list[str]) -> list[str]:
    """For a body that gives one of two answers: when it gives the first."""
    answers = [path.values.get(out, out) for path in exits]
    if answers[0] == answers[1] or any(map(free_names, answers)):
        return []
    place = int(answers[0] == "false")
    return [joined("<==>", out if answers[place] == "true" else joined("==", out, answers[place]), cases[place])]


def _case(path: Path, walk: Walk, outs: list[str]) -> str:
    """Empty unless the inputs alone decide it. Of a result, the same might be true on another path too."""
    names = (name for condition in path.conditions for name in free_names(condition))
    sayable = not any(name in outs or walk.is_unknown(name) for name in names)
    if len(path.conditions) == 1:
        return path.conditions[0] * sayable
    return joined("&&", *path.conditions) * sayable


def _claims(path: Path, walk: Walk, outs: list[str], routine: Routine) -> Iterator[str]:
    _eliminate(path, walk, outs)
    equations = [claim for out in outs if out in path.values for claim in pointwise(out, path.values[out])]
    claims = [*_in_terms_of_results(path.facts, equations, walk, outs), *equations]
    unknowns = {claim: [name for name in free_names(claim) if walk.is_unknown(name)] for claim in claims}
    telling = [claim for claim in unknowns if routine.modifies or not set(outs).isdisjoint(free_names(claim))]
    yield from (claim for claim in telling if not unknowns[claim])
    # What is known of a local that decides a result, such as the index of the best element.
    values = (
        value for claim in telling for out, value in _sides(claim) if out in outs and re.search(r"\w[(\[]", value)
    )
    witnesses = list(dict.fromkeys(name for value in values for name in free_names(value) if walk.is_unknown(name)))
    about = [claim for claim, names in unknowns.items() if names and set(names) <= set(witnesses)]
    if len(about) > 1 and len(witnesses) <= _MOST_WITNESSES and not any("'" in name for name in witnesses):
        yield f"exists {', '.join(witnesses)} :: {joined('&&', *about)}"


def _eliminate(path: Path, walk: Walk, outs: list[str]) -> None:
    """Put results, and what the facts equate them with, in the place of unknowns."""
    path.substitute({out: walk.fresh(out) for out in outs if out in path.values})
    for out in outs:
        value = path.values.get(out, "")
        if re.fullmatch(r"[\w']+", value) and walk.is_unknown(value):
            del path.values[out]
            path.substitute({value: out})
    path.values = {out: path.values[out] for out in outs if out in path.values}
    while found := next(_definitions(path.facts, walk), None):
        fact, name, meaning = found
        path.facts.remove(fact)
        path.substitute({name: meaning})
        if any(len(text) > LONGEST for text in (*path.values.values(), *path.conditions)):
            break
        path.facts = [fact for fact in path.facts if len(fact) <= LONGEST]


def _definitions(facts: list[str], walk: Walk) -> Iterator[tuple[str, str, str]]:
    for fact in facts:
        for name, meaning in _sides(fact):
            if re.fullmatch(r"[\w']+", name) and walk.is_unknown(name) and name not in free_names(meaning):
                yield fact, name, meaning


def _in_terms_of_results(facts: list[str], equations: list[str], walk: Walk, outs: list[str]) -> Iterator[str]:
    """Where `r == a[best]`, what is known of `a[best]` is known of `r`."""
    aliases = {
        value: out
        for equation in (*facts, *equations)
        for out, value in _sides(equation)
        if out in outs and value[-1] in "])" and isinstance(parsed(value), tree.Index | tree.Call)
    }
    for fact in facts:
        wording = renamed(fact, aliases)
        is_empty = any(left == right for left, right in _sides(wording))
        yield fact if is_empty or any(map(walk.is_unknown, free_names(wording))) else wording


def _sides(fact: str) -> list[tuple[str, str]]:
    """Those of an equation, both ways round."""
    match parsed(fact) if "==" in fact else None:
        case tree.Binary("==" | "<==>", left, right):
            sides = bare(left).span.of(fact), bare(right).span.of(fact)
            return [sides, (sides[1], sides[0])]
    return []
