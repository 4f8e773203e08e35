"""What a new clause can speak of: the results, the inputs, and the cases that tell runs apart."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import product
from typing import NamedTuple

from dfyaudit.evaluate.spelling import spell
from dfyaudit.evaluate.values import Value
from dfyaudit.fixes.sieve import Blank, Phrase, Sieve, mask
from dfyaudit.fixes.wording import bare, free_names, joined, negated, parsed, stated, unused
from dfyaudit.program.terms import Term
from dfyaudit.program.types import BOOL, INT, STRING, Array, Collection, Datatype, Product, Reference, Type, base
from dfyaudit.search.reading import changes_state, reads_heap
from dfyaudit.syntax import tree

_MOST_OPERANDS = 30
_MOST_PREMISES = 16
_MOST_ANSWERS = 3


class Premise(NamedTuple):
    text: str
    true: int
    """The runs on which it holds, as a bit mask."""
    of_result: bool


class Row(NamedTuple):
    """A sequence or an array."""

    name: str
    length: str
    whole: str
    """As a sequence."""
    element: Type
    is_result: bool

    def at(self, index: str) -> str:
        return (
            f"{self.name[:-1].removesuffix('[..]')}[{index}])" if self.name[:4] == "old(" else f"{self.name}[{index}]"
        )


class Vocabulary:
    def __init__(self, sieve: Sieve) -> None:
        self.sieve, self.routine = sieve, sieve.routine
        taken = {*self.routine.entry.words, *(self.routine.owner.members if self.routine.owner else ())}
        self.index = unused({variable.name for variable in (*self.routine.parameters, *self.routine.outs)}, *"kijm")
        self.other_index = unused({*taken, self.index}, *"ljm")

    @cached_property
    def operands(self) -> list[Phrase]:
        """Plain names first, then their parts, then what those were on entry."""
        routine = self.routine
        fields = [field.short_name for field in routine.owner.fields] if routine.this and routine.owner else []
        found = self._phrases([*(v.name for v in (*routine.outs, *routine.parameters)), *fields])
        found += self._phrases(part for whole in found for part in _parts(whole))
        if changes_state(routine) and routine.kind != "constructor":
            outs = tuple(out.name + mark for out in routine.outs for mark in ".[")
            found += self._phrases(
                f"old({p.text})" for p in found if reads_heap(p.term) and not p.text.startswith(outs)
            )
        return (found + self._phrases(["this"] if routine.this else []))[:_MOST_OPERANDS]

    @cached_property
    def results(self) -> list[Phrase]:
        return [operand for operand in self.operands if self.sieve.is_result(operand.term)]

    @cached_property
    def inputs(self) -> list[Phrase]:
        return [operand for operand in self.operands if operand not in self.results]

    @cached_property
    def rows(self) -> list[Row]:
        found = []
        for text, term in self.operands:
            if isinstance(shape := base(term.type), Collection) and shape.kind == "seq":
                array = text.removeprefix("old(").partition("[..]")[0] if "[..]" in text else None
                length = f"{array}.Length" if array else f"|{text}|"
                found.append(Row(text.removesuffix("[..]"), length, text, shape.element, self.sieve.is_result(term)))
        return found

    @cached_property
    def lengths(self) -> list[Phrase]:
        return self._phrases(dict.fromkeys(row.length for row in self.rows))

    def premises(self, more: Iterable[str]) -> list[Premise]:
        """Conditions that hold on some runs and not on others; of those that agree on all runs, the first."""
        found: list[Premise] = []
        for condition in dict.fromkeys((*self.stated_premises(), *self._outcomes(), *more)):
            if len(found) < _MOST_PREMISES and (term := self.sieve.read(condition)):
                values = list(self.sieve.values(term))
                if set(values) == {True, False}:
                    found.append(Premise(condition, mask(values), self.sieve.is_result(term)))
        every = (1 << len(self.sieve.runs)) - 1
        found += [Premise(negated(text), every & ~true, of_result) for text, true, of_result in found]
        return list({(premise.true, premise.of_result): premise for premise in reversed(found)}.values())[::-1]

    def answers(self, result: Phrase) -> list[str]:
        """An equation for each value of a result that is one of a few words or signs."""
        shape = base(result.term.type)
        seen = self._seen(result.term) if shape in (INT, STRING) else set()
        few = len(seen) <= _MOST_ANSWERS and (shape == STRING or seen <= {-1, 0, 1})
        return [f"{result.text} == {spell(answer, shape)}" for answer in sorted(seen)] if few else []

    def shortened(self, text: str) -> str:
        """With `s` for `s[..n]`, where `n` is always its length."""

        def whole(prefix: re.Match[str]) -> str:
            row = next((row for row in self.rows if row.name == prefix[1]), None)
            same = row and self.sieve.read(f"{prefix[2]} == {row.length}")
            return row.whole if row and same and self._seen(same) == {True} else prefix[0]

        return re.sub(r"(?<![\w.])(\w+)\[0?\.\.(\w[\w.]*|\|\w+\|)\]", whole, text)

    def stated_premises(self) -> Iterator[str]:
        for clause in stated(self.routine):
            if isinstance(node := parsed(clause), tree.Binary) and node.op in ("==>", "<==>"):
                yield bare(node.left).span.of(clause)

    def _outcomes(self) -> Iterator[str]:
        for text, term in self.results:
            shape = base(term.type)
            if shape == BOOL:
                yield text
            elif isinstance(shape, Datatype):
                yield from (f"{text}.{constructor.name}?" for constructor in shape.definition.constructors)
            elif isinstance(shape, Reference | Array) and shape.nullable:
                yield f"{text} != null"
            elif shape in (INT, STRING):
                absent = shape == INT and min(self._seen(term), default=0) == -1
                yield from self.answers(Phrase(text, term)) or [f"{text} == -1"] * absent

    def _seen(self, term: Term) -> set[Value]:
        return {value for value in self.sieve.values(term) if not isinstance(value, Blank)}

    def _phrases(self, texts: Iterable[str]) -> list[Phrase]:
        return [phrase for text in texts if (phrase := self.sieve.phrase(text))]


def in_its_cases(sieve: Sieve, condition: Phrase, premises: list[Premise]) -> Iterator[str]:
    """The condition as it stands if the body always meets it; otherwise tied to the cases in which the body does."""
    of_result = sieve.is_result(condition.term)
    if not _may_hold(sieve.values(condition.term), [p for p in premises if of_result or p.of_result]):
        return
    values = list(sieve.values(condition.term))
    true, false, unknown = (mask(value is wanted for value in values) for wanted in (True, False, Blank.UNKNOWN))
    every = (1 << len(values)) - 1
    if not false and true | unknown == every:
        yield from [condition.text] * of_result
        return
    names = set(free_names(condition.text))
    # A premise may merely restate the condition, unless it speaks of the state before.
    distinct = (p for p in premises if p.text.startswith("old(") or not names <= set(free_names(p.text)))
    related = [p for p in distinct if true and (of_result or p.of_result)]
    readings = [(true, condition.text), (false, negated(condition.text))]
    for premise, (holds, text) in product(related, readings) if true | false | unknown == every else ():
        if premise.true & ~unknown == holds and not (_is_negative(premise.text) or (of_result and _is_negative(text))):
            yield joined("<==>", premise.text, text)
    # That a guess fails is seldom worth saying, and often true by chance.
    for holds, text in readings[:1] if readings[1][1].startswith("!") else readings:
        covering = [p for p in related if not p.true & ~(holds | unknown) and (p.true & holds).bit_count() > 1]
        if covering:
            yield joined("==>", max(covering, key=lambda premise: premise.true.bit_count()).text, text)


def _is_negative(condition: str) -> bool:
    return condition.startswith("!") or " != " in condition


def _may_hold(values: Iterable[Value], premises: list[Premise]) -> bool:
    """Whether a condition has one value on all the runs of some case. Most guesses are ruled out in a few runs."""
    cases, true, false = [-1, *(premise.true for premise in premises)], 0, 0
    for place, value in enumerate(values):
        true |= (value is True or value is Blank.UNDEFINED) << place
        false |= (value is False or value is Blank.UNDEFINED) << place
        cases = [case for case in cases if not (case & true and case & false)]
        if not cases or (false and not premises):
            return False
    return True


def _parts(whole: Phrase) -> Iterator[str]:
    match base(whole.term.type):
        case Array(dimensions=1):
            yield f"{whole.text}[..]"
        case Product(arguments=components):
            yield from (f"{whole.text}.{place}" for place in range(len(components)))
        case Reference(definition=definition) if definition:
            yield from (f"{whole.text}.{field.short_name}" for field in definition.fields)
        case Datatype(definition=definition):
            names = (field.name for constructor in definition.constructors for field in constructor.fields)
            yield from (f"{whole.text}.{name}" for name in dict.fromkeys(names) if not name.startswith("#"))
