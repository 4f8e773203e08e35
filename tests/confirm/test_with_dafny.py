"""True accusations are confirmed and false ones are not, by the real Dafny. One run takes many declarations."""

import re
from itertools import count

import pytest

from dfyaudit.confirm import arguments, hear
from dfyaudit.confirm.claims import claim_of
from dfyaudit.evaluate.values import State
from dfyaudit.program import Source, link
from dfyaudit.rules.judgement import Note, Place
from dfyaudit.search.study import Study, Trial
from dfyaudit.syntax import parse
from dfyaudit.syntax.tree import Span
from dfyaudit.verifier import Request, verify

pytestmark = pytest.mark.usefixtures("dafny4")

CLAUSES = """
    predicate Fine(n: int) { n < 0 || n >= 0 }
    predicate Even(n: int) { n % 2 == 0 }
    opaque predicate Hidden(n: int) { n == n }

    // tautological-postcondition
    method Count(s: seq<int>) returns (n: nat) ensures n >= 0 { n := |s|; }

    // tautological-postcondition
    method Look(a: array<int>) returns (n: int) ensures a[..] == old(a[..]) { n := a.Length; }

    // tautological-postcondition
    opaque function Twice(n: int): int ensures Twice(n) == Twice(n) { 2 * n }

    // tautological-postcondition
    method Pair(s: seq<int>) returns (r: seq<int>) ensures r == s + s
      ensures forall k | 0 <= k < |s| :: r[k] <= r[k] + 1 { r := s + s; }

    // hollow-predicate
    method Grow(n: int) returns (r: int) ensures Fine(r) { r := n + 1; }

    // ineffective-binding
    method Double(n: int) returns (r: int) ensures Even(r) || true { r := 2 * n; }

    // vacuous-clause
    method Sign(n: nat) returns (r: int) ensures n < 0 ==> r == 1 { r := n; }

    // contradictory-requires
    method Never(n: int) returns (r: int) requires n < n ensures r == 1 { r := 2; }

    // contradictory-requires
    method Head(s: seq<int>) returns (r: int) requires forall k :: 0 <= k < |s| && s[k] > 0 ensures r == 1 { r := 2; }

    // infeasible-contract
    method {:extern} Below(n: nat) returns (r: nat) ensures r < n

    trait Sized {
      // tautological-postcondition
      method Size() returns (n: nat) ensures n >= 0
    }

    class Unit extends Sized {
      // tautological-postcondition
      method Size() returns (n: nat) ensures n >= 0 { n := 1; }
    }
"""

WITNESSES = """
    function Total(s: seq<int>): int { if s == [] then 0 else s[0] + Total(s[1..]) }
    datatype Tree = Leaf | Fork(left: Tree, key: int, right: Tree)
    function Keys(t: Tree): set<int> { match t case Leaf => {} case Fork(l, k, r) => Keys(l) + {k} + Keys(r) }

    // trivial-implementation
    method Evens(s: seq<int>) returns (r: seq<int>) ensures forall x :: x in r ==> x % 2 == 0 { r := [2 * |s|]; }

    // weak-postcondition
    method Negate(s: seq<int>) returns (r: seq<int>) requires |s| > 2 ensures |r| == |s| && Total(r) == -Total(s)
    { r := seq(|s|, i requires 0 <= i < |s| => -s[i]); }

    // weak-postcondition
    method Swap<T>(a: array<T>) requires a.Length > 1 modifies a ensures a[0] == old(a[1])
    { a[0], a[1] := a[1], a[0]; }

    // weak-postcondition
    method Copy(a: array<int>) returns (b: array<int>) ensures fresh(b) && b.Length == a.Length
    { b := new int[a.Length](i reads a requires 0 <= i < a.Length => a[i]); }

    // weak-postcondition
    method Add(t: Tree, k: int) returns (u: Tree) ensures Keys(u) >= Keys(t) + {k} { u := Fork(t, k, Leaf); }

    // failing-input
    method Larger(a: int, b: int) returns (m: int) ensures m == if a < b then b else a { m := a; }

    // @example Half(3) == 1
    // example-rejected
    method Half(n: int) returns (h: int) requires n % 2 == 0 ensures 2 * h == n { h := n / 2; }

    // @example Cube(2) == 8
    // example-fails
    function Cube(n: int): int { n * n }

    class Tally {
      var hits: nat
      var log: seq<int>

      // weak-postcondition
      constructor (first: int) ensures hits == 1 { hits, log := 1, [first]; }

      // weak-postcondition
      method Hit(n: int) modifies this ensures hits == old(hits) + 1 { hits, log := hits + 1, log + [n]; }
    }
"""


