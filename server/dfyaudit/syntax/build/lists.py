"""Gathers the parts of rules that make no node of their own."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeAlias, TypeVar

from dfyaudit.syntax.tree import Span

T = TypeVar("T")

Items: TypeAlias = tuple[T, ...] | None
"""A list that the grammar allows to be absent."""


def first(span: Span, *items: T) -> list[T]:
    return list(items)


def append(span: Span, run: list[T], *items: T) -> list[T]:
    run += items
    return run


def finish(span: Span, run: Iterable[T] | None) -> tuple[T, ...]:
    return tuple(run or ())


def flatten(span: Span, groups: Iterable[Iterable[T]]) -> tuple[T, ...]:
    return tuple(item for group in groups for item in group)


def parts(span: Span, *items: T) -> tuple[T, ...]:
    return items


def leading(span: Span, *items: T) -> T:
    return items[0]


def last(span: Span, *items: T) -> T:
    return items[-1]


def nothing(span: Span, *items: object) -> None:
    return None


def join(span: Span, *tokens: str) -> str:
    return "".join(tokens)


def dotted(span: Span, names: list[str]) -> str:
    return ".".join(names)
