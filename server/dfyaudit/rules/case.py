"""One declaration as the rules see it. Each piece of evidence is gathered once, when it is first asked for."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from hashlib import blake2b

from msgspec import Struct

from dfyaudit.evaluate import Unknown
from dfyaudit.program.declarations import Clause, Declaration, Routine
from dfyaudit.program.resolver import TOO_DEEP, TOO_HARD
from dfyaudit.program.terms import Term, Unresolved, Variable
from dfyaudit.report import Bound, Captured, Severity, Witness
from dfyaudit.rules.judgement import Place
from dfyaudit.rules.phrases import one_line
from dfyaudit.search.agreement import Agreement, agreement
from dfyaudit.search.demands import BadExample, Demand, demands
from dfyaudit.search.examples import Example, is_test
from dfyaudit.search.failures import Failure, failing_input, infeasible_input
from dfyaudit.search.gaps import search
from dfyaudit.search.outcomes import Open, Outcome, Pinned
from dfyaudit.search.reading import calls, has_results, is_opaque
from dfyaudit.search.study import Study, Trial
from dfyaudit.search.worth import Appraisal, Worth, plain_worth
from dfyaudit.syntax.tree import Span

_MOST_KEPT = 16

_kept: dict[tuple[Routine, bytes, bool, bool], Case] = {}


class Brief(Struct, frozen=True):
    """What a declaration is judged against, besides its own text."""

    examples: tuple[Example, ...] = ()
    spec: frozenset[str] | None = None
    """When given, the names of the only functions that count as spec predicates."""

    @property
    def fingerprint(self) -> bytes:
        parts = [example.fingerprint for example in self.examples], None if self.spec is None else sorted(self.spec)
        return blake2b(repr(parts).encode(), digest_size=16).digest()


class Remark(Struct, frozen=True):
    """What a rule has to say. Without a `severity`, it has the rule's own."""

    span: Span
    message: str
    severity: Severity | None = None
    witness: Witness | None = None
    related: tuple[tuple[Place, str], ...] = ()


@contextmanager
def examined(
    routine: Routine, brief: Brief, *, searching: bool = True, thorough: bool = True, keep: bool = False
) -> Iterator[Case]:
    """A case with its evidence gathered, which is the same whoever asks. Its solver is closed afterwards.

    One who draws no further inputs from it may `keep` it, to spare the next who asks about the routine the search.
    """
    key = routine, brief.fingerprint, searching, thorough
    case = _kept.pop(key, None) or Case(routine, brief, searching=searching, thorough=thorough)
    with closing(case.study.prover):
        # The evidence shares one stream of random inputs, so it has to be gathered in one order.
        _ = case.bound, case.infeasible, case.captured, case.failure
        yield case
    if keep and searching:
        # A case holds on to its whole program, so those of other texts go.
        recent = [(other, kept) for other, kept in _kept.items() if kept.routine.source is routine.source]
        _kept.clear()
        _kept.update([*recent, (key, case)][-_MOST_KEPT:])


