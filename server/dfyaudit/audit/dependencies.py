"""The graph of what each declaration's proof takes for granted."""

from __future__ import annotations

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Mapping
from functools import cached_property

from dfyaudit.program import Program
from dfyaudit.program.declarations import Declaration
from dfyaudit.syntax.outline import Entry

Graph = Mapping[Declaration, list[Declaration]]

# What `:-` calls without naming it.
_FAILURE_MEMBERS = ("IsFailure", "PropagateFailure", "Extract")


class Dependencies:
    def __init__(self, program: Program) -> None:
        self._program = program

    def of(self, declaration: Declaration) -> list[Declaration]:
        """A name that we cannot resolve, and Dafny can, may mean any declaration that is so called."""
        words = [word for name in declaration.unresolved for word in re.findall(r"[\w'?]+", name)]
        if words and ":-" in declaration.entry.text:
            words += _FAILURE_MEMBERS
        guesses = [found for word in words for found in self._by_short_name.get(word, ())]
        return sorted({*declaration.uses, *guesses} - {declaration}, key=lambda found: found.key)

    def reached_from(self, starts: Iterable[Declaration]) -> Graph:
        """The starts, and all that they depend on as far as the libraries, each with its direct dependencies."""
        graph = {start: self.of(start) for start in starts}
        pending = deque(used for uses in graph.values() for used in uses)
        while pending:
            if (declaration := pending.popleft()) not in graph:
                graph[declaration] = [] if declaration.source.library else self.of(declaration)
                pending += graph[declaration]
        return graph

    def fragile_among(self, declarations: Iterable[Declaration]) -> set[Declaration]:
        """Those that may depend on more than their fingerprint covers."""
        graph = self.reached_from(declarations)
        return set(paths_to([found for found in graph if found.unresolved or self.misses(found)], users_in(graph)))

    def misses(self, declaration: Declaration) -> bool:
        """Whether it may use a declaration that we could not parse."""
        lost = self._lost_names
        return bool(lost) and bool(lost & declaration.entry.words or (None in lost and declaration.unresolved))

    def original(self, declaration: Declaration) -> Declaration:
        """Dafny proves a declaration where it is written, and not again in each module that refines that one."""
        if not declaration.copied:
            return declaration
        written = self._by_entry.get((declaration.entry, declaration.short_name))
        return written or declaration

    @cached_property
    def _lost_names(self) -> set[str | None]:
        return {problem.lost for source in self._program.sources for problem in source.outline.problems}

    @cached_property
    def _by_entry(self) -> dict[tuple[Entry, str], Declaration]:
        written = (found for found in self._program.declarations.values() if not found.copied)
        return {(found.entry, found.short_name): found for found in written}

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


def paths_to(roots: Iterable[Declaration], users: Graph) -> dict[Declaration, tuple[Declaration, Declaration]]:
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
