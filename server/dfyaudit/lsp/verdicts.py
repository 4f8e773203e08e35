"""A declaration's verdicts in words, for its hover and its code lens."""

from __future__ import annotations

from dfyaudit.report import DeclarationReport, FileReport, Finding, Witness

_VERIFIED = {
    "pass": "✓ verified",
    "fail": "✗ not verified",
    "conditional": "△ verified on an assumption",
    "skipped": "△ verification skipped",
    "inconclusive": "? verification inconclusive",
    "not-run": "? not verified yet",
}
_BOUND = {"pass": "✓ bound", "inline": "△ written inline", "fail": "✗ not bound"}
_CAPTURED = {
    "pass": "✓ captured",
    "pinned": "△ pinned",
    "loose": "△ loose",
    "fail": "✗ not captured",
    "unknown": "? capture unknown",
}


def headline(declaration: DeclarationReport) -> str:
    return f"Layer {'?' if declaration.layer is None else declaration.layer} of 3"


def layers(declaration: DeclarationReport) -> list[tuple[str, str]]:
    """The verdict and the evidence of each layer that applies."""
    evidence = declaration.evidence
    rows = (
        (_VERIFIED[declaration.verified], evidence.verified),
        (_BOUND.get(declaration.bound), evidence.bound),
        (_CAPTURED.get(declaration.captured), evidence.captured or declaration.reason or ""),
    )
    return [(verdict, why) for verdict, why in rows if verdict]


def cheat(report: FileReport, declaration: DeclarationReport) -> Finding | None:
    """The finding that shows how the contract can be met without doing the job."""
    findings = [
        finding
        for finding in report.findings
        if finding.declaration == declaration.name
        and (finding.code == "trivial-implementation" or (finding.witness and finding.witness.accepted))
    ]
    return min(findings, key=lambda finding: finding.code != "trivial-implementation", default=None)


def witness_table(witness: Witness) -> str:
    rows = {"input": witness.inputs, "the body gives": witness.body, "also accepted": witness.accepted}
    return "\n".join(
        f"{label + ':':<16}{', '.join(f'{name} = {value}' for name, value in values.items())}"
        for label, values in rows.items()
        if values
    )
