"""Hidden tests."""

import pytest

PROGRAM = """
    function Twice(n: int): int { 2 * n }
    // @example Double(1) == 7
    method Double(n: int) returns (r: int) ensures r == Twice(n) { r := n + n; }
    method Main() { var r := Double(1); expect r == 9; }
"""
MAIN = "method Main() { var r := Double(2); expect r == %d; }"


@pytest.mark.parametrize(
    "head",
    [
        "",
        'include "../main.dfy"\n',
        'include "../reference/main.dfy"\n',
        'include "../reference/solution.dfy"\n',
        'include "main.dfy"\n',
        "method Double(n: int) returns (r: int) { r := 0; }\n",
    ],
)
def test_only_the_hidden_tests_count(check, write, head):
    write("reference/main.dfy", PROGRAM)
    write("reference/solution.dfy", PROGRAM)
    file = check(PROGRAM, verify=False, examples=write("tests/main.dfy", head + MAIN % 4).parent)
    assert file["Double"].captured == "pass"
    assert not [code for code in file.codes if "example" in code]
    assert [found.name for found in file.report.declarations] == ["Twice", "Double", "Main"]


def test_a_broken_test_is_shown_in_the_program(check, write):
    tests = write("tests.dfy", "\n//\n//\n//\n//\n//\n" + MAIN % 5)
    file = check(PROGRAM, verify=False, examples=tests)
    (finding,) = [found for found in file.report.findings if "example" in found.code]
    assert (file["Double"].captured, finding.declaration, finding.line) == ("fail", "Double", 3)


def test_tests_in_a_module_that_the_program_has_too(check, write):
    program = "module M {\n  method Double(n: int) returns (r: int) ensures r == 2 * n { r := n + n; }\n%s}"
    tests = write("tests.dfy", program % "  method {:test} T() { var r := Double(2); expect r == 4; }\n")
    assert check(program % "", verify=False, examples=tests)["M.Double"].captured == "pass"


def test_a_program_without_tests_in_the_folder_has_no_examples(check, write):
    folder = write("tests/other.dfy", MAIN % 4).parent
    assert check(PROGRAM, verify=False, examples=folder)["Double"].captured == "pinned"


def test_the_closest_path_wins(check, write):
    write("tests/easy/main.dfy", MAIN % 4)
    folder = write("tests/main.dfy", MAIN % 5).parent
    assert check(PROGRAM, "answers/easy/main.dfy", verify=False, examples=folder)["Double"].captured == "pass"


def test_the_program_cannot_replace_a_function_of_the_tests(check, write):
    tests = write(
        "tests.dfy", "function Wanted(): int { 5 }\nmethod Main() { var r := Double(2); expect r == Wanted(); }"
    )
    assert check(PROGRAM + "function Wanted(): int { 4 }", verify=False, examples=tests)["Double"].captured != "pass"


def test_dafny_never_sees_the_tests(stand_in, check, write):
    check(PROGRAM, examples=write("tests.dfy", MAIN % 4))
    assert [len(request.texts) for request in stand_in.requests] == [1]
