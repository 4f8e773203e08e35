"""Which clauses are offered, and which never are."""

import threading

import pytest

from dfyaudit.audit import deadline, fixing
from dfyaudit.audit.editing import fixes_at

NEXT = "method Next(x: nat) returns (y: int)\n  ensures {}\n{{\n  y := x + 1;\n}}\n"
POSITIVE = "predicate IsPositive(n: int) { n > 0 }\n"
TOTAL = """
function Sum(s: seq<int>): int { if s == [] then 0 else Sum(s[..|s| - 1]) + s[|s| - 1] }
method Total(items: seq<int>) returns (r: int)
{
  r := 0;
  for i := 0 to |items| { r := r + items[i]; }
}
"""


def first(found):
    return next(iter(found))


@pytest.mark.parametrize("clause", ["y > 0", "1 <= y"])
def test_a_predicate_replaces_the_inline_clause_that_says_the_same(offers, clause):
    found = offers(POSITIVE + NEXT.format(clause), "ensures")
    assert found[first(found)] == POSITIVE + NEXT.format("IsPositive(y)")


def test_a_predicate_replaces_a_tautology(offers):
    assert POSITIVE + NEXT.format("IsPositive(y)") in offers(POSITIVE + NEXT.format("true"), "ensures").values()


def test_a_predicate_is_added_beside_a_stronger_clause(offers):
    assert first(offers(POSITIVE + NEXT.format("y == x + 1"), "ensures")) == "Add `ensures IsPositive(y)`"


def test_a_title_warns_of_a_loop(offers):
    assert first(offers(TOTAL, "Total")) == "Add `ensures r == Sum(items)` (Dafny may need a new invariant)"


def test_a_function_that_is_added_later_is_seen(offers):
    assert not any("IsPositive" in title for title in offers(NEXT.format("y > 0"), "ensures"))
    assert "IsPositive(y)" in first(offers(NEXT.format("y > 0") + POSITIVE, "ensures"))


@pytest.mark.parametrize(
    "predicate",
    [
        "predicate P(n: int) { n > 1 }",
        "predicate P(n: int) { true }",
        "predicate P(n: int) { n * n >= 0 }",
        "predicate P(n: int) requires n > 5 { n > 6 }",
    ],
)
def test_a_predicate_that_is_broken_hollow_or_undefined_is_not_offered(offers, predicate):
    assert not any("P(" in title for title in offers(f"{predicate}\n{NEXT.format('true')}", "ensures"))


def test_every_choice_of_the_body_counts(offers):
    text = POSITIVE + "method Pick(x: nat) returns (y: int) ensures true { if * { y := x + 1; } else { y := -1; } }"
    assert not any("`ensures IsPositive(y)`" in title for title in offers(text, "ensures"))


def test_without_a_body_only_what_follows_is_offered(offers):
    text = POSITIVE + "predicate IsBig(n: int) { n > 1 }\nmethod Get() returns (y: int)\n  ensures y > 0\n"
    found = offers(text, "ensures")
    assert first(found) == "Replace `ensures y > 0` with `ensures IsPositive(y)`"
    assert not any("IsBig" in title for title in found)


@pytest.mark.parametrize(
    ("method", "clause"),
    [
        ("(n: int) returns (b: bool) ensures b ==> n > 3 { b := !(n <= 3); }", "b"),
        (
            "(s: seq<int>) returns (r: seq<int>) ensures |r| == |s| {"
            " r := []; for i := 0 to |s| { r := [s[i]] + r; } }",
            "r[k] == s[|s| - 1 - k]",
        ),
        (
            "(s: seq<int>) returns (m: int) requires |s| > 0 ensures forall i :: 0 <= i < |s| ==> s[i] <= m {"
            " m := s[0]; for i := 0 to |s| { if s[i] > m { m := s[i]; } } }",
            "m in s",
        ),
        (
            "(a: array<int>, i: nat) requires i < a.Length modifies a ensures a[i] == 0 { a[i] := 0; }",
            "k != i ==> a[k] == old(a[k])",
        ),
    ],
)
def test_the_first_fix_closes_the_gap(offers, method, clause):
    found = offers(f"method M{method}", "ensures")
    assert clause in first(found)
    assert not any("witness" in title or "weak" in title for title in offers(found[first(found)], "ensures"))


