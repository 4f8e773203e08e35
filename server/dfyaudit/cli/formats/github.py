"""Workflow commands that GitHub Actions shows as annotations on a pull request."""

from __future__ import annotations

from collections.abc import Iterator

from dfyaudit.cli.excerpts import printable
from dfyaudit.cli.formats.paths import in_checkout
from dfyaudit.report import FileReport, Report

# GitHub shows only a few annotations for each step, so none is spent on a hint.
_COMMANDS = {"error": "error", "warning": "warning", "info": "notice"}
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def render(report: Report) -> str:
    return "".join(annotation for file in report.files for annotation in _annotations(file))


def _annotations(file: FileReport) -> Iterator[str]:
    path = in_checkout(file.path).as_posix()
    if file.problem:
        yield _command("error", file.problem, file=path, title="dfyaudit: incomplete")
    for finding in file.findings:
        if command := _COMMANDS.get(finding.severity):
            place = {"line": finding.line, "endLine": finding.end_line}
            if finding.line == finding.end_line:  # Columns are allowed only within one line.
                place |= {"col": finding.column, "endColumn": finding.end_column}
            yield _command(command, finding.message, file=path, **place, title=f"dfyaudit: {finding.code}")


def _command(name: str, message: str, **properties: str | int) -> str:
    listed = ",".join(f"{key}={str(value).translate(_IN_PROPERTY)}" for key, value in properties.items())
    return printable(f"::{name} {listed}::{message.translate(_IN_MESSAGE)}") + "\n"
