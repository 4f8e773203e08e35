import pytest

from cli.reports import declaration, file, finding, report
from dfyaudit.cli.funnel import Funnel, share
from dfyaudit.cli.gate import status, with_shortfalls

MIXED = report(
    file(
        declaration("pass", "pass", "pass"),
        declaration("pass", "pass", "pinned"),
        declaration("pass", "pass", "unknown"),
        declaration("pass", "inline", "fail", inline_binds=True),
        declaration("pass", "inline", "pass"),
        declaration("conditional", "pass", "pass"),
        declaration("inconclusive", "fail", "fail"),
        declaration("pass", "n/a", "n/a"),
        declaration("pass", "fail", "fail", helper=True),
    )
)


def test_each_layer_takes_those_that_passed_the_one_before():
    stages = Funnel.of(MIXED).stages
    assert [(each.entered, each.passed, each.stopped, each.undecided, each.alone) for each in stages] == [
        (7, 5, {"conditional": 1}, 1, 5),
        (5, 4, {"inline": 1}, 0, 5),
        (4, 1, {"pinned": 1, "fail": 1}, 1, 3),
    ]
    assert [each.passed for each in stages] == [MIXED.summary.layer1, MIXED.summary.layer2, MIXED.summary.layer3]


def test_without_dafny_the_funnel_starts_at_bound():
    funnel = Funnel.of(report(file(declaration("not-run", "pass", "pass"), declaration("not-run"))))
    assert [(stage.name, stage.passed) for stage in funnel.stages] == [("bound", 1), ("captured", 1)]


def test_a_share_is_never_rounded_to_all_or_nothing():
    assert [share(part, 10_000) for part in (0, 1, 9_999, 10_000)] == ["0%", "0.1%", "99.9%", "100%"]
    assert share(0, 0) == "-"


@pytest.mark.parametrize(
    ("audited", "minimum", "expected"),
    [
        (file(declaration(), finding(severity="hint"), finding(severity="info")), 0, 0),
        (file(finding()), 0, 1),
        (file(finding(severity="error"), problem="no Dafny"), 0, 1),
        (file(problem="no Dafny"), 0, 3),
        (file(finding("not-audited", "info")), 0, 3),
        (file(declaration("inconclusive")), 0, 3),
        (file(declaration("pass", "pass", "pinned")), 2, 0),
        (file(declaration("pass", "pass", "pinned")), 3, 1),
        (file(declaration("pass", "n/a", "n/a")), 3, 0),
        (file(declaration("pass", "n/a", "fail")), 3, 1),
        (file(declaration("pass", "inline", "pass")), 2, 1),
        (file(declaration("pass", "inline", "pass", inline_binds=True)), 3, 0),
        (file(declaration("conditional", "n/a", "n/a")), 1, 1),
        (file(declaration("not-run", "pass", "pass")), 1, 1),
        (file(declaration("not-run", "pass", "pass"), problem="no Dafny"), 1, 3),
    ],
)
def test_exit_status(audited, minimum, expected):
    assert status(with_shortfalls(report(audited), minimum)) == expected


def test_a_shortfall_names_the_first_layer_that_fails():
    [missed] = with_shortfalls(report(file(declaration("pass", "inline", "fail"))), 3).files[0].findings
    assert missed.message == "Double does not reach layer 3 (bound: inline)"