def test_a_field_that_stays_is_said_to(offers):
    text = "class C { var a: int var b: int\n method Reset() modifies this ensures a == 0 { a := 0; } }"
    assert first(offers(text, "ensures")) == "Add `ensures b == old(b)`"


def test_a_guard_on_a_field_is_about_its_old_value(offers):
    text = (
        "class C { var n: nat\n method Tick() modifies this ensures old(n) >= 3 ==> n == old(n) {"
        " if n < 3 { n := n + 1; } } }"
    )
    assert first(offers(text, "ensures")) == "Add `ensures old(n < 3) <==> n == old(n) + 1`"


COUNT = "function Count(s: seq<int>): nat { if s == [] then 0 else Count(s[..|s| - 1]) + s[|s| - 1] % 2 }\n"
SQUARE = "function Square(n: int): int { n * n }\n"


@pytest.mark.parametrize(
    ("text", "clause"),
    [
        pytest.param(
            COUNT + "method M(s: seq<int>, n: int) returns (r: int) requires n == |s| { var c := 0;"
            " for i := 0 to n invariant c == Count(s[..i]) { c := c + s[i] % 2; } r := c / 2; }",
            "r == Count(s) / 2",
            id="a local stands for what its invariant says",
        ),
        pytest.param(
            SQUARE + "method Step(k: int) returns (r: int) ensures r == Square(k) + 1 { r := k * k + 1; }\n"
            "method M(x: int) returns (y: int) { y := Step(x + 2); }",
            "y == Square(x + 2) + 1",
            id="what a callee ensures",
        ),
        pytest.param(
            SQUARE + "function Power(n: int, e: nat): int { if e == 0 then 1 else n * Power(n, e - 1) }\n"
            "lemma Law(k: int) ensures Power(k, 2) == Square(k) {}\n"
            "method M(x: int) returns (y: int) { y := Power(x, 2) + 3; Law(x); }",
            "y == Square(x) + 3",
            id="a lemma gives another wording",
        ),
        pytest.param(
            SQUARE + "function Triple(n: int): int { 3 * n }\nmethod M(x: int) returns (y: int) { y := 3 * x * x; }",
            "y == Triple(Square(x))",
            id="one call as the argument of another",
        ),
        pytest.param(
            SQUARE + "method M(n: nat) returns (r: seq<int>) ensures |r| == n { r := seq(n, i => Square(i + 1)); }",
            "forall i :: 0 <= i < n ==> r[i] == Square(i + 1)",
            id="a sequence by its elements",
        ),
        pytest.param(
            "predicate IsCode(a: int, b: int) { a + b == 977 && a - b == 311 }\n"
            "method M(a: int, b: int) returns (r: bool) { if a + b == 977 && a == b + 311 { r := true; }"
            " else { r := false; } }",
            "r <==> IsCode(a, b)",
            id="a branch that only the solver reaches",
        ),
        pytest.param(
            "class C { ghost var Repr: set<object> var n: int\n"
            " ghost predicate Valid() reads this, Repr { this in Repr && n >= 0 }\n"
            " method M() requires Valid() modifies Repr { n := n + 1; } }",
            "Valid() && fresh(Repr - old(Repr))",
            id="an invariant with its footprint",
        ),
        pytest.param(
            SQUARE + "method M(s: string) returns (r: int) ensures |s| > 90 ==> r == 0 {"
            " if |s| > 90 { return 0; } r := Square(|s|) + 1; }",
            "|s| <= 90 ==> r == Square(|s|) + 1",
            id="a case that small inputs never leave",
        ),
        pytest.param(
            SQUARE + "method M(s: seq<int>) returns (r: int) requires |s| > 0 ensures r >= 0 { var at := 0;"
            " for i := 0 to |s| invariant 0 <= at < |s| { if s[i] < s[at] { at := i; } } r := Square(s[at]); }",
            "exists at :: 0 <= at < |s| && r == Square(s[at])",
            id="a local that decides the result",
        ),
        pytest.param(
            SQUARE + "method M(s: seq<int>) returns (r: int) { var any := false; r := 0; for i := 0 to |s|"
            " invariant any ==> forall k :: 0 <= k < i ==> Square(s[k]) < r {"
            " any := true; r := r + s[i] * s[i] + 1; } }",
            "forall k :: 0 <= k < |s| ==> Square(s[k]) < r",
            id="an invariant under a local flag",
        ),
        pytest.param(
            "function Twice(n: nat): nat { if n == 0 then 0 else Twice(n - 1) + 2 }\n"
            "function Doubled(n: nat): nat { if n == 0 then 0 else 2 + Doubled(n - 1) }\n"
            "method M(n: nat) returns (r: int) { r := 0; for i := 0 to n invariant r == Doubled(i) { r := r + 2; } }",
            "r == Doubled(n)",
            id="of two recursive functions, the one that the proof is about",
        ),
    ],
)
def test_the_first_fix_binds(offers, text, clause):
    assert f"`ensures {clause}`" in first(offers(text, "method M("))


