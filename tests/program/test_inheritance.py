from program.programs import declarations, spelled, unknowns

TRAITS = """
trait Store<T> { var last: T predicate Has(x: T) method Put(x: T) returns (ok: bool) ensures ok ==> Has(x) }
class Silent extends Store<int> { predicate Has(x: int) { last == x } method Put(y: int) returns (done: bool) { } }
class Stated extends Store<int> { method Put(y: int) returns (done: bool) ensures done { } }
"""


def test_an_override_without_ensures_inherits_them_in_its_own_terms():
    found = declarations(TRAITS)
    (clause,) = found["Silent.Put"].ensures
    assert spelled(clause.term) == "==>(done, Silent.Has(this, y))"
    assert clause.home is found["Store.Put"]
    assert unknowns(found["Silent.Has"]) == []


def test_an_override_with_ensures_has_only_its_own():
    assert [spelled(clause.term) for clause in declarations(TRAITS)["Stated.Put"].ensures] == ["done"]


def test_overrides_are_known_from_both_sides():
    found = declarations(TRAITS)
    assert found["Silent.Put"].overrides is found["Store.Put"]
    assert found["Store.Put"].overridden_by == (found["Silent.Put"], found["Stated.Put"])
    assert found["Stated"].members["Has"] is found["Store.Has"]


REFINEMENT = """
abstract module A {
  type T
  predicate Good(t: T)
  method Make(n: int) returns (t: T) requires n > 0 ensures Good(t)
  method Twice() returns (t: T) { t := Make(2); }
  class C { var n: int method Touch() { } }
}
module B refines A {
  type T = int
  predicate Good(t: T) { t > 0 }
  method Make ... ensures t == n { t := n; }
  method Twice() returns (t: T) ensures t > 0
  class C ... { method Touch() { ...; n := 1; } }
}
"""


def test_a_refinement_adds_to_the_clauses():
    found = declarations(REFINEMENT)
    make = found["B.Make"]
    assert [(spelled(clause.term), clause.home.name) for clause in make.requires + make.ensures] == [
        (">(n, 0)", "A.Make"),
        ("B.Good(t)", "A.Make"),
        ("==(t, n)", "B.Make"),
    ]
    assert (str(make.outs[0].type), str(found["A.Make"].outs[0].type)) == ("int", "T")
    assert (make.in_abstract_module, found["A.Make"].in_abstract_module) == (False, True)


def test_an_inherited_body_is_resolved_in_the_refining_module():
    found = declarations(REFINEMENT)
    assert found["B.Twice"].body.statements[0].method is found["B.Make"]
    assert found["B.Twice"].body_home is found["A.Twice"]
    assert found["B.C.n"].copied


def test_a_body_that_refines_another_is_not_modelled():
    assert unknowns(declarations(REFINEMENT)["B.C.Touch"]) == ["a body that refines another"]


def test_an_abstract_import_is_replaced_in_the_refinement():
    found = declarations("""
        abstract module Spec { function F(): int }
        module Real refines Spec { function F(): int { 1 } }
        abstract module User { import S : Spec function G(): int { S.F() } }
        module Done refines User { import S = Real }""")
    assert [spelled(found[name].body) for name in ("User.G", "Done.G")] == ["Spec.F()", "Real.F()"]


def test_clauses_that_cannot_be_known_are_not_taken_to_be_absent():
    found = declarations("""
        module B refines Missing { method M() returns (r: int) { } }
        class C extends Gone { method M() returns (r: int) { } }
        class {:autocontracts} D { predicate Valid() method M() { } }""")
    assert [len(found[name].ensures) for name in ("B.M", "C.M", "D.M")] == [1, 1, 1]
    assert found["B.M"].unresolved == ("Missing",)
    assert spelled(found["D.M"].requires[0].term) == "?"