class Case:
    def __init__(self, routine: Routine, brief: Brief, *, searching: bool, thorough: bool = True) -> None:
        self.routine, self.brief, self.searching, self.thorough = routine, brief, searching, thorough
        self.name = routine.owner.short_name if routine.short_name == "_ctor" and routine.owner else routine.short_name
        self.name_span = routine.syntax.name_span
        self.study = Study(routine)
        self.transparent = routine.is_function and routine.body is not None and not routine.opaque
        """A function whose body is its own specification."""

    @cached_property
    def needs_contract(self) -> bool:
        """Whether callers know nothing of its results but what the `ensures` says."""
        routine = self.routine
        exempt = self.transparent or routine.kind in ("lemma", "iterator") or (is_test(routine) and not routine.outs)
        return has_results(routine) and not exempt

    def is_spec(self, function: Routine) -> bool:
        return function is not self.routine and (self.brief.spec is None or function.name in self.brief.spec)

    @cached_property
    def references_spec(self) -> bool:
        return any(self.is_spec(call.function) for clause in self.routine.ensures for call in calls(clause.term))

    @cached_property
    def contradictory(self) -> bool:
        return self.routine.kind not in ("lemma", "iterator") and self.study.is_contradictory

    @cached_property
    def clauses(self) -> list[Worth]:
        """Empty when the `requires` is contradictory, as then no clause can be told from another."""
        if self.contradictory:
            return []
        if not self.needs_contract:
            return [plain_worth(clause, self.routine) for clause in self.routine.ensures]
        appraisal = Appraisal(self.study, self.is_spec)
        return [appraisal.worth(clause) for clause in self.routine.ensures]

    @cached_property
    def real(self) -> list[Worth]:
        return [worth for worth in self.clauses if worth.empty is None]

    @cached_property
    def unconstrained(self) -> list[Variable]:
        """The out-parameters that no real clause mentions, when there are real clauses."""
        outs = self.routine.outs if self.needs_contract and self.real else ()
        return [out for out in outs if not any(out in worth.constrains for worth in self.real)]

    @cached_property
    def unreadable(self) -> bool:
        """Whether some `ensures` has a part that could not be resolved."""
        return any(is_opaque(clause.term) for clause in self.routine.ensures)

    @cached_property
    def bound(self) -> Bound:
        if not self.needs_contract:
            judged = self.routine.ensures and (self.routine.kind == "lemma" or self.transparent)
            return "fail" if judged and not self.real else "n/a"
        if any(worth.binds for worth in self.real):
            return "pass"
        if not self.real:
            return "fail"
        return "unknown" if all(_is_past_a_limit(worth.clause.term) for worth in self.real) else "inline"

    @cached_property
    def infeasible(self) -> Trial | None:
        return infeasible_input(self.study) if self.routine.body is None else None

    @cached_property
    def failure(self) -> Failure | None:
        if not self.searching or self.routine.kind == "iterator":
            return None
        return failing_input(self.study, thorough=self.needs_contract)

    @cached_property
    def outcome(self) -> Outcome | None:
        """What the search for a second result came to."""
        possible = self.searching and self.needs_contract and not self.contradictory and not self.infeasible
        return search(self.study, thorough=self.thorough) if possible else None

    @cached_property
    def examples(self) -> list[Demand | tuple[Example, BadExample | Unknown]]:
        found: list[Demand | tuple[Example, BadExample | Unknown]] = []
        for example in self.brief.examples:
            try:
                found += demands(self.routine, example, self.study.evaluator)
            except (BadExample, Unknown) as problem:
                found.append((example, problem))
        return found

    @cached_property
    def agreements(self) -> list[Agreement]:
        if not self.searching or not (self.needs_contract or self.transparent):
            return []
        pinned = isinstance(self.outcome, Pinned) and self.outcome.proved
        checkable = [each for each in self.examples if isinstance(each, Demand)]
        return [agreement(self.study, demand, transparent=self.transparent, pinned=pinned) for demand in checkable]

    def disagreements(self, *verdicts: str) -> list[Agreement]:
        return [found for found in self.agreements if found.verdict in verdicts]

    @cached_property
    def gap(self) -> Open | None:
        """A second result that does not look intended."""
        outcome = self.outcome
        return outcome if isinstance(outcome, Open) and outcome.is_gap else None

    @cached_property
    def captured(self) -> Captured:
        if not self.needs_contract and not (self.transparent and self.examples):
            return "n/a"
        if self.gap or self.disagreements("illegal", "excluded", "fails", "weak"):
            return "fail"
        if self.needs_contract and not isinstance(self.outcome, Pinned | Open):
            return "unknown"
        if self.examples and len(self.disagreements("agrees")) == len(self.examples):
            return "pass"
        if self.transparent or self.agreements:
            return "unknown"
        return "pinned" if isinstance(self.outcome, Pinned) else "loose"

    def span_of(self, clause: Clause) -> Span:
        """An inherited clause is written elsewhere, so the declaration's name stands in for it."""
        return clause.syntax.span if self.is_own(clause) else self.name_span

    def is_own(self, clause: Clause) -> bool:
        return clause.home.entry is self.routine.entry

    @property
    def contract_span(self) -> Span:
        return self.span_of(self.real[0].clause) if self.real else self.name_span

    def quote(self, clause: Clause, term: Term | None = None) -> str:
        """The clause's text, or that of a term in it, on one line."""
        span = term.span if term else clause.syntax.expressions[0].span
        return one_line(span.of(clause.home.entry.text))


def _is_past_a_limit(term: Term) -> bool:
    return isinstance(term, Unresolved) and term.reason in (TOO_DEEP, TOO_HARD)


def definition_of(declaration: Declaration) -> Place:
    return Place(declaration.key, declaration.entry.decl.name_span)