HASH = "function {:extern} Hash(n: int): int\n"


@pytest.mark.parametrize(
    ("text", "clauses"),
    [
        pytest.param(
            HASH + "method M(a: array<int>) returns (b: array<int>) { b := new int[a.Length]; var i := 0;"
            " while i < a.Length invariant 0 <= i <= a.Length invariant b.Length == a.Length"
            " invariant forall k :: 0 <= k < i ==> b[k] == Hash(a[k]) { b[i] := Hash(a[i]); i := i + 1; } }",
            "b.Length == a.Length ensures forall k :: 0 <= k < a.Length ==> b[k] == Hash(a[k])",
            id="an invariant at the end of its loop",
        ),
        pytest.param(
            HASH + "method M(n: int) returns (r: int) ensures Hash(n) < 0 ==> r == 0 {"
            " var h := Hash(n); if h < 0 { return 0; } h := h + 1; r := h * 2; }",
            "Hash(n) >= 0 ==> r == (Hash(n) + 1) * 2",
            id="the path that the contract leaves out",
        ),
        pytest.param(
            "ghost predicate Exceeds(n: int, r: int) { forall k :: k * k * k < n ==> k < r }\n"
            "method M(n: nat) returns (r: int) { assume {:axiom} false; }",
            "Exceeds(n, r)",
            id="a predicate that was written for a stub",
        ),
    ],
)
def test_a_clause_that_cannot_be_tested_says_so(offers, text, clauses):
    assert first(offers(text, "method M(")) == f"Add `ensures {clauses}` (not tested)"


@pytest.mark.parametrize(
    "body",
    [
        "",
        "{ var c :| c > n; if Hash(c) > 0 { r := c; } else { r := 0; } }",
        "{ r := Hash(n); for i := 0 to 3 { r := r + 1; } }",
        "{ r := 0; for i := 0 to 3 invariant i > 0 ==> r == Hash(i) { r := Hash(i + 1); if r > n { break; } } }",
        "{ var a := new int[1]; a[0] := Hash(n); assert a[0] == Hash(n); a[0] := Hash(0) + 1; r := a[0]; }",
        "{ for i := 0 to 3 { if Hash(i) == n { return 0; } } r := Hash(n); }",
    ],
)
def test_nothing_untested_is_offered_that_reading_does_not_show(offers, body):
    text = f"{HASH}function Other(): int {{ Hash(0) }}\nmethod M(n: int) returns (r: int) {body}"
    assert not any("Hash" in title for title in offers(text, "method M("))


def test_an_untested_clause_is_never_preferred():
    text = HASH + "method M(n: int) returns (r: int) { r := Hash(n); }"
    fixes = fixes_at("a.dfy", {"a.dfy": text}, text.index("M("), text.index("M("))
    assert (fixes[0].title, fixes[0].preferred) == ("Add `ensures r == Hash(n)` (not tested)", False)


def test_the_predicate_that_nothing_uses_is_found_among_many(offers):
    others = "".join(
        f"predicate Above{n}(y: int) {{ y > -{n} }}\nmethod Get{n}() returns (y: int) ensures Above{n}(y)\n"
        for n in range(60)
    )
    assert "IsPositive(y)" in first(offers(POSITIVE + others + NEXT.format("true"), "Next"))


def test_runs_that_all_skip_the_loop_support_no_guess(offers):
    text = (
        "function Log(x: int): int\nmethod M(s: seq<int>) returns (r: seq<int>) {"
        " r := []; for i := 0 to |s| { r := r + [Log(s[i])]; } }"
    )
    assert not any("r == []" in title or "r == s" in title for title in offers(text, "method M("))


