"""Uses of spec predicates that their names and parameters alone suggest, as guesses."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice, product

from dfyaudit.fixes.applications import all_arguments, applicable, applications, arguments_from, fits, is_padded
from dfyaudit.fixes.references import with_fresh_footprint
from dfyaudit.fixes.relevance import Callee
from dfyaudit.fixes.statements import assignments
from dfyaudit.fixes.vocabulary import Vocabulary
from dfyaudit.fixes.wording import joined, stated
from dfyaudit.program.declarations import Routine
from dfyaudit.program.types import BOOL, STRING
from dfyaudit.syntax import tree


def by_signature(words: Vocabulary, specs: Sequence[Callee], *, exactly: bool) -> Iterator[str]:
    """With no run to go by: the invariant that is required, and functions that seem made for this routine.

    `exactly` asks for those that have no other use, and whose parameters are named like the routine's.
    """
    routine, sieve, required = words.routine, words.sieve, stated(words.routine, "requires")
    for callee in specs:
        text = f"{callee.spelling}()"
        is_kept = text in required or (routine.kind == "constructor" and callee.function.reads and not exactly)
        if is_kept and (call := sieve.phrase(text)):
            yield from islice(chain(with_fresh_footprint(call, callee, routine), [text]), 1)
    names = {variable.name for variable in (*routine.parameters, *routine.outs)}
    spare = [callee for callee in specs if callee.is_unused and not callee.is_taken]
    exact = [callee for callee in spare if _is_named_for(callee, names)]
    alike = [] if exactly else [callee for callee in specs if callee.affinity or callee in spare]
    for callee in applicable(words, dict.fromkeys(exact + alike)):
        yield from _likeliest_uses(callee, words)
    # What is required of every input of a type is likely to be meant of a result of that type.
    for callee, out in product(() if exactly else specs, routine.outs):
        given = [f"{callee.spelling}({each.name})" for each in routine.parameters if each.type == out.type]
        if len(given) > 1 and set(given) <= set(required):
            yield joined("&&", *(f"{callee.spelling}({each.name})" for each in routine.outs if each.type == out.type))


def _is_named_for(callee: Callee, names: set[str]) -> bool:
    """One parameter of several may differ, as the name for the result often does."""
    own = {parameter.name for parameter in callee.function.parameters}
    return len(own - names) <= (len(own) > 1) and len(names - own) <= 1 and bool(own)


def _likeliest_uses(callee: Callee, words: Vocabulary) -> Iterator[str]:
    """As the value of the one result of its type, and as a predicate over results."""
    routine, sieve, type = words.routine, words.sieve, callee.function.outs[0].type
    same = [out.name for out in routine.outs if fits(type, out.type)]
    if len(same) == 1 and len(callee.function.parameters) > len(routine.parameters) / 2:
        for call in applications(callee, arguments_from(words.inputs))[:1]:
            yield joined("<==>" if type == BOOL else "==", same[0], call)
    if type == BOOL and len(callee.function.parameters) == len(routine.parameters) and sieve.from_body:
        # The runs tell which of the body's answers, such as "YES", goes with the predicate.
        for call, answer in product(applications(callee, arguments_from(words.inputs))[:1], _answers(routine)):
            yield joined("<==>", answer, call)
    if type == BOOL:
        phrases = filter(None, map(sieve.phrase, applications(callee, all_arguments(words))))
        yield from islice((text for text, term in phrases if sieve.is_result(term) and not is_padded(term)), 1)


def _answers(routine: Routine) -> list[str]:
    """For a routine whose one result is one of two strings, that it is each."""
    if [out.type for out in routine.outs] != [STRING]:
        return []
    values = dict.fromkeys(value for node in tree.walk(routine.syntax) for _, value in assignments(node, routine))
    answers = [f"{routine.outs[0].name} == {value}" for value in values if re.fullmatch(r'"[^"]+"', value)]
    return answers if len(answers) == 2 else []
