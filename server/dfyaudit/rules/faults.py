"""Which finding a faulty clause gets. It gets at most one, and the first that applies."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from dfyaudit.rules.case import Case
from dfyaudit.search.worth import Worth

Fault = Literal["ineffective", "hollow", "vacuous", "tautological"]


def clauses_with(fault: Fault, case: Case) -> Iterator[Worth]:
    """A clause that is inherited is reported where it is written."""
    return (worth for worth in case.clauses if case.is_own(worth.clause) and fault_of(worth, case) == fault)


def fault_of(worth: Worth, case: Case) -> Fault | None:
    in_name_only = worth.named and not worth.binds and not worth.hollow and not only_restates(worth, case)
    # A fact about the inputs is harmless when another clause does bind.
    harmless = worth.empty in (None, "inputs") and (case.bound == "pass" or case.unreadable)
    if in_name_only and not harmless:
        return "ineffective"
    if worth.hollow:
        return "hollow"
    if worth.impossible:
        return "vacuous"
    if worth.empty and (worth.empty != "inputs" or not case.real):
        return "tautological"
    return None


def only_restates(worth: Worth, case: Case) -> bool:
    """Harmless: beside a real clause, it repeats a `requires`, a type's range or a frame."""
    beside_real = bool(case.real) or (case.bound == "n/a" and worth.empty == "requires")
    return beside_real and worth.empty in ("requires", "type", "frame") and not worth.impossible
