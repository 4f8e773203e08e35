"""What a proof rests on."""

import pytest

from dfyaudit import audit_text
from dfyaudit.verifier import Verification

pytestmark = pytest.mark.usefixtures("stand_in")


def test_conditional_names_the_root_and_the_path(check):
    file = check("""
        lemma Root() ensures false { assume false; }
        lemma Middle() { Root(); }
        method Top() { Middle(); }
        method Apart() {}
    """)
    assert file.verified == {"Root": "conditional", "Middle": "conditional", "Top": "conditional", "Apart": "pass"}
    assert "Top -> Middle -> Root" in file["Top"].evidence.verified
    assert "assume" in file["Top"].evidence.verified
    assert "Root" in file["Top"].evidence.next_step


def test_a_failure_taints_a_cycle_and_a_sound_cycle_passes(check):
    file = check("""
        method A(n: nat) { if n > 0 { B(n - 1); } }
        method B(n: nat) { assert false; A(n); }
        method C(n: nat) { if n > 0 { D(n - 1); } }
        method D(n: nat) { C(n); }
    """)
    assert file.verified == {"A": "conditional", "B": "fail", "C": "pass", "D": "pass"}
    assert [(found.declaration, found.line) for found in file.found("verifier")] == [("B", 2)]


def test_a_long_path_is_cut_short(check):
    chain = "".join(f"lemma L{n}() {{ L{n + 1}(); }}\n" for n in range(50))
    evidence = check(chain + "lemma L50() { assume false; }")["L0"].evidence.verified
    assert "L0 -> L1" in evidence
    assert "... -> L50" in evidence


def test_through_types_and_constants(check):
    file = check("""
        function Limit(): int { assume false; 3 }
        const Most := Limit()
        type Small = n: int | n < Most
        method Use(n: Small) {}
    """)
    assert "Use -> Small -> Most -> Limit" in file["Use"].evidence.verified


def test_a_time_out_is_no_pass(check):
    file = check("const SLOW := true\nlemma Hard() { assert SLOW; }\nlemma Next() { Hard(); }")
    assert file.verified == {"Hard": "inconclusive", "Next": "conditional"}


def test_a_test_may_expect_but_its_callers_inherit_that(check):
    file = check("method {:test} T() { expect 1 < 2; }\nmethod Caller() { T(); }\nmethod Plain() { expect 1 < 2; }")
    assert file.verified == {"T": "pass", "Caller": "conditional", "Plain": "conditional"}


@pytest.mark.parametrize(
    ("callee", "verdict", "trusts"),
    [
        ("function {:extern} F(n: nat): (r: int) ensures r > n", "pass", ("F",)),
        ("function {:extern} F(n: nat): (r: nat) ensures r < n", "conditional", ()),
        ("function F(n: nat): (r: int) ensures r > n", "conditional", ()),
        ("function F(n: nat): int", "pass", ()),
        ("type None = x: int | false witness *\nfunction F(n: nat): None", "conditional", ()),
        ("function {:verify false} F(n: nat): int { F(n) + 1 }", "conditional", ()),
    ],
)
def test_unproved_callees(check, callee, verdict, trusts):
    file = check(callee + "\nlemma Use() { var x := F(0); }")
    assert (file["F"].verified, file["Use"].verified, file["Use"].trusts) == ("skipped", verdict, trusts)


def test_an_extern_lemma_is_never_trusted(check):
    assert check("lemma {:extern} L() ensures 1 < 2\nlemma Use() { L(); }")["Use"].verified == "conditional"


def test_a_trusted_name_covers_what_it_uses(check, write):
    write("dfyaudit.toml", 'trusted = ["Math.Outer"]')
    file = check("""
        module Math {
          lemma Inner() { assume false; }
          lemma Outer() { Inner(); }
        }
        lemma Use() { Math.Outer(); }
        lemma Around() { Math.Inner(); }
    """)
    assert file.verified == {"Math.Inner": "conditional", "Math.Outer": "conditional", "Use": "pass"} | {
        "Around": "conditional"
    }
    assert file["Use"].trusts == ("Math.Outer",)
    write("dfyaudit.toml", 'trusted = ["Given"]')
    assert "unproved-assumption" not in check("lemma Given() ensures 1 < 2").codes


def test_a_library_is_trusted_and_not_verified(check, write, stand_in):
    write("library/axioms.dfy", "lemma Given() { assume false; }")
    write("app/dfyconfig.toml", '[options]\nlibrary = ["../library/axioms.dfy"]')
    file = check("lemma Use() { Given(); }", "app/main.dfy")
    assert (file["Use"].verified, file["Use"].trusts) == ("pass", ("Given",))
    assert stand_in.verified == ["Use"]


def test_only_what_is_used_from_an_include_is_verified(check, write, stand_in):
    write("lemmas.dfy", "lemma Bad() { assert false; }\nlemma Good() {}\nlemma Unused() {}")
    file = check('include "lemmas.dfy"\nlemma A() { Bad(); }\nlemma B() { Good(); }')
    assert file.verified == {"A": "conditional", "B": "pass"}
    assert sorted(stand_in.verified) == ["A", "B", "Bad", "Good"]
    assert not file.found("verifier")


