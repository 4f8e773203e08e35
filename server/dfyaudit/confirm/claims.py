"""Each accusation as methods that Dafny verifies if it is true."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from msgspec import Struct

from dfyaudit.confirm import arguments as argue
from dfyaudit.confirm.arguments import Argument
from dfyaudit.confirm.grounds import obligations
from dfyaudit.program.declarations import Routine
from dfyaudit.rules import Brief
from dfyaudit.rules.case import Case, examined
from dfyaudit.rules.judgement import Note
from dfyaudit.search.outcomes import Open

CODES = frozenset(
    {
        "contradictory-requires",
        "example-fails",
        "example-rejected",
        "failing-input",
        "hollow-predicate",
        "ineffective-binding",
        "infeasible-contract",
        "loose-postcondition",
        "tautological-postcondition",
        "trivial-implementation",
        "vacuous-clause",
        "weak-postcondition",
    }
)


class Check(Struct, frozen=True):
    """By qualified names: methods that must verify, and one that must not, or else the others prove nothing."""

    proofs: tuple[str, ...]
    control: str
    refutes: bool
    """The control's goal is the opposite of the first proof's."""


class Claim(Struct, frozen=True, eq=False):
    note: Note
    path: str
    offset: int
    """Where in that file the text goes."""
    text: str
    checks: tuple[Check, ...]
    obligations: dict[str, str]
    """The user's declarations that the checks rest on: the path of each, by its name."""


def claims_about(routine: Routine, brief: Brief, notes: Sequence[Note], names: Iterator[str]) -> list[Claim]:
    """For those of a judgement's notes that can be put to Dafny. `names` yields names that the program does not use."""
    if not notes:
        return []
    claims = []
    with examined(routine, brief, searching=any(note.witness for note in notes)) as case:
        for note in notes:
            try:
                claims.append(claim_of(note, [named(next(names)) for named in _arguments(case, note)]))
            except Exception:  # Beside `Inexpressible`: an ill-typed program can make the evaluator fail in any way.
                logging.getLogger(__name__).debug("no claim for %s", note.message, exc_info=True)
    return [claim for claim in claims if claim]


def claim_of(note: Note, arguments: Sequence[Argument]) -> Claim | None:
    """None if there is nothing to prove, or a proof would rest on an assumption."""
    needed = obligations([found for argument in arguments for found in argument.reached])
    if not arguments or needed is None:
        return None
    routine = arguments[0].routine
    scope = routine.name.removesuffix(routine.short_name)
    declarations = "\n\n".join(declaration for argument in arguments for declaration in argument.declarations)
    return Claim(
        note,
        routine.source.path,
        routine.entry.end,
        f"// {note.code}: {' '.join(note.message.split())}\n{declarations}",
        tuple(Check(tuple(scope + p for p in each.proofs), scope + each.control, each.refutes) for each in arguments),
        {found.name: found.source.path for found in needed},
    )


def _arguments(case: Case, note: Note) -> list[Callable[[str], Argument]]:
    """What Dafny has to prove, all of it, for the note to stand."""
    routine = case.routine
    if note.code == "contradictory-requires":
        return [partial(argue.is_contradictory, routine)]
    if note.witness is None:
        return _about_a_clause(case, note)
    outcome, failure = case.outcome, case.failure
    match note.code:
        case "trivial-implementation" if isinstance(outcome, Open) and outcome.trivial:
            return [partial(argue.is_trivial, routine, outcome.trivial)]
        case "infeasible-contract" if case.infeasible:
            return [partial(argue.rejects, case.infeasible, None)]
        case "failing-input" if failure and failure.result and failure.clause:
            return [partial(argue.rejects, failure.trial, failure.result)]
        case "weak-postcondition" if weak := case.disagreements("weak"):
            return [partial(argue.accepts, found.trial, found.result) for found in weak[:1] if found.result]
        case "weak-postcondition" | "loose-postcondition" if isinstance(outcome, Open):
            second = outcome.second
            results = [second.other] if second.from_body else [second.other, second.result]
            return [partial(argue.accepts, second.trial, result) for result in results]
    return _about_an_example(case, note)


def _about_a_clause(case: Case, note: Note) -> list[Callable[[str], Argument]]:
    routine = case.routine
    worth = next((w for w in case.clauses if case.is_own(w.clause) and w.clause.syntax.span == note.place.span), None)
    match note.code:
        case "hollow-predicate":
            return [partial(argue.is_hollow, worth.hollow.function if worth and worth.hollow else routine)]
        case "vacuous-clause" if worth and worth.impossible:
            return [partial(argue.is_vacuous, routine, worth.clause, worth.impossible)]
        case "tautological-postcondition" | "ineffective-binding" if worth and worth.empty:
            return [partial(argue.is_independent if worth.empty == "inputs" else argue.always, routine, worth.clause)]
    return []


def _about_an_example(case: Case, note: Note) -> list[Callable[[str], Argument]]:
    verdicts = ("fails",) if note.code == "example-fails" else ("illegal", "excluded")
    found = [
        each
        for each in case.disagreements(*verdicts)
        if (each.demand.example.span or case.name_span) == note.place.span
        and note.code.startswith("example")
        and note.witness
        and each.trial.spelled_inputs() == note.witness.inputs
    ]
    # Checks of one test on one input cannot be told apart, so they stand or fall together.
    arguments: list[Callable[[str], Argument]] = []
    for each in found:
        if each.verdict == "illegal":
            arguments.append(partial(argue.is_illegal, each.trial))
        elif each.result and each.verdict == "excluded":
            arguments.append(partial(argue.rejects, each.trial, each.result))
        elif each.result and case.transparent:
            arguments.append(partial(argue.returns, each.trial, each.result))
        else:
            return []
    return arguments
