"""The arguments that a function may be given, the likeliest first."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from heapq import nsmallest
from itertools import islice, pairwise, product
from typing import NamedTuple

from dfyaudit.fixes.relevance import Callee
from dfyaudit.fixes.sieve import Phrase
from dfyaudit.fixes.vocabulary import Vocabulary
from dfyaudit.program.terms import Call, Constant, Op, Part, Term, Variable
from dfyaudit.program.types import BOOL, INT, Parameter, Type, base, definition_of, lineage
from dfyaudit.search.reading import calls

_APPLICATIONS_EACH = 8
_ARGUMENTS_EACH = 6
_COMBINATIONS = 400


class Argument(NamedTuple):
    text: str
    type: Type
    cost: float = 0
    """How far-fetched it is."""


def applications(callee: Callee, arguments: Sequence[Argument]) -> list[str]:
    """The likeliest first: arguments named like the parameters, and in the order in which they are declared."""
    options = [
        nsmallest(_ARGUMENTS_EACH, ((_cost(a, parameter), a.text) for a in arguments if fits(a.type, parameter.type)))
        for parameter in callee.function.parameters
    ]
    order = {argument.text: place for place, argument in enumerate(arguments)}

    def cost(chosen: tuple[tuple[float, str], ...]) -> float:
        places = [order[text] for _, text in chosen]
        texts = [text for _, text in chosen]
        ranges = sum(a == "0" and b.strip("|").removesuffix(".Length") in set(texts) - {b} for a, b in pairwise(texts))
        return sum(each for each, _ in chosen) + sum(map(int.__gt__, places, places[1:])) / 4 - 2 * ranges

    def is_plausible(chosen: tuple[tuple[float, str], ...]) -> bool:
        texts = {text.removesuffix("[..]") for _, text in chosen}
        return len(texts) == len(chosen) and texts != {"0"} and (len(texts) == 1 or namesakes <= texts)

    # When every parameter has a namesake here, the function was written for those.
    names = {parameter.name for parameter in callee.function.parameters}
    namesakes = names.intersection(order) if names <= order.keys() else set()
    distinct = filter(is_plausible, islice(product(*options), _COMBINATIONS))
    best = nsmallest(_APPLICATIONS_EACH, distinct, key=cost)
    return [f"{callee.spelling}({', '.join(text for _, text in chosen)})" for chosen in best]


def applicable(words: Vocabulary, specs: Iterable[Callee]) -> Iterator[Callee]:
    """Those that have an argument here for each parameter."""
    types = {INT, *(term.type for _, term in words.operands), *(row.element for row in words.rows)}
    for callee in specs:
        if all(any(fits(type, parameter.type) for type in types) for parameter in callee.function.parameters):
            yield callee


def is_padded(term: Term) -> bool:
    """Whether a constant, a length or another call, which fill any gap, stand among a function's arguments.

    A predicate may be given a constant and a length together, as a whole range.
    """

    def is_filler(argument: Term) -> bool:
        return isinstance(argument, Constant | Call) or is_size(argument)

    for call in calls(term):
        ranges = sum(isinstance(low, Constant) and is_size(high) for low, high in pairwise(call.arguments))
        if sum(map(is_filler, call.arguments)) > (2 * ranges if call.type == BOOL else 0):
            return True
    return False


def is_size(part: Part) -> bool:
    return isinstance(part, Op) and part.op in ("size", "Length")


def all_arguments(words: Vocabulary) -> list[Argument]:
    return [*arguments_from([*words.operands, *words.lengths]), Argument("0", INT, 1.5)]


def arguments_from(phrases: Iterable[Phrase]) -> list[Argument]:
    return [Argument(text, term.type, _remoteness(text)) for text, term in phrases]


def _cost(argument: Argument, parameter: Variable) -> float:
    return argument.cost - 2 * (argument.text.removesuffix("[..]").lower() == parameter.name.lower())


def _remoteness(text: str) -> float:
    return 0.5 * ("old(" in text) + 0.5 * ("." in text.replace("[..]", "") or "|" in text)


def fits(actual: Type, expected: Type) -> bool:
    """A quick first sorting. The resolver has the last word."""
    actual, expected = base(actual), base(expected)
    if isinstance(actual, Parameter) or isinstance(expected, Parameter):
        return isinstance(expected, Parameter)
    if definition_of(expected):
        return definition_of(expected) in map(definition_of, lineage(actual))
    same = str(actual).partition("<")[0].rstrip("?") == str(expected).partition("<")[0].rstrip("?")
    if actual.arguments and expected.arguments:
        same = type(actual) is type(expected) and getattr(actual, "kind", "") == getattr(expected, "kind", "")
    return same and all(map(fits, actual.arguments, expected.arguments))
