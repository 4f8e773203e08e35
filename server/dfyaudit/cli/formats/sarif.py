"""SARIF 2.1.0, for code-scanning dashboards."""

from __future__ import annotations

import os
import re
from pathlib import Path
from urllib.parse import quote

from msgspec import to_builtins

from dfyaudit.cli.formats.paths import in_checkout
from dfyaudit.report import FileReport, Finding, Located, Report
from dfyaudit.rules import catalog

Object = dict[str, object]

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {"error": "error", "warning": "warning", "info": "note", "hint": "note"}
_ROOT = "SRCROOT"


def log(report: Report) -> Object:
    rules = [
        {
            "id": rule.code,
            "shortDescription": {"text": rule.summary},
            "help": {"text": rule.page, "markdown": rule.page},
            "defaultConfiguration": {"level": _LEVELS[rule.severity]},
        }
        for rule in catalog().values()
    ]
    problems = [
        {"level": "error", "message": _message(file.problem), "locations": [_location(file.path)]}
        for file in report.files
        if file.problem
    ]
    run = {
        "tool": {"driver": {"name": "dfyaudit", "version": report.tool.dfyaudit, "rules": rules}},
        "invocations": [{"executionSuccessful": not problems, "toolExecutionNotifications": problems}],
        "originalUriBaseIds": {_ROOT: {"uri": Path.cwd().as_uri().removesuffix("/") + "/"}},
        "columnKind": "unicodeCodePoints",
        "newlineSequences": ["\r\n", "\n", "\r"],
        "results": [_result(file, finding) for file in report.files for finding in file.findings],
        "properties": {"dafny": report.tool.dafny, "summary": to_builtins(report.summary)},
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _result(file: FileReport, finding: Finding) -> Object:
    location = _location(file.path, finding)
    if finding.declaration:
        location["logicalLocations"] = [{"fullyQualifiedName": finding.declaration}]
    return {
        "ruleId": finding.code,
        "level": _LEVELS[finding.severity],
        "message": _message(finding.message),
        "locations": [location],
        "relatedLocations": [
            {"id": number, "message": _message(related.message), **_location(related.path, related)}
            for number, related in enumerate(finding.related)
        ],
        "properties": {"witness": to_builtins(finding.witness), "confirmed": finding.confirmed},
    }


def _location(path: str, place: Located | None = None) -> Object:
    file = in_checkout(path)
    physical: Object = {
        "artifactLocation": {"uri": file.as_uri()}
        if file.is_absolute()
        else {"uri": quote(os.fsencode(file.as_posix())), "uriBaseId": _ROOT}
    }
    if place:
        physical["region"] = {
            "startLine": place.line,
            "startColumn": place.column,
            "endLine": place.end_line,
            "endColumn": place.end_column,
        }
    return {"physicalLocation": physical}


def _message(text: str) -> Object:
    """In SARIF `{0}` is a placeholder and `[f](0)` is a link, and both are everyday Dafny."""
    if "](" in text:
        text = re.sub(r"[\\\[\]]", r"\\\g<0>", text)
    return {"text": text.replace("{", "{{").replace("}", "}}")}
