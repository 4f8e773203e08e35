import shlex

import msgspec
import pytest

from dfyaudit.verifier import Request, Verification, diagnose, verify

NAMES = """
module Outer_1 {
  module Inner { lemma Twin(x: int) ensures x > 0 {} }
  class Stack {
    var size: int
    constructor() ensures size == 0 { size := 1; }
    constructor With_room'() ensures size == 0 { size := 0; }
  }
  trait Shape { method Area() returns (a: int) ensures a > 0 }
  class Dot extends Shape { method Area() returns (a: int) ensures a >= 0 { a := 1; } }
  type Odd = x: int | x % 2 == 1
  const ratio: int := 1 / 0
  function Safe?(x: int): int { 1 / x }
  iterator Count() yields (n: int) yield ensures n > 0 { n := 0; yield; }
}
module Other { module Inner { lemma Twin(x: int) ensures x + 1 > x {} } }
abstract module Spec { method Next(x: int) returns (y: int) ensures y > x }
module Impl refines Spec { method Next(x: int) returns (y: int) { y := x; } }
method Idle() {}
"""

HARD = "lemma {%s} Hard(x: int, y: int, z: int) requires x > 0 && y > 0 && z > 0 ensures x*x*x + y*y*y != z*z*z {}"


def run(dafny, text, **fields):
    return verify(dafny, Request(texts={"main.dfy": text}, roots=("main.dfy",), **fields))


def having(result, outcome):
    return {name for name, each in result.outcomes.items() if each == outcome}


def test_outcomes_go_by_qualified_name(dafny):
    result = run(dafny, NAMES)
    failed = {"Inner.Twin", "Stack._ctor", "Dot.Area", "Odd", "ratio", "Safe?", "Count"}
    assert having(result, "failed") == {"Impl.Next", *(f"Outer_1.{name}" for name in failed)}
    assert having(result, "correct") >= {"Outer_1.Stack.With_room'", "Idle"}
    assert result.outcome("Unheard.Of") is None
    assert msgspec.json.decode(msgspec.json.encode(result), type=Verification) == result


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_messages_stand_at_the_right_code_points(dafny, line_end):
    text = f"// \f\u2028{line_end}predicate P(x: int) {{ x > 0 }}{line_end}\tlemma L(b: bool) /* é😀 */ ensures b {{}}"
    (message,) = run(dafny, text).messages
    (related,) = message.related
    assert (message.severity, text[message.place.start :]) == ("error", "{}")
    assert (related.place.start, related.place.end) == (text.rindex("b"), text.rindex("b") + 1)


def test_the_given_texts_are_verified_whatever_is_on_disk(dafny, tmp_path):
    main, lib, loose = (str(tmp_path / name) for name in ("-é x/main.dfy", "l#b %20.dfy", "unincluded.dfy"))
    on_disk = {"l#b %20.dfy": "not Dafny", "dfyconfig.toml": "not TOML"}
    for name, text in on_disk.items():
        (tmp_path / name).write_text(text)
    texts = {
        lib: "module Lib { lemma Wrong() ensures false {} }",
        loose: "module Loose { lemma Wrong() ensures false {} }",
        main: f'include "../l#b %20.dfy" include @"{lib}"\n'
        "module App { import Lib import Loose lemma Use() ensures false { Lib.Wrong(); Loose.Wrong(); } }",
    }
    assert verify(dafny, Request(texts=texts, roots=(main,))).outcomes == {"App.Use": "correct"}
    both = verify(dafny, Request(texts=texts, roots=(main, lib)))
    assert both.outcomes == {"App.Use": "correct", "Lib.Wrong": "failed"}
    assert [message.place.path for message in both.messages] == [lib]
    assert {file.name for file in tmp_path.iterdir()} == set(on_disk)


def test_a_missing_include_is_an_error_at_its_directive(dafny):
    result = run(dafny, 'include "gone.dfy"\nmethod M() {}')
    assert (result.status, result.outcome("M"), result.messages[0].place.end) == ("rejected", None, 18)


