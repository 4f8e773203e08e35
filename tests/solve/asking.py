"""Dafny text as questions for a prover."""

from dfyaudit.evaluate import Evaluator, State
from dfyaudit.evaluate.evaluator import before
from dfyaudit.program import Source, link
from dfyaudit.program.terms import Old, Unresolved, conjunction, logic, walk
from dfyaudit.solve import Model, Prover, Undecided
from dfyaudit.syntax import parse

COMPILABLE = """
datatype Option<T> = None | Some(value: T)
datatype List<T> = Nil | Cons(head: T, tail: List<T>)
predicate Sorted(s: seq<int>) { forall i, j :: 0 <= i < j < |s| ==> s[i] <= s[j] }
function Sum(s: seq<int>): int { if s == [] then 0 else s[0] + Sum(s[1..]) }
function Length<T>(list: List<T>): nat { match list case Nil => 0 case Cons(_, rest) => 1 + Length(rest) }
"""
UNUSUAL = """
datatype Rose = Rose(label_: int, children: seq<Rose>)
datatype Colour = Red | Green | Blue
datatype Shape = Circle(size: int) | Square(size: int, filled: bool)
codatatype Stream = More(first: int, rest: Stream)
type Digit = d: int | 0 <= d < 10
type Nothing = x: int | false witness *
type Short<T> = s: seq<T> | |s| < 3
type Unknown
newtype Byte = b: int | 0 <= b < 256
const Limit := 10
const Secret: int

trait Sized { var size: int  predicate Small() { true } predicate Valid() reads this }
class Cell { var value: int  var count: nat  const id: int  var next: Cell?  var data: array<int> }
class Box<T> { var item: T }
class Crate extends Sized { predicate Valid() reads this { true } }

predicate Positive(n: int) requires n > 0 { n > 0 }
function Fib(n: nat): nat { if n < 2 then n else Fib(n - 1) + Fib(n - 2) }
function Total(a: array<int>, n: nat): int requires n <= a.Length reads a
  { if n == 0 then 0 else Total(a, n - 1) + a[n - 1] }
function Endless(n: int): int { Endless(n) + 1 }
predicate Liar(n: int) { !Liar(n) }
function Hidden(n: int): int
function HiddenOf<T>(x: T): int
function Peek(c: Cell): int reads c
function Promised(n: int): int ensures false
function Conjured(): Nothing
function Garbled(n: int): int { nowhere(n) }
least predicate Reaches(n: int) { n == 0 || Reaches(n - 2) }
greatest predicate Forever(s: Stream) { Forever(s.rest) }
"""


def routine(text, name="M"):
    """A declaration in a program that also holds those above. Only `nowhere` may be left unresolved."""
    found = link([Source("test.dfy", parse(COMPILABLE + UNUSUAL + text))]).declarations[name]
    parts = [part for clause in (*found.requires, *found.ensures) for part in walk(clause.term)]
    assert "nowhere" in text or not [part.reason for part in parts if isinstance(part, Unresolved)]
    return found


def preconditions(method):
    return [Old(clause.term, type=clause.term.type) for clause in method.requires]


def postcondition(method):
    return conjunction([clause.term for clause in method.ensures])


def refute(method, **options):
    """Look for a legal input and a result that breaks the `ensures`."""
    answer = Prover(method).find(*preconditions(method), logic("!", postcondition(method)), **options)
    assert answer != Undecided("an expression that the solver cannot encode"), "the encoder crashed"
    return answer


def verdict(method, model, exit=None):
    """What the evaluator says of the `ensures`, in a model whose input must be legal."""
    assert isinstance(model, Model)
    evaluator, entry, exit = Evaluator(), model.entry, exit or model.exit
    values = entry.values | exit.values
    assert all(evaluator.contains(variable.type, value) for variable, value in values.items())
    assert all(evaluator.holds(clause.term, entry, steps=100_000) for clause in method.requires)
    return evaluator.holds(postcondition(method), State(values, exit.heap), before(method, entry), steps=100_000)
