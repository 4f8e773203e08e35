"""The types of bound variables are those that `dafny resolve --rprint` shows."""

import pytest

from dfyaudit.program.terms import Call, Constant
from dfyaudit.syntax import parse_expression
from program.programs import declarations, parts, spelled, unknowns, variable_types

PRELUDE = """
type Pos = x: int | x > 0 witness 1
newtype Byte = x | 0 <= x < 256
trait Shape { }
class Box extends Shape { var size: int }
class Ball extends Shape { }
datatype Maybe<T> = Nothing | Just(it: T)
predicate OfNat(n: nat)
predicate OfInt(n: int)
predicate OfPos(n: Pos)
function Same<T>(x: T): T
function Each<A, B>(f: A -> B, s: seq<A>): seq<B>
method M(n: nat, i: int, b: Byte, v: bv8, r: real, s: seq<nat>, boxes: set<Box>, box: Box, ball: Ball, a: array<int>)
"""


def method(rest):
    return declarations(PRELUDE + rest)["M"]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("forall x :: OfNat(x)", "nat"),
        ("forall x :: 0 <= x ==> OfNat(x)", "nat"),
        ("forall x :: x < n ==> OfNat(x)", "int"),
        ("forall x :: OfNat(x) && OfInt(x)", "int"),
        ("forall x :: OfNat(x) && s[x] == 0", "int"),
        ("forall x :: OfNat(x + 1)", "int"),
        ("forall x :: OfPos(x)", "Pos"),
        ("forall x :: OfPos(x) && OfNat(x)", "int"),
        ("forall x :: x in s", "int"),
        ("forall x <- s :: OfNat(x)", "nat"),
        ("exists x :: x == n", "int"),
        ("exists x :: x == s", "seq<nat>"),
        ("exists x :: 0 <= x < b", "Byte"),
        ("exists x :: x & v == 1", "bv8"),
        ("exists x :: x * 2.0 == r", "real"),
        ("exists x :: Just(x) == Just(r)", "real"),
        ("forall x :: x.size > 0 && x in boxes", "Box"),
        ("forall x :: x[0] > 0 && |x| > 0 && x <= s", "seq<nat>"),
        ("Each(x => x.size, [box]) == []", "Box"),
    ],
)
def test_bound_variable(formula, expected):
    routine = method(f"requires {formula}")
    assert variable_types(routine)["x"] == expected
    assert unknowns(routine) == []


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("var x := n;", "nat"),
        ("var x := n; x := -1;", "int"),
        ("var x := n - n;", "int"),
        ("var x := b + 1;", "Byte"),
        ("var x := 0; x := x | v;", "bv8"),
        ("var x := 0; assert OfNat(x);", "int"),
        ("var y := n; var x := [y][0]; y := i;", "int"),
        ("var x := []; x := x + [r];", "seq<real>"),
        ("var x := s; x := x + [i];", "seq<int>"),
        ("var x := s[0 := i];", "seq<int>"),
        ("var x := map[]; x := x[r := 'c'];", "map<real, char>"),
        ("var x; x := r;", "real"),
        ("var x :| OfNat(x);", "nat"),
        ("var x := null; x := box;", "Box?"),
        ("var x := box; x := null;", "Box?"),
        ("var x := if i > 0 then box else ball;", "Shape"),
        ("var x := if i > 0 then n else i;", "int"),
        ("var x := Nothing; x := Just(n);", "Maybe<nat>"),
        ("var x: Maybe := Just(r);", "Maybe<real>"),
        ("var x := (n, r).1;", "real"),
        ("var x := a[1..];", "seq<int>"),
        ("var x := new Byte[3](_ => 0);", "array<Byte>"),
        ("var x := y => y + r;", "(real) -> real"),
        ("var x := seq(3, k => k == 1);", "seq<bool>"),
        ("for x := 0 to b { }", "Byte"),
    ],
)
def test_local_variable(body, expected):
    routine = method(f"{{ {body} }}")
    assert variable_types(routine)["x"] == expected
    assert unknowns(routine) == []


def test_literals_take_the_type_beside_them():
    routine = method("requires b == 1 && v == -2 && n == -3 && r == 4.0")
    found = [(part.value, str(part.type)) for part in parts(routine) if isinstance(part, Constant)]
    assert found == [(1, "Byte"), (254, "bv8"), (-3, "int"), (4, "real")]


def test_complement_is_told_from_negation():
    assert spelled(method("requires !(!v == v)").requires[0].term) == "!(==(~(v), v))"


def test_type_arguments_are_inferred():
    calls = [part for part in parts(method("requires Same(n) == Same(i)")) if isinstance(part, Call)]
    assert [str(call.instantiation["T"]) for call in calls] == ["nat", "int"]


def test_a_signature_gets_the_type_parameters_that_it_omits():
    found = declarations("datatype List<T> = Nil | Cons(T, List) method M(a: array, l: List) returns (m: map)")
    assert found["M"].type_parameters == ("_T0", "_T1")
    assert [str(variable.type) for variable in found["M"].parameters] == ["array<_T0>", "List<_T0>"]
    assert str(found["List"].constructors[1].fields[1].type) == "List<T>"


def test_definitions_infer_their_own_types():
    found = declarations("const Half := Whole / 2.0 const Whole := 1.0 newtype Unit = x | 0.0 <= x <= Whole")
    assert (str(found["Half"].type), str(found["Unit"].base)) == ("real", "real")


@pytest.mark.parametrize(
    "formula",
    [
        "i + s == s",
        "i == r",
        "r == 1",
        "b == i",
        "i",
        "i && true",
        "OfNat()",
        "OfNat(i, i)",
        "OfNat(s)",
        "OfNat(m := i)",
        "OfNat",
        "|i| == 0",
        "|a| == 0",
        "s[r] == 0",
        "r in s",
        "s > s",
        "r % r == r",
        "box == ball",
        "box.weight == 0",
        "Just(i) == Just(r)",
        "Same(i) == Same(r)",
        "(if true then i else r) == r",
        "forall x :: x + x == x && x",
    ],
)
def test_an_ill_typed_condition_is_unresolved(formula):
    assert "?" in spelled(method("").resolve(parse_expression(formula)))


def test_a_variable_that_an_unresolved_call_might_narrow_has_no_type():
    assert variable_types(method("requires forall x :: x >= 0 && Missing(x)"))["x"] == "?"


def test_values_are_checked_against_the_expected_type():
    routine = method("")
    byte = routine.parameters[2].type
    assert routine.resolve_value(parse_expression("7"), byte).type == byte
    assert spelled(routine.resolve_value(parse_expression("[7]"), byte)) == "?"
    assert spelled(routine.resolve_value(parse_expression("n"), None)) == "?"
