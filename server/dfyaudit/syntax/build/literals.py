"""The values of literals."""

from __future__ import annotations

import re
import sys
from fractions import Fraction

from dfyaudit.syntax.errors import ParseError
from dfyaudit.syntax.limits import MAX_NUMBER_LENGTH
from dfyaudit.syntax.tree import CharLiteral, Constant, Span, StringLiteral

_KEYWORDS = {"true": True, "false": False, "null": None}
_ESCAPE = re.compile(r"\\(?:u(\w{4})|U\{(\w+)\}|(.))")
_CONTROLS = {"0": "\0", "n": "\n", "r": "\r", "t": "\t"}


def keyword_literal(span: Span, word: str) -> Constant:
    return Constant(_KEYWORDS[word], span=span)


def integer(span: Span, text: str) -> Constant:
    _check_length(span, len(text))
    return Constant(int(text, 16 if text.startswith("0x") else 10), span=span)


def real(span: Span, *tokens: str) -> Constant:
    text = "".join(tokens)
    if text.count(".") > 1 or len(text) != span.end - span.start:
        raise ParseError("this is not a number", span)
    _check_length(span, len(text))
    _check_length(span, abs(int(text.partition("e")[2] or 0)))
    return Constant(Fraction(text), span=span)


def negative(span: Span, number: Constant) -> Constant:
    return Constant(number.value and -number.value, span=span)


def char(span: Span, text: str) -> CharLiteral:
    return CharLiteral(_unescape(span, text[1:-1]), span=span)


def string(span: Span, text: str) -> StringLiteral:
    value = text[2:-1].replace('""', '"') if text.startswith("@") else _unescape(span, text[1:-1])
    return StringLiteral(value, span=span)


def _check_length(span: Span, digits: int) -> None:
    if digits > MAX_NUMBER_LENGTH:
        raise ParseError(f"this number has more than {MAX_NUMBER_LENGTH:,} digits", span, limit=True)


def _unescape(span: Span, text: str) -> str:
    def character(escape: re.Match[str]) -> str:
        if escape[3]:
            return _CONTROLS.get(escape[3], escape[3])
        code = int((escape[1] or escape[2]).replace("_", ""), 16)
        if code > sys.maxunicode:
            raise ParseError("this escape is past the last Unicode character, U+10FFFF", span)
        return chr(code)

    return _ESCAPE.sub(character, text)