TRAIT = """
    trait Shape { method Area() returns (r: int) ensures r >= 0 }
    class Dot extends Shape { method Area() returns (r: int) ensures r >= 0 { r := 0; } }
    method Measure(shape: Shape) { var area := shape.Area(); }
"""
BLOT = "class Blot extends Shape { method Area() returns (r: int) ensures r >= 0 { assert false; } }"


def test_a_call_through_a_trait_rests_on_every_override(check):
    assert check(TRAIT).verified == {"Shape.Area": "skipped", "Dot.Area": "pass", "Measure": "pass"}
    file = check(TRAIT + BLOT)
    assert "Blot.Area" in file["Measure"].evidence.verified
    assert (file["Measure"].verified, file["Dot.Area"].verified) == ("conditional", "pass")


REFINED = """
    abstract module Plan {
      lemma Step() ensures 1 < 2
      lemma Whole() { Step(); %s }
    }
    module Done refines Plan { lemma Step() {} }
    lemma Use() { Done.Whole(); }
"""


def test_a_refinement_discharges_what_the_abstract_module_left_open(check):
    expected = {"Plan.Step": "skipped", "Plan.Whole": "conditional", "Done.Step": "pass", "Use": "pass"}
    assert check(REFINED % "").verified == expected


def test_a_refinement_inherits_a_failed_proof(check):
    assert check(REFINED % "assert false;")["Use"].verified == "conditional"


def test_a_refining_declaration_inherits_the_flaws_of_the_body_it_keeps(check):
    file = check("""
        module Plan {
          lemma Failed() { assert false; }
          lemma Assumed() { assume false; }
          lemma Sound() {}
        }
        module Done refines Plan {
          lemma Failed() ensures 1 < 2
          lemma Assumed() ensures 1 < 2
          lemma Sound() ensures 1 < 2
        }
    """)
    assert [file[f"Done.{name}"].verified for name in ("Failed", "Assumed", "Sound")] == [*["conditional"] * 2, "pass"]


def test_only_skips_the_rest_of_its_own_file(check, write):
    write("other.dfy", "lemma Other() {}")
    file = check('include "other.dfy"\nlemma {:only} A() { Other(); }\nlemma B() {}')
    assert file["B"].verified == "skipped"
    assert "Other" not in file["A"].evidence.verified


def test_an_unresolved_name_may_be_any_declaration_so_called(check):
    file = check("""
        class Box { lemma Trick() { assume false; } }
        lemma Risky() { Elsewhere.Make().Trick(); }
        lemma Safe() { Elsewhere.Other(); }
    """)
    assert (file["Risky"].verified, file["Safe"].verified) == ("conditional", "pass")


def test_what_only_dafny_can_read_is_not_audited_and_supports_no_pass(check):
    file = check("lemma Odd() { ^^ }\nlemma Use() { Odd(); }\nlemma Apart() {}")
    assert file.verified == {"Use": "inconclusive", "Apart": "pass"}
    assert file.codes == ["not-audited"]


def test_a_syntax_error_gives_way_to_dafnys_own(check):
    assert check("lemma Odd() { ILL ^^ }", verify=False).codes == ["syntax-error"]
    assert check("lemma Odd() { ILL ^^ }").codes == ["verifier"]


def test_ill_formed_code_is_not_accused(check):
    text = """
        predicate Fine(ILL: int) { true }
        method Uses() returns (r: int) ensures Fine(r) { r := 1; }
        method Apart() returns (r: int) ensures true { r := 1; }
    """
    assert "hollow-predicate" in check(text, verify=False).codes
    file = check(text)
    assert file.verified == {"Fine": "fail", "Uses": "not-run", "Apart": "not-run"}
    assert file.codes == ["verifier", "tautological-postcondition"]
    assert file["Uses"].captured == "unknown"


def test_a_rejected_include_is_shown_at_the_include(check, write):
    library = write("library.dfy", "const ILL := 1")
    (finding,) = check('\n// First.\ninclude "library.dfy"\nlemma A() {}').report.findings
    assert (finding.code, finding.line, finding.related[0].path) == ("verifier", 2, str(library))


def test_a_crash_is_one_message_and_no_pass(stand_in):
    stand_in.answer = lambda cancel: Verification("crashed", problem="Dafny stopped.")
    report = audit_text("lemma A() {}")
    assert (report.problem, report.declarations[0].verified) == ("Dafny stopped.", "inconclusive")


def test_the_standard_library_is_trusted_by_name(check, write):
    write("dfyconfig.toml", "[options]\nstandard-libraries = true")
    file = check("import opened Std.Math\nlemma Use() { assert Abs(1) == 1; }\nlemma Apart() {}")
    assert (file["Use"].verified, file["Use"].trusts, file["Apart"].trusts) == (
        "pass",
        ("Dafny's standard library",),
        (),
    )
