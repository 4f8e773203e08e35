import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dfyaudit.syntax import parse, tokens, tree
from dfyaudit.syntax.outline import flatten

FILE = """\
method First() {}
<top>
module Outer {
  import opened Other
  <module>
  class Box {
    var size: nat
    <member>
    ghost var log: seq<int>
    method Keep() { size := 0; }
    <last>
  }
  const limit := 3
}
function Last(): int { 1 }
"""
NAMES = {"First", "Outer", "Outer.Other", "Outer.limit", "Last", "Outer.Box"}
NAMES |= {"Outer.Box.size", "Outer.Box.log", "Outer.Box.Keep"}

METHOD = """\
method {:test} New(a: array<int>) returns (s: string)
  requires var n := a.Length; n in {1, 2}
  ensures |s| > 0
{
  var c: char := '{';
  if a[0] > 0 {
    s := "one {";
  }
}"""
CLASS = """\
class New<T> extends Base {
  var x: int
  method Inner() { }
}"""


def names(entries, prefix=""):
    for entry in entries:
        yield prefix + entry.decl.name
        yield from names(entry.members, f"{prefix}{entry.decl.name}.")


def typed_at(place, text):
    lines = []
    for line in FILE.splitlines():
        if line.strip() == f"<{place}>":
            lines += [line[: line.index("<")] + new for new in text.split("\n")]
        elif not line.strip().startswith("<"):
            lines.append(line)
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("place", "declaration"),
    [
        *((place, METHOD) for place in ("top", "module", "member", "last")),
        *((place, "function New(x: int): set<int> { {x} }") for place in ("top", "member", "last")),
        *((place, "var news: map<int, bool>") for place in ("member", "last")),
        *((place, CLASS) for place in ("top", "module")),
        ("module", "datatype New = A(x: int) | B { const c := 1 }"),
        ("module", "module New {\n  const c := 1\n}"),
    ],
)
def test_typing_a_declaration_never_disturbs_the_others(place, declaration):
    for length in range(len(declaration) + 1):
        typed = declaration[:length]
        outline = parse(typed_at(place, typed))
        assert set(names(outline.entries)) >= NAMES, typed
        assert len(outline.problems) <= 2, typed
    assert outline.problems == ()


@pytest.mark.parametrize(
    ("text", "message", "culprit", "lost"),
    [
        ("method M() {\n  x := 1;", "this `{` is never closed", "{", "M"),
        ("method M() { x := 1 }", "expected `;`, but found `}`", "}", "M"),
        ("method M() { x = 1; }", "`=` is not an operator; write `:=`", "=", "M"),
        ("method M() { var type := 1; }", "expected a name, but `type` is a keyword", "type", "M"),
        ("ghost function {:a} F(x) { 1 }", "expected `:`, but found `)`", ")", "F"),
        ("function F() { 1 }", "expected `:`, but found `{`", "{", "F"),
        ("lemma L()\n  ensures", "expected an expression after `ensures`", "ensures", "L"),
        ("lemma L()\n  ensu\n{ }", "`ensu` cannot continue this declaration", "ensu", "L"),
        ("lemma L()\nensu\n{ }", "`ensu` cannot continue this declaration", "ensu", "L"),
        ("constructor (x: )", "expected a type, but found `)`", ")", "_ctor"),
        ("method ()", "this method needs a name", "method", None),
        ("class C", "expected `{` and the members of `C`", "C", "C"),
        ("class C<T {\n  method M()\n}", "expected `>` or `(`, but found `{`", "{", "C"),
        ("}", "this `}` closes nothing", "}", None),
        ("#endif", "this `#endif` has no `#if` to belong to", "#endif", None),
        ("#if X", "this `#if` has no `#endif`", "#if", None),
    ],
)
def test_one_error_gives_one_message(text, message, culprit, lost):
    outline = parse(text)
    assert [(found.message, found.span.of(text), found.lost) for found in outline.problems] == [
        (message, culprit, lost)
    ]
    assert outline.entries == ()


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("class C {\n  method A() {}\nmethod B() {}", ["C", "C.A", "B"]),
        ("module M {\nmethod A() { if {\nmethod B() {}\n}\nconst c", ["M", "M.B", "c"]),
        ("class C { method A( } const c", ["C", "c"]),
        ("class C {\n  method A() {\n    if p\n    }\n  }\n  method B()\n}", ["C", "C.B"]),
        ("class C {\n  lemma axiom} A()\n  var {:extern} x: int\n}", ["C", "C.x"]),
        ("method A() {}\n```", ["A"]),
    ],
)
def test_what_survives(text, kept):
    outline = parse(text)
    assert (list(names(outline.entries)), len(outline.problems)) == (kept, 1)


SAMPLE = typed_at("member", METHOD)
SCRAPS = sorted({token.text for token in tokens(SAMPLE)} | {*"\"'`@\\\0é\r\n", "/*", "//", '@"', "\n#if X\n", "..."})


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.tuples(st.integers(0, len(SAMPLE)), st.integers(0, 12), st.sampled_from(SCRAPS)), max_size=5))
def test_any_damage_gives_a_consistent_outline(edits):
    text = SAMPLE
    for start, removed, inserted in edits:
        text = text[:start] + inserted + text[start + removed :]
    outline = parse(text)
    assert all(0 <= problem.span.start <= problem.span.end <= len(text) for problem in outline.problems)
    for entry in flatten(outline.entries):
        assert text.startswith(entry.text, entry.offset)
        assert entry.decl.span == (0, len(entry.text))
        for node in tree.walk(entry.decl):
            assert all(
                node.span.start <= part.span.start < part.span.end <= node.span.end for part in tree.children(node)
            )
