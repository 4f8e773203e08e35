"""Leads one run through the body's free choices, and keeps a record from which the next run can be planned."""

from __future__ import annotations

from collections.abc import Sequence

from dfyaudit.evaluate.values import Value
from dfyaudit.program.types import Type, base

_FEW = 8


class Steering:
    """`path` gives the option to take at each choice; past its end, the first is taken.

    A choice among many values may also take an `offered` one that fits. With `insist`, it considers no others.
    """

    def __init__(self, path: tuple[int, ...], offered: Sequence[tuple[Value, Type]], *, insist: bool) -> None:
        self.path, self._offered, self._insist = path, offered, insist
        self.widths: list[int] = []
        """How many options each choice had."""
        self.taken: list[Value] = []
        self.partial = False
        """Some choice had options that were not listed."""

    def pick(self, options: Sequence[Value]) -> Value:
        position = len(self.widths)
        self.widths.append(len(options))
        self.taken.append(options[self.path[position] if position < len(self.path) else 0])
        return self.taken[-1]

    def offers(self, type: Type) -> list[Value]:
        return [value for value, its_type in self._offered if base(its_type) == base(type)]

    def options(self, found: list[Value], fitting: list[Value], *, complete: bool) -> list[Value]:
        narrowed = self._insist and (len(found) > _FEW or not complete)
        self.partial |= narrowed or not complete
        return (fitting or found[:1]) if narrowed else list(dict.fromkeys([*found, *fitting]))

    def turnings(self) -> list[tuple[int, ...]]:
        """The paths that follow this run past the end of its own path, and then take another option."""
        route = self.path + (0,) * (len(self.widths) - len(self.path))
        places = range(len(self.path), len(self.widths))
        return [(*route[:place], other) for place in places for other in range(1, self.widths[place])]