@pytest.mark.parametrize("text", [CLAUSES, WITNESSES], ids=["clauses", "witnesses"])
def test_the_finding_named_above_each_declaration_is_confirmed(check, text):
    lines = text.split("\n")
    expected = {(n + 1, found[1]) for n, line in enumerate(lines, 1) if (found := re.search(r"// (\w+-\w+)$", line))}
    report = check(text)
    starts = {declaration.name: declaration.line for declaration in report.declarations}
    assert {(starts[found.declaration], found.code) for found in report.findings if found.confirmed} == expected


def test_a_predicate_is_confirmed_hollow_in_the_file_that_defines_it(check, tmp_path):
    (tmp_path / "spec.dfy").write_text("module Spec { opaque predicate Fine(n: int) { n == n } }")
    text = 'include "spec.dfy"\r\nmethod Grow(n: int) returns (r: int) ensures Spec.Fine(r) { r := n + 1; } // é'
    report = check(text, keep_confirmations=tmp_path / "kept")
    assert [(found.code, found.confirmed) for found in report.findings] == [("hollow-predicate", True)]
    assert sorted(path.name for path in (tmp_path / "kept").rglob("*.dfy")) == ["main.dfy", "spec.dfy"]


FALSE_ACCUSATIONS = """
    type Odd = n: int | n % 2 == 1 witness 1
    function Wrong(n: int): int ensures Wrong(n) > 0 { n }
    function {:axiom} Believed(n: int): int ensures Believed(n) > 0
    function Endless(n: int): int { if n > 0 then Endless(n) + 1 else 0 }
    lemma {:axiom} Anything() ensures false

    method Next(n: int) returns (r: int) requires n >= 0 ensures r > n
    method NextOdd(n: Odd) returns (r: int) ensures r > n
    method Clear(a: array<int>) modifies a ensures a[..] == old(a[..])
    method Make() returns (a: array<int>) ensures !fresh(a)
    method OnWrong() returns (r: int) ensures Wrong(r) > 0
    method OnBelieved() returns (r: int) ensures Believed(r) > 0
    method OnEndless() returns (r: int) ensures Endless(r) == 0
    method OnLemma() returns (r: int) ensures (Anything(); r == 0)
    method Implied() returns (r: seq<int>) ensures r == [1] ensures r[0] == 1
    method Absurd(n: int) returns (r: int) requires n < n ensures r == 0
    module {:verify false} Unchecked { method Zero() returns (r: int) ensures r == 0 }
"""


def test_false_accusations_are_not_confirmed(dafny4):
    routines = link([Source("main.dfy", parse(FALSE_ACCUSATIONS))]).declarations
    names = (f"Confirm{number}" for number in count())

    def at(name, given, result):
        routine = routines[name]
        trial = Trial(Study(routine), State({routine.parameters[0]: given}))
        return trial, State({routine.outs[0]: result}), next(names)

    real = (
        "Next",
        "Clear",
        "Make",
        "Implied",
        "OnWrong",
        "OnBelieved",
        "OnEndless",
        "OnLemma",
        "Absurd",
        "Unchecked.Zero",
    )
    made = {name: arguments.always(routines[name], routines[name].ensures[-1], next(names)) for name in real} | {
        "a true witness": arguments.accepts(*at("Next", 1, 5)),
        "a rejected result": arguments.accepts(*at("Next", 1, 0)),
        "an accepted result": arguments.rejects(*at("Next", 1, 5)),
        "an illegal input": arguments.accepts(*at("Next", -1, 5)),
        "an ill-typed input": arguments.accepts(*at("NextOdd", 2, 5)),
        "a satisfiable requires": arguments.is_contradictory(routines["Next"], next(names)),
    }
    claims = [claim_of(Note("test", "info", label, Place("", Span(0, 0))), [each]) for label, each in made.items()]
    hearing = hear(
        [claim for claim in claims if claim],
        {"main.dfy": FALSE_ACCUSATIONS},
        lambda texts, roots, only: verify(dafny4, Request(texts=texts, roots=roots, only=only)),
    )
    assert {claim.note.message: said for claim, said in hearing.verdicts.items() if said is not None} == {
        "a true witness": True,
        "a rejected result": False,
        "an accepted result": False,
        "an illegal input": False,
    }
