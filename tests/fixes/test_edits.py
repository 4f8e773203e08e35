"""What the edits leave behind."""

import tomllib

import pytest

from dfyaudit.audit.editing import Document, analyse, assemble, fixes_at, settle, unsettled
from dfyaudit.fixes import applied, trust
from dfyaudit.verifier import Request, verify

WEAK = "method Twice(x: int) returns (y: int)\n\tensures y % 2 == 0 // even\n{\n\ty := 2 * x;\n}\n"
AXIOM = "module Laws {\n  lemma Big(n: int)\n    ensures n * n >= n\n}\n"
STORE = """class Box {
  // Stores a seven.
  method Put(a: array<int>, i: int) returns (was: int)
    requires 0 <= i < a.Length
    modifies a
    ensures a[i] == 7
    ensures was > 0 ==> was == old(a[i])
  {
    was, a[i] := a[i], 7;
  }
}
"""
GATED = "const N: int\nmethod Rest(x: int) returns (r: int) requires N > 0 ensures r == x % N { r := x % N; }\n"
CELLS = """class Cell { var n: int }
method Clear(cells: set<Cell>) modifies cells ensures forall c :: c in cells ==> c.n == 0 {
  forall c | c in cells { c.n := 0; }
}
"""


def titled(found, start):
    return next(text for title, text in found.items() if title.startswith(start))


def findings(text):
    document = Document("a.dfy", {"a.dfy": text})
    analysis = analyse(document)
    return [each.code for each in assemble(analysis, settle(document, unsettled(analysis, {})), None).findings]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_new_clause_keeps_margins_line_ends_and_comments(offers, newline):
    text = "/* é😀 */\n" + WEAK
    expected = text.replace("even\n", "even\n\tensures y == 2 * x\n")
    assert titled(offers(text.replace("\n", newline), "ensures"), "Add") == expected.replace("\n", newline)


def test_a_body_on_the_line_of_the_signature_moves_down(offers):
    after = titled(offers("method One() returns (y: int) { y := 1; }", "One"), "Add")
    assert after == "method One() returns (y: int)\n  ensures y == 1\n{ y := 1; }"


def test_an_extracted_predicate_brings_what_it_needs(offers):
    assert titled(offers(STORE, "ensures"), "Extract").startswith("""class Box {
  twostate predicate PutSpec(a: array<int>, i: int, was: int)
    requires 0 <= i < a.Length
    reads a
  {
    && a[i] == 7
    && (was > 0 ==> was == old(a[i]))
  }

  // Stores a seven.
  method Put(a: array<int>, i: int) returns (was: int)
    requires 0 <= i < a.Length
    modifies a
    ensures PutSpec(a, i, was)
  {
""")


def test_an_extracted_predicate_is_written_as_the_file_writes_its_own(offers):
    older = "function method One(): int { 1 }\n"
    assert titled(offers(WEAK, "ensures"), "Extract").startswith("ghost predicate TwiceSpec")
    assert titled(offers(older + WEAK, "ensures"), "Extract").startswith(older + "predicate TwiceSpec")


def test_dafny_verifies_what_was_extracted(offers, dafny4, tmp_path):
    path = str(tmp_path / "a.dfy")
    text = "".join(titled(offers(each, "ensures"), "Extract") for each in (STORE, WEAK, GATED, CELLS))
    outcomes = verify(dafny4, Request(texts={path: text}, roots=(path,))).outcomes
    assert outcomes == dict.fromkeys([*outcomes, "Box.PutSpec", "TwiceSpec", "RestSpec", "ClearSpec"], "correct")


@pytest.mark.parametrize(
    ("type", "claim"),
    [
        ("set<Cell>", "forall c <- all :: c.next.n > 0"),
        ("seq<seq<Cell>>", "forall row <- all :: forall c <- row :: c.n > 0"),
        ("array?<Cell>", "all != null && all.Length > 0 && all[0].n > 0"),
    ],
)
def test_nothing_is_extracted_whose_reads_cannot_be_listed(offers, type, claim):
    text = (
        f"class Cell {{ var n: int const next: Cell }} method M(all: {type}) returns (r: bool) ensures r <==> {claim}"
    )
    assert not any(title.startswith("Extract") for title in offers(text, "ensures"))


