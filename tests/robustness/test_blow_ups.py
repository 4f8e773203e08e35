"""Correct programs that would take for ever, or all memory, if they were taken at their word."""

import pytest

NEIGHBOUR = "method Neighbour(x: int) returns (r: int) ensures r == x { r := x; }"
TREES = """
datatype Tree = Leaf | Node(left: Tree, right: Tree)
function Full(n: nat): Tree { if n == 0 then Leaf else var t := Full(n - 1); Node(t, t) }
function Twin(n: nat): Tree { if n == 0 then Leaf else var t := Twin(n - 1); Node(t, t) }
"""


def method(body="r := x;", ensures="r >= x", *, x="int", r=None, requires="true", before=""):
    return f"{before}\nmethod M(x: {x}) returns (r: {r or x}) requires {requires} ensures {ensures} {{ {body} }}"


def times(count, pattern, between=" "):
    """`#` counts from 0, and `$` from 1."""
    return between.join(pattern.replace("#", str(n)).replace("$", str(n + 1)) for n in range(count))


WIDE = "type W0 = int " + times(4, f"datatype W$ = K$({', '.join(['W#'] * 150)})")
NINES = "9" * 1990

PROGRAMS = {
    "endless loop": method("r := x; while true { r := r + 1; }"),
    "endless method": method("r := M(x + 1); r := M(r);"),
    "branching function": method("r := F(x);", "r == F(x)", before="function F(x: int): int { F(x + 1) + F(x + 2) }"),
    "doubling lambdas": method("var f := (y: int) => 0; for i := 0 to 99 { f := y => f(y) + f(y); } r := x + f(x);"),
    "shared trees compared": method("r := if Full(80) == Twin(80) then x else x + 1;", before=TREES),
    "shared trees hashed": method("r := x + |{Full(80), Twin(79)}|;", before=TREES),
    "shared trees printed": method("r := Full(80);", "r.Node?", r="Tree", before=TREES),
    "shared tuples": method(f"var t0 := x; {times(40, 'var t$ := (t#, t#);')} r := x + |{{t40}}|;"),
    "shared sequences": method(f"var t0 := x; {times(8, 'var t$ := seq(100, _ => t#);')} r := x + |{{t8}}|;"),
    "doubling vars": method(ensures=f"forall v0: int :: {times(60, 'var v$ := v# + v#;')} 0 <= v60 < 5 ==> r >= x"),
    "doubling predicates": method(
        ensures="P60(r, x)",
        before="predicate P0(a: int, b: int) { a >= b } "
        + times(60, "predicate P$(a: int, b: int) { P#(a, b) && P#(a + 1, b) }"),
    ),
    "doubling constants": method(ensures="r + c60 >= x", before="const c0 := 1 " + times(60, "const c$ := c# + c#")),
    "doubling types": method(ensures="r == x", x="T60", before="type T0 = int " + times(60, "type T$ = (T#, T#)")),
    "doubling slices": method(ensures=f"|r{'[0..]' * 60}| >= |x|", x="seq<int>"),
    "doubling chains": method(ensures=f"{'true == (' * 40}r >= x{') == true' * 40}"),
    "doubling defaults": method(
        ensures=f"r >= x + {'F(' * 50}0{')' * 50}", before="function F(a: int, b: int := a + a): int { a + b }"
    ),
    "wide input": method(ensures="r.K4?", x="W4", before=WIDE),
    "wide default": method("", "r.K4?", r="W4", before=WIDE),
    "long conjunction": method(ensures=times(300, "r > x - $", " && ")),
    "long comparison": method(ensures="x <= " + times(300, "r + #", " < ")),
    "long disjointness": method("r := {};", times(500, "r", " !! "), x="set<int>"),
    "long else if": method(times(1000, "if x == # { r := x + #; } else") + " { r := x; }"),
    "deep parentheses": method(ensures="(" * 1900 + "r >= x" + ")" * 1900),
    "many preconditions": method(requires=times(1000, "x != #", " requires ")),
    "many constructors": method(ensures="r.K0? == x.K0?", x="D", before="datatype D = " + times(300, "K#", " | ")),
    "many outs": f"method M() returns ({times(150, 'r#: int', ', ')}) {times(150, 'ensures r# >= 0')}",
    "huge array": method("var a := new int[100000000000]; r := x;"),
    "huge empty array": method("r := new int[100000000000, 0];", "r.Length1 == 0", r="array2<int>"),
    "many dimensions": method("r := 0;", "r <= x.Length0", x="array40<int>", r="int"),
    "many dimensions in a model": method("r := x.Length0;", "x.Length0 <= r", x="array300<int>", r="int"),
    "huge input": method("r := 0;", "r <= |x|", x="seq<int>", r="int", requires="|x| > 100000000000"),
    "huge sequence": method("r := seq(1000000000000, i => i);", "|r| > 0", r="seq<int>"),
    "huge range": method(ensures="forall i | 0 <= i < 1000000000000000000000000 :: r + i >= x"),
    "huge count": method("r := multiset{}[x := 1000000000000000000000000];", "x in r", r="multiset<int>"),
    "long string": method(f'r := "{"a" * 50_000}";', "|r| > 3", r="string"),
    "wide bit-vector": method("r := !x * x;", "r * r / (x | 1) <= r * r", x="bv9999"),
    "wider bit-vector": method("r := !x;", "r != x", x="bv100000000000"),
    "long literals": method(f"r := x + {NINES} * {NINES} * {NINES};"),
    "squaring": method("r := x + 2; for i := 0 to 100 { r := r * r + 1; }"),
    "squaring in a clause": method(ensures=f"var v0 := 3; {times(60, 'var v$ := v# * v#;')} r < x + v60"),
    "growing fraction": method("r := 2.0; for i := 0 to 500 { r := r + 1.0 / r; }", "r > 0.0", r="real"),
    "growing set": method("r := {0}; for i := 0 to 99 { r := r + set a | a in r :: a + |r|; }", "0 in r", r="set<int>"),
    "power set": method("r := set s | s <= (set i | 0 <= i < 60);", "{} in r", r="set<set<int>>"),
    "three cubes": method(requires="exists y, z :: x * x * x + y * y * y + z * z * z == 33"),
    "matching loop": method(
        requires="forall a, b :: G(G(a, b), b) < G(G(a, a), G(a, b))", before="function G(a: int, b: int): int"
    ),
    "cyclic declarations": method(x="A", r="int", before="type A = B type B = A const c := d const d := c"),
}


@pytest.fixture(scope="module")
def reports(tmp_path_factory, check):
    folder = tmp_path_factory.mktemp("programs")
    for name, text in PROGRAMS.items():
        (folder / f"{name}.dfy").write_text(f"{text}\n{NEIGHBOUR}\n")
    return check(folder)


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_budget_ends_it_and_nothing_else_suffers(reports, name):
    report = reports[f"{name}.dfy"]
    *_, subject, neighbour = report["declarations"]
    assert (subject["name"], neighbour["captured"]) == ("M", "pinned")
    assert "could not handle" not in (subject["reason"] or "")
    assert not {"failing-input", "not-audited", "syntax-error"} & {finding["code"] for finding in report["findings"]}
    assert all(len(finding["message"]) < 10_000 for finding in report["findings"])
