"""Gathers guesses from every source, the likeliest first, and keeps those that the body's runs bear out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, combinations, islice, takewhile

from dfyaudit.fixes.applications import applicable
from dfyaudit.fixes.derivation import derived
from dfyaudit.fixes.hints import Hints
from dfyaudit.fixes.patterns import likely_clauses, likely_conditions
from dfyaudit.fixes.ranking import Ranking
from dfyaudit.fixes.references import conditions, references
from dfyaudit.fixes.relevance import Callee
from dfyaudit.fixes.sieve import Candidate, Sieve, rejected_by
from dfyaudit.fixes.vocabulary import Premise, Vocabulary, in_its_cases
from dfyaudit.fixes.wording import joined, negated
from dfyaudit.program.types import BOOL
from dfyaudit.program.variables import free_in

_FUNCTIONS, _STRANGERS = 12, 3
_RESCUES, _AIMS, _CONDITIONS = 2, 2, 4
_GUESSES, _GUESS_STEPS = 120, 30_000


class Guesses:
    def __init__(self, sieve: Sieve, specs: list[Callee]) -> None:
        self.sieve, self.specs = sieve, specs
        self.words, self._hints = Vocabulary(sieve), Hints(sieve.routine)
        clauses, self._cases = derived(sieve.routine)
        self.derived = [self.words.shortened(clause) for clause in clauses]
        self._ranking = Ranking(sieve, specs, {*self.derived, *map(self._hints.reworded, self.derived)})
        self._unused = [callee for callee in specs if callee.is_unused and not callee.is_stranger]
        self._pool: dict[str, Candidate | None] = {}

    def candidates(self) -> list[Candidate]:
        """Best first. Each holds on the sieve's first runs, and has yet to survive the rest."""
        sieve, hints = self.sieve, self._hints
        self._widen_runs()
        blind = sieve.is_partial or self.missed_a_branch
        wary = blind or (hints.has_branches and sieve.is_scarce)
        specs = [callee for callee in self.specs if not (blind and callee.function in self._ranking.subordinate)]
        if self.specs or sieve.open:
            self._try(clause for clause in self.derived if sieve.open or self._binds(clause))
            # Once the gap can be closed, what is left to find is a spec predicate that closes it.
            picky = wary or not sieve.open & ~rejected_by(self._kept)
            claims = (claim for claim in hints.claims() if not picky or self._binds(claim))
            self._try(self._in_their_cases(claims))
        self._try_references([callee for callee in specs if not callee.is_stranger], _FUNCTIONS)
        if not self._is_served():
            has_own = any(candidate.functions and candidate.rejects & sieve.open for candidate in self._kept)
            self._try_references([c for c in specs if c.is_stranger and (c.affinity or not has_own)], _STRANGERS)
        if sieve.open and not wary:
            self._try(self._in_their_cases(hints.branches()))
            if not any(not sieve.open & ~c.rejects and sieve.survives(c) for c in self._kept):
                self._try(likely_clauses(self.words, hints))
                self._try(self._in_their_cases(likely_conditions(self.words)))
        self._try(self._guarded())
        self._try(self._equivalences())
        return sorted(self._kept, key=self._ranking.key)

    @property
    def missed_a_branch(self) -> bool:
        """Whether a body that branches always gave one result. Then anything may seem to hold."""
        return self._hints.has_branches and self.sieve.is_uniform

    def is_decided(self, guess: str) -> bool:
        """Whether the runs showed it to be of use."""
        return self.sieve.from_body and self._pool.get(guess) is not None

    @property
    def _kept(self) -> Iterator[Candidate]:
        return filter(None, self._pool.values())

    def _binds(self, guess: str) -> bool:
        return any(f"{callee.function.short_name}(" in guess for callee in self.specs)

    def _widen_runs(self) -> None:
        """With inputs for the paths that no run took."""
        sieve = self.sieve
        cases = [case for case in map(sieve.read, self._cases) if case and not sieve.is_result(case)]
        for case in islice((case for case in cases if sieve.from_body and set(sieve.values(case)) == {False}), _AIMS):
            sieve.aim_at(case)
        if self.missed_a_branch:
            guards = filter(None, map(sieve.read, chain(conditions(self.words, self._unused), self._hints.branches())))
            if guard := next((guard for guard in guards if not sieve.is_result(guard)), None):
                sieve.aim_at(guard)

    def _try_references(self, specs: list[Callee], most: int) -> None:
        if group := list(islice(applicable(self.words, specs), most)):
            # Given enough cases, any function can be made to fit.
            flags = {out.name for out in self.sieve.routine.outs}
            premises = [p for p in self._premises if p.text in flags or not group[0].is_stranger]
            self._try(references(self.words, group, self._unused, premises))

    def _is_served(self) -> bool:
        """Whether a spec predicate is bound and no gap is left, given the guesses so far."""
        binding = [candidate for candidate in self._kept if candidate.functions]
        return bool(binding or self.sieve.case.bound == "pass") and not self.sieve.open & ~rejected_by(binding)

    def _equivalences(self) -> Iterator[str]:
        """Two conditions that an answer needs may be enough for it together."""
        for flag in (out.name for out in self.sieve.routine.outs if out.type == BOOL):
            needed = [c for c in self._kept if c.text.startswith(f"{flag} ==> ")]
            if not any(c.text.startswith(f"{flag} <==> ") and c.functions for c in self._kept):
                for pair in combinations(needed[:_CONDITIONS], 2):
                    conditions = (c.text.removeprefix(f"{flag} ==> ") for c in sorted(pair, key=lambda c: len(c.text)))
                    yield joined("<==>", flag, joined("&&", *conditions))

    def _guarded(self) -> Iterator[str]:
        """The best guesses that only rare runs break, under the premises that only rare runs fail to meet."""
        best = sorted((c for c in self._kept if c.rejects & self.sieve.open), key=self._ranking.key)[:_RESCUES]
        broken = list(takewhile(lambda candidate: not self.sieve.survives(candidate), best))
        cases = [*self.words.stated_premises(), *self._hints.branches()] if broken else []
        for premise in dict.fromkeys([*cases, *map(negated, cases)]):
            if (term := self.sieve.read(premise)) and self.sieve.rarely_fails(term):
                yield from (joined("==>", premise, candidate.text) for candidate in broken)
            yield ""

    @cached_property
    def _premises(self) -> list[Premise]:
        names = {parameter.name for parameter in self.sieve.routine.parameters}
        cases = [callee for callee in self._unused if names >= {each.name for each in callee.function.parameters}]
        return self.words.premises(chain(conditions(self.words, cases), map(self._on_entry, self._hints.branches())))

    def _on_entry(self, guard: str) -> str:
        """A guard that reads what the body changes is likely to have been tested before the change."""
        term = self.sieve.read(guard)
        changes = term and self.sieve.is_result(term) and free_in(term).isdisjoint(self.sieve.routine.outs)
        return f"old({guard})" if changes and self.sieve.routine.kind != "constructor" else guard

    def _in_their_cases(self, guesses: Iterable[str]) -> Iterator[str]:
        wordings = (wording for text in guesses for wording in (text, self._hints.reworded(text)))
        for text in dict.fromkeys(map(self.words.shortened, wordings)):
            if (condition := self.sieve.phrase(text)) and condition.term.type == BOOL:
                yield from in_its_cases(self.sieve, condition, self._premises)
            yield ""

    def _try(self, guesses: Iterable[str]) -> None:
        """An empty guess stands for work that led to none, and lets the budget be checked."""
        evaluator = self.sieve.study.evaluator
        limit = evaluator.spent + _GUESS_STEPS
        for guess in islice(guesses, _GUESSES):
            if guess and guess not in self._pool:
                self._pool[guess] = self.sieve.weigh(guess)
            if evaluator.spent > limit:
                return
