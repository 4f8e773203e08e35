import pytest

from dfyaudit.syntax import parse
from dfyaudit.syntax.outline import flatten

SHAPES = {
    "method M<T(==, !new)>(ghost x: T := d) returns (y: int)": (
        "RoutineDecl(method [TypeParameter(T [== !new])] [Formal(x T d ghost)] [Formal(y int)] M)"
    ),
    "function method F(): (r: int) { 1 }": "RoutineDecl(function [Formal(r int)] 1 F method)",
    "function F(): (int, T) -> (T)": "RoutineDecl(function [Formal(ArrowType([int T] -> T))] F)",
    "function F(): ((A, B)) ~> C": "RoutineDecl(function [Formal(ArrowType([TupleType([A B])] ~> C))] F)",
    "predicate P() { p } by method { }": "RoutineDecl(predicate p Block() P)",
    "static least predicate P[nat]()": "RoutineDecl(predicate P least+static)",
    "colemma L()": "RoutineDecl(lemma L greatest)",
    "constructor ()": "RoutineDecl(constructor _ctor)",
    "lemma L() requires A: x reads y requires f(x); ensures var z := 1; z": (
        "RoutineDecl(lemma [Clause(requires [x] A) Clause(reads [y]) Clause(requires [Call(f [x])])"
        " Clause(ensures [Let([z] := [1] z)])] L)"
    ),
    "iterator I() yields (x: T) yield ensures p": "RoutineDecl(iterator [Formal(x T)] [Clause(yield ensures [p])] I)",
    "@Verify(false) @Axiom\nlemma {: opaque} {:type} L()": (
        "RoutineDecl(lemma L [Attribute(Verify [False] True) Attribute(Axiom True) Attribute(opaque) Attribute(type)])"
    ),
    "ghost var a: A, b: B;": "FieldDecl([Binder(a A) Binder(b B)] a ghost)",
    "const c: T := old @L(x)": "ConstDecl(T Builtin(old [x] L) c)",
    "datatype D<+T> = | A | ghost B(T, n: nat := 0)": (
        "TypeDecl(datatype [TypeParameter(T)] [ConstructorDecl(A)"
        " ConstructorDecl(B [Formal(T) Formal(n nat 0)] True)] D)"
    ),
    "type S = x: int | x in {1} ghost witness 1": (
        "TypeDecl(type int Binder(x int) Binary(in x Display(set [1])) 1 S)"
    ),
    "newtype N = int witness * { }": "TypeDecl(newtype int Wildcard() N)",
    "type T(0)": "TypeDecl(type T)",
    "class C extends A, B { }": "TypeDecl(class [A B] C)",
    "trait T ... { }": "TypeDecl(trait True T)",
    "abstract module A.B refines C.D { }": "ModuleDecl(C.D A.B abstract)",
    "import opened A.B`{X, Y}": "ImportDecl(A.B [X Y] B opened)",
    "import X : A": "ImportDecl(A True X)",
    "export E extends F provides a, T.b, reveals *": "ExportDecl([a T.b] [*] [F] E)",
}


@pytest.mark.parametrize(("text", "expected"), SHAPES.items())
def test_shape(text, expected, shape):
    outline = parse(text)
    assert outline.problems == ()
    assert [shape(entry.decl) for entry in outline.entries] == [expected]


def test_refined_parameters_differ_from_none():
    refined, empty = parse("method M... method N()").entries
    assert (refined.decl.parameters, empty.decl.parameters) == (None, ())


PROGRAM = """\
include "dir\\new.dfy"
module Shop { // 😀 method }
  class Till {
    var cash: int  ghost var log: seq<char>
    @Pure static method Ring(/* { */ n: int) returns (s: string)
      ensures s != "method }"; // why
    { s := ['}']; } // done
    var open: bool
  }
  newtype Coin = c | c in {1, 2} { const zero := 0 }
}
"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("mark", ["", "\ufeff", "\f"])
def test_everything_is_where_the_outline_says(mark, line_end):
    text = mark + PROGRAM.replace("\n", line_end)
    outline = parse(text)
    entries = list(flatten(outline.entries))
    shop, till, _, log, ring, _, coin, _ = entries
    assert outline.problems == ()
    assert [(item.path, item.span.of(text)) for item in outline.includes] == [("dir\\new.dfy", PROGRAM.split("\n")[0])]
    assert [comment.span.of(text) for comment in outline.comments] == ["// 😀 method }", "// why", "// done"]
    assert [entry.decl.name for entry in till.members] == ["cash", "log", "Ring", "open"]
    for entry in entries:
        assert text.startswith(entry.text, entry.offset)
        assert entry.decl.span == (0, len(entry.text))
        assert entry.decl.name_span.of(entry.text) == entry.decl.name
    assert (shop.text, shop.end) == ("module Shop", len(text.rstrip()))
    assert (coin.text, log.text) == ("newtype Coin = c | c in {1, 2}", "ghost var log: seq<char>")
    assert ring.text.startswith("@Pure") and ring.text.endswith("; }")
    assert ring.decl.signature_span.of(ring.text) == "static method Ring(/* { */ n: int) returns (s: string)"
    assert ring.decl.clauses[0].span.of(ring.text) == 'ensures s != "method }";'
    assert ring.words == {"Pure", "Ring", "n", "int", "s", "string"}


def test_an_edit_leaves_the_other_declarations_as_they_were():
    before = parse("method A() {}\nmethod B() {}\nmethod C() {}").entries
    after = parse("// new\nmethod A() {}\n// also new\nmethod B() { return; }\nmethod C() {}").entries
    assert [old.decl is new.decl for old, new in zip(before, after, strict=True)] == [True, False, True]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("#if X\nconst a\n#elsif ! Y\nconst b\n#else\nconst c\n#endif", "b"),
        ("#if !X\nconst a\n  #if Y\nconst b\n  #else\nconst c\n  #endif\n#endif\nconst d", "acd"),
        ("#if X\r\n/* '\r\n#if !Y\r\nconst a\r\n#else\r\nconst b\r\n#endif\r\n#else\r\nconst c\r\n#endif\r\n", "c"),
        ("const a /* /* */ const b */ const c /* const d", "ac"),
    ],
)
def test_what_is_not_code(text, names):
    outline = parse(text)
    assert outline.problems == ()
    assert [text[entry.offset : entry.end] for entry in outline.entries] == [f"const {name}" for name in names]
