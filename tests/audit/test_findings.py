"""Suppression, rule levels, layers and the summary."""

import pytest

from dfyaudit import UsageError, audit_paths, meets_layer

ALLOW = "// dfyaudit: allow tautological-postcondition -- on purpose"
TWO = """{above}
method A() returns (r: int)
  {before}
  ensures true {after}
  ensures r == r
{{ r := 1; }}
method B() returns (r: int) ensures true {{ r := 1; }}
"""


@pytest.mark.parametrize(
    ("where", "comment", "left"),
    [
        ("after", ALLOW, [5, 7]),
        ("before", ALLOW, [5, 7]),
        ("above", ALLOW, [7]),
        ("above", "// dfyaudit: allow missing-ensures, tautological-postcondition -- both", [7]),
        ("above", "// dfyaudit: allow missing-ensures -- another rule", [4, 5, 7]),
        ("above", f"/* {ALLOW} */", [4, 5, 7]),
    ],
)
def test_allow(check, where, comment, left):
    file = check(TWO.format(**{"above": "//", "before": "", "after": "", where: comment}), verify=False)
    assert [finding.line for finding in file.found("tautological-postcondition")] == left
    assert file["A"].bound == "fail"


def test_allow_reaches_past_a_doc_comment(check):
    text = ALLOW + "\n/** Any number\n    will do. */\nmethod A() returns (r: int)\n  ensures true\n{ r := 1; }"
    assert not check(text, verify=False).codes


def test_allow_above_a_class_covers_its_members(check):
    assert not check(
        ALLOW + "\nclass C {\n  method A() returns (r: int) ensures true { r := 1; }\n}", verify=False
    ).codes


def test_rule_levels(check, write):
    write("dfyaudit.toml", '[rules]\ntautological-postcondition = "error"\nmissing-ensures = "off"')
    file = check("method A() returns (r: int) ensures true { r := 1; }\nmethod B() returns (r: int) {}", verify=False)
    assert [(found.code, found.severity) for found in file.report.findings] == [("tautological-postcondition", "error")]


def test_an_unknown_rule_is_bad_usage(check, write):
    write("dfyaudit.toml", '[rules]\nno-such-rule = "off"')
    with pytest.raises(UsageError, match="no-such-rule"):
        check("", verify=False)


def test_a_missing_include_is_not_audited(check):
    (finding,) = check('include "gone.dfy"', verify=False).report.findings
    assert (finding.code, finding.severity) == ("not-audited", "info")


def test_columns_count_code_points_on_any_line_ends(check):
    (finding,) = check("// a\r/* 🙂 */ method A() returns (r: int) ensures true {}", verify=False).report.findings
    assert (finding.line, finding.column) == (2, 37)


LADDER = """
    function Twice(n: int): int { 2 * n }
    method Failed(n: int) returns (r: int) ensures r == Twice(n) { assert false; }
    method Inline(n: int) returns (r: int) ensures r == n + 1 { r := n + 1; }
    method Bound(n: int) returns (r: int) ensures r == Twice(n) { r := n + n; }
    // @example Top(2) == 4
    method Top(n: int) returns (r: int) ensures r == Twice(n) { r := n + n; }
"""


def test_layers_and_the_summary(stand_in, check, tmp_path):
    file = check(LADDER)
    assert [found.layer for found in file.report.declarations] == [1, 0, 1, 2, 3]
    assert [found.name for found in file.report.declarations if meets_layer(found, 3)] == ["Twice", "Top"]
    summary = audit_paths([tmp_path]).summary
    assert (summary.audited, summary.layer1, summary.layer2, summary.layer3, summary.references_spec) == (4, 3, 2, 1, 3)


def test_inline_binds(stand_in, check, write):
    assert not meets_layer(check(LADDER)["Inline"], 2)
    write("dfyaudit.toml", "inline-binds = true")
    inline = check(LADDER)["Inline"]
    assert (inline.bound, inline.layer, meets_layer(inline, 2)) == ("inline", 2, True)


def test_no_layer_without_dafny(check):
    top = check(LADDER, verify=False)["Top"]
    assert (top.verified, top.layer, meets_layer(top, 1), meets_layer(top, 0)) == ("not-run", None, False, True)
