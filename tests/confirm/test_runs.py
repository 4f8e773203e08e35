"""What is asked of Dafny and what is made of its answers, with a stand-in for it."""

import pytest

from dfyaudit import UsageError
from dfyaudit.verifier import Dafny, Message, Place, Verification

TWO_FAULTS = """
    method Count(s: seq<int>) returns (n: nat) ensures n >= 0 { n := |s|; }
    method Evens(s: seq<int>) returns (r: seq<int>) ensures forall x :: x in r ==> x % 2 == 0 { r := [2 * |s|]; }
"""


class StandIn:
    def __init__(self):
        self.requests = []
        self.answer = self.proving(lambda name: not name.endswith("_Control"))

    def __call__(self, dafny, request, cancel=None):
        self.requests.append(request)
        return self.answer(request)

    @staticmethod
    def proving(holds):
        return lambda request: Verification(
            "finished", outcomes={name: "correct" if holds(name) else "failed" for name in request.only}
        )


@pytest.fixture
def stand_in(monkeypatch):
    stand_in = StandIn()
    dafny = Dafny(command=("dafny",), version="4.11.0", origin="a test", identity="stand-in")
    monkeypatch.setattr("dfyaudit.audit.runs.verify", stand_in)
    monkeypatch.setattr("dfyaudit.audit.batch.find_dafny", lambda *_: dafny)
    return stand_in


def answers(report):
    return [found.confirmed for found in report.findings if found.code != "unbound-ensures"]


def test_one_run_verifies_the_generated_methods_and_no_others(check, stand_in):
    assert answers(check(TWO_FAULTS)) == [True, True]
    assert [request.only for request in stand_in.requests] == [
        ("Confirm1", "Confirm1_Control", "Confirm2", "Confirm2_Control")
    ]


@pytest.mark.parametrize(
    ("proof", "control", "expected"), [(True, True, None), (False, False, None), (False, True, False)]
)
def test_a_proof_counts_only_when_its_control_fails(check, stand_in, proof, control, expected):
    stand_in.answer = stand_in.proving(lambda name: control if name.endswith("_Control") else proof)
    assert answers(check(TWO_FAULTS)) == [expected, expected]


def test_a_claim_that_dafny_cannot_resolve_costs_only_itself(check, stand_in):
    willing = stand_in.answer

    def answer(request):
        ((path, text),) = request.texts.items()
        if (at := text.find("Confirm1")) < 0:
            return willing(request)
        return Verification("rejected", (Message(Place(path, at, at + 1), "error", "unresolved"),))

    stand_in.answer = answer
    assert answers(check(TWO_FAULTS)) == [None, True]


def test_a_crash_is_reported_and_not_remembered(check, stand_in):
    willing, stand_in.answer = stand_in.answer, lambda _: Verification("crashed", problem="It crashed.")
    report = check(TWO_FAULTS)
    assert (answers(report), report.problem) == ([None, None], "It crashed.")
    stand_in.answer = willing
    assert answers(check(TWO_FAULTS)) == [True, True]


def test_the_program_is_kept_even_when_the_answer_comes_from_the_cache(check, stand_in, tmp_path):
    check(TWO_FAULTS)
    assert answers(check(TWO_FAULTS, keep_confirmations=tmp_path / "kept")) == [True, True]
    (request,), (kept,) = stand_in.requests, (tmp_path / "kept").glob("main-*/main.dfy")
    assert [kept.read_text()] == list(request.texts.values())
    assert "// trivial-implementation: `r := [];` meets Evens's contract" in kept.read_text()


def test_a_report_without_layer_1_is_not_recalled_for_a_run_with_it(check, stand_in):
    willing = stand_in.answer
    stand_in.answer = lambda request: willing(request) if request.only else Verification("finished")
    reports = [check(TWO_FAULTS, verify=verify) for verify in (False, True, False)]
    assert [report.declarations[0].verified == "not-run" for report in reports] == [True, False, True]


def test_a_folder_that_cannot_be_written_is_named(check, stand_in, tmp_path):
    (tmp_path / "taken").touch()
    with pytest.raises(UsageError, match="taken"):
        check(TWO_FAULTS, keep_confirmations=tmp_path / "taken")


def test_generated_names_avoid_the_programs_own(check, stand_in):
    check("method Confirm1() returns (n: nat) ensures n >= 0 { n := 1; }")
    assert stand_in.requests[0].only == ("Confirm2", "Confirm2_Control")


def test_dafny_is_not_started_for_a_hidden_finding(check, stand_in):
    allowed = "// dfyaudit: allow tautological-postcondition -- a stub\n"
    assert answers(check(allowed + "method Count() returns (n: nat) ensures n >= 0 { n := 1; }")) == []
    assert stand_in.requests == []
