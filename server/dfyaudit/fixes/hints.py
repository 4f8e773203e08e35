"""What the body itself says of its results: its invariants at the loop's end, assertions, assignments and calls."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, product

from dfyaudit.fixes.fix import Edit, applied
from dfyaudit.fixes.statements import assignments, claims_of, invocation, last_values, pointwise, promises, targets_of
from dfyaudit.fixes.wording import (
    bare,
    conjuncts,
    free_names,
    joined,
    negated,
    parsed,
    renamed,
    stated,
    substituted,
    tidied,
    written,
)
from dfyaudit.program.declarations import Routine
from dfyaudit.syntax import tree

_READINGS = 3
_DEPTH = 4
_LONGEST = 240


class Hints:
    """All texts are in terms of the parameters and results alone. They are guesses, which the sieve has yet to try."""

    def __init__(self, routine: Routine) -> None:
        self._text, self._outs = routine.entry.text, [out.name for out in routine.outs]
        body = routine.syntax.body
        self._nodes = list(tree.walk(body)) if isinstance(body, tree.Block) else []
        self.has_branches = any(isinstance(node, tree.IfStmt) for node in self._nodes)
        self._assignments = [pair for node in self._nodes for pair in assignments(node, routine)]
        declaring = (node for node in self._nodes if isinstance(node, tree.VarStmt | tree.ForStmt))
        self._locals = {name for node in declaring for name in targets_of(node, routine)}
        self._facts = [fact for node in reversed(self._nodes) for fact in self._stated(node, routine)]
        self._facts += [found for fact in self._facts for found in self._without_local_premise(fact)]
        self._facts += self._carried_over(routine)
        self._meanings = defaultdict[str, list[str]](list)
        for name, meaning in self._final_values():
            self._meanings[name] += [meaning] * (meaning not in self._meanings[name])

    def claims(self) -> Iterator[str]:
        """Conditions that may hold at the end, always or in some case. What the body says last comes first."""
        for target, value in reversed(self._assignments):
            if target in self._outs and target not in free_names(value):
                for reading in self._readings(value):
                    yield from pointwise(target, reading) if target not in free_names(reading) else ()
            elif target not in self._locals and target not in self._outs:
                yield from self._readings(f"{target} == old({value})" if "." in target or "[" in target else "")
                yield from self._readings(joined("==", target, substituted(value, {target: f"old({target})"})))
        # After `r := a[best]`, what was said of `a[best]` is said of `r`.
        returned = {value: target for target, value in self._assignments if target in self._outs and "[" in value}
        for fact in self._facts:
            yield from self._readings(renamed(fact, returned))

    def branches(self) -> Iterator[str]:
        for node in self._nodes:
            if isinstance(node, tree.IfStmt) and not isinstance(bare(node.guard), tree.Wildcard | tree.BindingGuard):
                yield from self._readings(written(bare(node.guard), self._text))

    def reworded(self, text: str) -> str:
        """With calls exchanged for the other calls that a lemma or an assertion says are equal to them."""
        edits: list[Edit] = []
        for node in tree.walk(parsed(text)) if self._synonyms else ():
            other = isinstance(node, tree.Call) and self._synonyms.get(_squeezed(node.span.of(text)))
            if other and not any(edit.span.start <= node.span.start < edit.span.end for edit in edits):
                edits.append(Edit(node.span, other))
        return applied(text, edits)

    @cached_property
    def _synonyms(self) -> dict[str, str]:
        found: dict[str, str] = {}
        for fact in self._facts:
            match parsed(fact):
                case tree.Binary("==", tree.Call(tree.Name(f)), tree.Call(tree.Name(g))) if f != g:
                    for reading in islice(self._readings(fact), 1):
                        left, right = (side.span.of(reading) for side in tree.children(parsed(reading)))
                        found = {_squeezed(left): right, _squeezed(right): left} | found
        return found

    def updates(self, name: str) -> bool:
        """Whether the body changes single elements of this sequence."""
        return any(target == name and ":=" in value for target, value in self._assignments)

    def written_indices(self, array: str) -> list[str]:
        indices = (found[1] for target, _ in self._assignments if (found := re.fullmatch(_cell(array), target)))
        return list(dict.fromkeys(reading for index in indices for reading in islice(self._readings(index), 1)))

    def _stated(self, node: tree.Node, routine: Routine) -> list[str]:
        if isinstance(node, tree.WhileStmt) and not isinstance(node.guard, tree.Wildcard):
            return [negated(written(node.guard, self._text))]
        if called := invocation(node, routine):
            return promises(called[0], [*called[1], *targets_of(node, routine)])
        return claims_of(node, routine)

    def _without_local_premise(self, fact: str) -> list[str]:
        """From `seen ==> P`, just `P`: the runs will show in which cases it holds at the end."""
        match parsed(fact) if "==>" in fact else None:
            case tree.Binary("==>", premise, claim):
                parts = [part.span.of(fact) for part in conjuncts(claim)]
                is_local = not self._locals.isdisjoint(free_names(premise.span.of(fact)))
                return [part for part in parts if is_local or part.partition(" ==")[0] in self._locals]
        return []

    def _carried_over(self, routine: Routine) -> Iterator[str]:
        """A `requires`, said of the results that start as its parameters, or of a result that it says exists."""
        parameters = {parameter.name for parameter in routine.parameters}
        starts = dict(reversed(self._assignments))
        heirs = {starts[out]: out for out in self._outs if starts.get(out) in parameters}
        for condition in stated(routine, "requires"):
            match parsed(condition):
                case tree.Quantifier("exists", (variable,), body):
                    yield from (substituted(body.span.of(condition), {variable.binder.name: out}) for out in self._outs)
                case _ if heirs.keys() & free_names(condition):
                    yield substituted(condition, heirs)

    def _readings(self, text: str, depth: int = _DEPTH) -> Iterator[str]:
        if not text or len(text) > _LONGEST:
            return
        names = [name for name in free_names(text) if name in self._locals]
        if not names:
            yield tidied(text)
        elif depth:
            choices = islice(product(*(self._meanings[name] for name in names)), _READINGS)
            deeper = (substituted(text, dict(zip(names, choice, strict=True))) for choice in choices)
            yield from islice((found for each in deeper for found in self._readings(each, depth - 1)), _READINGS)

    def _final_values(self) -> Iterator[tuple[str, str]]:
        """What a local may be equal to in the end."""
        times = Counter(target for target, _ in self._assignments)
        for target, value in self._assignments:
            if target in self._outs and value in self._locals:
                yield value, target
            elif target in self._outs and (wrapped := re.fullmatch(r"(?:Some|Success|Ok)\((\w+)\)", value)):
                yield wrapped[1], f"{target}.value"
            elif target in self._outs and (copied := re.fullmatch(r"(\w+)\[\.\.\]", value)):
                yield copied[1], target
            elif target in self._outs and (counted := re.fullmatch(r"(\w+) ?\+ ?1", value)):
                yield counted[1], f"{target} - 1"
        for node in self._nodes:
            counters = last_values(node, self._text)
            yield from (each for each in counters if isinstance(node, tree.ForStmt) or times[each[0]] > 1)
        yield from ((target, value) for target, value in self._assignments if times[target] == 1)
        for fact in self._facts:
            match parsed(fact):
                case tree.Binary("==" | "<==>", tree.Name(name), other) if name in self._locals:
                    meaning = bare(other).span.of(fact)
                    yield from [(name, meaning)] * (name not in free_names(meaning))


def _squeezed(text: str) -> str:
    return text.replace(" ", "")


def _cell(array: str) -> str:
    return re.escape(array) + r"\[([^][]*)\]"
