"""A sentence on why each verdict is what it is, for hover and reports."""

from __future__ import annotations

from dfyaudit.rules.case import Case
from dfyaudit.rules.faults import fault_of
from dfyaudit.rules.phrases import also_accepts, listed, on_input
from dfyaudit.search.outcomes import Open, Pinned, Unsettled
from dfyaudit.search.worth import Worth

WHY_EMPTY = {
    "logic": "it holds by logic alone",
    "type": "the types already guarantee it",
    "requires": "it follows from the requires",
    "frame": "nothing that it reads may change",
    "inputs": "it reads no result",
}


def of_clause(worth: Worth, case: Case) -> str:
    if worth.binds:
        return f"Binds the result to {listed(function.short_name for function in worth.binds)}."
    fault = fault_of(worth, case)
    if fault == "hollow" and worth.hollow:
        return f"Binds to {worth.hollow.function.short_name}, which is always true."
    if fault == "vacuous":
        return "Has a premise that can never hold."
    if worth.empty:
        return f"Says nothing about the body: {WHY_EMPTY[worth.empty]}."
    return (
        "Constrains the result inline, through no spec predicate."
        if case.needs_contract
        else "A fact for callers to use."
    )


def of_bound(case: Case) -> str:
    match case.bound:
        case "pass":
            return f"binds to {listed(dict.fromkeys(f.short_name for worth in case.real for f in worth.binds))}"
        case "inline" | "unknown" if case.unreadable:
            return "part of the ensures could not be resolved"
        case "inline":
            return (
                "fully pinned, written inline"
                if isinstance(case.outcome, Pinned)
                else "written inline, through no spec predicate"
            )
        case "fail" if case.contradictory:
            return "no input satisfies the requires"
        case "fail":
            return "every ensures holds whatever the body does" if case.clauses else "there is no ensures"
    if case.transparent:
        return "callers see the body, which is its own definition"
    return (
        "a lemma's conclusion is meant to be valid" if case.routine.kind == "lemma" else "it has no result to specify"
    )


def of_captured(case: Case) -> str:
    outcome, count = case.outcome, len(case.agreements)
    if case.captured == "n/a":
        return ""
    if not case.searching:
        return "the search is under way"
    if case.captured == "unknown":
        return obstacle(case)
    if broken := case.disagreements("illegal", "excluded", "fails", "weak"):
        return f"{len(broken)} of {count} example{'s' * (count > 1)} not held to, the first{on_input(broken[0].trial)}"
    agreed = f"agrees with {'its example' if count == 1 else f'all {count} examples'}"
    match outcome:
        case Open(second) if case.captured != "pass":
            return also_accepts(case.name, second) + ("" if case.gap else f" ({second.latitude})")
        case Open(second):
            return f"{agreed}; elsewhere it leaves open {second.latitude}"
        case Pinned(proved, inputs, results):
            how = (
                "proved to leave one result for every input"
                if proved
                else f"{results:,} other results on {inputs:,} inputs were all refuted"
            )
            return f"{agreed}; {how}" if count else how
    return agreed


def obstacle(case: Case) -> str:
    if case.contradictory:
        return "no input satisfies the requires"
    if case.infeasible:
        return "for some input, no result satisfies the ensures"
    if isinstance(case.outcome, Unsettled):
        return f"not analysed because of {case.outcome.reason}"
    reasons = [found.reason for found in case.disagreements("unknown")]
    reasons += [str(each[1]) for each in case.examples if isinstance(each, tuple)]
    return f"an example could not be checked because of {next(iter(reasons), '') or 'its condition'}"


def next_step(case: Case) -> str:
    if case.contradictory:
        return "Correct the requires, so that some input satisfies it."
    if case.bound == "fail":
        return (
            "Write an ensures that a wrong result would break."
            if case.needs_contract
            else "State the fact that is to be proved."
        )
    if case.disagreements("illegal", "excluded", "fails"):
        return "Decide which is wrong, the example or the code, and correct it."
    if case.captured == "fail":
        return "Add an ensures that rejects the witness."
    if case.bound == "inline":
        return "Name the condition as a predicate, and use that in the ensures."
    if case.captured in ("pinned", "loose"):
        return "Add a // @example comment, to check the contract against what was meant."
    return ""
