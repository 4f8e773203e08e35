"""Whether a report passes: `--min-layer` and the exit status."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from enum import IntEnum

from msgspec.structs import replace

from dfyaudit.audit import meets_layer
from dfyaudit.cli.funnel import LAYERS, counted
from dfyaudit.report import FileReport, Finding, Report


class Status(IntEnum):
    """2 is for bad usage, as everywhere in click."""

    CLEAN = 0
    FINDINGS = 1
    INCOMPLETE = 3


def status(report: Report) -> Status:
    if any(blocks(finding) for file in report.files for finding in file.findings):
        return Status.FINDINGS
    return Status.INCOMPLETE if any(map(_incomplete, report.files)) else Status.CLEAN


def blocks(finding: Finding) -> bool:
    return finding.severity in ("error", "warning")


def problems(report: Report) -> list[str]:
    """What kept files from being audited, each cause once: a missing Dafny is the same for thousands of them."""
    paths: defaultdict[str, list[str]] = defaultdict(list)
    for file in report.files:
        if file.problem:
            paths[file.problem].append(file.path)
    return [f"{where[0] if len(where) == 1 else counted(len(where), 'file')}: {why}" for why, where in paths.items()]


def with_shortfalls(report: Report, minimum: int) -> Report:
    """The report, with an error on each declaration that misses the layer."""
    files = (replace(file, findings=(*file.findings, *_shortfalls(file, minimum))) for file in report.files)
    return replace(report, files=tuple(files))


def _shortfalls(file: FileReport, minimum: int) -> Iterator[Finding]:
    for declaration in file.declarations:
        if file.problem and declaration.layer is None:
            continue  # A missing Dafny is not the program's fault; the run is incomplete instead.
        if not meets_layer(declaration, minimum):
            layer = next(name for number, name in enumerate(LAYERS, 1) if not meets_layer(declaration, number))
            verdict, evidence = getattr(declaration, layer), getattr(declaration.evidence, layer)
            why = f": {evidence}" if evidence else ""
            yield Finding(
                code="min-layer",
                severity="error",
                message=f"{declaration.name} does not reach layer {minimum} ({layer}: {verdict}){why}",
                declaration=declaration.name,
                line=declaration.line,
                column=declaration.column,
                end_line=declaration.end_line,
                end_column=declaration.end_column,
            )


def _incomplete(file: FileReport) -> bool:
    return (
        file.problem is not None
        or not file.parsed
        or any(finding.code == "not-audited" for finding in file.findings)
        or any(declaration.verified == "inconclusive" for declaration in file.declarations)
    )
