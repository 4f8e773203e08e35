"""Our names for declarations, and our reading of Dafny's silence, against Dafny itself."""

EVERY_KIND = """
    include "facts.dfy"
    module Outer.Inner {
      newtype Digit = d: int | 0 <= d < 10 { function Next'(): Digit { if this == 9 then 0 else this + 1 } }
      type Even = n: int | n % 2 == 0
      const Two: Even := 2
      datatype List = Nil | Cons(head: Even, tail: List) { predicate Empty?() { Nil? } }
      trait Named { method Size() returns (n: int) ensures n >= 0 }
      class Box extends Named {
        var item: Even, spare: int
        const limit: int
        constructor () ensures item == Two { item := Two; }
        method Size() returns (n: int) ensures n >= 0 { n := 1; }
      }
      iterator Count() yields (n: int) { yield 1; }
      least predicate Reaches(n: int) { n == 0 || Reaches(n - 1) }
      method Use(d: Digit, list: List) ensures Reaches(0) {
        var box := new Box();
        var size := (box as Named).Size();
        var counter := new Count();
        var both := (d.Next'(), list.Empty?(), box.limit);
      }
    }
    abstract module Plan {
      lemma Step(n: int) ensures n * n >= 0
      lemma Whole() { Step(1); %s }
    }
    module Done refines Plan { lemma Step(n: int) {} }
    lemma Refined() { Done.Whole(); }
    lemma Included() { Fact(); }
    type Odd = n: int | n % 2 == 1 %s
    method Pick() returns (n: Odd) { n := 1; }
"""


def test_every_kind_of_declaration_before_and_after_an_edit(dafny4, check, write):
    def not_passing(claim, witness):
        write("facts.dfy", f"lemma Fact() {{ {claim} }}\nlemma Unused() ensures false {{}}")
        file = check(EVERY_KIND.replace("%s", claim, 1).replace("%s", witness))
        return {name: verdict for name, verdict in file.verified.items() if verdict != "pass"}

    open_ended = {"Outer.Inner.Named.Size": "skipped", "Plan.Step": "skipped", "Plan.Whole": "conditional"}
    assert not_passing("", "witness 1") == open_ended
    tainted = dict.fromkeys(["Refined", "Included", "Pick"], "conditional")
    assert not_passing("assert false;", "witness 2") == open_ended | tainted | {"Plan.Whole": "fail"}


def test_a_type_error_is_dafnys_to_report(dafny4, check):
    file = check("method M(n: int) returns (r: int) ensures r > n { r := true; }")
    assert (file["M"].verified, file["M"].captured, set(file.codes)) == ("fail", "unknown", {"verifier"})
