"""The clauses and examples worth offering for one routine, best first. Finding them is the costly part of fixing."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property, reduce
from itertools import chain, islice, takewhile
from operator import or_

from msgspec import Struct

from dfyaudit.fixes.examples import Recording, recordings
from dfyaudit.fixes.hints import Hints
from dfyaudit.fixes.patterns import likely_clauses, likely_conditions
from dfyaudit.fixes.references import applicable, conditions, references
from dfyaudit.fixes.relevance import Callee
from dfyaudit.fixes.sieve import Candidate, Sieve
from dfyaudit.fixes.vocabulary import Premise, Vocabulary, in_its_cases
from dfyaudit.fixes.wording import joined, negated
from dfyaudit.program import terms as t
from dfyaudit.program.declarations import Clause, Declaration, Routine
from dfyaudit.program.types import BOOL
from dfyaudit.rules.case import Brief, Case, examined
from dfyaudit.search.reading import alike, calls, conjuncts
from dfyaudit.search.worth import is_hollow

_REFERENCES, _ADDITIONS = 2, 2
_LONGEST_COMPLETION = 4
_RESCUES = 2
_FUNCTIONS, _STRANGERS = 8, 3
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


def advise(routine: Routine, brief: Brief, callees: list[Callee]) -> Advice:
    with examined(routine, brief) as case:
        return _advice(case, callees)


def _advice(case: Case, callees: list[Callee]) -> Advice:
    if case.contradictory or not (case.needs_contract or case.transparent):
        return Advice()
    sieve = Sieve(case)
    proposals = _Adviser(sieve, callees).proposals() if case.needs_contract and sieve.runs else []
    inline = [n for n, worth in enumerate(case.clauses) if worth in case.real and case.is_own(worth.clause)]
    return Advice(tuple(proposals), tuple(recordings(sieve)), tuple(inline) if case.bound == "inline" else ())


class _Adviser:
    def __init__(self, sieve: Sieve, callees: list[Callee]) -> None:
        self.sieve, self.case, self.routine = sieve, sieve.case, sieve.routine
        self.words, self.hints = Vocabulary(sieve), Hints(sieve.routine)
        self.specs = [callee for callee in callees if self.case.is_spec(callee.function)]
        self.stated = conjuncts(self.routine.ensures)
        self._ensured = _called(self.routine.ensures)
        self.pool: dict[str, Candidate | None] = {}

    def proposals(self) -> list[Proposal]:
        self._guess()
        binding = [self._prepared(found) for found in self._best(self._binding, _REFERENCES, among=-1)]
        closing = [c for c in self._candidates if c.rejects & self.sieve.open]
        plain = [c for c in closing if c not in self._binding]
        completion = self._completion(closing)
        adding = [completion, *map(self._prepared, self._best(plain, _ADDITIONS, self.sieve.open))]
        together = self._completion([c for c in closing if c in self._binding]) if not self.sieve.is_uniform else []
        if binding and binding[0][-1] in together and not self.sieve.open & ~_rejected(together):
            binding.insert(0, together)
        idle = [group for group in binding if self.case.bound == "pass" and not _rejected(group) & self.sieve.open]
        groups = [*(group for group in binding if group not in idle), *adding, *idle]
        return [self._proposal(group) for group in {tuple(c.text for c in g): g for g in groups if g}.values()]

    def _guess(self) -> None:
        sieve = self.sieve
        unused = [callee for callee in self.specs if callee.function in self._unused]
        if self.hints.has_branches and sieve.is_uniform:
            cases = filter(None, map(sieve.read, chain(conditions(self.words, unused), self.hints.branches())))
            if case := next((case for case in cases if not sieve.is_result(case)), None):
                sieve.aim_at(case)
        # If a body that branches always gave one result, the inputs missed a branch, and anything may seem to hold.
        blind = sieve.is_partial or (self.hints.has_branches and sieve.is_uniform)
        wary = blind or (self.hints.has_branches and sieve.is_scarce)
        specs = [callee for callee in self.specs if not (blind and callee.function in self._subordinate)]
        if (specs or sieve.open) and not wary:
            self._try(self._in_their_cases(self.hints.claims()))
        for strangers, most in ((False, _FUNCTIONS), (True, _STRANGERS)):
            group = list(islice(applicable(self.words, (c for c in specs if c.is_stranger == strangers)), most))
            if group and not (strangers and self._is_served):
                premises = [premise for premise in self._premises if premise.of_result or not strangers]
                self._try(references(self.words, group, unused, premises))
        if sieve.open and not wary:
            self._try(self._in_their_cases(self.hints.branches()))
            if not any(c and not sieve.open & ~c.rejects and self._is_sound(c) for c in self.pool.values()):
                self._try(likely_clauses(self.words, self.hints))
                self._try(self._in_their_cases(likely_conditions(self.words)))
        self._try(self._guarded())

    @property
    def _is_served(self) -> bool:
        """Whether a spec predicate is bound and no gap is left, given the guesses so far."""
        binding = [c for c in self.pool.values() if c and _functions(c)]
        return bool(binding or self.case.bound == "pass") and not self.sieve.open & ~_rejected(binding)

    def _guarded(self) -> Iterator[str]:
        """The best guesses that only rare runs break, under the premises that only rare runs fail to meet."""
        useful = (c for c in self.pool.values() if c and c.rejects & self.sieve.open)
        best = sorted(useful, key=self._rank)[:_RESCUES]
        broken = list(takewhile(lambda candidate: not self.sieve.survives(candidate), best))
        cases = [*self.words.stated_premises(), *self.hints.branches()] if broken else []
        for premise in dict.fromkeys([*cases, *map(negated, cases)]):
            if (term := self.sieve.read(premise)) and self.sieve.rarely_fails(term):
                yield from (joined("==>", premise, candidate.text) for candidate in broken)
            yield ""

    @cached_property
    def _premises(self) -> list[Premise]:
        return self.words.premises(self.hints.branches())

    def _in_their_cases(self, guesses: Iterable[str]) -> Iterator[str]:
        wordings = (wording for text in guesses for wording in (text, self.hints.reworded(text)))
        for text in dict.fromkeys(map(self.words.shortened, wordings)):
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
        closed, functions = (rejects & self.sieve.open).bit_count(), _functions(candidate)
        head = t.operands_of("&&", candidate.term)[0]
        new_predicate = isinstance(head, t.Call) and head.function not in self._ensured
        merits = (
            rejects & self.sieve.witness,
            # A predicate that fits as it stands, and has no other use, was written for this.
            new_predicate and not functions.isdisjoint(self._unused) and bool(closed or not self.sieve.open),
            closed,
            new_predicate,
            not functions <= self._subordinate,
            "fresh(" in candidate.text,
            rejects.bit_count(),
            -len(candidate.text),
        )
        return tuple(-merit for merit in merits)

    @cached_property
    def _subordinate(self) -> set[Declaration]:
        """What another function or the contract calls already is less likely to be the missing specification."""
        helpers = {callee.function for callee in self.specs if callee.is_part}
        return helpers | self._ensured | _called(self.routine.requires)

    @cached_property
    def _unused(self) -> set[Routine]:
        return {callee.function for callee in self.specs if not (callee.is_reached or callee.is_part)}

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


def _called(clauses: Iterable[Clause]) -> set[Routine]:
    return {call.function for clause in clauses for call in calls(clause.term)}


def _functions(candidate: Candidate) -> set[Routine]:
    return {call.function for call in calls(candidate.term)}
