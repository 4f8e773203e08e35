"""Says in plain words why the parser stopped."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dfyaudit.syntax.lexer import END, Tokens
from dfyaudit.syntax.tree import Span

if TYPE_CHECKING:
    from dfyaudit.syntax.parser import Parser

# Each phrase is known by a token that starts it and, among those listed later, nothing else.
_PHRASES = {
    "module": "a declaration",
    "while": "a statement",
    "exists": "an expression",
    "imap": "a type",
    "NAME": "a name",
}
_PUNCTUATION = (";", ")", "]", "then", "else", "::", "=>", "to", ":", ":=", "{", "}", "|", ">", "=", "(", "STRING")
_CLOSERS = {"(": ")", "[": "]", "{": "}", "{:": "}"}
_LONGEST_QUOTE = 30


def unexpected(parser: Parser) -> tuple[str, Span]:
    """What is wrong with the token that the parser cannot take, and where to show it."""
    tokens, index = parser.tokens, parser.index
    tag, text = tokens.tags[index], tokens.texts[index]
    if tag == "INVALID":
        return _invalid(text), tokens.span(index)
    expected = _expected(parser)
    if tag == END:
        opener = _unclosed(tokens)
        if opener is not None and parser.accepts(_CLOSERS[tokens.tags[opener]]):
            return f"this {quote(tokens.texts[opener])} is never closed", tokens.span(opener)
        after = f" after {quote(tokens.texts[index - 1])}" if index else ""
        return f"expected {expected or 'more'}{after}", tokens.span(max(index - 1, 0))
    message = f"expected {expected}, but found {quote(text)}" if expected else f"{quote(text)} is not expected here"
    if tag == "=" and (meant := [quote(operator) for operator in ("==", ":=") if parser.accepts(operator)]):
        message = f"`=` is not an operator; write {' or '.join(meant)}"
    elif tag == text and text.isalpha() and expected == "a name":
        message = f"expected a name, but {quote(text)} is a keyword"
    return message, tokens.span(index)


def leftover(tokens: Tokens, index: int, phrase: str) -> str:
    """What is wrong with a token that follows a complete declaration or expression."""
    text = tokens.texts[index]
    if tokens.tags[index] == "INVALID":
        return _invalid(text)
    if text == "=":
        return "`=` is not an operator; write `==` to compare, or `:=` to give a value"
    return f"{quote(text)} cannot continue this {phrase}"


def quote(text: str) -> str:
    """A token as it is shown in a message."""
    if text.startswith(('"', '@"')):
        return "a string"
    if not text.isprintable():
        return " ".join(f"U+{ord(char):04X}" for char in text if not char.isprintable())
    return "a backtick" if "`" in text else f"`{text[:_LONGEST_QUOTE]}{'…' * (len(text) > _LONGEST_QUOTE)}`"


def _expected(parser: Parser) -> str:
    # After a loop's guard a statement may start, but punctuation is more likely what was forgotten.
    after_operand = parser.accepts("%")
    if not after_operand:
        for tag, phrase in _PHRASES.items():
            if parser.accepts(tag):
                return phrase
    choices = [tag for tag in _PUNCTUATION if parser.accepts(tag)]
    if choices and choices[0] in (")", "]"):
        return f"`,` or `{choices[0]}`" if parser.accepts(",") else quote(choices[0])
    if after_operand or parser.accepts("@"):
        choices = [tag for tag in choices if tag not in ("(", ">")]
    return " or ".join("a string" if tag == "STRING" else quote(tag) for tag in choices[:3])


def _invalid(text: str) -> str:
    if not text.startswith('"'):
        return f"the character {quote(text)} is not part of Dafny"
    if len(text) > 1 and text.endswith('"'):
        return "this string has an escape that Dafny does not know"
    return "this string is never closed"


def _unclosed(tokens: Tokens) -> int | None:
    openers = []
    for index, tag in enumerate(tokens.tags):
        if tag in _CLOSERS:
            openers.append(index)
        elif openers and tag in _CLOSERS.values():
            openers.pop()
    return openers[-1] if openers else None
