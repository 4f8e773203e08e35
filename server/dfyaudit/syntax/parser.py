"""Runs the LALR tables over tokens, building the tree as it goes."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from operator import itemgetter
from typing import Any, NamedTuple

from dfyaudit.syntax.build import BUILDERS
from dfyaudit.syntax.errors import ParseError
from dfyaudit.syntax.lexer import END, Tokens
from dfyaudit.syntax.limits import MAX_DEPTH
from dfyaudit.syntax.messages import unexpected
from dfyaudit.syntax.readings import READINGS, SOFT_KEYWORDS
from dfyaudit.syntax.tables import Rule, load_tables
from dfyaudit.syntax.tree import Node, Span, children

# No rule leaves more than eight symbols on the stack for a level of the tree.
_MAX_STACK = 8 * MAX_DEPTH


class Parser:
    """Reads one phrase after another from a piece of code. `index` is the next token."""

    def __init__(self, code: str) -> None:
        self._grammar = _grammar()
        self.tokens = Tokens(code, self._grammar.reserved)
        self.index = 0
        self._state = 0
        self._states: list[int] = []
        self._starts: list[int] = []
        self._outcomes: dict[tuple[str, str, int, int, int], bool] = {}

    def parse(self, entry: str, origin: int = 0) -> Any:
        """The longest "declaration" or "expression" that starts here. What follows it is the caller's to judge.

        Spans, an error's too, count from the origin.
        """
        first = self.index
        phrase = self._run(self._grammar.entry_states[entry], origin)
        if self.index - first > MAX_DEPTH // 2 and isinstance(phrase, Node):
            _check_depth(phrase)
        return phrase

    def _run(self, state: int, origin: int) -> Any:
        actions, reductions = self._grammar.actions, self._grammar.reductions
        tokens, index = self.tokens, self.index
        tags, texts, token_starts, token_ends = tokens.tags, tokens.texts, tokens.starts, tokens.ends
        # The top state is held apart, so that `states[n]` is the state in which `values[n]` began.
        states = self._states = []
        starts = self._starts = []
        values: list[Any] = []
        self._outcomes.clear()
        new_tuple, end = tuple.__new__, 0
        while True:
            tag = tags[index]
            if tag in READINGS:
                self.index, self._state = index, state
                tag = READINGS[tag](self) or tag
            while True:
                action = actions[state].get(tag)
                if action is None:
                    self.index, self._state = index, state
                    if not self.accepts(END):
                        message, span = unexpected(self)
                        raise ParseError(message, span.shifted(-origin))
                    tag = END
                    continue
                if action >= 0:
                    break
                goal, size, build, pick = reductions[~action]
                if pick is not None:
                    parts = values[-size:]
                    parts.append(None)
                    if size > 1:
                        del states[1 - size :], starts[1 - size :], values[1 - size :]
                    values[-1] = build(new_tuple(Span, (starts[-1], end)), *pick(parts)) if build else pick(parts)
                state = actions[states[-1]][goal]
            if tag == END:
                self.index = index
                return values[0]
            if len(states) > _MAX_STACK:
                raise _too_deep(tokens.span(index).shifted(-origin))
            states.append(state)
            starts.append(token_starts[index] - origin)
            values.append(texts[index])
            state, end = action, token_ends[index] - origin
            index += 1

    def accepts(self, *tags: str) -> bool:
        """Whether tokens with these tags could come next. A dry run that leaves the stack as it is."""
        actions, reductions = self._grammar.actions, self._grammar.reductions
        state = self._state
        if tags[0] not in actions[state]:
            return False
        states, height = self._states, len(self._states)
        pushed: list[int] = []
        visited = []
        outcome = None
        for count, tag in enumerate(tags, 1):
            while (action := actions[state].get(tag)) is not None and action < 0:
                goal, size, _, _ = reductions[~action]
                if size > 1:
                    height -= max(0, size - 1 - len(pushed))
                    del pushed[1 - size :]
                    # Without a memory, every token at the end of a long chain of `var`s would unwind all of it.
                    if not pushed and count == len(tags):
                        place = (tag, goal, height, states[height - 1], self._starts[height - 1])
                        if (outcome := self._outcomes.get(place)) is not None:
                            break
                        visited.append(place)
                state = actions[pushed[-1] if pushed else states[height - 1]][goal]
            if action is None:
                break
            pushed.append(state)
            state = action
        if outcome is None:
            outcome = action is not None
        for place in visited:
            self._outcomes[place] = outcome
        return outcome


class _Reduction(NamedTuple):
    goal: str
    size: int
    build: Callable[..., Any] | None
    pick: Callable[[list[Any]], Any] | None
    """None when the rule only renames its one symbol."""


class _Grammar(NamedTuple):
    actions: list[dict[str, int]]
    reductions: list[_Reduction]
    entry_states: dict[str, int]
    reserved: frozenset[str]


@cache
def _grammar() -> _Grammar:
    tables = load_tables()
    reductions = [_reduction(rule) for rule in tables.rules]
    reserved = (tables.literals | {"nonincreases"}) - SOFT_KEYWORDS
    return _Grammar(tables.actions, reductions, tables.entry_states, reserved)


def _reduction(rule: Rule) -> _Reduction:
    goal, size, parts = rule.goal, rule.size, rule.parts
    if rule.builder is None:
        return _Reduction(goal, size, None, None if size == 1 and parts == (0,) else itemgetter(*parts or [size]))
    # Given fewer than two indices, `itemgetter` returns no sequence.
    pick = itemgetter(*parts) if len(parts) > 1 else itemgetter(slice(parts[0], parts[0] + 1) if parts else slice(0))
    return _Reduction(goal, size, BUILDERS[rule.builder], pick)


def _check_depth(root: Node) -> None:
    level = [root]
    for _ in range(MAX_DEPTH):
        if not (level := [child for node in level for child in children(node)]):
            return
    raise _too_deep(level[0].span)


def _too_deep(span: Span) -> ParseError:
    return ParseError(f"this is nested or chained more than {MAX_DEPTH:,} levels deep", span, limit=True)
