"""One self-contained HTML page: the funnel, and a table of declarations that opens on their findings."""

from __future__ import annotations

from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterator
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, StrictUndefined
from msgspec import Struct

from dfyaudit.cli.excerpts import Line, excerpt, printable, source_of
from dfyaudit.cli.funnel import LAYERS, Funnel, counted, share
from dfyaudit.cli.gate import blocks, problems
from dfyaudit.report import DeclarationReport, FileReport, Finding, Report
from dfyaudit.syntax.lines import Lines

_WEIGHTS = {"error": 10**6, "warning": 10**3, "info": 1, "hint": 1}
_CONTEXT = 10


class Row(Struct, frozen=True):
    """A declaration or, without one, what is said of the file as a whole."""

    file: FileReport
    declaration: DeclarationReport | None
    findings: list[tuple[Finding, list[Line]]]

    @property
    def weight(self) -> int:
        """Greater for what should be read first."""
        unaudited = self.file.problem is not None and self.declaration is None
        return unaudited * _WEIGHTS["error"] + sum(_WEIGHTS[finding.severity] for finding, _ in self.findings)

    @property
    def blocks(self) -> bool:
        return any(blocks(finding) for finding, _ in self.findings)


def render(report: Report) -> str:
    markup, style, script = (
        files(__name__).joinpath(f"page.{kind}").read_text("utf-8") for kind in ("html", "css", "js")
    )
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters.update(counted=counted, share=share, printable=printable)
    return environment.from_string(markup, globals={"layers": LAYERS}).render(
        report=report,
        funnel=Funnel.of(report),
        problems=problems(report),
        rows=sorted((row for file in report.files for row in _rows(file)), key=lambda row: -row.weight),
        codes=sorted({finding.code for file in report.files for finding in file.findings}),
        style=style,
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def _rows(file: FileReport) -> Iterator[Row]:
    source = source_of(file.path)
    findings: defaultdict[str | None, list[Finding]] = defaultdict(list)
    for finding in sorted(file.findings, key=lambda finding: -_WEIGHTS[finding.severity]):
        findings[finding.declaration].append(finding)
    for declaration in file.declarations:
        own = findings.pop(declaration.name, [])
        yield Row(file, declaration, [(each, _in_context(source, each, declaration)) for each in own])
    rest = [(each, _in_context(source, each, None)) for group in findings.values() for each in group]
    if rest or not file.declarations:
        yield Row(file, None, rest)


def _in_context(source: Lines, finding: Finding, declaration: DeclarationReport | None) -> list[Line]:
    """From the signature on, when that is near, so that a clause is read with its parameters."""
    distance = finding.line - declaration.signature.line if declaration else -1
    return excerpt(source, finding, above=distance if 0 <= distance <= _CONTEXT else 2, below=3)
