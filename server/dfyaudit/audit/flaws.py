"""Why a declaration's own text is not proved, whatever it depends on."""

from __future__ import annotations

from msgspec import Struct

from dfyaudit.audit.outcomes import Inquiry
from dfyaudit.audit.switches import why_unchecked
from dfyaudit.audit.trust import assumes_nothing
from dfyaudit.audit.unit import Unit
from dfyaudit.program.declarations import Declaration
from dfyaudit.report import Verified
from dfyaudit.rules.unproved import assumptions_in
from dfyaudit.search.reading import is_bodyless


class Flaw(Struct, frozen=True):
    verified: Verified
    phrase: str
    """Follows the declaration's name."""
    remedy: str = ""
    """Its name goes at the braces."""
    for_itself: bool = True
    for_users: bool = True


def flaw_of(unit: Unit, inquiry: Inquiry, declaration: Declaration) -> Flaw | None:
    """The worst one."""
    own = None if declaration.copied else _unproved(inquiry, declaration)
    modified = unit.grading is not None and declaration.key in unit.grading.modified
    if own:
        return own
    if is_bodyless(declaration):
        harmless = assumes_nothing(declaration) and not modified
        return Flaw("skipped", "has no body", "Give {} a body.", for_users=not harmless)
    if modified:
        return Flaw("conditional", "differs from the spec file", "Restore {} from the spec file.")
    if inquiry.dependencies.misses(declaration):
        return Flaw("inconclusive", "may use a declaration that dfyaudit cannot read", "Check by hand what {} uses.")
    # Dafny proves text where it is written, and not again in the modules that refine it.
    for refined in [layer for layer in declaration.layers if layer is not declaration and not layer.source.library]:
        if flaw := _unproved(inquiry, refined) or (None if is_bodyless(refined) else _assuming(refined)):
            remedy = flaw.remedy.format(refined.name)
            return Flaw("conditional", f"takes over {refined.name}, and that {flaw.phrase}", remedy)
    return _assuming(declaration)


def _unproved(inquiry: Inquiry, declaration: Declaration) -> Flaw | None:
    outcome = inquiry.results[declaration.key].outcome
    if outcome == "failed":
        return Flaw("fail", "fails to verify", "Mend the errors that Dafny reports for {}.")
    if outcome == "inconclusive":
        return Flaw("inconclusive", "got no answer from the solver", "Split the proof of {} into smaller steps.")
    unchecked = why_unchecked(declaration)
    return Flaw("skipped", unchecked, "Have Dafny verify {}.") if unchecked else None


def _assuming(declaration: Declaration) -> Flaw | None:
    first = min(assumptions_in(declaration), key=lambda assumption: assumption.expected, default=None)
    if first is None:
        return None
    phrase = f"has {first.what}, which {first.consequence}"
    return Flaw("conditional", phrase, "Prove what {} takes on trust.", for_itself=not first.expected)
