"""The LALR tables that lark computes from the grammar.

Computing them takes seconds and importing lark takes longer than parsing a file, so they are kept in the user's cache
folder as plain data. This is the only I/O in the package.
"""

from __future__ import annotations

import os
import zlib
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import DecodeError, Struct, msgpack
from platformdirs import user_cache_path

from dfyaudit.syntax.lexer import END

if TYPE_CHECKING:
    from lark.grammar import Rule as LarkRule

_GRAMMAR = Path(__file__).with_name("dafny.lark")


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


def load_tables(folder: Path | None = None) -> Tables:
    grammar = _GRAMMAR.read_bytes()
    version = zlib.crc32(grammar + Path(__file__).read_bytes())
    path = (folder or user_cache_path("dfyaudit", appauthor=False)) / f"grammar-{version:08x}.tables"
    # The compression is there for its checksum.
    with suppress(OSError, zlib.error, DecodeError):
        return msgpack.decode(zlib.decompress(path.read_bytes()), type=Tables)
    tables = _compute(grammar.decode())
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}")
        draft.write_bytes(zlib.compress(msgpack.encode(tables)))
        draft.replace(path)
    return tables


def _compute(grammar: str) -> Tables:
    from lark.common import ParserConf
    from lark.load_grammar import GrammarBuilder
    from lark.parsers.lalr_analysis import LALR_Analyzer, Shift

    entries = ["declaration", "expression"]
    builder = GrammarBuilder()
    builder.load_grammar(grammar, _GRAMMAR.name)
    terminals, rules, _ = builder.build().compile(entries, set())
    analyzer: Any = LALR_Analyzer(ParserConf(rules, {}, entries))
    analyzer.compute_lalr()
    table = analyzer.parse_table

    spelling = {terminal.name: terminal.pattern.value for terminal in terminals}
    key = spelling | {rule.origin.name: _goal(rule) for rule in rules}
    reduction = {rule: ~number for number, rule in enumerate(rules)}
    actions = [
        {
            key.get(symbol, str(symbol)): target if action is Shift else reduction[target]
            for symbol, (action, target) in table.states[state].items()
        }
        for state in range(len(table.states))
    ]
    for state in table.end_states.values():
        actions[state][END] = state
    return Tables(actions, [_plain_rule(rule) for rule in rules], table.start_states, frozenset(spelling.values()))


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
