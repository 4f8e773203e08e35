"""The clauses and examples worth offering for one routine, best first. Finding them is the costly part of fixing."""

from __future__ import annotations

from functools import cached_property

from msgspec import Struct

from dfyaudit.fixes.examples import Recording, recordings
from dfyaudit.fixes.guessing import Guesses
from dfyaudit.fixes.relevance import Callee
from dfyaudit.fixes.sieve import Candidate, Sieve, rejected_by
from dfyaudit.fixes.undecided import undecided
from dfyaudit.program import terms as t
from dfyaudit.program.declarations import Routine
from dfyaudit.program.types import BOOL
from dfyaudit.rules.case import Brief, Case, examined
from dfyaudit.search.reading import alike, calls, conjuncts
from dfyaudit.search.worth import is_hollow

_REFERENCES, _ADDITIONS = 2, 2
_LONGEST_COMPLETION = 4


class Advice(Struct, frozen=True):
    """It holds no places, so it stays true while the routine and the functions in its scope do."""

    proposals: tuple[Proposal, ...] = ()
    recordings: tuple[Recording, ...] = ()
    inline: tuple[int, ...] = ()
    """The clauses to extract, if no spec predicate is bound. A clause is named by its place in `Routine.ensures`."""


class Proposal(Struct, frozen=True):
    conditions: tuple[str, ...]
    replaces: tuple[int, ...] = ()
    binds: bool = False
    rejects_witness: bool = False
    follows: bool = False
    """It says what the contract says already, so the proof stands."""
    tried: bool = True
    """Runs of the body bear it out, or it follows."""


def advise(routine: Routine, brief: Brief, callees: list[Callee], *, thorough: bool) -> Advice:
    with examined(routine, brief, thorough=thorough) as case:
        return _advice(case, callees)


def _advice(case: Case, callees: list[Callee]) -> Advice:
    if case.contradictory or not (case.needs_contract or case.transparent):
        return Advice()
    sieve = Sieve(case)
    proposals = _Adviser(sieve, callees).proposals() if case.needs_contract else []
    inline = [n for n, worth in enumerate(case.clauses) if worth in case.real and case.is_own(worth.clause)]
    return Advice(tuple(proposals), tuple(recordings(sieve)), tuple(inline) if case.bound == "inline" else ())


