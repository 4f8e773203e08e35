"""The LALR tables that lark computes from the grammar.

Computing them takes seconds and importing lark takes longer than parsing a file, so they ship as plain data beside the
grammar. `make grammar` writes that file again. Reading it is the only I/O in the package.
"""

from __future__ import annotations

import zlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import Struct, msgpack

from dfyaudit.syntax.lexer import END

if TYPE_CHECKING:
    from lark.grammar import Rule as LarkRule

_GRAMMAR = Path(__file__).with_name("dafny.lark")
_TABLES = _GRAMMAR.with_suffix(".tables")


class Rule(Struct, frozen=True, array_like=True):
    goal: str
    size: int
    builder: str | None
    parts: tuple[int, ...]
    """Which of the rule's symbols the builder is given; `size` stands for an absent one."""


class Tables(Struct, frozen=True):
    actions: list[dict[str, int]]
    """For each state and symbol: the next state, or `~n` to reduce by rule n."""
    rules: list[Rule]
    entry_states: dict[str, int]
    literals: frozenset[str]
    """The keywords and operators."""


def load_tables() -> Tables:
    return msgpack.decode(zlib.decompress(_TABLES.read_bytes()), type=Tables)


def write_tables() -> None:
    _TABLES.write_bytes(zlib.compress(msgpack.encode(compute_tables(), order="deterministic"), level=9))


def compute_tables() -> Tables:
    from lark.common import ParserConf
    from lark.load_grammar import GrammarBuilder
    from lark.parsers.lalr_analysis import LALR_Analyzer, Shift

    entries = ["declaration", "expression"]
    builder = GrammarBuilder()
    builder.load_grammar(_GRAMMAR.read_text(encoding="utf-8"), _GRAMMAR.name)
    terminals, rules, _ = builder.build().compile(entries, set())
    analyzer: Any = LALR_Analyzer(ParserConf(rules, {}, entries))
    analyzer.compute_lalr()
    table = analyzer.parse_table

    spelling = {terminal.name: terminal.pattern.value for terminal in terminals}
    key = spelling | {rule.origin.name: _goal(rule) for rule in rules}
    reduction = {rule: ~number for number, rule in enumerate(rules)}
    # Lark's own numbers for the states change from run to run.
    states = [table.start_states[entry] for entry in entries]
    numbers = {state: number for number, state in enumerate(states)}
    actions: list[dict[str, int]] = []
    for state in states:
        actions.append({})
        for symbol, (action, target) in sorted(table.states[state].items()):
            if action is Shift and target not in numbers:
                numbers[target] = len(states)
                states.append(target)
            actions[-1][key.get(symbol, str(symbol))] = numbers[target] if action is Shift else reduction[target]
    for state in table.end_states.values():
        actions[numbers[state]][END] = numbers[state]
    entry_states = {entry: number for number, entry in enumerate(entries)}
    return Tables(actions, [_plain_rule(rule) for rule in rules], entry_states, frozenset(spelling.values()))


def _plain_rule(rule: LarkRule) -> Rule:
    size = len(rule.expansion)
    symbols = enumerate(rule.expansion)
    parts = []
    for absent in rule.options.empty_indices or [False] * size:
        index, symbol = (size, None) if absent else next(symbols)
        if rule.options.keep_all_tokens or not getattr(symbol, "filter_out", False):
            parts.append(index)
    return Rule(_goal(rule), size, rule.alias and str(rule.alias), tuple(parts))


def _goal(rule: LarkRule) -> str:
    """In brackets, to keep the rule `if` apart from the keyword."""
    return f"<{rule.origin.name}>"