def test_the_offers_do_not_depend_on_whether_the_search_was_kept(offers, monkeypatch):
    text = TOTAL.replace("Total", "Kept")
    with_it = offers(text, "Kept")
    monkeypatch.setattr(fixing, "_advice", {})
    assert offers(text, "Kept") == with_it


def test_advice_that_does_not_end_is_stopped(offers, monkeypatch):
    def endless(*_):
        while True:
            deadline._deadlines[threading.get_ident()] = 0

    monkeypatch.setattr(fixing, "advise", endless)
    assert {title.split()[0] for title in offers(TOTAL.replace("Total", "Endless"), "Endless")} == {"Allow"}


def test_a_predicate_over_a_sequence_is_given_the_array_of_that_name(offers):
    text = """
predicate Counts(cells: seq<int>, size: int) { size == |cells| }
method Size(cells: array<int>) returns (size: int) { size := cells.Length; }
"""
    assert first(offers(text, "Size")) == "Add `ensures Counts(cells[..], size)`"


def test_what_the_invariant_proves_comes_before_a_function_that_says_the_same(offers):
    text = TOTAL.replace("|items| {", "|items| invariant r == Sum(items[..i]) {")
    spare = "function Rest(s: seq<int>, k: nat): int decreases |s| - k { if k < |s| then s[k] + Rest(s, k + 1) else 0 }"
    part = "function Part(s: seq<int>, k: nat, n: nat): int requires k <= n <= |s| { Sum(s[k..n]) }"
    assert "`ensures r == Sum(items)`" in first(offers(text + spare + part, "Total"))


def test_a_spare_predicate_is_tied_to_the_answer_that_no_run_gave(offers):
    text = """
function Hash(s: string): int { if s == [] then 7 else 31 * Hash(s[1..]) + s[0] as int }
predicate Opens(word: string) { |word| > 30 && Hash(word) % 1000003 == 99 }
method Door(s: string) returns (said: string) ensures said == "in" || said == "out" {
  var h := Hash(s);
  while h >= 1000003 invariant h % 1000003 == Hash(s) % 1000003 { h := h % 1000003; }
  if |s| > 30 && h == 99 { said := "in"; } else { said := "out"; }
}
"""
    assert 'said == "in" <==> Opens(s)' in first(offers(text, "Door"))


def test_two_conditions_that_an_answer_needs_are_tried_together(offers):
    text = """
predicate IsBit(n: int) { n == 0 || n == 1 }
method IsNumeral(s: seq<int>) returns (ok: bool) {
  if |s| == 0 { return false; }
  for i := 0 to |s| invariant forall j :: 0 <= j < i ==> IsBit(s[j]) {
    if !IsBit(s[i]) { return false; }
  }
  return true;
}
"""
    assert "`ensures ok <==> |s| != 0 && (forall" in first(offers(text, "IsNumeral"))


def test_what_is_known_of_an_array_is_known_of_the_sequence_returned(offers):
    text = """
function Clip(n: int): int { if n < 0 then 0 else n }
method Clipped(s: seq<int>) returns (r: seq<int>) ensures |r| == |s| {
  var cells := new int[|s|];
  for i := 0 to |s| invariant forall j :: 0 <= j < i ==> cells[j] == Clip(s[j] - 1) { cells[i] := Clip(s[i] - 1); }
  r := cells[..];
}
"""
    assert "r[j] == Clip(s[j] - 1)" in first(offers(text, "Clipped"))


@pytest.mark.parametrize(
    ("exports", "is_offered"),
    [
        ("export provides Next", False),
        ("export provides Next, IsPositive", True),
        ("export provides *", True),
        ("export provides IsPositive", True),
        ("export provides Next, IsPositive export Narrow provides Next", False),
        ("export provides IsPositive export Wide extends M provides Next", True),
    ],
)
def test_a_clause_names_only_what_is_exported_with_it(offers, exports, is_offered):
    found = offers(f"module M {{ {exports}\n{POSITIVE}{NEXT.format('true')} }}", "ensures")
    assert any("IsPositive" in title for title in found) == is_offered


@pytest.mark.parametrize(("exports", "is_offered"), [("Next", False), ("Next, Lib", True)])
def test_a_clause_names_only_imports_that_are_exported_with_it(offers, exports, is_offered):
    user = f"module M {{ import opened Lib export provides {exports} {NEXT.format('true')} }}"
    assert any("IsPositive" in title for title in offers(f"module Lib {{ {POSITIVE} }}{user}", "ensures")) == is_offered


