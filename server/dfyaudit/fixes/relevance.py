"""Which of the functions in scope are worth trying on a routine. Thousands may be, so only their words are read."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from dfyaudit.program.declarations import Routine
from dfyaudit.program.types import definition_of
from dfyaudit.syntax import tree
from dfyaudit.syntax.outline import Entry, flatten

_MOST_CALLEES = 24
_NAMESAKE = 0.5


class Callee(NamedTuple):
    spelling: str
    function: Routine
    is_reached: bool
    """The routine names it, or something that the routine names does."""
    is_part: bool
    """Another function names it."""
    is_taken: bool
    """Another method names it."""
    affinity: float
    """The share of words that its name and the routine's have in common."""

    @property
    def is_unused(self) -> bool:
        """By this routine and by every function."""
        return not (self.is_reached or self.is_part)

    @property
    def is_stranger(self) -> bool:
        """It has other uses, and nothing ties it to this routine."""
        is_tied = self.is_reached or not self.function.static or self.affinity >= _NAMESAKE
        return (self.is_part or self.is_taken) and not is_tied


def callees(routine: Routine) -> list[Callee]:
    """The likeliest of the functions that an `ensures` here can call, in that order."""
    visible, near = list(_visible(routine)), _reached(routine)
    words = _words(routine.short_name)
    users = _users([function for _, function in visible], routine)

    def callee(spelling: str, function: Routine) -> Callee:
        kinds = {kind for kind, entry in users[function.short_name] if entry is not function.entry}
        is_part, is_taken = bool(kinds & {"function", "predicate"}), bool(kinds & {"method", "constructor"})
        affinity = len(words & (own := _words(function.short_name))) / max(len(words | own), 1)
        return Callee(spelling, function, function in near, is_part, is_taken, affinity)

    def remoteness(callee: Callee) -> tuple[float, ...]:
        function = callee.function
        distance = abs(function.entry.offset - routine.entry.offset)
        return callee.is_stranger, -callee.affinity, callee.is_part, function.source is not routine.source, distance

    found = sorted((callee(*each) for each in visible), key=remoteness)
    callable = (each for each in found if not (routine.is_function and routine in _reached(each.function)))
    return list(islice(callable, _MOST_CALLEES))


def _visible(routine: Routine) -> Iterator[tuple[str, Routine]]:
    """Those that need a receiver are called on a parameter or a result."""
    yield from routine.visible_functions()
    for variable in (*routine.outs, *routine.parameters):
        definition = definition_of(variable.type)
        for name, member in definition.members.items() if definition else ():
            if isinstance(member, Routine) and member.is_function and not member.static:
                yield f"{variable.name}.{name}", member


def _users(functions: Iterable[Routine], routine: Routine) -> dict[str, list[tuple[str, Entry]]]:
    """By a function's name, the other routines that mention it, with their kinds."""
    names, sources, found = set[str](), {routine.source}, defaultdict[str, list[tuple[str, Entry]]](list)
    for function in functions:
        names.add(function.short_name)
        sources.add(function.source)
    for source in sources:
        for entry in flatten(source.outline.entries):
            if isinstance(entry.decl, tree.RoutineDecl) and entry is not routine.entry:
                for name in entry.words & names:
                    found[name].append((entry.decl.kind, entry))
    return found


@lru_cache(maxsize=4096)
def _words(name: str) -> frozenset[str]:
    """By their stems, so that `Sort` and `isSorted` share one."""
    words = re.findall(r"[A-Z][a-z]{2,}|[a-z]{3,}|[A-Z]{3,}(?![a-z])|\d+", name)
    return frozenset(word[:4].lower() for word in words)


def _reached(routine: Routine) -> set[Routine]:
    """It, and all that it calls or names, directly or not."""
    found, pending = {routine}, [routine]
    while pending:
        new = {used for used in pending.pop().uses if isinstance(used, Routine)} - found
        found |= new
        pending += new
    return found
