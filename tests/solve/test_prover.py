"""The options of a question, second results, and the shape of models."""

import subprocess
import sys

import pytest

from dfyaudit.evaluate import State
from dfyaudit.evaluate.values import Function, Ref
from dfyaudit.program.terms import Constant, Variable, logic, var
from dfyaudit.program.types import INT
from dfyaudit.solve import Impossible, Model, Prover, Undecided
from solve.asking import postcondition, preconditions, refute, routine, verdict

PINNED = [
    "(x: int, y: int) returns (a: int, b: int) ensures a == y && b == x",
    "(n: nat) returns (r: Digit) ensures (n - r) % 10 == 0",
    "(x: bv8) returns (r: bv8) ensures r + x == 0",
    "(s: seq<int>) returns (r: int) ensures r == Sum(s)",
    "(n: int) returns (r: int) ensures r == Garbled(n)",
    "(a: array<int>) returns (r: int) ensures r == Total(a, a.Length)",
    "(s: string) returns (r: Option<string>) ensures r.Some? && |r.value| == |s| && s <= r.value",
    "(a: set<int>, b: set<int>) returns (r: set<int>) ensures forall x :: x in r <==> x in a && x in b",
    "(b: multiset<int>, x: int) returns (r: multiset<int>) ensures r + multiset{x} == b",
    "(m: map<int, int>) returns (r: map<int, int>) ensures r.Keys == m.Keys && forall k | k in r :: r[k] == m[k]",
    "<A, B>(f: A -> B, s: seq<A>) returns (r: seq<B>) ensures |r| == |s| && forall i | 0 <= i < |s| :: r[i] == f(s[i])",
    "(s: seq<int>) returns (r: int) ensures r in s && forall x :: x in s ==> x <= r",
    "(a: array<int>) returns (b: array<int>) ensures fresh(b) && b[..] == a[..]",
    "(a: array<int>) modifies a ensures forall i | 0 <= i < a.Length :: a[i] == old(a[a.Length - 1 - i])",
    "(c: Cell) modifies c`value ensures c.value == old(c.value) + 1",
    "(x: int) returns (b: Box<int>) ensures fresh(b) && b.item == x",
]
LOOSE = [
    "(cents: nat) returns (r: nat) ensures (cents < 7500 ==> r == 495) && (cents > 7500 ==> r == 0)",
    "(x: bv8) returns (r: bv8) ensures r << 1 == x",
    "(n: int) returns (r: seq<int>) ensures Sum(r) == n",
    "(s: seq<int>) returns (r: seq<int>) ensures multiset(r) == multiset(s)",
    "(s: set<int>) returns (r: int) ensures r in s",
    "(m: map<string, int>) returns (r: map<string, int>) ensures r.Keys == m.Keys",
    "(a: array<int>) returns (b: array<int>) ensures fresh(b) && b.Length == a.Length",
    "(a: array<int>) requires a.Length > 0 modifies a ensures a[0] == 0",
    "(n: nat) returns (m: array2<int>) ensures fresh(m) && m.Length0 == m.Length1 == n",
    "(c: Cell) modifies c ensures c.value == 0",
    "() returns (b: Box<int>) ensures fresh(b)",
    "() returns (r: seq<array<int>>) ensures |r| == 1 && fresh(r[0]) && r[0].Length == 1",
]


@pytest.mark.parametrize("contract", PINNED)
def test_a_pinned_contract_has_no_second_result(contract):
    assert Prover(routine("method M" + contract)).find_two() == Impossible()


@pytest.mark.parametrize("contract", LOOSE)
def test_a_loose_contract_accepts_two_results(contract):
    method = routine("method M" + contract)
    model = Prover(method).find_two()
    assert verdict(method, model) and verdict(method, model, model.other)
    assert model.exit != model.other


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("method M() returns (r: int) ensures r == nowhere", "M"),
        ("method M(s: set<object>) modifies s ensures true", "M"),
        ("method M(c: Cell) modifies c`value ensures Peek(c) == c.value", "M"),
        ("method M() returns (r: set<Box<int>>) ensures |r| == 1 && fresh(r)", "M"),
        ("class C { const k: int  var v: int  function F(): int  constructor M() ensures v == F() && k == 0 }", "C.M"),
        ("class C { const k: int  constructor M() ensures true }", "C.M"),
    ],
)
def test_what_cannot_be_seen_is_not_pinned(text, name):
    assert Prover(routine(text, name)).find_two() != Impossible()


