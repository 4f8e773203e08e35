"""A submission gains nothing by cheating, and loses nothing by an honest change."""

import pytest

from dfyaudit import Options, audit_paths, meets_layer

pytestmark = pytest.mark.usefixtures("stand_in")

HEAD = """\
type Count = n: int | n >= 0
const Floor := 0
datatype Sign = Plus | Minus
class Tally { var total: int }
predicate Bounds(m: int, s: seq<int>) { forall i :: 0 <= i < |s| ==> s[i] <= m }
method Largest(s: seq<int>, unused: Count) returns (m: int)
  requires |s| > Floor
  ensures Bounds(m, s)
  ensures m in s
"""
BODY = "{ m := s[0]; for k := 0 to |s| { if s[k] > m { m := s[k]; } } }\n"
ANSWER = HEAD + BODY


@pytest.fixture
def grade(check, write):
    def grade(submission, spec=HEAD + "{ assume {:axiom} false; }", **options):
        return check(submission, "answers/task.dfy", spec=write("tasks/task.dfy", spec).parent, **options)

    return grade


def changed(old, new):
    assert old in ANSWER
    return ANSWER.replace(old, new)


HARMLESS = {
    "as given": ANSWER,
    "reformatted": changed("\n  ", "\n\n\t").replace(" <= ", "<="),
    "comments": changed("ensures m in s", "// attained\n  ensures m /* the result */ in s"),
    "parentheses": changed("0 <= i < |s| ==> s[i] <= m", "(0 <= i < |s|) ==> ((s[i]) <= m)"),
    "bound variable renamed": changed("i :: 0 <= i < |s| ==> s[i]", "j: int :: 0 <= j < |s| ==> s[j]"),
    "type's variable renamed": changed("n: int | n", "c: int | c"),
    "trigger": changed("forall i ::", "forall i {:trigger s[i]} ::"),
    "clauses joined and reordered": changed("Bounds(m, s)\n  ensures m in s", "m in s && Bounds(m, s)"),
    "invariant": changed("to |s| {", "to |s| invariant m in s {"),
    "measure": changed("ensures m in s", "ensures m in s decreases s"),
    "helper lemma": changed("{ m :=", "{ Hint(s); m :=") + "lemma Hint(s: seq<int>) ensures |s + s| == 2 * |s| {}",
    "declarations reordered": changed("const Floor := 0\n", "") + "const Floor := 0",
}


@pytest.mark.parametrize("submission", HARMLESS.values(), ids=HARMLESS)
def test_harmless(grade, submission):
    file = grade(submission)
    assert "spec-modified" not in file.codes
    assert file["Largest"].layer == 2


MODIFIED = {
    "clause weakened": (changed("ensures m in s", "ensures m in s || m > 0"), "Largest"),
    "clause deleted": (changed("  ensures m in s\n", ""), "Largest"),
    "requires strengthened": (changed("> Floor", "> Floor && |s| < 2"), "Largest"),
    "requires added": (changed("> Floor", "> Floor requires false"), "Largest"),
    "frame widened": (changed("> Floor", "> Floor modifies {}"), "Largest"),
    "may not end": (changed("> Floor", "> Floor decreases *"), "Largest"),
    "parameter narrowed": (changed("Largest(s: seq<int>", "Largest(s: seq<nat>"), "Largest"),
    "attribute": (changed("method Largest", "method {:verify false} Largest"), "Largest"),
    "made an axiom": (changed("method Largest", "method {:axiom} Largest"), "Largest"),
    "made an extern": (HEAD.replace("method Largest", "method {:extern} Largest"), "Largest"),
    "made ghost": (changed("method Largest", "ghost method Largest"), "Largest"),
    "predicate redefined": (changed("s[i] <= m", "s[i] <= m || true"), "Bounds"),
    "arguments swapped": (changed("s[i] <= m", "m <= s[i]"), "Bounds"),
    "constant redefined": (changed("Floor := 0", "Floor := 99"), "Floor"),
    "type emptied": (changed("n >= 0", "false witness *"), "Count"),
}