@pytest.mark.parametrize(("how", "is_offered"), [("provides", False), ("reveals", True)])
def test_a_clause_does_not_look_into_a_type_that_importers_cannot(offers, how, is_offered):
    text = f"module M {{ export provides Make {how} Id type Id = int method Make() returns (id: Id) {{ id := 7; }} }}"
    assert any("id == 7" in title for title in offers(text, "Make(")) == is_offered


@pytest.mark.parametrize(
    ("method", "clause"),
    [
        ("(x: nat) returns (r: Id) { r := x + 1; }", None),
        ("(s: seq<Id>) returns (r: Id) requires |s| > 0 { r := s[0] + 1; }", None),
        ("(x: Id) returns (r: Id) { r := x; }", "r == x"),
        ("(x: Id) returns (r: Id) { r := x + x; }", "r == Double(x)"),
    ],
)
def test_a_sealed_value_is_only_passed_on_as_its_own_type(offers, method, clause):
    types = f"type Id = nat {POSITIVE} function Double(id: Id): Id {{ 2 * id }}"
    found = offers(f"module M {{ export provides * {types} method Make{method} }}", "Make(")
    assert next((title for title in found if "`ensures" in title), None) == (clause and f"Add `ensures {clause}`")


def test_an_anonymous_constructor_is_exported_with_its_class(offers):
    text = "module M { export reveals C class C { var n: int constructor (k: int) { n := k; } } }"
    assert not any("`ensures" in title for title in offers(text, "constructor"))
    assert "n == k" in first(offers(text.replace("reveals C", "reveals C provides C.n"), "constructor"))


@pytest.mark.parametrize(
    ("body", "never"),
    [
        pytest.param("var e: seq<int> := []; r := |e| + |s|;", "|[]|", id="a display without a type"),
        pytest.param("expect 0 <= i < |s|; r := s[i];", "s[i]", id="defined only where the body goes on"),
        pytest.param("var y := Hash(i); if i > 0 { var y := 7; r := y; } r := y;", "7", id="a shadowed local"),
        pytest.param("var y := Hash(i); { var y := Hash(0); print y; } r := y;", "Hash(0)", id="one in a block"),
    ],
)
def test_no_clause_is_one_that_dafny_would_reject(offers, body, never):
    found = offers(f"{HASH}method M(s: seq<int>, i: int) returns (r: int) {{ {body} }}", "method M(")
    assert not any(never in title for title in found if "`ensures" in title)


def test_a_quantifier_does_not_capture_what_a_local_stands_for(offers):
    text = f"{HASH}method M(i: int) returns (r: bool) {{ var k := i + 1; r := forall i | 0 <= i < 9 :: Hash(i) < k; }}"
    assert "forall i2 | 0 <= i2 < 9 :: Hash(i2) < i + 1" in first(offers(text, "method M("))


def test_a_clause_is_tried_where_its_own_predicate_turns(offers):
    text = "predicate IsSmall(n: int) { n < 70 }\nmethod M(x: int) returns (r: int) { r := x + 1; }"
    assert not any("IsSmall" in title for title in offers(text, "method M("))


@pytest.mark.parametrize(
    ("method", "clause"),
    [
        ("(n: nat) returns (a: array<int>) { a := new int[n](i => i * i); }", "< a.Length ==> a[i] == i * i"),
        ("(n: int) returns (r: int) { var (a, b) := (n, 3); r := a * b; }", "`ensures r == n * 3`"),
        ("(n: int) returns (r: int, ok: bool) { if n == 0 { return 0, false; } return 9 / n, true; }", "==> ok "),
    ],
)
def test_a_clause_from_the_body_reads_plainly(offers, method, clause):
    assert clause in first(offers(f"method M{method}", "method M("))


def test_a_clause_is_tried_on_longer_inputs_too(offers):
    text = """
predicate IsShort(s: seq<int>, r: int) { r < |s| || r + 1 < |[r, r, r, r, r, r, r]| }
method M(s: seq<int>) returns (r: int) { r := |s|; }
"""
    assert not any("IsShort(s, r)" in title for title in offers(text, "method M("))
