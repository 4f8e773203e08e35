"""Tokens that can be read in two ways.

One token of lookahead is not enough for Dafny: `<` may open type arguments, `|` may close a size, `;` may follow a
lemma call inside an expression. Each function here looks at the next few tokens, asks the parser what could come next,
and returns the token's other tag, or None to leave it as it is.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from dfyaudit.syntax.lexer import END

if TYPE_CHECKING:
    from dfyaudit.syntax.parser import Parser

SOFT_KEYWORDS = frozenset(
    {"least", "greatest", "older", "opaque", "hide", "reveal", "to", "downto", "assigned", "replaces", "replaceable"}
)
"""Words that are names wherever they cannot be keywords."""

_AFTER_LAMBDA_PARAMETERS = frozenset({"=>", "requires", "reads"})
_ONLY_AFTER_NAME = frozenset({":", ":=", ":|", ",", ")", "]", "}", ".", ";", "==", "&&", "||", END})
_TYPE_WORDS = frozenset({"NAME", "set", "iset", "multiset", "seq", "map", "imap"})
_TYPE_JOINTS = frozenset({",", ".", "->", "-->", "~>"})
_AFTER_TYPE_ARGUMENTS = frozenset(
    {".", "(", "[", "{", "@", ")", "]", "}", ",", ";", "==", "!=", "<", ">", "=>", "<==>", "==>", "<==", "&&", "||"}
    | {"then", "else", "case", "as", "is", "by", "in", "witness", "ghost", "static", "var", END}
    | {"requires", "ensures", "reads", "modifies", "decreases", "invariant"}
)
_NEVER_GENERIC = re.compile(r"bool|char|int|nat|real|string|ORDINAL|object\??|bv\d+")
_MAX_TYPE_NESTING = 32


def _name(parser: Parser) -> str | None:
    word, following = parser.tokens.texts[parser.index], parser.tokens.tags[parser.index + 1]
    if following in _AFTER_LAMBDA_PARAMETERS and _starts_lambda(parser, "LAMBDA_NAME", following):
        return "LAMBDA_NAME"
    if word not in SOFT_KEYWORDS or (following in _ONLY_AFTER_NAME and word != "to"):
        return None
    if (word == "hide" and following not in ("NAME", "*")) or (word == "assigned" and following != "("):
        return None
    return _if_accepted(parser, word)


def _open_parenthesis(parser: Parser) -> str | None:
    tags, index = parser.tokens.tags, parser.index + 1
    while tags[index] == "NAME" and tags[index + 1] == ",":
        index += 2
    if tags[index] == "NAME":
        index += 1
        if tags[index] == ":":
            return _if_accepted(parser, "_LAMBDA_OPEN")
    if tags[index] == ")" and tags[index + 1] in _AFTER_LAMBDA_PARAMETERS:
        return "_LAMBDA_OPEN" if _starts_lambda(parser, "_LAMBDA_OPEN", tags[index + 1]) else None
    return None


def _starts_lambda(parser: Parser, tag: str, following: str) -> bool:
    """In `requires x reads y` and `case x => y`, what follows `x` belongs to the construct around it."""
    return parser.accepts(tag) and not parser.accepts("NAME", following)


def _less(parser: Parser) -> str | None:
    if _touches(parser, "-") and parser.accepts("_FROM"):
        return "_FROM"
    if parser.accepts("_TYPE_OPEN"):
        return "_TYPE_OPEN"
    if (
        _opens_type_arguments(parser.tokens.tags, parser.index)
        and not _NEVER_GENERIC.fullmatch(parser.tokens.texts[parser.index - 1])
        and parser.accepts("_INSTANCE_OPEN")
    ):
        return "_INSTANCE_OPEN"
    return _if_accepted(parser, "SHIFT") if _touches(parser, "<") else None


def _opens_type_arguments(tags: list[str], index: int) -> bool:
    """Dafny's rule in an expression: the text reads as a list of types, and the token after it starts no operand."""
    closers = [">"]
    wants_type = True
    while 0 < len(closers) < _MAX_TYPE_NESTING:
        index += 1
        tag = tags[index]
        if tag == ("(" if wants_type else "<"):
            closers.append(")" if wants_type else ">")
            wants_type = True
        elif tag == closers[-1] and (not wants_type or tags[index - 1] == "("):
            closers.pop()
            wants_type = False
        elif tag in (_TYPE_WORDS if wants_type else _TYPE_JOINTS):
            wants_type = not wants_type
        elif tag != "ghost":
            return False
    return not closers and tags[index + 1] in _AFTER_TYPE_ARGUMENTS


def _greater(parser: Parser) -> str | None:
    return _if_accepted(parser, "SHIFT") if _touches(parser, ">") else None


def _semicolon(parser: Parser) -> str | None:
    after_call = parser.tokens.tags[parser.index - 1] == ")"
    return _if_refused(parser, "_LEMMA_SEMICOLON") if after_call else None


def _comma(parser: Parser) -> str | None:
    return _if_accepted(parser, "_NEXT_VARIABLE") if _next_tag(parser) == "NAME" else None


def _backtick(parser: Parser) -> str | None:
    return "_LOCATION" if _next_tag(parser) == "[" else _if_refused(parser, "_LOCATION")


def _ghost(parser: Parser) -> str | None:
    tag = {"var": "_GHOST_VAR", "witness": "_GHOST_WITNESS"}.get(_next_tag(parser))
    return tag and _if_accepted(parser, tag)


def _decreases(parser: Parser) -> str | None:
    return _if_accepted(parser, "DECREASES_TO") if parser.tokens.texts[parser.index + 1] == "to" else None


def _check_keyword(parser: Parser) -> str | None:
    before, keyword = parser.tokens.tags[parser.index - 1], parser.tokens.tags[parser.index]
    return _if_accepted(parser, "CHECKED_BY") if before == ":-" or (before, keyword) == (":|", "assume") else None


def _next_tag(parser: Parser) -> str:
    return parser.tokens.tags[parser.index + 1]


def _touches(parser: Parser, following: str) -> bool:
    tokens, index = parser.tokens, parser.index
    return tokens.tags[index + 1] == following and tokens.starts[index + 1] == tokens.ends[index]


def _if_accepted(parser: Parser, tag: str) -> str | None:
    return tag if parser.accepts(tag) else None


def _if_refused(parser: Parser, tag: str) -> str | None:
    """The other tag, where the token's own cannot come next."""
    return None if parser.accepts(parser.tokens.tags[parser.index]) else _if_accepted(parser, tag)


READINGS: dict[str, Callable[[Parser], str | None]] = {
    "NAME": _name,
    "(": _open_parenthesis,
    "<": _less,
    ">": _greater,
    ";": _semicolon,
    ",": _comma,
    "|": lambda parser: _if_refused(parser, "BIT_OR"),
    "`": _backtick,
    "{": lambda parser: _if_accepted(parser, "_HINT_OPEN"),
    "calc": lambda parser: _if_accepted(parser, "_HINT_CALC"),
    "ghost": _ghost,
    "decreases": _decreases,
    "nonincreases": _decreases,
    "assume": _check_keyword,
    "assert": _check_keyword,
    "expect": _check_keyword,
}
