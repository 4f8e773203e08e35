"""Text as it stands on screen between two keystrokes."""

from random import Random

import pytest

from dfyaudit import Options, audit_text
from dfyaudit.syntax import tokens

PROGRAM = """\
datatype Option<T> = None | Some(value: T)
predicate Has(s: seq<int>, k: int) { exists i :: 0 <= i < |s| && s[i] == k }
method Head(s: seq<int>) returns (r: Option<int>)
  requires |s| < 9
  ensures r == if s == [] then None else Some(s[0])
  ensures r.Some? ==> Has(s, r.value)
{
  r := None;
  if |s| > 0 { r := Some(s[0]); }
}
method Test() { var r := Head([4]); assert r == Some(4); r := Head([]); assert r.None?; }
"""
ABOUT_CODE = {"failing-input", "example-fails", "example-rejected", "contradictory-requires", "vacuous-clause"}


def codes(text):
    report = audit_text(text, Options(verify=False, cache=False))
    assert report.problem is None, text
    assert not any("could not handle" in (found.reason or "") for found in report.declarations), text
    return {finding.code for finding in report.findings}


def test_the_whole_program_is_clean():
    assert codes(PROGRAM) == set()


def test_no_prefix_is_accused_of_failing():
    for end in range(len(PROGRAM)):
        assert not codes(PROGRAM[:end]) & ABOUT_CODE, PROGRAM[:end]


def test_a_name_that_does_not_resolve_is_no_ground_for_an_accusation():
    for word, (start, end) in tokens(PROGRAM):
        if word in ("s", "r", "k", "i", "None", "Some", "Has", "Head", "value", "int"):
            text = f"{PROGRAM[:start]}misspelt{PROGRAM[end:]}"
            assert not codes(text) & (ABOUT_CODE | {"tautological-postcondition", "hollow-predicate"}), text


@pytest.mark.parametrize("seed", range(3))
def test_mutations_break_nothing(seed):
    random, words = Random(seed), tokens(PROGRAM)
    for _ in range(40):
        start, end = random.choice(words).span
        codes(PROGRAM[:start] + random.choice(["", random.choice(words).text]) + PROGRAM[end:])
