"""The clauses and examples worth offering for one routine, best first. Finding them is the costly part of fixing."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property, reduce
from itertools import islice
from operator import or_

from msgspec import Struct

from dfyaudit.fixes.examples import Recording, recordings
from dfyaudit.fixes.hints import Hints
from dfyaudit.fixes.patterns import likely_clauses, likely_conditions
from dfyaudit.fixes.references import callees, references
from dfyaudit.fixes.sieve import Candidate, Sieve
from dfyaudit.fixes.vocabulary import Premise, Vocabulary, in_its_cases
from dfyaudit.program import terms as t
from dfyaudit.program.declarations import Declaration, Routine
from dfyaudit.program.types import BOOL
from dfyaudit.rules.case import Brief, Case, examined
from dfyaudit.search.reading import alike, calls, conjuncts
from dfyaudit.search.worth import is_hollow

_REFERENCES, _ADDITIONS = 2, 2
_LONGEST_COMPLETION = 4
_GUESSES, _GUESS_STEPS = 120, 30_000


class Advice(Struct, frozen=True):
    """It holds no places, so it stays true while the routine and the functions in its scope do."""

    proposals: tuple[Proposal, ...] = ()
    recordings: tuple[Recording, ...] = ()
    inline: tuple[int, ...] = ()
    """The clauses to extract, if no spec predicate is bound. A clause is named by its place in `Routine.ensures`."""


class Proposal(Struct, frozen=True):
    conditions: tuple[str, ...]
    replaces: tuple[int, ...]
    binds: bool
    rejects_witness: bool
    follows: bool
    """It says what the contract says already, so the proof stands."""


def advise(routine: Routine, brief: Brief) -> Advice:
    with examined(routine, brief) as case:
        return _advice(case)


def _advice(case: Case) -> Advice:
    if case.contradictory or not (case.needs_contract or case.transparent):
        return Advice()
    sieve = Sieve(case)
    proposals = _Adviser(sieve).proposals() if case.needs_contract and sieve.runs else []
    inline = [n for n, worth in enumerate(case.clauses) if worth in case.real and case.is_own(worth.clause)]
    return Advice(tuple(proposals), tuple(recordings(sieve)), tuple(inline) if case.bound == "inline" else ())


class _Adviser:
    def __init__(self, sieve: Sieve) -> None:
        self.sieve, self.case, self.routine = sieve, sieve.case, sieve.routine
        self.words, self.hints = Vocabulary(sieve), Hints(sieve.routine)
        self.specs = [callee for callee in callees(self.routine) if self.case.is_spec(callee.function)]
        self.stated = conjuncts(self.routine.ensures)
        self.pool: dict[str, Candidate | None] = {}

    def proposals(self) -> list[Proposal]:
        # If a body that branches always gave one result, the inputs missed a branch, and anything may seem to hold.
        blind = self.sieve.is_uniform and self.hints.has_branches
        specs = [callee for callee in self.specs if not (blind and callee.function in self._subordinate)]
        if (specs or self.sieve.open) and not blind:
            self._try(self._in_their_cases(self.hints.claims()))
        if specs:
            self._try(references(self.words, specs, self._premises))
        if self.sieve.open and not blind:
            self._try(likely_clauses(self.words, self.hints))
            self._try(self._in_their_cases([*likely_conditions(self.words), *self.hints.branches()]))
        binding = [self._prepared(found) for found in self._best(self._binding, _REFERENCES, among=-1)]
        closing = [c for c in self._candidates if c.rejects & self.sieve.open]
        plain = [c for c in closing if c not in self._binding]
        completion = self._completion(closing)
        adding = [completion, *map(self._prepared, self._best(plain, _ADDITIONS, self.sieve.open))]
        if binding and binding[0][-1] in completion and not self.sieve.open & ~_rejected(completion):
            binding.insert(0, completion)
        idle = [group for group in binding if self.case.bound == "pass" and not _rejected(group) & self.sieve.open]
        groups = [*(group for group in binding if group not in idle), *adding, *idle]
        return [self._proposal(group) for group in {tuple(c.text for c in g): g for g in groups if g}.values()]

    @cached_property
    def _premises(self) -> list[Premise]:
        return self.words.premises(self.hints.branches())

    def _in_their_cases(self, conditions: Iterable[str]) -> Iterator[str]:
        for text in dict.fromkeys(conditions):
            if (condition := self.sieve.phrase(text)) and condition.term.type == BOOL:
                yield from in_its_cases(self.sieve, condition, self._premises)
            yield ""

    def _try(self, guesses: Iterable[str]) -> None:
        """An empty guess stands for work that led to none, and lets the budget be checked."""
        evaluator = self.sieve.study.evaluator
        limit = evaluator.spent + _GUESS_STEPS
        for guess in islice(guesses, _GUESSES):
            if guess and guess not in self.pool:
                self.pool[guess] = self.sieve.weigh(guess)
            if evaluator.spent > limit:
                return

    @cached_property
    def _candidates(self) -> list[Candidate]:
        new = (c for c in self.pool.values() if c and not any(alike(c.term, stated) for stated in self.stated))
        return sorted(new, key=self._rank)

    @cached_property
    def _binding(self) -> list[Candidate]:
        return [c for c in self._candidates if any(self.case.is_spec(call.function) for call in calls(c.term))]

    def _rank(self, candidate: Candidate) -> tuple[int, ...]:
        rejects = candidate.rejects | candidate.undefined
        closes = (rejects & self.sieve.witness, (rejects & self.sieve.open).bit_count())
        top = not _functions(candidate) <= self._subordinate
        return tuple(-merit for merit in (*closes, top, rejects.bit_count(), -len(candidate.text)))

    @cached_property
    def _subordinate(self) -> set[Declaration]:
        """What another function or the contract calls already is less likely to be the missing specification."""
        helpers = {used for _, function in self.specs for used in function.uses if used is not function}
        clauses = (*self.routine.requires, *self.routine.ensures)
        return helpers.union(call.function for clause in clauses for call in calls(clause.term))

    def _best(self, candidates: list[Candidate], most: int, among: int) -> list[Candidate]:
        """Of several that reject nothing `among` the wrong results that a better one does not, only that one."""
        found: list[Candidate] = []
        for candidate in candidates:
            functions = _functions(candidate)
            covered = _rejected(better for better in found if functions <= _functions(better))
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
        while len(chosen) < _LONGEST_COMPLETION and (left := self.sieve.open & ~_rejected(chosen)):
            useful = [candidate for candidate in candidates if candidate.rejects & left]
            useful.sort(key=lambda candidate: -((candidate.rejects | candidate.undefined) & left).bit_count())
            if not (more := next(filter(None, (self._prepared(c, _rejected(chosen)) for c in useful)), None)):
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
            bool(_rejected(group) & self.sieve.witness),
            bool(equivalent) or not self.sieve.from_body,
        )

    def _impossible(self, number: int) -> bool:
        """A vacuous clause wants mending, not dropping."""
        return self.case.clauses[number].impossible is not None

    def _equivalent(self, group: list[Candidate]) -> list[int]:
        """The inline clauses that are proved to say the same."""
        rejected, terms = _rejected(group), [candidate.term for candidate in group]
        inline = [n for n, worth in enumerate(self.case.clauses) if worth in self.case.real and not worth.named]
        weaker = [n for n in inline if not self._measured[n].rejects & ~rejected]
        if rejected & ~_rejected(self._measured[n] for n in weaker):
            return []
        implied = [n for n in weaker if self.sieve.study.proves(self._measured[n].term, *terms)]
        given = (self._measured[n].term for n in implied)
        return implied if implied and self.sieve.study.proves(t.conjunction(terms), *given) else []

    def _can_replace(self, group: list[Candidate], numbers: list[int]) -> bool:
        """In the place of the first, only the clauses before it keep the new ones well formed."""
        rejected = _rejected(self._measured[: numbers[0]])
        for candidate in group:
            if candidate.undefined & ~rejected:
                return False
            rejected |= candidate.rejects
        return all(self.case.is_own(self.routine.ensures[number]) for number in numbers)

    @cached_property
    def _measured(self) -> list[Candidate]:
        return [self.sieve.measure("", clause.term) for clause in self.routine.ensures]


def _rejected(candidates: Iterable[Candidate]) -> int:
    return reduce(or_, (candidate.rejects for candidate in candidates), 0)


def _functions(candidate: Candidate) -> set[Routine]:
    return {call.function for call in calls(candidate.term)}
