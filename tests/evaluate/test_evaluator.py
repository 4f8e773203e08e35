import pytest

from dfyaudit.evaluate import Broke, Evaluator, Returned, State, Stuck
from dfyaudit.evaluate.spelling import spell
from dfyaudit.program import Source, link
from dfyaudit.syntax import parse

PRELUDE = """
datatype List = Nil | Cons(head: int, tail: List)
datatype Colour = Red | Green
datatype Outcome = Good(value: int) | Bad {
  predicate IsFailure() { Bad? }
  function PropagateFailure(): Outcome { Bad }
  function Extract(): int requires Good? { value }
}
type Small = n: int | 0 <= n < 4
predicate Within(i: int, s: seq<int>) { 0 <= i < |s| }
predicate Mystery(n: int)
function Fib(n: nat): nat { if n < 2 then n else Fib(n - 1) + Fib(n - 2) }
function Forever(n: int): int { Forever(n + 1) }
ghost function Total(s: set<int>): int { if s == {} then 0 else var x :| x in s; x + Total(s - {x}) }
method Opaque() returns (n: int)
method Check(n: int) returns (r: Outcome) { r := if n > 0 then Good(n) else Bad; }
trait Animal { function Legs(): int }
class Bird extends Animal { constructor () {} function Legs(): int { 2 } }
class Cell { var n: int  constructor (k: int) { n := k; }  method Bump() modifies this { n := n + 1; } }
"""


def declared(text):
    return link([Source("test.dfy", parse(PRELUDE + text))]).declarations["It"]


def run(type, body):
    routine = declared(f"method It() returns (r: {type}) {{ {body} }}")
    outcome = Evaluator(assertion_steps=1_000).run(routine, State({}))
    if not isinstance(outcome, Returned):
        return outcome
    return spell(outcome.exit.values[routine.outs[0]], routine.outs[0].type, outcome.exit.heap)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("-7 / 2 == -4 && -7 % 2 == 1 && 7 / -2 == -3 && 7 % -2 == 1", True),
        ("1.0 / 3.0 * 3.0 == 1.0 && (-0.5).Floor == -1", True),
        ("255 as bv8 + 1 == 0 && (1 as bv8).RotateRight(1) == 128", True),
        ("multiset([1, 1, 2])[1] == 2 && multiset{1} < multiset{1, 1}", True),
        ("(map[1 := 2] + map[1 := 3])[1] == 3 && map[1 := 2] - {1} == map[]", True),
        ("Cons(1, Nil).(head := 2) == Cons(2, Nil)", True),
        ("Fib(80) == 23416728348467685", True),
        ("Total({1, 2, 3}) == 6", True),
        ("forall i, j :: 0 <= i < j < 3 ==> i + j < 4", True),
        ("forall j, i :: 0 <= i < j < 3 ==> i + j < 3", False),
        ("forall i :: 0 <= 2 * i + 1 < 8 ==> i < 4", True),
        ("forall i :: Within(i, [5, 6]) ==> [5, 6][i] > 4", True),
        ("forall x :: x in {1, 2} <==> x in [2, 1]", True),
        ("forall x :: multiset{1, 2}[x] == multiset{2, 1}[x]", True),
        ("forall x :: x in {2, 4} <==> exists i :: 1 <= i <= 2 && x == 2 * i", True),
        ("forall d :: d > 1 && 7 % d == 0 ==> d == 7", True),
        ("exists k :: k * k == 50", False),
        ("exists a, b :: a > 1 && b > 1 && a * b == 13", False),
        ("forall n: Small :: n * n < 10", True),
        ("forall c: Colour :: c.Red? || c.Green?", True),
        ("forall c :: 'a' <= c <= 'c' ==> c in \"abc\"", True),
        ("forall s: set<int> :: s <= {1, 2} ==> |s| < 3", True),
        ("|set i | 0 <= i < 6 && i % 2 == 0| == 3", True),
        ("forall n: int :: n < 3", False),
        ("forall n: int :: n * n * n + n != 7", None),
        ("forall n: int :: n % 1000003 != 999", None),
        ("exists k :: k * 0 == 0 && k > 1000000 && Mystery(k)", None),
        ("Mystery(1)", None),
        ("Mystery(1) && false", False),
        ("Mystery(1) || true", True),
        ("Forever(0) == 0", None),
        ("(var x :| x in {1, 2}; x) == 1", None),
        ("[1][1] == 0", None),
        ("|seq(1000000000, i => i)| > 0", None),
    ],
)
def test_formula(formula, expected):
    assert Evaluator().holds(declared(f"ghost predicate It() {{ {formula} }}").body) is expected


@pytest.mark.parametrize(
    ("type", "body", "expected"),
    [
        ("seq<int>", "r := []; for i := 3 downto 0 { r := r + [i]; }", "[2, 1, 0]"),
        ("int", "r := 0; label o: for i := 0 to 5 { while true { if i == 2 { break o; } continue o; } } r := 9;", "9"),
        ("int", "var a, b := 1, 2; a, b := b, a; r := a * 10 + b;", "21"),
        ("array<int>", "r := new int[3][1, 2, 3]; forall i | 0 <= i < 3 { r[i] := r[2 - i]; }", "[3, 2, 1]"),
        ("array2<int>", "r := new int[2, 2]((i, j) => 2 * i + j);", "[[0, 1], [2, 3]]"),
        ("Cell", "r := new Cell(1); var alias := r; alias.Bump();", "Cell(n := 2)"),
        ("int", "var a: Animal := new Bird(); r := a.Legs();", "2"),
        ("Outcome", "var a :- Check(1); var b :- Check(0); r := Good(a + b);", "Bad"),
        ("int", "match Cons(4, Nil) case Nil => r := 0; case Cons(x, _) => r := x;", "4"),
        ("int", "r :| 3 < r < 5;", "4"),
        ("int", "ghost var g := Forever(0); r := 1;", "1"),
        ("int", "ghost var g := Mystery(0); assert Mystery(1); r := 1;", "1"),
        ("string", 'r := "a\\"\\n";', '"a\\"\\n"'),
        ("(real, real)", "r := (0.25, 1.0 / 3.0);", "(0.25, 1.0 / 3.0)"),
        ("map<char, set<int>>", "r := map['b' := {2, 1}, 'a' := {}];", "map['a' := {}, 'b' := {1, 2}]"),
    ],
)
def test_body(type, body, expected):
    assert run(type, body) == expected


@pytest.mark.parametrize(
    "body", ["r := 1 / 0;", "r := [1][2];", "assert 1 > 2;", "r := Nil.head;", "r := Fib(0 - 1);", "r := 4 as Small;"]
)
def test_forbidden_step(body):
    assert isinstance(run("int", body), Broke)


@pytest.mark.parametrize(
    "body",
    [
        "r := Opaque();",
        "while true {}",
        "var a := new int[1]; r := a[0];",
        "var a := new int[100000000000];",
        "assume false; r := 1 / 0;",
        "assume Mystery(0); r := 1 / 0;",
        "r := 2; while true { r := r * r; }",
    ],
)
def test_unknown_is_not_blamed(body):
    assert isinstance(run("int", body), Stuck)
