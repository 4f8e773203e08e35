"""Which clauses are offered, and which never are."""

import pytest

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
