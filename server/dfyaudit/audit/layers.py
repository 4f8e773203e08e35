"""How far a declaration's verdicts go, and the funnel over many."""

from __future__ import annotations

from collections.abc import Sequence

from dfyaudit.report import Bound, Captured, DeclarationReport, FileReport, Summary, Verified


def meets_layer(declaration: DeclarationReport, layer: int) -> bool:
    """Whether each of the first `layer` layers passes or is `n/a`. Nothing meets layer 1 until Dafny has run.

    A submission's helper need only be proved.
    """
    passes = (
        declaration.verified == "pass",
        declaration.bound in ("pass", "n/a") or (declaration.layer or 0) >= 2,
        declaration.captured in ("pass", "n/a"),
    )
    return all(passes[: min(layer, 1) if declaration.helper else layer])


def layer_of(verified: Verified, bound: Bound, captured: Captured, inline_binds: bool) -> int | None:
    """The length of the unbroken chain of `pass`."""
    if verified == "not-run":
        return None
    passes = (verified == "pass", bound == "pass" or (inline_binds and bound == "inline"), captured == "pass", False)
    return passes.index(False)


def summarize(files: Sequence[FileReport]) -> Summary:
    audited = [found for file in files for found in file.declarations if found.bound != "n/a" and not found.helper]

    def reaching(layer: int) -> int:
        return sum((declaration.layer or 0) >= layer for declaration in audited)

    return Summary(
        files=len(files),
        audited=len(audited),
        layer1=reaching(1),
        layer2=reaching(2),
        layer3=reaching(3),
        references_spec=sum(declaration.references_spec for declaration in audited),
        unknown_verified=sum(declaration.verified in ("not-run", "inconclusive") for declaration in audited),
        unknown_captured=sum(declaration.captured == "unknown" for declaration in audited),
        files_not_audited=sum(file.problem is not None or not file.parsed for file in files),
    )
