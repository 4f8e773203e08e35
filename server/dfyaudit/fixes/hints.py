"""What the body itself says of its results: its invariants once the loop has ended, its assertions and assignments."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice, product

from dfyaudit.fixes.wording import bare, conjuncts, free_names, joined, negated, substituted, written
from dfyaudit.program.declarations import Routine
from dfyaudit.syntax import tree

_READINGS = 3
_DEPTH = 4
_LONGEST = 240
_LAST_VALUES = {"<": "{}", "!=": "{}", ">": "{}", "<=": "{} + 1", ">=": "{} - 1"}
_TIDYING = [
    (re.compile(r"(?<![\w.])([\w.]+)\[0?\.\.\|\1\|\]"), r"\1"),
    (re.compile(r"(?<![\w.])([\w.]+)\[0?\.\.\1\.Length\]"), r"\1[..]"),
    (re.compile(r" (\+ 1 - 1|- 1 \+ 1)(?![\w.]| ?[*/%])"), ""),
]


class Hints:
    """All texts are in terms of the parameters and results alone. They are guesses, which the sieve has yet to try."""

    def __init__(self, routine: Routine) -> None:
        self._text, self._outs = routine.entry.text, [out.name for out in routine.outs]
        body = routine.syntax.body
        self._nodes = list(tree.walk(body)) if isinstance(body, tree.Block) else []
        self.has_branches = any(isinstance(node, tree.IfStmt) for node in self._nodes)
        self._assignments = [pair for node in self._nodes for pair in self._assigned(node)]
        declared = [node.patterns for node in self._nodes if isinstance(node, tree.VarStmt)]
        declared += [(node.binder,) for node in self._nodes if isinstance(node, tree.ForStmt)]
        self._locals = {pattern.name for patterns in declared for pattern in patterns if hasattr(pattern, "name")}
        self._meanings = defaultdict[str, list[str]](list)
        for name, meaning in self._final_values():
            self._meanings[name] += [meaning] * (meaning not in self._meanings[name])

    def claims(self) -> Iterator[str]:
        """Conditions that may hold at the end, always or in some case. What the body says last comes first."""
        for target, value in reversed(self._assignments):
            if target in self._outs and target not in free_names(value):
                yield from self._readings(joined("==", target, value))
            elif target not in self._locals and target not in self._outs:
                yield from self._readings(f"{target} == old({value})" if "." in target or "[" in target else "")
                yield from self._readings(joined("==", target, substituted(value, {target: f"old({target})"})))
        for node in reversed(self._nodes):
            match node:
                case tree.Clause("invariant", (claim, *_)) | tree.CheckStmt("assert", claim):
                    for part in conjuncts(claim):
                        yield from self._readings(written(part, self._text))
                case tree.WhileStmt(guard) if not isinstance(guard, tree.Wildcard):
                    yield from self._readings(negated(written(guard, self._text)))

    def branches(self) -> Iterator[str]:
        for node in self._nodes:
            if isinstance(node, tree.IfStmt) and not isinstance(bare(node.guard), tree.Wildcard | tree.BindingGuard):
                yield from self._readings(written(bare(node.guard), self._text))

    def written_indices(self, array: str) -> list[str]:
        indices = (found[1] for target, _ in self._assignments if (found := re.fullmatch(_cell(array), target)))
        return list(dict.fromkeys(reading for index in indices for reading in islice(self._readings(index), 1)))

    def _readings(self, text: str, depth: int = _DEPTH) -> Iterator[str]:
        if not text or len(text) > _LONGEST:
            return
        names = [name for name in free_names(text) if name in self._locals]
        if not names:
            for pattern, replacement in _TIDYING:
                text = pattern.sub(replacement, text)
            yield text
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
        for node in self._nodes:
            match node:
                case tree.ForStmt(binder, _, _, last) if not isinstance(last, tree.Wildcard):
                    yield binder.name, written(last, self._text)
                case tree.WhileStmt(guard):
                    for part in conjuncts(guard):
                        if isinstance(part, tree.Binary) and part.op in _LAST_VALUES:
                            counter, limit = written(part.left, self._text), written(part.right, self._text)
                            yield from [(counter, _LAST_VALUES[part.op].format(limit))] * (times[counter] > 1)
        yield from ((target, value) for target, value in self._assignments if times[target] == 1)

    def _assigned(self, node: tree.Node) -> list[tuple[str, str]]:
        match node:
            case tree.Assignment(written_targets, ":=", values):
                targets = [written(target, self._text) for target in written_targets]
            case tree.VarStmt(patterns, ":=", values) if all(isinstance(each, tree.Binder) for each in patterns):
                targets = [getattr(pattern, "name", "") for pattern in patterns]
            case tree.KeywordStmt("return", values):
                targets = self._outs
            case _:
                return []
        pairs = zip(targets, values, strict=True) if len(targets) == len(values) else ()
        made = tree.NewObject | tree.NewArray | tree.Wildcard
        return [(target, written(value, self._text)) for target, value in pairs if not isinstance(value, made)]


def _cell(array: str) -> str:
    return re.escape(array) + r"\[([^][]*)\]"
