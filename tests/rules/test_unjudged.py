"""A declaration whose audit is stopped is neither passed nor accused."""

import pytest

from dfyaudit import Options, audit_text
from dfyaudit.audit import unit
from dfyaudit.audit.layers import layer_of
from dfyaudit.program import resolver
from dfyaudit.rules import case

ROUTINES = [
    "method M(x: int) returns (r: int) ensures true { r := x; }",
    "opaque function F(x: int): (r: int) ensures true { x }",
    "lemma L() ensures true { }",
]


@pytest.fixture
def audited(monkeypatch):
    monkeypatch.setattr(unit, "_judgements", {})
    return lambda text: audit_text(text, Options(verify=False, cache=False))


def crash(*_, **__):
    raise ZeroDivisionError


@pytest.mark.parametrize("text", ROUTINES)
def test_a_crash_leaves_layer_2_unknown(audited, monkeypatch, text):
    monkeypatch.setattr(case, "Study", crash)
    report = audited(text)
    (found,) = report.declarations
    assert (found.bound, found.captured) == ("unknown", "unknown")
    assert "ZeroDivisionError" in found.evidence.bound
    assert [finding.code for finding in report.findings] == ["not-audited"]
    assert layer_of("pass", found.bound, found.captured, inline_binds=True) == 1


def test_a_crash_in_the_search_keeps_layer_2(audited, monkeypatch):
    monkeypatch.setattr(case, "search", crash)
    report = audited(ROUTINES[0])
    assert [(found.bound, found.captured) for found in report.declarations] == [("fail", "unknown")]
    assert {finding.code for finding in report.findings} == {"tautological-postcondition", "not-audited"}


def test_a_clause_past_the_resolvers_limit_is_not_inline(audited, monkeypatch):
    monkeypatch.setattr(resolver, "MOST_PASSES", 0)
    report = audited("method TooHard(x: int) returns (r: int) ensures true { r := x; }")
    assert [(found.bound, found.captured) for found in report.declarations] == [("unknown", "unknown")]
    assert not report.findings


@pytest.mark.parametrize(
    "text",
    [
        "method M(s: set<int>) returns (r: int) ensures r > 0 { r := if s == {} then s else s + 1; }",
        "class C { var n: int  method M() modifies -1 ensures n > 0 { n := 1; } }",
        "class C { static constructor () ensures false }",
        "method M() { for c := 'a' to 'z' { } }",
    ],
)
def test_a_program_that_dafny_rejects_is_no_crash(audited, text):
    assert "not-audited" not in {finding.code for finding in audited(text).findings}


def test_no_number_stands_in_for_a_type_that_extends_a_trait(audited):
    report = audited("""
        trait Named extends object { }
        method Wrap<Z extends Named>(z: Z) returns (a: array<object?>) ensures a.Length == 1 {
          a := new object?[1];
          a[0] := z as object?;
        }""")
    assert "extends a trait" in report.declarations[0].reason
    assert [finding.code for finding in report.findings] == ["unbound-ensures"]