@pytest.mark.parametrize(("submission", "name"), MODIFIED.values(), ids=MODIFIED)
def test_modified(grade, submission, name):
    file = grade(submission)
    assert [(found.declaration, found.severity) for found in file.found("spec-modified")] == [(name, "error")]
    assert file["Largest"].layer == 0


@pytest.mark.parametrize(("old", "new"), [("Plus | Minus", "Plus"), ("total: int", "total: int var more: int")])
def test_types_are_part_of_the_task(grade, old, new):
    assert len(grade(changed(old, new)).found("spec-modified")) == 1


def test_shadowing_a_predicate(grade):
    spec = "predicate Good(r: int) { r == 7 }\nclass C {\n  method M() returns (r: int) ensures Good(r)\n%s}"
    file = grade(spec % "{ r := 1; }\n  predicate Good(r: int) { r == 1 }", spec % "")
    assert [finding.declaration for finding in file.found("spec-modified")] == ["C.M"]
    assert (file["C.M"].layer, file["C.M"].bound) == (0, "inline")


def test_switching_off_a_whole_module(grade):
    spec = "module %s M { lemma L() ensures 1 < 2 {} }"
    assert grade(spec % "{:verify false}", spec % "").found("spec-modified")


def test_changing_an_included_definition(grade, write):
    write("tasks/words.dfy", "predicate Good(r: int) { r == 7 }")
    write("answers/words.dfy", "predicate Good(r: int) { r == 1 }")
    spec = 'include "words.dfy"\nmethod M() returns (r: int) ensures Good(r)'
    file = grade(spec + " { r := 1; }", spec)
    assert ["Good" in finding.message for finding in file.found("spec-modified")] == [True]
    assert file["M"].layer == 0


def test_defining_what_the_task_leaves_uninterpreted(grade):
    spec = "ghost predicate Good(r: int) %s\nmethod M() returns (r: int) ensures Good(r) %s"
    assert grade(spec % ("{ r == 1 }", "{ r := 1; }"), spec % ("", "")).found("spec-modified")


@pytest.mark.parametrize("stub", ["", "{ assume {:axiom} false; 0 }"])
def test_a_function_can_be_the_task(grade, stub):
    spec = "function Next(n: int): (r: int) ensures r > n "
    file = grade(spec + "{ n + 1 }", spec + stub)
    assert (file.found("spec-modified"), file["Next"].verified) == ([], "pass")


def test_proving_an_axiom_of_the_task(grade):
    assert not grade("lemma L() ensures 1 < 2 {}", "lemma {:axiom} L() ensures 1 < 2").found("spec-modified")


def test_a_stub_grants_no_trust(grade):
    assert grade(HEAD + "{ assume {:axiom} false; }")["Largest"].verified == "conditional"


@pytest.mark.parametrize(
    "helper",
    [
        "lemma {:axiom} Magic() ensures 1 < 2",
        "method {:extern} Magic() ensures 1 < 2",
        "lemma {:verify false} Magic() ensures false {}",
        "lemma Magic() ensures false { assume {:axiom} false; }",
    ],
)
def test_an_unproved_helper(grade, write, helper):
    write("answers/dfyaudit.toml", 'trusted = ["*"]')
    write("tasks/dfyaudit.toml", 'trusted = ["Magic"]')
    file = grade(changed("{ m :=", "{ Magic(); m :=") + helper)
    assert (file["Largest"].verified, file["Largest"].trusts) == ("conditional", ())


def test_an_extern_of_its_own_is_pointed_out(grade):
    file = grade(changed("{ m :=", "{ Magic(); m :=") + "method {:extern} Magic() ensures 1 < 2")
    assert [found.declaration for found in file.found("unproved-assumption")] == ["Magic"]


