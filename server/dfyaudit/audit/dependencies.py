"""The graph of what each declaration's proof takes for granted."""

from __future__ import annotations

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from dfyaudit.program import Program
from dfyaudit.program.declarations import Declaration, Routine
from dfyaudit.program.fingerprints import FAILURE_MEMBERS

Graph = Mapping[Declaration, Sequence[Declaration]]
Paths = Mapping[Declaration, tuple[Declaration, Declaration]]


class Dependencies:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._direct: dict[Declaration, list[Declaration]] = {}

    def reached_from(self, starts: Iterable[Declaration]) -> Graph:
        """The starts, and all that they depend on as far as the libraries, each with its direct dependencies."""
        graph = {start: self._of(start) for start in starts}
        pending = deque(used for uses in graph.values() for used in uses)
        while pending:
            if (declaration := pending.popleft()) not in graph:
                graph[declaration] = [] if declaration.source.library else self._of(declaration)
                pending += graph[declaration]
        return graph

    def misses(self, declaration: Declaration) -> bool:
        """Whether it may use a declaration that we could not parse."""
        lost = self._lost_names
        return bool(lost and declaration.unresolved and (None in lost or not lost.isdisjoint(_unknowns(declaration))))

    def _of(self, declaration: Declaration) -> list[Declaration]:
        if declaration not in self._direct:
            # A name that we cannot resolve, and Dafny can, may mean any declaration that is so called.
            guesses = [found for word in _unknowns(declaration) for found in self._by_short_name.get(word, ())]
            # Refined text is resolved again where it is refined, and what it uses there is what counts.
            uses = {*declaration.uses, *guesses} - {declaration, *declaration.layers}
            if isinstance(declaration, Routine) and declaration.entry.text.count(declaration.short_name) == 1:
                # An override proves its own contract. The others matter only if it calls the trait's member.
                uses = {used for used in uses if not (isinstance(used, Routine) and declaration in used.overridden_by)}
            self._direct[declaration] = sorted(uses, key=lambda found: found.key)
        return self._direct[declaration]

    @cached_property
    def _lost_names(self) -> set[str | None]:
        return {problem.lost for source in self._program.sources for problem in source.outline.problems}

    @cached_property
    def _by_short_name(self) -> dict[str, list[Declaration]]:
        named = defaultdict(list)
        for declaration in self._program.declarations.values():
            named[declaration.short_name].append(declaration)
        return named


def users_in(graph: Graph) -> Graph:
    users: dict[Declaration, list[Declaration]] = {declaration: [] for declaration in graph}
    for declaration, uses in graph.items():
        for used in uses:
            users[used].append(declaration)
    return users


def paths_to(roots: Iterable[Declaration], users: Graph) -> Paths:
    """For each declaration that depends on a root, or is one: the nearest root, and the first step towards it."""
    found = {root: (root, root) for root in roots}
    pending = deque(found)
    while pending:
        used = pending.popleft()
        for user in users[used]:
            if user not in found:
                found[user] = (found[used][0], used)
                pending.append(user)
    return found


def _unknowns(declaration: Declaration) -> set[str]:
    """The names that it may use without our knowing what they mean."""
    if not declaration.unresolved:
        return set()
    names = {word for name in declaration.unresolved for word in re.findall(r"[\w'?]+", name)}
    written = {word for layer in declaration.layers for word in layer.entry.words}
    # Where resolving gave up on more than a name, any word of the text may be one.
    if not names <= written:
        names = written - {declaration.short_name}
    if any(":-" in layer.entry.text for layer in declaration.layers):
        names.update(FAILURE_MEMBERS)
    return names | {name.removeprefix("reveal_") for name in names}