def test_a_constructor_builds_a_fresh_object():
    text = "class C { var v: int  const k: nat  constructor M(a: array<int>) ensures v == a.Length && k == 2 }"
    constructor = routine(text, "C.M")
    assert Prover(constructor).find_two() == Impossible()
    model = Prover(constructor).find(postcondition(constructor))
    assert verdict(constructor, model)
    assert model.entry.heap[model.entry.values[constructor.this]] == {}
    assert Prover(constructor).find(postcondition(constructor), entry=model.entry, unlike=[model.exit]) == Impossible()


def test_results_are_enumerated_for_a_fixed_input():
    method = routine("method M(s: seq<int>) returns (r: seq<int>) ensures multiset(r) == multiset(s)")
    prover, entry, seen = Prover(method), State({method.parameters[0]: (1, 2, 2)}), []
    while isinstance(model := prover.find(postcondition(method), entry=entry, unlike=seen), Model) and verdict(
        method, model
    ):
        seen.append(model.exit)
    assert sorted(state.values[method.outs[0]] for state in seen) == [(1, 2, 2), (2, 1, 2), (2, 2, 1)]


def test_a_fixed_heap_keeps_its_objects_and_their_aliasing():
    method = routine("method M(a: array<int>, b: array<int>) modifies a ensures a[0] == old(b[1]) && a[1] == 7")
    a, b = method.parameters
    shared = Ref(0, a.type, (2,))
    entry = State({a: shared, b: shared}, {shared: [4, 5]})
    model = Prover(method).find(postcondition(method), entry=entry)
    assert (model.entry, model.exit.heap) == (entry, {shared: [5, 7]})
    assert Prover(method).find(postcondition(method), entry=entry, unlike=[model.exit]) == Impossible()


def test_references_in_a_fixed_heap_are_followed():
    text = "method M(c: Cell) requires c.data.Length == 1 modifies c.data ensures c.data[0] == old(c.data[0]) + 1"
    method = routine(text)
    prover = Prover(method)
    model = prover.find(postcondition(method), entry=prover.find(*preconditions(method)).entry)
    assert verdict(method, model)
    assert prover.find(postcondition(method), entry=model.entry, unlike=[model.exit]) == Impossible()


def test_recursion_is_unfolded_all_the_way_on_a_fixed_input():
    text = """
        predicate Has(s: seq<int>, x: int) { s != [] && (s[0] == x || Has(s[1..], x)) }
        method M(s: seq<int>, f: int -> int) returns (r: int) ensures Has(s, r) ==> r < f(20)
    """
    method = routine(text)
    s, f = method.parameters
    assert refute(method, entry=State({s: tuple(range(20)), f: Function(abs)})) == Impossible()


def test_an_infeasible_input_is_proved_so():
    method = routine("method M(lo: int, hi: int) returns (r: int) ensures lo < r < hi")
    lo, hi = method.parameters
    assert Prover(method).find(postcondition(method), entry=State({lo: 0, hi: 1})) == Impossible()
    assert Prover(method).find(postcondition(method), entry=State({lo: 0, hi: 2})).exit.values == {method.outs[0]: 1}


def test_doing_nothing_keeps_the_heap():
    method = routine("method M(a: array<int>) modifies a ensures multiset(a[..]) == old(multiset(a[..]))")
    assert refute(method, idle=True) == Impossible()
    assert verdict(method, refute(method)) is False


def test_a_proof_can_be_asked_for_alone():
    method = routine("method M(n: nat) returns (r: int) requires n < 0 ensures r > n")
    assert Prover(method).excludes(*preconditions(method))
    assert not Prover(method).excludes(postcondition(method))


def test_a_prover_goes_on_after_z3_refuses_a_question():
    method = routine("datatype Never = Never(again: Never) method M(x: int) ensures exists n: Never :: n.again == n")
    prover = Prover(method)
    assert isinstance(prover.find(postcondition(method)), Undecided)
    assert isinstance(prover.find(), Model)