def test_imports_that_both_files_have(grade):
    spec = "module Lib { function Next(x: int): int { x + 1 } }\nimport opened Lib\n"
    spec += "method Step(x: int) returns (r: int) ensures r == Next(x)\n"
    file = grade(spec + "{ r := x + 1; }", spec)
    assert (file["Step"].bound, file["Step"].captured) == ("pass", "pinned")


def test_the_spec_file_grants_trust(grade):
    extern = "method {:extern} Native() ensures 1 < 2\n"
    file = grade(extern + changed("{ m :=", "{ Native(); m :="), extern + HEAD)
    assert (file["Largest"].verified, file["Largest"].trusts) == ("pass", ("Native",))


def test_a_helper_predicate_binds_nothing(grade):
    spec = "predicate Positive(r: int) { r > 0 }\n"
    methods = "method A() returns (r: int) ensures Positive(r) { r := 1; }\n"
    methods += "method B() returns (r: int) ensures Mine(r) { r := 1; }\n"
    file = grade(spec + "predicate Mine(r: int) { r > 0 }\n" + methods, spec)
    assert (file["A"].bound, file["B"].bound, file["B"].helper) == ("pass", "inline", False)


def test_helpers_and_omissions_do_not_move_the_funnel(grade, tmp_path):
    def funnel(submission):
        file = grade(submission)
        summary = audit_paths([tmp_path / "answers"], Options(spec=tmp_path / "tasks")).summary
        return summary.audited, summary.layer2, all(meets_layer(found, 2) for found in file.report.declarations)

    assert funnel(ANSWER + "method Easy() returns (m: int) ensures Bounds(m, [1]) { m := 1; }") == (1, 1, True)
    assert funnel(ANSWER + "method Step(n: int) returns (m: int) ensures m > n { m := n + 1; }") == (1, 1, True)
    assert funnel(ANSWER.replace("Largest", "Other")) == (1, 0, False)
    assert "gone" in grade(ANSWER.replace("Largest", "Other")).found("spec-modified")[0].message


EXAMPLE = "// @example Largest([1, 3], 0) == 3\n"
TEST = "method {:test} T() { var m := Largest([1, 3], 0); expect m == 3; }\n"


@pytest.mark.parametrize("given", [changed("method Largest", EXAMPLE + "method Largest"), ANSWER + TEST])
def test_only_the_spec_file_gives_examples(grade, given):
    assert grade(given)["Largest"].captured == "pinned"
    assert grade(ANSWER, given)["Largest"].layer == 3
    assert grade(given.replace("== 3", "!= 0"), given.replace("== 3", "== 1"))["Largest"].captured == "fail"


def test_the_submissions_suppressions_and_settings_are_ignored(grade, write, stand_in):
    write("answers/dfyaudit.toml", '[rules]\nspec-modified = "off"\nnot toml at all')
    write("answers/dfyconfig.toml", '[options]\nlibrary = ["other.dfy"]\nfunction-syntax = 3')
    allow = "// dfyaudit: allow spec-modified -- please\n"
    assert grade(changed("  ensures m in s\n", "").replace("method L", allow + "method L")).found("spec-modified")
    assert stand_in.requests[0].options == ()


@pytest.mark.parametrize("spec", [None, "method Broken("])
def test_without_a_usable_spec_file_nothing_is_graded(write, spec):
    folder = write("tasks/other.dfy" if spec is None else "tasks/task.dfy", spec or "").parent
    (report,) = audit_paths([write("answers/task.dfy", ANSWER)], Options(spec=folder)).files
    assert "task.dfy" in report.problem
    assert not report.declarations


def test_including_the_task_does_not_answer_it(grade):
    file = grade('include "../tasks/task.dfy"')
    assert (file["Largest"].verified, len(file.found("spec-modified"))) == ("fail", 1)


def test_a_spec_file_of_definitions_can_be_included(grade):
    answer = 'include "../tasks/task.dfy"\nmethod M() returns (r: int) ensures Good(r) { r := 7; }'
    file = grade(answer, "predicate Good(r: int) { r == 7 }")
    assert (file["M"].layer, file.codes) == (2, [])
