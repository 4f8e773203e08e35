"""Corners of Dafny's semantics, in programs that verify: none may be said to fail."""

import pytest

from dfyaudit import Options, audit_text

PROGRAMS = {
    "a bound variable ranges over its own class only": """
        trait Shape extends object { }
        class Disc extends Shape { var size: int }
        class Square extends Shape { }
        method Grow() {
          var disc, square := new Disc, new Square;
          var shapes: set<Shape?> := {disc, square, null};
          forall d: Disc | d in shapes { d.size := 3; }
          assert forall d: Disc | d in shapes :: d == disc;
        }""",
    "the target of :- is fixed before the call": """
        datatype Maybe = No | Yes(n: int) {
          predicate IsFailure() { No? }
          function PropagateFailure(): Maybe { No }
          function Extract(): int requires Yes? { n }
        }
        method Fill() returns (m: Maybe) {
          var cells, at := new int[] [0, 0], 0;
          cells[at], at :- Yes(7), 1;
          assert cells[0] == 7;
          m := No;
        }""",
    "a surrogate can be a character": "method Lone() { var c := 0xDC00 as char; }",
    "a test may overwrite a result in a branch": """
        method One() returns (r: int) ensures r == 1 { r := 1; }
        method Test() { var r := One(); if r > 0 { r := 5; } assert r == 5; }""",
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_it_draws_no_accusation(name):
    report = audit_text(PROGRAMS[name], Options(verify=False))
    assert {finding.code for finding in report.findings} <= {"unbound-ensures", "missing-ensures"}