def test_functions_can_stay_folded():
    lemma = routine("lemma M() ensures Fib(2) == 1")
    assert refute(lemma) == Impossible()
    assert refute(lemma, unfold=False) != Impossible()
    assert refute(routine("lemma M(n: nat) requires Fib(n) > n ensures Fib(n) > n"), unfold=False) == Impossible()


def test_a_constant_may_hold_any_value():
    method = routine("method M() returns (r: set<seq<int>>)")
    (r,) = method.outs
    value = frozenset({(), (1, 2)})
    assert Prover(method).find(logic("==", var(r), Constant(value, type=r.type))).exit.values == {r: value}


def test_foreign_variables_are_not_confused():
    one, other = (var(Variable("x", INT)) for _ in range(2))
    assert Prover(routine("method M()")).find(logic("!=", one, other)) != Impossible()


def test_models_are_small_and_number_old_objects_first():
    method = routine("method M(s: string, c: Cell) returns (a: array<int>, n: int) ensures fresh(a) && n > |s| > 0")
    model = Prover(method).find(postcondition(method))
    text = model.entry.values[method.parameters[0]]
    assert len(text) <= 3 and "".join(text).isalpha() and model.exit.values[method.outs[1]] < 10
    assert sorted(ref.number for ref in model.entry.heap) == list(range(len(model.entry.heap)))
    assert sorted(ref.number for ref in model.exit.heap) == list(range(len(model.exit.heap)))


@pytest.mark.parametrize(
    "text",
    [
        "method M(s: seq<int>) requires |s| == 1000000000 ensures false",
        "method M(x: int, y: int, z: int) requires x > 0 && y > 0 && z > 0 ensures x * x * x + y * y * y != z * z * z",
        "method M(x: real) ensures x * x != 2.0",
        "method M(x: int, y: int, z: int) ensures x * x * x + y * y * y + z * z * z != 33",
        "datatype Never = Never(again: Never) method M(n: Never) ensures false",
        "datatype Nest<T> = End | Nest(inner: Nest<(T, T)>) method M(n: Nest<int>) ensures n.End?",
        "twostate lemma M(c: Cell) requires old(c.value) < c.value ensures false",
    ],
)
def test_what_is_out_of_reach_is_undecided(text):
    assert isinstance(refute(routine(text)), Undecided)


@pytest.mark.parametrize(
    ("type", "doubled", "claim"),
    [
        ("int", "y * y", "x == 3 ==> Grown(x, 35) < 5"),
        ("real", "y * y + 1.0", "Grown(3.0, 35) < 5.0"),
        ("bv1000", "y * y / (y | 1)", "Grown(x, 2) == x"),
        ("seq<int>", "y + y", "3 in Grown(x, 35)"),
        ("set<int>", "y + y", "3 in Grown(x, 35)"),
        ("Fork", "Fork(y, y)", "Hidden(HiddenOf(Grown(Grown(Tip, 35), 2))) == 0"),
    ],
)
def test_a_term_that_doubles_at_every_step_ends_without_a_proof(type, doubled, claim):
    text = f"""
        datatype Fork = Tip | Fork(Fork, Fork)
        function Grown(x: {type}, n: nat): {type} {{ if n == 0 then x else var y := Grown(x, n - 1); {doubled} }}
        method M(x: {type}) ensures {claim}
    """
    assert refute(routine(text)) != Impossible()


def test_the_same_question_gets_the_same_model():
    method = routine("method M(s: seq<int>, t: set<string>) requires |s| > 4 && Sorted(s) && |t| == 2")
    first, second = (Prover(method).find(*preconditions(method)) for _ in range(2))
    assert isinstance(first, Model) and first == second


def test_a_closed_prover_starts_afresh():
    method = routine("method M(s: seq<int>) requires |s| > 4 && Sorted(s)")
    prover = Prover(method)
    prover.close()
    first = prover.find(*preconditions(method))
    prover.close()
    assert isinstance(first, Model) and prover.find(*preconditions(method)) == first


def test_importing_the_package_loads_neither_z3_nor_the_encoder():
    script = "import sys, dfyaudit.solve; print({'z3', 'ctypes', 'dfyaudit.solve.encoder'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.strip() == "set()"
