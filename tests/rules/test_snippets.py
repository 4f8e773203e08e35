"""Each file in snippets/ marks what is expected of a declaration in a comment on the line above it.

    //: weak-postcondition unbound-ensures/hint captured=fail "text that some message holds"

A finding is written with its level when that is not the rule's own. One that is missing or extra fails the test, and a
declaration without a mark must have none. A first line `//: ignore CODE` leaves a code out for the whole file.
"""

import re
import shlex
from pathlib import Path

import pytest

from dfyaudit import Options, audit_text
from dfyaudit.rules import catalog

SNIPPETS = sorted(Path(__file__).with_name("snippets").glob("*.dfy"))


def audited(text):
    return audit_text(text, options=Options(verify=False, cache=False))


def label(finding):
    return (
        finding.code if finding.severity == catalog()[finding.code].severity else f"{finding.code}/{finding.severity}"
    )


@pytest.mark.parametrize("path", SNIPPETS, ids=lambda path: path.stem)
def test_snippet(path):
    text = path.read_text(encoding="utf-8")
    lines, ignored = text.split("\n"), re.findall(r"//: ignore (\S+)", text)
    report, wrong = audited(text), []
    assert report.parsed and report.declarations
    for declaration in report.declarations:
        above = lines[declaration.signature.line - 2].strip()
        marks = shlex.split(above[3:], posix=False) if above.startswith("//:") else []
        findings = [f for f in report.findings if f.declaration == declaration.name and f.code not in ignored]
        quoted = [mark[1:-1] for mark in marks if mark.startswith('"')]
        verdicts = dict(mark.split("=") for mark in marks if "=" in mark and not mark.startswith('"'))
        codes = [mark for mark in marks if "=" not in mark and not mark.startswith('"')]
        found = {field: getattr(declaration, field) for field in verdicts}
        said = " ".join(finding.message for finding in findings)
        if sorted(codes) != sorted(map(label, findings)) or verdicts != found or not all(q in said for q in quoted):
            wrong.append(f"{declaration.name}: {list(map(label, findings))} {found} {said} {declaration.reason or ''}")
    assert not wrong, "\n".join(wrong)


def test_snippets_are_dafny(dafny4):
    for path in SNIPPETS:
        report = audit_text(path.read_text(encoding="utf-8"))
        assert "not-run" not in {declaration.verified for declaration in report.declarations}, path.name
        proved = {declaration.name for declaration in report.declarations if declaration.verified == "pass"}
        assert not [f for f in report.findings if f.code == "failing-input" and f.declaration in proved]


@pytest.mark.parametrize("rule", [rule for rule in catalog().values() if rule.check], ids=lambda rule: rule.code)
def test_manual_page(rule):
    examples = dict(re.findall(r"```dafny (bad|good)\n(.*?)```", rule.page, re.DOTALL))
    assert rule.code in {finding.code for finding in audited(examples["bad"]).findings}
    good = audited(examples["good"])
    assert good.parsed and rule.code not in {finding.code for finding in good.findings}
