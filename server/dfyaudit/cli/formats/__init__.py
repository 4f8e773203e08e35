"""A report, written for people and for other programs. Whatever came from the user's files stays plain text."""

from __future__ import annotations

from dfyaudit.cli.formats import text
from dfyaudit.cli.output import as_json
from dfyaudit.report import Report

FORMATS = ("text", "json", "sarif", "github", "html")


def render(report: Report, form: str, *, verbose: bool = False) -> str:
    """The report in one of the `FORMATS`."""
    match form:
        case "json":
            return as_json(report)
        case "sarif":
            from dfyaudit.cli.formats import sarif

            return as_json(sarif.log(report))
        case "github":
            from dfyaudit.cli.formats import github

            return github.render(report)
        case "html":
            from dfyaudit.cli.formats import page

            return page.render(report)
        case _:
            return text.render(report, verbose=verbose)
