"""A declaration's verdicts in words, for its hover and its code lens."""

from __future__ import annotations

from dfyaudit.report import DeclarationReport, FileReport, Finding

_VERIFIED = {
    "pass": "✓ verified",
    "fail": "✗ not verified",
    "conditional": "△ verified on an assumption",
    "skipped": "△ verification skipped",
    "inconclusive": "? verification inconclusive",
    "not-run": "? not verified yet",
}
_BOUND = {"pass": "✓ bound", "inline": "△ written inline", "fail": "✗ not bound", "unknown": "? binding unknown"}
_CAPTURED = {
    "pass": "✓ captured",
    "pinned": "△ pinned",
    "loose": "△ loose",
    "fail": "✗ not captured",
    "unknown": "? capture unknown",
}


def headline(declaration: DeclarationReport) -> str:
    return "Layer not known yet" if declaration.layer is None else f"Layer {declaration.layer} of 3"


def in_brief(declaration: DeclarationReport) -> str:
    first, *others = (verdict for verdict, _ in layers(declaration))
    if declaration.layer is None:
        return f"Not verified yet: {', '.join(others)}"
    return f"{headline(declaration)}: {', '.join([first, *others])}"


def has_contract(declaration: DeclarationReport) -> bool:
    """Whether there is more than layer 1 to reach."""
    return declaration.bound != "n/a" or declaration.captured != "n/a"


def layers(declaration: DeclarationReport) -> list[tuple[str, str]]:
    """The verdict and the evidence of each layer that applies."""
    evidence = declaration.evidence
    rows = (
        (_VERIFIED[declaration.verified], evidence.verified),
        (_BOUND.get(declaration.bound), evidence.bound),
        (_CAPTURED.get(declaration.captured), evidence.captured or declaration.reason or ""),
    )
    return [(verdict, why) for verdict, why in rows if verdict]


def cheats(report: FileReport) -> dict[str | None, Finding]:
    """By declaration, the finding that shows how its contract can be met without doing the job."""
    witnessed = [finding for finding in report.findings if finding.witness and finding.witness.accepted]
    trivial = [finding for finding in report.findings if finding.code == "trivial-implementation"]
    return {finding.declaration: finding for finding in (*witnessed, *trivial)}
