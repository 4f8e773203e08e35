"""Ways to apply the spec predicates in scope to a routine's results, as guesses."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from heapq import nsmallest
from itertools import islice, pairwise, product
from typing import NamedTuple

from dfyaudit.fixes.relevance import Callee
from dfyaudit.fixes.sieve import Blank, Phrase
from dfyaudit.fixes.vocabulary import Premise, Vocabulary, in_its_cases
from dfyaudit.fixes.wording import joined, stated
from dfyaudit.program.declarations import Routine
from dfyaudit.program.terms import Read, Variable
from dfyaudit.program.types import BOOL, INT, Collection, Parameter, Type, base, definition_of, lineage
from dfyaudit.search.variants import interleaved

_APPLICATIONS_EACH = 8
_ARGUMENTS_EACH = 6
_COMBINATIONS = 400
_INNER_CALLS = 3


class Argument(NamedTuple):
    text: str
    type: Type
    cost: float = 0
    """How far-fetched it is."""


def references(
    words: Vocabulary, specs: Sequence[Callee], unused: Sequence[Callee], premises: list[Premise]
) -> Iterator[str]:
    """Each function has its turn, so that a budget that ends early has seen the likeliest use of each.

    The functions that nothing has used yet may also be applied to give another its argument.
    """
    arguments = [Argument(text, term.type, _remoteness(text)) for text, term in (*words.operands, *words.lengths)]
    arguments.append(Argument("0", INT, 1.5))
    inputs = [argument for argument in arguments if argument.text not in dict(words.results)]
    inner = [
        Argument(text, callee.function.outs[0].type, 1)
        for callee in unused
        if callee.function.outs[0].type != BOOL
        for text in _applications(callee, inputs)[:1]
    ][:_INNER_CALLS]
    return interleaved(
        *(
            _uses(
                callee, words, arguments + [a for a in inner if not a.text.startswith(f"{callee.spelling}(")], premises
            )
            for callee in specs
        )
    )


def _uses(callee: Callee, words: Vocabulary, arguments: list[Argument], premises: list[Premise]) -> Iterator[str]:
    for text in _applications(callee, arguments):
        if call := words.sieve.phrase(text):
            if call.term.type == BOOL:
                yield from in_its_cases(words.sieve, call, premises)
                yield from _with_fresh_footprint(call, callee, words.routine)
            else:
                yield from _equations(call, words, premises)
                if isinstance(base(call.term.type), Collection) and (size := words.sieve.phrase(f"|{text}|")):
                    yield from _equations(size, words, premises)
        yield ""
    yield from _over_elements(callee, words, arguments, premises)


def _with_fresh_footprint(call: Phrase, callee: Callee, routine: Routine) -> Iterator[str]:
    """`Valid() && fresh(Repr - old(Repr))`: without its second half, a caller could not modify the object again."""
    if callee.function.parameters or "." in callee.spelling or any("fresh" in clause for clause in stated(routine)):
        return
    for frame in callee.function.reads:
        if isinstance(frame.objects, Read) and isinstance(base(frame.objects.type), Collection):
            name = frame.objects.field.short_name
            if routine.kind == "constructor":
                yield f"{call.text} && fresh({name})"
            elif any(isinstance(f.objects, Read) and f.objects.field is frame.objects.field for f in routine.modifies):
                yield f"{call.text} && fresh({name} - old({name}))"


def applicable(words: Vocabulary, specs: Iterable[Callee]) -> Iterator[Callee]:
    """Those that have an argument here for each parameter."""
    types = {INT, *(term.type for _, term in words.operands), *(row.element for row in words.rows)}
    for callee in specs:
        if all(any(_fits(type, parameter.type) for type in types) for parameter in callee.function.parameters):
            yield callee


def conditions(words: Vocabulary, specs: Sequence[Callee]) -> Iterator[str]:
    """The likeliest application of each predicate to the inputs."""
    arguments = [Argument(text, term.type, _remoteness(text)) for text, term in words.inputs]
    for callee in specs:
        yield from _applications(callee, arguments)[:1] if callee.function.outs[0].type == BOOL else ()


def _equations(call: Phrase, words: Vocabulary, premises: list[Premise]) -> Iterator[str]:
    sieve, of_result = words.sieve, words.sieve.is_result(call.term)
    others = [*words.operands, *words.lengths] if of_result else [*words.results, *words.lengths]
    for other in others:
        if base(other.term.type) == base(call.term.type) and (of_result or words.sieve.is_result(other.term)):
            pairs = zip(sieve.values(call.term), sieve.values(other.term), strict=True)
            agreements = sum(mine == theirs and not isinstance(mine, Blank) for mine, theirs in pairs)
            text = joined("==", *((call.text, other.text) if of_result else (other.text, call.text)))
            if agreements * 3 >= len(sieve.runs) and (equation := sieve.phrase(text)):
                yield from in_its_cases(sieve, equation, premises)


def _over_elements(
    callee: Callee, words: Vocabulary, arguments: list[Argument], premises: list[Premise]
) -> Iterator[str]:
    k, rows = words.index, words.rows[:3]
    elements = {Argument(row.at(k), row.element, -1): row for row in rows}
    for call in _applications(callee, [*elements, *arguments]):
        row = next((row for element, row in elements.items() if element.text in call), None)
        if row is None or row.whole in re.findall(r"[\w'.]+(?:\[[^]]*\])?", call):
            continue
        range = f"{k} :: 0 <= {k} < {row.length}"
        if callee.function.outs[0].type == BOOL:
            for text in (f"forall {range} ==> {call}", f"exists {range} && {call}")[: 2 - row.is_result]:
                if condition := words.sieve.phrase(text):
                    yield from in_its_cases(words.sieve, condition, premises)
        if not row.is_result:
            for result in rows:
                if result.is_result and _fits(callee.function.outs[0].type, result.element):
                    yield f"forall {range} ==> {result.at(k)} == {call}"


def _applications(callee: Callee, arguments: Sequence[Argument]) -> list[str]:
    """The likeliest first: arguments named like the parameters, and in the order in which they are declared."""
    options = [
        nsmallest(_ARGUMENTS_EACH, ((_cost(a, parameter), a.text) for a in arguments if _fits(a.type, parameter.type)))
        for parameter in callee.function.parameters
    ]
    order = {argument.text: place for place, argument in enumerate(arguments)}

    def cost(chosen: tuple[tuple[float, str], ...]) -> float:
        places = [order[text] for _, text in chosen]
        texts = [text for _, text in chosen]
        ranges = sum(a == "0" and b.strip("|").removesuffix(".Length") in set(texts) - {b} for a, b in pairwise(texts))
        return sum(each for each, _ in chosen) + sum(map(int.__gt__, places, places[1:])) / 4 - 2 * ranges

    def is_plausible(chosen: tuple[tuple[float, str], ...]) -> bool:
        texts = {text for _, text in chosen}
        return len(texts) == len(chosen) and texts != {"0"} and (len(texts) == 1 or namesakes <= texts)

    # When every parameter has a namesake here, the function was written for those.
    names = {parameter.name for parameter in callee.function.parameters}
    namesakes = names.intersection(order) if names <= order.keys() else set()
    distinct = filter(is_plausible, islice(product(*options), _COMBINATIONS))
    best = nsmallest(_APPLICATIONS_EACH, distinct, key=cost)
    return [f"{callee.spelling}({', '.join(text for _, text in chosen)})" for chosen in best]


def _cost(argument: Argument, parameter: Variable) -> float:
    return argument.cost - 2 * (argument.text.removesuffix("[..]").lower() == parameter.name.lower())


def _remoteness(text: str) -> float:
    return 0.5 * ("old(" in text) + 0.5 * ("." in text.replace("[..]", "") or "|" in text)


def _fits(actual: Type, expected: Type) -> bool:
    """A quick first sorting. The resolver has the last word."""
    actual, expected = base(actual), base(expected)
    if isinstance(actual, Parameter) or isinstance(expected, Parameter):
        return isinstance(expected, Parameter)
    if definition_of(expected):
        return definition_of(expected) in map(definition_of, lineage(actual))
    same = str(actual).partition("<")[0].rstrip("?") == str(expected).partition("<")[0].rstrip("?")
    if actual.arguments and expected.arguments:
        same = type(actual) is type(expected) and getattr(actual, "kind", "") == getattr(expected, "kind", "")
    return same and all(map(_fits, actual.arguments, expected.arguments))
