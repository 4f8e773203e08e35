"""Ways to apply the spec predicates in scope to a routine's results, as guesses."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from dfyaudit.fixes.applications import Argument, all_arguments, applications, arguments_from, fits
from dfyaudit.fixes.relevance import Callee
from dfyaudit.fixes.sieve import Blank, Phrase
from dfyaudit.fixes.vocabulary import Premise, Vocabulary, in_its_cases
from dfyaudit.fixes.wording import joined, stated
from dfyaudit.program.declarations import Routine
from dfyaudit.program.terms import Read
from dfyaudit.program.types import BOOL, Collection, base
from dfyaudit.search.variants import interleaved

_STRANGERS_APPLICATIONS = 4
_INNER_CALLS = 3


def references(
    words: Vocabulary, specs: Sequence[Callee], unused: Sequence[Callee], premises: list[Premise]
) -> Iterator[str]:
    """Each function has its turn, so that a budget that ends early has seen the likeliest use of each.

    The functions that nothing has used yet may also be applied to give another its argument.
    """
    arguments = all_arguments(words)
    inputs = [argument for argument in arguments if argument.text not in dict(words.results)]
    inner = [
        Argument(text, callee.function.outs[0].type, 1)
        for callee in unused
        if callee.function.outs[0].type != BOOL
        for text in applications(callee, inputs)[:1]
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
    for text in applications(callee, arguments)[: _STRANGERS_APPLICATIONS if callee.is_stranger else None]:
        if call := words.sieve.phrase(text):
            if call.term.type == BOOL:
                yield from in_its_cases(words.sieve, call, premises)
                yield from with_fresh_footprint(call, callee, words.routine)
            else:
                yield from _equations(call, words, premises)
                if isinstance(base(call.term.type), Collection) and (size := words.sieve.phrase(f"|{text}|")):
                    yield from _equations(size, words, premises)
        yield ""
    yield from _over_elements(callee, words, arguments, premises)


def with_fresh_footprint(call: Phrase, callee: Callee, routine: Routine) -> Iterator[str]:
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


def conditions(words: Vocabulary, specs: Sequence[Callee]) -> Iterator[str]:
    """The likeliest application of each predicate to the inputs."""
    arguments = arguments_from(words.inputs)
    for callee in specs:
        yield from applications(callee, arguments)[:1] if callee.function.outs[0].type == BOOL else ()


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
    for call in applications(callee, [*elements, *arguments]):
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
                if result.is_result and fits(callee.function.outs[0].type, result.element):
                    yield f"forall {range} ==> {result.at(k)} == {call}"