def test_comments_move_with_their_clauses(offers):
    text = "method Up(x: int) returns (y: int)\n  ensures y > x // more\n  ensures /* a */ y < x + 9 // not much\n{ }"
    assert titled(offers(text, "ensures"), "Extract") == (
        "ghost predicate UpSpec(x: int, y: int)\n{\n  && y > x // more\n  && y < x + 9 // not much\n}\n\n"
        "method Up(x: int) returns (y: int)\n  /* a */\n  ensures UpSpec(x, y)\n{ }"
    )


def test_clauses_that_share_a_line_go_with_it(offers):
    text = "method Up(x: int) returns (y: int)\n  ensures y > x\n  ensures y < 9 ensures y != 3\n{ }"
    assert titled(offers(text, "ensures"), "Extract").endswith("(y: int)\n  ensures UpSpec(x, y)\n{ }")


def test_a_comment_is_kept_though_another_repeats_it(offers):
    text = "method Up(x: int) returns (y: int)\n  ensures // so\n  y > x ensures y < 9 // so far\n  && y > 0\n{ }"
    assert titled(offers(text, "ensures"), "Extract").endswith("\n  // so\n  ensures UpSpec(x, y)\n{ }")


def test_a_clause_that_is_replaced_leaves_its_comments(offers):
    text = "predicate IsDigit(n: int) { 0 <= n < 10 }\nmethod Last(x: int) returns (y: int)\n  {}\n{ y := x % 10; }"
    found = offers(text.replace("{}", "ensures 0 <= y // Euclid\n    && y < 10"), "ensures")
    assert titled(found, "Replace") == text.replace("{}", "// Euclid\n  ensures IsDigit(y)")


def test_a_clause_with_an_attribute_stays(offers):
    text = "predicate IsEven(n: int) { n % 2 == 0 }\n" + WEAK.replace("ensures", 'ensures {:error "odd"}')
    found = offers(text, "ensures")
    assert "IsEven" in next(iter(found))
    assert all('{:error "odd"} y % 2 == 0' in after for after in found.values())


@pytest.mark.parametrize("kind", ["Record the body's result", "Record the witness"])
def test_a_recorded_example_is_one_that_the_body_meets(offers, kind):
    after = titled(offers(WEAK, "ensures"), kind)
    assert after.startswith("// @example Twice(")
    assert not {"bad-example", "example-fails", "example-rejected"} & set(findings(after))


def test_a_suspicious_formula_is_repaired(offers):
    text = "predicate Has(s: seq<int>) { exists i :: 0 <= i < |s| ==> s[i] == 0 }"
    assert titled(offers(text, "exists"), "Change") == text.replace("==>", "&&")


def test_an_allowed_finding_is_gone(offers):
    after = titled(offers(WEAK, "ensures"), "Allow unbound-ensures")
    assert "unbound-ensures" in set(findings(WEAK)) - set(findings(after))
    assert "Allow unbound-ensures here" not in offers(after, "ensures y")


def test_trusting_a_name_makes_the_settings_file(tmp_path):
    path, at = str(tmp_path / "a.dfy"), AXIOM.index("Big")
    (edit,) = fixes_at(path, {path: AXIOM}, at, at)[-1].edits
    assert edit.path == str(tmp_path / "dfyaudit.toml")
    (tmp_path / "dfyaudit.toml").write_text(applied("", [edit]))
    assert fixes_at(path, {path: AXIOM}, at, at) == []


@pytest.mark.parametrize(
    "settings", ["[rules]\r\n", "trusted = []", 'trusted = [\n  "A", # kept\n]\n', "# Ours.\n\ntime-limit = 5\n"]
)
def test_trust_keeps_the_other_settings(settings):
    before, after = tomllib.loads(settings), tomllib.loads(applied(settings, trust("B", "path", settings).edits))
    assert after == before | {"trusted": ["B", *before.get("trusted", [])]}


@pytest.mark.parametrize(("given", "kept"), [("(==)", ""), ("(==, !new)", "(!new)"), ("(0, ==)", "(0)")])
def test_an_extracted_predicate_asks_for_no_equality(offers, given, kept):
    text = f"method Same<T{given}>(x: T) returns (y: T) ensures y == x {{ y := x; }}"
    assert titled(offers(text, "ensures"), "Extract").startswith(f"ghost predicate SameSpec<T{kept}>(x: T, y: T)")
