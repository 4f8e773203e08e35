"""Why a text could not be parsed."""

from __future__ import annotations

from dfyaudit.syntax.tree import Span


class ParseError(Exception):
    """With `limit` set the text may well be Dafny, but it is past one of our limits."""

    def __init__(self, message: str, span: Span, limit: bool = False) -> None:
        super().__init__(message, span, limit)
        self.message = message
        self.span = span
        self.limit = limit

    def __str__(self) -> str:
        return self.message
