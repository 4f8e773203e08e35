"""The report as people read it in a terminal. The styles are ANSI codes, for the caller to keep or strip."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING
from unicodedata import combining, east_asian_width

from click import style, unstyle

from dfyaudit.cli.excerpts import excerpt, printable, source_of
from dfyaudit.cli.funnel import LAYERS, Funnel, Stage, counted, in_funnel, share
from dfyaudit.cli.gate import blocks, problems
from dfyaudit.report import FileReport, Finding, Located, Report, Severity

if TYPE_CHECKING:
    from dfyaudit.syntax.lines import Lines

_FEW = 12
"""Up to this many hints, or declarations, are listed without being asked for."""
_BAR = 16
_range = attrgetter("line", "column", "end_line", "end_column")
_SEVERITY_COLOURS: dict[Severity, str] = {"error": "red", "warning": "yellow", "info": "blue", "hint": "cyan"}
_VERDICT_COLOURS = {
    "pass": "green",
    "pinned": "cyan",
    "loose": "cyan",
    "inline": "yellow",
    "conditional": "yellow",
    "fail": "red",
}


def render(report: Report, *, verbose: bool = False) -> str:
    """Hints come first and on one line each, so that the warnings are what is left on the screen."""
    paragraphs = [_minor_findings(report, verbose)]
    for file in report.files:
        if blocking := sorted(filter(blocks, file.findings), key=_range):
            source = source_of(file.path)
            paragraphs += ["\n".join(_in_source(file, list(same), source)) for _, same in groupby(blocking, _range)]
    paragraphs += [_declarations(report, verbose), closing(report)]
    return "\n\n".join(filter(None, paragraphs))


def closing(report: Report) -> str:
    """What could not be audited, the funnel, and the count of findings."""
    return "\n\n".join(filter(None, [_problems(report), _funnel(Funnel.of(report)), _totals(report)])) + "\n"


def _minor_findings(report: Report, verbose: bool) -> str:
    minor = [(file, finding) for file in report.files for finding in file.findings if not blocks(finding)]
    # Text that was not audited decides the exit status, so it is never folded away.
    shown = [each for each in minor if verbose or len(minor) <= _FEW or each[1].code == "not-audited"]
    lines = [_headline(*each) for each in shown]
    if folded := len(minor) - len(shown):
        lines.append(style(f"{folded:,} hints and notes are not shown; --verbose lists them.", dim=True))
    return "\n".join(lines)


def _in_source(file: FileReport, findings: Sequence[Finding], source: Lines) -> Iterator[str]:
    """Findings on the same text share one excerpt."""
    for finding in findings:
        yield _headline(file, finding)
    gutter = style(f"{'':6} │ ", dim=True)
    for line in excerpt(source, findings[0]):
        yield style(f"{line.number:6} │ ", dim=True) + line.before + style(line.marked, bold=True) + line.after
        carets = style("^" * max(1, _cells(line.marked)), fg=_SEVERITY_COLOURS[findings[0].severity])
        yield gutter + " " * _cells(line.before) + carets
    for finding in findings:
        for related in finding.related:
            yield f"{'':6} = {_place(related.path, related)}: {printable(related.message)}"
        if finding.confirmed is not None:
            yield f"{'':6} = {finding.code} is {'confirmed' if finding.confirmed else 'refuted'} by Dafny"


def _headline(file: FileReport, finding: Finding) -> str:
    place = style(_place(file.path, finding) + ":", bold=blocks(finding))
    severity = style(finding.severity + ":", fg=_SEVERITY_COLOURS[finding.severity], bold=blocks(finding))
    return f"{place} {severity} {printable(finding.message)} {style(f'[{finding.code}]', dim=True)}"


def _place(path: str, place: Located) -> str:
    return f"{printable(path)}:{place.line}:{place.column}"


def _declarations(report: Report, verbose: bool) -> str:
    rows = [
        [
            printable(each.name),
            "-" if each.layer is None else f"{each.layer} of 3",
            *(_verdict(getattr(each, layer)) for layer in LAYERS),
            style(f"{printable(file.path)}:{each.line}", dim=True),
        ]
        for file in report.files
        for each in file.declarations
        if verbose or in_funnel(each)
    ]
    if not rows or (len(rows) > _FEW and not verbose):
        return ""
    return _table(["declaration", "layer", *LAYERS, ""], rows, "<<<<<<")


def _verdict(verdict: str) -> str:
    return style(verdict, fg=_VERDICT_COLOURS.get(verdict))


def _problems(report: Report) -> str:
    return "\n".join(style("incomplete: ", fg="magenta", bold=True) + printable(each) for each in problems(report))


def _funnel(funnel: Funnel) -> str:
    files = counted(funnel.files, "file")
    if not funnel.audited:
        return f"No declaration with results was audited, in {files}."
    rows = [_stage(stage, funnel.audited) for stage in funnel.stages]
    if funnel.unverified:
        rows.insert(0, [style("verified", bold=True), style("not run", dim=True), *[""] * 6])
    references = f"{funnel.references_spec:,} ({share(funnel.references_spec, funnel.audited)})"
    return "\n".join(
        [
            style(f"{counted(funnel.audited, 'declaration')} with results, in {files}", bold=True),
            _table(["", "", "pass", "of previous", "of all", "alone", "unknown", "stopped by"], rows, "<<>>>>><"),
            f"{style('references_spec', bold=True)}  {references} name a spec predicate in an ensures",
        ]
    )


def _stage(stage: Stage, audited: int) -> list[str]:
    filled = round(_BAR * stage.passed / audited)
    return [
        style(stage.name, bold=True),
        style("█" * filled, fg="green") + style("·" * (_BAR - filled), dim=True),
        f"{stage.passed:,}",
        share(stage.passed, stage.entered),
        share(stage.passed, audited),
        f"{stage.alone:,}",
        f"{stage.undecided:,}",
        ", ".join(f"{count:,} {_verdict(verdict)}" for verdict, count in stage.stopped.items()),
    ]


def _totals(report: Report) -> str:
    findings = [finding for file in report.files for finding in file.findings]
    if not findings:
        return "No findings."
    counts = Counter(finding.severity for finding in findings)
    totals = ", ".join(
        style(counted(count, "note" if severity == "info" else severity), fg=colour, bold=True)
        for severity, colour in _SEVERITY_COLOURS.items()
        if (count := counts[severity])
    )
    return f"{totals}. `dfyaudit explain CODE` describes a finding and its fix."


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]], alignments: str) -> str:
    table = [[style(heading, dim=True) if heading else "" for heading in headings], *rows]
    widths = [max(map(_cells, column)) for column in zip(*table, strict=True)]

    def padded(cell: str, width: int, alignment: str) -> str:
        padding = " " * (width - _cells(cell))
        return cell + padding if alignment == "<" else padding + cell

    return "\n".join("  ".join(map(padded, row, widths, alignments)).rstrip() for row in table)


def _cells(text: str) -> int:
    """Its width in a terminal. Rich can tell too, but importing it would take a tenth of a small run."""
    return sum(0 if combining(char) else 1 + (east_asian_width(char) in "WF") for char in unstyle(text))
