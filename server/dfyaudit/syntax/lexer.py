"""Splits code, already free of comments, into tokens."""

from __future__ import annotations

import re
import sys
from itertools import accumulate

from dfyaudit.syntax.tree import Span

END = "$END"

# Only single characters repeat possessively: before 3.11.5, Python gets that wrong for groups.
_ESCAPE = r"""\\(?:['"\\0nrt]|u[0-9a-fA-F]{4}|U\{[0-9a-fA-F][0-9a-fA-F_]*+\})"""
_CHAR = rf"'(?<![\w'?]')(?:[^'\\\r\n]|{_ESCAPE})'"
_STRING = rf'"(?:[^"\\\r\n]++|{_ESCAPE})*"|@"(?:[^"]++|"")*"'

QUOTED = rf'{_CHAR}|{_STRING}|"(?:[^"\\\r\n]++|\\[^\r\n])*"?'
"""A character or a string. A string that is left open stops with its line."""

_DIGITS = r"\d(?:_?\d)*"
_LITERALS = {
    "CHAR": _CHAR,
    "NAME": r"[A-Za-z_?'][\w'?]*+",
    "HEX": r"0x[0-9a-fA-F](?:_?[0-9a-fA-F])*",
    "REAL": rf"{_DIGITS}(?:\.{_DIGITS}(?:e-?{_DIGITS})?|e-?{_DIGITS})",
    "DIGITS": _DIGITS,
    "STRING": _STRING,
}
_LITERAL = re.compile("|".join(f"(?P<{tag}>{pattern})" for tag, pattern in _LITERALS.items()), re.ASCII)
_OPERATORS = r"<==>|<==|==>|-->|\.\.\.?|[<>=!]=|[-=~]>|:[:=|-]|&&|\|\||\{:|!in(?![\w'?])"
_TOKEN = re.compile(rf"(?=\S)({'|'.join(_LITERALS.values())}|{_OPERATORS}|{QUOTED}|\S)", re.ASCII)


class Tokens:
    """Parallel lists that end with an `END` token. A keyword or an operator is its own tag."""

    def __init__(self, code: str, reserved: frozenset[str] = frozenset()) -> None:
        gaps_and_tokens = _TOKEN.split(code)
        edges = list(accumulate(map(len, gaps_and_tokens)))
        self.texts = list(map(sys.intern, gaps_and_tokens[1::2]))
        self.starts = edges[::2]
        self.ends = [*edges[1::2], len(code)]
        tag_of = {text: text if text in reserved else _literal_tag(text) for text in set(self.texts)}
        self.tags = [*map(tag_of.__getitem__, self.texts), END]
        self.texts.append("")
        if "{:" in tag_of:
            self._free_attribute_names()

    def span(self, index: int) -> Span:
        return Span(self.starts[index], self.ends[index])

    def _free_attribute_names(self) -> None:
        for index, tag in enumerate(self.tags):
            if tag == "{:" and self.texts[index + 1].isalpha():
                self.tags[index + 1] = "NAME"


def _literal_tag(text: str) -> str:
    literal = _LITERAL.fullmatch(text)
    return (literal.lastgroup or "") if literal else "INVALID"