def test_a_time_out_is_inconclusive(dafny):
    result = run(dafny, HARD % ":timeLimit 1")
    assert result.status == "finished"
    # Z3 may also give up at once, which Dafny reports as a failure.
    timed_out = any("timed out" in message.text for message in result.messages)
    assert result.outcome("Hard") == ("inconclusive" if timed_out else "failed")


def test_a_spent_resource_limit_is_inconclusive(dafny4):
    assert run(dafny4, HARD % ":resource_limit 10").outcomes == {"Hard": "inconclusive"}


def test_old_dafny_does_not_blame_a_new_program(dafny):
    result = run(dafny, "opaque ghost predicate P() { true }")
    if dafny.legacy:
        assert (result.status, result.messages) == ("unsupported", ())
        assert "Get Dafny 4" in result.problem
    else:
        assert result.outcomes == {"P": "correct"}


@pytest.mark.parametrize(
    ("text", "said"),
    [("method M( {}", "expected"), ("method M() { nope(); }", "nope"), ("module A {} module A {}", "name: A")],
)
def test_a_program_with_errors_is_rejected(dafny4, text, said):
    result = run(dafny4, text)
    assert (result.status, result.outcome("M")) == ("rejected", None)
    assert said in result.messages[0].text


def test_a_selection_is_verified_and_the_rest_is_not(dafny4):
    lemmas = "".join(f"lemma {name}() ensures false {{}}\n" for name in ("L", "L1", "L10", "L2", "L'"))
    text = f"{lemmas} module M {{ least lemma Least() ensures false {{}} datatype D = D(x: int := 1 / 0) }}"
    asked = ("L1", "L'", "M.Least", "M.D")
    assert run(dafny4, text, only=asked).outcomes == dict.fromkeys(asked, "failed")
    assert len(run(dafny4, text, only=("L1", "L2")).messages) == 2


@pytest.mark.parametrize("name", ["Impl.Next", "Outer_1.Stack._ctor", "Outer_1.Count", "Outer_1.Dot.Area"])
def test_a_selection_of_one_finds_its_failure(dafny4, name):
    assert run(dafny4, NAMES, only=(name,)).outcomes == {name: "failed"}


def test_failures_that_dafny_records_elsewhere_or_not_at_all(dafny4):
    text = """
    iterator Steps(n: nat := -1) {}
    function Down(n: nat): nat { if n == 0 then 0 else Down(n - 1) }
    lemma {:fuel Down, 3, 4} Less(n: nat) { assert {:fuel Down, 1, 2} Down(n) >= 0; }
    """
    assert run(dafny4, text).outcomes == {"Steps": "failed", "Down": "correct", "Less": "failed"}


def test_options_apply_and_warnings_fail_nothing(dafny4):
    options = ("--function-syntax=3", "--verification-time-limit=20")
    result = run(dafny4, "function method F(): int { assume false; 1 }", options=options, cores=1)
    assert (result.outcomes, [message.severity for message in result.messages]) == ({"F": "correct"}, ["warning"])


def test_no_attribute_turns_a_false_claim_into_a_pass(dafny):
    attributes = ["ignore", "inline 1", 'verboseName "X (correctness)"', 'id "X"', "vcs_max_splits 0", "timeLimit 0"]
    text = "".join(f"lemma {{:{each}}} L{n}() ensures false {{}}\n" for n, each in enumerate(attributes))
    text += "function {:ignore} F(x: int): int { 1 / x }\nlemma A() { assert {:verified_under true} {:ignore} false; }"
    result = run(dafny, text)
    assert result.status in ("finished", "unsupported")
    assert not having(result, "correct")


def test_the_doctor_finds_it_in_good_health(dafny):
    checks = diagnose(shlex.join(dafny.command))
    assert [check.ok for check in checks] == [True, True, True]
    assert checks[1].detail.startswith("Z3 ")
