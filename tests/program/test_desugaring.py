import pytest

from dfyaudit.program.statements import For, Jump, Loop
from program.programs import declarations, parts, spelled, unknowns

PRELUDE = """
datatype Try = Ok(value: int) | No {
  predicate IsFailure() function PropagateFailure(): Try function Extract(): int
}
const Zero := 0
lemma Fact()
method Pair() returns (a: int, b: int)
class Cell { constructor (n: int) constructor Blank() }
"""


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("0 <= i < 3", "&&(<=(0, i), <(i, 3))"),
        ("true <== false", "==>(False, True)"),
        ("i !in s", "!(in(i, s))"),
        ("s[i..]", "slice(s, i, size(s))"),
        ("a[..i]", "slice(elements(a), 0, i)"),
        ("s[1:i:]", "display(slice(s, 0, 1), slice(s, 1, +(1, i)), slice(s, +(1, i), size(s)))"),
        ("a.Length", "Length(a, 0)"),
        ("(i, 2).(0 := 7)", "display(7, component(display(i, 2), 1))"),
        ("forall x <- s | x > 0 :: true", "Quantifier(&&(in(x, s), >(x, 0)), True)"),
        ("set x | x in s", "Comprehension(in(x, s), x)"),
        ("Fact(); assert i > 0; i", "Guarded(>(i, 0), i)"),
        ("if x :| x > i then x else 0", "If(Quantifier(>(x, i)), LetSuchThat(>(x, i), x), 0)"),
        ("match i case Zero => 1 case n => n", "Match(i, Case(Equals(Zero()), 1), Case(Bind(n), n))"),
        (
            "match t case No => 1 case Ok(1 | 2) => 2",
            "Match(t, Case(Shape(), 1), Case(Shape(Either(Equals(1), Equals(2))), 2))",
        ),
        (
            "var x :- t; Ok(x)",
            "Let(Bind(outcome#), t, If(Try.IsFailure(outcome#), Try.PropagateFailure(outcome#), "
            "Let(Bind(x), Try.Extract(outcome#), Try.Ok(x))))",
        ),
    ],
)
def test_expression(expression, expected):
    text = f"method M(i: int, s: seq<int>, a: array<int>, t: Try) {{ var it := ({expression}); }}"
    assert spelled(declarations(PRELUDE + text)["M"].body.statements[0].values[0]) == expected


def method(body):
    return declarations(f"{PRELUDE} method M(i: int, a: array<int>, t: Try) returns (r: Try) {{ {body} }}")["M"]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("return t;", "Assign(r, t), Return()"),
        ("var x: int;", "Assign(x, Havoc())"),
        ("var x, y := Pair();", "Invoke(x, y)"),
        ("var (x, y) := (1, 2);", "Destructure(Shape(Bind(x), Bind(y)), display(1, 2))"),
        ("var c := new Cell(i); c := new Cell.Blank();", "Assign(c, NewObject(i)), Assign(c, NewObject())"),
        ("var b := new int[] [4];", "Assign(b, NewArray(1, 4))"),
        ("print i; calc { i; { Fact(); } i; } forall x: int ensures true { Fact(); } reveal Zero;", ""),
        ("forall k | k < i { if k > 0 { a[k] := 0; } }", "Forall(&&(<(k, i), >(k, 0)), index(a, k), 0)"),
        (
            "var x :- expect t;",
            "Assign(outcome#, t), Assign(failed#, Try.IsFailure(outcome#)), Check(!(failed#)), "
            "Assign(x, Try.Extract(outcome#))",
        ),
        (
            "var x :- t;",
            "Assign(outcome#, t), Assign(failed#, Try.IsFailure(outcome#)), "
            "Branch(Arm(failed#, Block(Assign(r, Try.PropagateFailure(outcome#)), Return())), Block()), "
            "Assign(x, Try.Extract(outcome#))",
        ),
    ],
)
def test_statement(body, expected):
    assert spelled(method(body).body) == f"Block({expected})"


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("while i > 0", "a loop without a body"),
        ("modify a;", "a modify statement"),
        ("var x := Missing();", "the unresolved name Missing"),
        ("var x := Pair();", "results that do not match their targets"),
        ("r := i;", "types that do not fit"),
        ("break;", "a break with nowhere to go"),
        ("match t case Maybe(x) => return;", "a pattern that does not fit its value"),
        ("match Missing case x => return;", "a pattern that does not fit its value"),
    ],
)
def test_what_is_not_modelled_says_why(body, reason):
    assert unknowns(method(body)) == [reason]


def test_an_initial_value_sees_the_variable_that_is_about_to_be_shadowed():
    routine = method("var i := i;")
    (assignment,) = routine.body.statements
    assert assignment.values[0].variable is routine.parameters[0]
    assert assignment.targets[0].variable is not routine.parameters[0]


def test_jumps_name_their_loops():
    found = parts(method("label L: while true { for k := 0 to 3 { continue; break break; continue L; } }"))
    outer, inner = (part.label for part in found if isinstance(part, Loop | For))
    assert outer != inner
    assert [part.label for part in found if isinstance(part, Jump)] == [inner, outer, outer]