class _Adviser:
    def __init__(self, sieve: Sieve, callees: list[Callee]) -> None:
        self.sieve, self.case, self.routine = sieve, sieve.case, sieve.routine
        self._guesses = Guesses(sieve, [callee for callee in callees if self.case.is_spec(callee.function)])
        stated, found = conjuncts(self.routine.ensures), self._guesses.candidates() if sieve.runs else []
        self._candidates = [c for c in found if not any(alike(c.term, clause) for clause in stated)]

    def proposals(self) -> list[Proposal]:
        closing = [c for c in self._candidates if c.rejects & self.sieve.open]
        binding, plain = self._references(closing), [c for c in closing if c not in self._binding]
        adding = [self._completion(closing), *map(self._prepared, self._best(plain, _ADDITIONS, self.sieve.open))]
        idle = [group for group in binding if self.case.bound == "pass" and not rejected_by(group) & self.sieve.open]
        groups = [*(group for group in binding if group not in idle), *adding, *idle]
        distinct = {tuple(c.text for c in group): group for group in groups if group}
        return [*self._undecided(binding), *map(self._proposal, distinct.values())]

    def _references(self, closing: list[Candidate]) -> list[list[Candidate]]:
        """The best uses of spec predicates; first of all several together, if they close the gap."""
        sieve, derived = self.sieve, self._guesses.derived
        groups = [self._prepared(found) for found in self._best(self._binding, _REFERENCES, among=-1)]
        sure = [c for c in closing if c in self._binding and (c.text in derived or not sieve.is_thin)]
        together = [] if sieve.is_uniform else self._completion(sure)
        closes = groups and groups[0][-1] in together and not sieve.open & ~rejected_by(together)
        return [together, *groups] if closes else groups

    def _undecided(self, binding: list[list[Candidate]]) -> list[Proposal]:
        # Without a body, a clause that does not follow would be an axiom.
        if self.routine.body is None:
            return []
        if not (group := undecided(self._guesses, [candidate for each in binding for candidate in each])):
            return []
        tried = all(self.sieve.is_confirmed(candidate.term) for candidate in group)
        return [Proposal(tuple(candidate.text for candidate in group), binds=True, tried=tried)]

    @cached_property
    def _binding(self) -> list[Candidate]:
        return [c for c in self._candidates if any(map(self.case.is_spec, c.functions))]

    def _best(self, candidates: list[Candidate], most: int, among: int) -> list[Candidate]:
        """Of several that reject nothing `among` the wrong results that a better one does not, only that one."""
        found: list[Candidate] = []
        for candidate in candidates:
            functions = candidate.functions
            covered = rejected_by(better for better in found if functions <= better.functions)
            if len(found) < most and candidate.rejects & among & ~covered and self._prepared(candidate):
                found.append(candidate)
        return found

    def _prepared(self, candidate: Candidate, rejected: int = 0) -> list[Candidate]:
        """The candidate, after the clause that makes it well formed if it needs one. Empty if it cannot be offered."""
        lacking = candidate.undefined & self.sieve.open & ~rejected
        guards = (c for c in self._candidates if not lacking & ~c.rejects and not c.undefined & self.sieve.open)
        if not self._is_sound(candidate):
            return []
        if not lacking:
            return [candidate]
        guard = next(filter(self._is_sound, sorted(guards, key=lambda guard: len(guard.text))), None)
        return [guard, candidate] if guard else []

    def _is_sound(self, candidate: Candidate) -> bool:
        whole = t.operands_of("&&", candidate.term)
        predicates = {call.function for call in calls(candidate.term) if call.type == BOOL and [call] != whole}
        return self.sieve.survives(candidate) and not any(map(is_hollow, predicates))

    def _completion(self, candidates: list[Candidate]) -> list[Candidate]:
        """A few clauses that together leave as little open as can be."""
        chosen: list[Candidate] = []
        while len(chosen) < _LONGEST_COMPLETION and (left := self.sieve.open & ~rejected_by(chosen)):
            useful = [candidate for candidate in candidates if candidate.rejects & left]
            useful.sort(key=lambda candidate: -((candidate.rejects | candidate.undefined) & left).bit_count())
            if not (more := next(filter(None, (self._prepared(c, rejected_by(chosen)) for c in useful)), None)):
                break
            chosen += more
        return chosen

    def _proposal(self, group: list[Candidate]) -> Proposal:
        binds = any(candidate in self._binding for candidate in group)
        equivalent = self._equivalent(group) if binds else []
        empty = [n for n, worth in enumerate(self.case.clauses) if worth.empty == "logic" and not worth.named]
        replaces = equivalent or [n for n in empty if not self._impossible(n)][:1]
        if not replaces or not self._can_replace(group, replaces):
            replaces = equivalent = []
        return Proposal(
            tuple(candidate.text for candidate in group),
            tuple(replaces),
            binds,
            bool(rejected_by(group) & self.sieve.witness),
            bool(equivalent) or not self.sieve.from_body,
        )

    def _impossible(self, number: int) -> bool:
        """A vacuous clause wants mending, not dropping."""
        return self.case.clauses[number].impossible is not None

    def _equivalent(self, group: list[Candidate]) -> list[int]:
        """The inline clauses that are proved to say the same."""
        rejected, terms = rejected_by(group), [candidate.term for candidate in group]
        inline = [n for n, worth in enumerate(self.case.clauses) if worth in self.case.real and not worth.named]
        weaker = [n for n in inline if not self._measured[n].rejects & ~rejected]
        if rejected & ~rejected_by(self._measured[n] for n in weaker):
            return []
        implied = [n for n in weaker if self.sieve.study.proves(self._measured[n].term, *terms)]
        given = (self._measured[n].term for n in implied)
        return implied if implied and self.sieve.study.proves(t.conjunction(terms), *given) else []

    def _can_replace(self, group: list[Candidate], numbers: list[int]) -> bool:
        """In the place of the first, only the clauses before it keep the new ones well formed."""
        rejected = rejected_by(self._measured[: numbers[0]])
        for candidate in group:
            if candidate.undefined & ~rejected:
                return False
            rejected |= candidate.rejects
        clauses = [self.routine.ensures[number] for number in numbers]
        return all(self.case.is_own(clause) and not clause.syntax.attributes for clause in clauses)

    @cached_property
    def _measured(self) -> list[Candidate]:
        return [self.sieve.measure("", clause.term) for clause in self.routine.ensures]
