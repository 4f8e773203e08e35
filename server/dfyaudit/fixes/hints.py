"""What the body itself says of its results: its invariants at the loop's end, assertions, assignments and calls."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, product

from dfyaudit.fixes.fix import Edit, applied
from dfyaudit.fixes.wording import bare, conjuncts, free_names, joined, negated, parsed, stated, substituted, written
from dfyaudit.program.declarations import Routine
from dfyaudit.syntax import tree

_READINGS = 3
_DEPTH = 4
_LONGEST = 240
_LAST_VALUES = {"<": "{}", "!=": "{}", ">": "{}", "<=": "{} + 1", ">=": "{} - 1"}
_TIDYING = [
    (re.compile(r"(?<![\w.])([\w.]+)\[0?\.\.\|\1\|\]"), r"\1"),
    (re.compile(r"(?<![\w.])([\w.]+)\[0?\.\.\1\.Length\]"), r"\1[..]"),
    (re.compile(r"< ([\w.|]+) \+ 1(?= &&| ==>| ::|$)"), r"<= \1"),
    (re.compile(r"(?<=:: )0 - 1 < "), "0 <= "),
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
        self._facts = [fact for node in reversed(self._nodes) for fact in self._stated(node, routine)]
        self._facts += self._carried_over(routine)
        self._meanings = defaultdict[str, list[str]](list)
        for name, meaning in self._final_values():
            self._meanings[name] += [meaning] * (meaning not in self._meanings[name])

    def claims(self) -> Iterator[str]:
        """Conditions that may hold at the end, always or in some case. What the body says last comes first."""
        for target, value in reversed(self._assignments):
            if target in self._outs and target not in free_names(value):
                for reading in self._readings(value):
                    yield from _pointwise(target, reading)
            elif target not in self._locals and target not in self._outs:
                yield from self._readings(f"{target} == old({value})" if "." in target or "[" in target else "")
                yield from self._readings(joined("==", target, substituted(value, {target: f"old({target})"})))
        # After `r := a[best]`, what was said of `a[best]` is said of `r`.
        returned = [(value, target) for target, value in self._assignments if target in self._outs and "[" in value]
        for fact in self._facts:
            wording = fact
            for value, target in returned:
                wording = re.sub(rf"(?<![\w.']){re.escape(value)}", target, wording)
            yield from self._readings(wording)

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

    def written_indices(self, array: str) -> list[str]:
        indices = (found[1] for target, _ in self._assignments if (found := re.fullmatch(_cell(array), target)))
        return list(dict.fromkeys(reading for index in indices for reading in islice(self._readings(index), 1)))

    def _stated(self, node: tree.Node, routine: Routine) -> list[str]:
        match node:
            case tree.Clause("invariant", (claim, *_)) | tree.CheckStmt("assert", claim):
                return [written(part, self._text) for part in conjuncts(claim)]
            case tree.WhileStmt(guard) if not isinstance(guard, tree.Wildcard):
                return [negated(written(guard, self._text))]
            case tree.VarStmt(_, ":|", (claim,)) | tree.Assignment(_, ":|", (claim,)):
                return [written(part, self._text) for part in conjuncts(claim)]
            case tree.CallStmt(tree.Call() as call):
                return self._promised(call, [], routine)
            case tree.Assignment(_, ":=", (tree.Call() as call,)) | tree.VarStmt(_, ":=", (tree.Call() as call,)):
                targets = node.targets if isinstance(node, tree.Assignment) else node.patterns
                return self._promised(call, [getattr(target, "name", "_") for target in targets], routine)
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

    def _promised(self, call: tree.Call, targets: list[str], caller: Routine) -> list[str]:
        """The `ensures` of a lemma or method, for this call of it."""
        name = written(call.callee, self._text)
        for callee in caller.uses:
            if isinstance(callee, Routine) and callee.short_name == name and not callee.is_function:
                actuals = [*(written(argument.value, self._text) for argument in call.arguments), *targets]
                values = dict(zip((v.name for v in (*callee.parameters, *callee.outs)), actuals, strict=False))
                return [substituted(promise, values) for promise in stated(callee)]
        return []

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
            elif target in self._outs and (wrapped := re.fullmatch(r"(?:Some|Success|Ok)\((\w+)\)", value)):
                yield wrapped[1], f"{target}.value"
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
        for fact in self._facts:
            match parsed(fact):
                case tree.Binary("==" | "<==>", tree.Name(name), other) if name in self._locals:
                    meaning = bare(other).span.of(fact)
                    yield from [(name, meaning)] * (name not in free_names(meaning))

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


def _pointwise(target: str, value: str, binders: tuple[str, ...] = (), ranges: tuple[str, ...] = ()) -> Iterator[str]:
    """That the target has this value. A `seq(n, i => …)` is spelled out by its length and its elements."""
    head = f"forall {', '.join(binders)} :: {' && '.join(ranges)} ==> " if binders else ""
    match bare(parsed(value)):
        case tree.Builtin("seq", (size, tree.Lambda((index,), _, element))):
            length, i = size.span.of(value), index.name
            yield head + joined("==", f"|{target}|", length)
            within = f"0 <= {joined('<', i, length)}"
            yield from _pointwise(f"{target}[{i}]", element.span.of(value), (*binders, i), (*ranges, within))
        case _:
            yield head + joined("==", target, value)


def _squeezed(text: str) -> str:
    return text.replace(" ", "")


def _cell(array: str) -> str:
    return re.escape(array) + r"\[([^][]*)\]"
