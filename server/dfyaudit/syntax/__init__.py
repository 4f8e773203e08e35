"""Dafny text to a typed syntax tree. Imports nothing else of dfyaudit, and does no I/O but to read its tables.

A file goes through `trivia` (comments and `#if`), `cuts` and `segments` (one piece for each declaration), `lexer`,
`parser` (with `dafny.lark`, `readings` and `build`) and `nesting` (modules, types, and recovery from errors).
"""

from __future__ import annotations

from typing import NamedTuple
from weakref import WeakValueDictionary

from dfyaudit.syntax.errors import ParseError
from dfyaudit.syntax.lexer import END, Tokens
from dfyaudit.syntax.limits import MAX_FILE_LENGTH
from dfyaudit.syntax.messages import leftover
from dfyaudit.syntax.nesting import nest
from dfyaudit.syntax.outline import Outline, SyntaxProblem
from dfyaudit.syntax.parser import Parser
from dfyaudit.syntax.tree import Expr, Span
from dfyaudit.syntax.trivia import strip_trivia

__all__ = ["ParseError", "Token", "parse", "parse_expression", "tokens"]

_TOO_LONG = f"the text is longer than {MAX_FILE_LENGTH:,} characters"

_in_use: WeakValueDictionary[str, Outline] = WeakValueDictionary()
"""By text, so that two stages which read one project share its trees."""


def parse(text: str) -> Outline:
    """Reads a file. Never raises: what cannot be read is left out, and named in the outline's problems."""
    if len(text) > MAX_FILE_LENGTH:
        return Outline(text, "", (), (), (), (SyntaxProblem(_TOO_LONG, Span(0, 0), limit=True),))
    if known := _in_use.get(text):
        return known
    code, comments, trivia_problems = strip_trivia(text)
    nested = nest(text, code)
    problems = sorted([*trivia_problems, *nested.problems], key=lambda problem: problem.span)
    outline = _in_use[text] = Outline(text, code, nested.includes, nested.entries, tuple(comments), tuple(problems))
    return outline


def parse_expression(text: str) -> Expr:
    """Reads a text that is one expression, or raises `ParseError`. Spans count from the start of the text."""
    if len(text) > MAX_FILE_LENGTH:
        raise ParseError(_TOO_LONG, Span(0, 0), limit=True)
    code, _, problems = strip_trivia(text)
    if problems:
        raise ParseError(problems[0].message, problems[0].span)
    parser = Parser(code)
    expression: Expr = parser.parse("expression")
    if parser.tokens.tags[parser.index] != END:
        raise ParseError(leftover(parser.tokens, parser.index, "expression"), parser.tokens.span(parser.index))
    return expression


class Token(NamedTuple):
    text: str
    span: Span


def tokens(text: str) -> list[Token]:
    """The tokens of any text, without comments or white space. `<<`, `>>`, `<-` and `!!` are two tokens each."""
    found = Tokens(strip_trivia(text).code)
    return [Token(word, found.span(index)) for index, word in enumerate(found.texts[:-1])]
