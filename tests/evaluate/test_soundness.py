"""An answer is Dafny's own, or there is none: whatever was evaluated before, and whatever the types leave open."""

import pytest

from dfyaudit.evaluate import Evaluator, State, Stuck
from dfyaudit.evaluate.values import Ref
from dfyaudit.program import Source, link
from dfyaudit.syntax import parse

PRELUDE = """
type Yes = b: bool | b witness true
datatype Vote = Vote(cast: Yes)
datatype Rule = Rule(step: int -> int)
predicate Mystery(n: int)
function Next(n: int): int { n + 1 }
"""


def declared(text):
    return link([Source("test.dfy", parse(PRELUDE + text))]).declarations["It"]


@pytest.mark.parametrize(
    "truth",
    [
        "forall v: Vote :: v.cast",
        "Rule(Next) == Rule(Next)",
        "Next in [Next]",
        "[Next] <= [Next]",
        "|{Next} + {Next}| == 1",
        r"forall c: char :: '\U{d7ff}' <= c <= '\U{e000}' ==> c == '\U{d7ff}' || c == '\U{e000}'",
    ],
)
def test_a_truth_is_never_refuted(truth):
    assert Evaluator().holds(declared(f"ghost predicate It() {{ {truth} }}").body, steps=100_000) is not False


def test_a_function_sees_the_constants_of_each_heap():
    predicate = declared("""
        class Account { const limit: int }
        function Limit(a: Account): int { a.limit }
        predicate It(a: Account) { Limit(a) > 0 }
    """)
    (parameter,) = predicate.parameters
    account, (limit,) = Ref(0, parameter.type), parameter.type.definition.fields
    evaluator = Evaluator()
    states = [State({parameter: account}, {account: {limit: n}}) for n in (1, 0)]
    assert [evaluator.holds(predicate.body, state) for state in states] == [True, False]


def test_an_assumption_in_a_function_excuses_every_run():
    method = declared("""
        function Trusting(n: int): int { assume Mystery(n); n }
        method It() returns (r: int) { r := 1 / Trusting(0); }
    """)
    evaluator = Evaluator()
    assert [evaluator.run(method, State({})) for _ in range(2)] == [Stuck("an assumption")] * 2


@pytest.mark.parametrize("other", ["new bool[1]", "new int[1, 1]"])
def test_a_quantifier_over_arrays_skips_those_of_other_types(other):
    method = declared(f"""
        method It() returns (ghost r: bool) {{
          var other: object := {other};
          r := forall a: array<int> :: a in {{other}} ==> a.Length == 0;
        }}
    """)
    assert Evaluator().run(method, State({})).exit.values == {method.outs[0]: True}


def test_a_callee_does_not_see_the_labels_of_its_caller():
    method = declared("""
        ghost method Earlier(a: array<int>) returns (n: int) requires a.Length > 0 { label L: n := old@L(a[0]); }
        ghost method It() returns (r: int) {
          var a := new int[1][1];
          label L: a[0] := 2;
          r := Earlier(a);
        }
    """)
    run = Evaluator().run(method, State({}))
    assert isinstance(run, Stuck) or run.filled or run.exit.values[method.outs[0]] == 2
