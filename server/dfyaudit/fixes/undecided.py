"""Clauses on which the runs say too little, as when a function has no body or a quantifier no bounds."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from dfyaudit.fixes.applications import is_size
from dfyaudit.fixes.guessing import Guesses
from dfyaudit.fixes.sieve import Candidate, Sieve
from dfyaudit.fixes.signatures import by_signature
from dfyaudit.program import terms as t
from dfyaudit.search.reading import alike, changes_state, conjuncts, reads_heap
from dfyaudit.search.worth import is_hollow

_LONGEST = 4


def undecided(guesses: Guesses, offered: list[Candidate]) -> list[Candidate]:
    """One fix's clauses. `offered` are the uses of spec predicates that the sieve has passed."""
    sieve, routine = guesses.sieve, guesses.sieve.routine
    served = any(c.rejects & sieve.open or sieve.case.captured == "pinned" for c in offered)
    bound = {function for c in offered if sieve.from_body for function in c.functions}
    specs = {callee.function for callee in guesses.specs}
    # Reading does not follow every change to the heap, so there it takes runs as well.
    clauses = [] if served else _admitted(guesses.derived, sieve)
    read = [c for c in clauses if sieve.is_confirmed(c.term) or not (changes_state(routine) and reads_heap(c.term))]
    if not any(c.functions & specs and not guesses.is_decided(c.text) and _says_something(c, sieve) for c in read):
        read = []
    # Against other evidence, only a function that was written for these very variables has a claim.
    has_evidence = (served or read or (sieve.from_body and not sieve.is_partial)) and not guesses.missed_a_branch
    unplaced = [callee for callee in guesses.specs if callee.function not in bound]
    fitting = _admitted(by_signature(guesses.words, unplaced, exactly=bool(has_evidence)), sieve)
    fits = ([c] for c in fitting if not guesses.is_decided(c.text) and _says_something(c, sieve))
    return next(fits, [c for c in read if c.functions or _gives_size(c) or c.text.count("==>") == 1][:_LONGEST])


def _admitted(texts: Iterable[str], sieve: Sieve) -> Iterator[Candidate]:
    """Those that are new, and that no run breaks."""
    stated = conjuncts(sieve.routine.ensures)
    for text in texts:
        term = sieve.read(text)
        if term and sieve.is_result(term) and not any(alike(term, each) for each in stated) and sieve.admits(term):
            yield Candidate(text, term, rejects=0, undefined=0)


def _says_something(candidate: Candidate, sieve: Sieve) -> bool:
    predicates = (function for function in candidate.functions if function.kind == "predicate")
    return not sieve.study.proves(candidate.term) and not any(map(is_hollow, predicates))


def _gives_size(candidate: Candidate) -> bool:
    """Other clauses may need it to be well formed."""
    return any(map(is_size, t.children(candidate.term)))
