import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dfyaudit.program.inference import NULL, has_holes
from dfyaudit.program.terms import Term
from dfyaudit.program.types import UNDETERMINED, base
from program.programs import declarations, parts, unknowns, variable_types, variables

DOUBLING = "".join(f"var x{n + 1} := (x{n}, x{n}); " for n in range(60))


@pytest.mark.parametrize(
    "text",
    [
        "module A { import X = Y import Y = X method M() ensures X.P() }",
        "module A refines B { method M() } module B refines A { }",
        "module A refines A { method M() }",
        "module L { predicate P() } module L { predicate P() } module A { import L method M() ensures L.P() }",
        "module A { trait S extends T { } trait T extends S { } method M(s: S) ensures s.P() }",
        "module A { type S = seq<T> type T = seq<S> method M(s: S) ensures |s| > 0 }",
        "module A { const a := b const b := a method M() ensures a > 0 }",
        "module A { function F(n: int := F()): int method M() ensures F() > 0 }",
        "module A { function F(a: int := b, b: int := a): int method M() ensures F() > 0 }",
        "module A { import opened Gone function M(n: int): int { match n case Limit => 0 } }",
        "module A { method M() { var x := []; x := [x]; } }",
        "module A { method M() ensures forall x :: x == [x] }",
        f"module A {{ method M() ensures {'1 + ' * 1500} 1 > 0 }}",
    ],
    ids=lambda text: text[:60],
)
def test_what_cannot_be_resolved_is_unknown(text):
    found = declarations(text)
    assert all(declaration.fingerprint and declaration.uses is not None for declaration in found.values())
    assert unknowns(found["A.M"])


def test_a_cycle_of_subset_types_has_no_base():
    found = declarations(
        "type A = x: B | true newtype B = x: A | true type Id<T> = x: T | true type C = x: Id<C> | true"
    )
    assert [base(found[name].type) for name in "ABC"] == [UNDETERMINED] * 3


def test_a_type_that_doubles_at_every_step_is_cut_short():
    nested = "Two<" * 60 + "int" + ">" * 60
    routine = declarations(f"type Two<T> = (T, T) method M(x0: int, y: {nested}) {{ {DOUBLING} }}")["M"]
    assert "?" in variable_types(routine)["x60"]
    assert "?" in str(routine.parameters[1].type)


def test_a_long_conjunction_is_resolved():
    assert unknowns(declarations(f"method M(b: bool) ensures {'b && ' * 1500} b")["M"]) == []


SAMPLE = """
datatype Tree<T> = Leaf | Node(left: Tree<T>, item: T) {
  function Size(): nat { match this case Leaf => 0 case Node(rest, _) => 1 + rest.Size() }
}
newtype Small = n | 0 <= n < 9
trait Source { var seen: set<Small> method Next() returns (got: Small) ensures got in seen }
class Constant extends Source {
  constructor (start: Small := 1) { seen := {start}; }
  method Next() returns (got: Small) { got :| got in seen; }
}
method Fill(cells: array, limit: nat) returns (tree: Tree<Small>)
  ensures forall k :: k in [tree] ==> k.Size() <= limit {
  var maker := new Constant();
  var log := map[];
  tree := Leaf;
  for step := 0 to cells.Length {
    var got := maker.Next();
    log, tree := log[step := (got, cells[..step])], Node(tree, got).(item := (x => x + 1)(got));
  }
}
"""
PIECES = re.split(r"(\w+)", SAMPLE)
WORDS = st.sampled_from(range(1, len(PIECES), 2))


def test_the_sample_resolves():
    assert not [reason for declaration in declarations(SAMPLE).values() for reason in unknowns(declaration)]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.tuples(WORDS, WORDS), max_size=6), st.integers(len(PIECES) // 2, len(PIECES) * 2))
def test_scrambled_and_half_typed_text_gives_finished_terms(swaps, length):
    pieces = PIECES.copy()
    for target, source in swaps:
        pieces[target] = PIECES[source]
    for declaration in declarations("".join(pieces[:length]), broken=True).values():
        assert declaration.fingerprint and declaration.uses is not None
        for part in parts(declaration):
            for typed in [*variables(part), *([part] if isinstance(part, Term) else [])]:
                assert not has_holes(typed.type) and typed.type is not NULL
