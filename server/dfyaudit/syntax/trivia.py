"""Turns comments and `#if` sections into spaces, so that all that is left is code, at its own offsets."""

from __future__ import annotations

import re
from typing import NamedTuple

from dfyaudit.syntax.lexer import QUOTED
from dfyaudit.syntax.outline import Comment, SyntaxProblem
from dfyaudit.syntax.tree import Span

_COMMENT_OR_QUOTED = re.compile(rf"//[^\r\n]*|/\*|{QUOTED}", re.ASCII)
_COMMENT_BRACKET = re.compile(r"/\*|\*/")
_PADDING = r"[^\S\r\n\x1c-\x1f]*+"  # what .NET trims from a line
_DIRECTIVE = re.compile(rf"(?<![^\r\n]){_PADDING}#(if|elsif|(?:else|endif)(?={_PADDING}(?![^\r\n])))([^\r\n]*)")
_LINE = re.compile(r"[^\r\n]+")


class Stripped(NamedTuple):
    code: str
    comments: list[Comment]
    problems: list[SyntaxProblem]
    """At most one: after a misplaced directive it is anyone's guess what the others belong to."""


def strip_trivia(text: str) -> Stripped:
    problems: list[SyntaxProblem] = []
    if text.startswith("\ufeff"):
        text = " " + text[1:]
    if "#if" in text or "#e" in text:
        text = _strip_directives(text, problems)
    comments: list[Comment] = []
    pieces: list[str] = []
    copied = position = 0
    while found := _COMMENT_OR_QUOTED.search(text, position):
        start, position = found.span()
        if text[start] != "/":
            continue
        if (lexeme := found[0]) == "/*":
            position = _comment_end(text, position)
            pieces += text[copied:start], _blank(text[start:position])
        else:
            comments.append(Comment(lexeme, Span(start, position)))
            pieces += text[copied:start], " " * len(lexeme)
        copied = position
    return Stripped("".join([*pieces, text[copied:]]), comments, problems[:1])


def _comment_end(text: str, inside: int) -> int:
    """Comments nest, and Dafny lets the last one stay open."""
    depth = 1
    for bracket in _COMMENT_BRACKET.finditer(text, inside):
        depth += 1 if bracket[0] == "/*" else -1
        if depth == 0:
            return bracket.end()
    return len(text)


class _Section(NamedTuple):
    """An open `#if`. It is settled once a branch was taken, or when it lies in a branch that was not."""

    span: Span
    active: bool
    settled: bool
    in_else: bool = False


def _strip_directives(text: str, problems: list[SyntaxProblem]) -> str:
    """Dafny defines no symbols, so a condition holds only if it is negated. It does this before it sees comments."""
    sections: list[_Section] = []
    pieces: list[str] = []
    copied = 0

    def active() -> bool:
        return not sections or sections[-1].active

    def copy(end: int) -> None:
        pieces.append(text[copied:end] if active() else _blank(text[copied:end]))

    for line in _DIRECTIVE.finditer(text):
        copy(line.start())
        pieces.append(_blank(line[0]))
        copied = line.end()
        word, span = line[1], Span(line.start(1) - 1, line.end(1))
        condition = "".join(line[2].split())
        holds = word == "else" or (len(condition) - len(condition.lstrip("!"))) % 2 == 1
        if word == "if":
            sections.append(_Section(span, active() and holds, not active() or holds))
        elif not sections or (sections[-1].in_else and word != "endif"):
            problems.append(SyntaxProblem(f"this `#{word}` has no `#if` to belong to", span))
        elif word == "endif":
            sections.pop()
        else:
            opening, _, settled, _ = sections.pop()
            sections.append(_Section(opening, holds and not settled, holds or settled, word == "else"))
    copy(len(text))
    if sections:
        problems.append(SyntaxProblem("this `#if` has no `#endif`", sections[-1].span))
    return "".join(pieces)


def _blank(text: str) -> str:
    return _LINE.sub(lambda line: " " * len(line[0]), text)
