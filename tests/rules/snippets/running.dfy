//: ignore unbound-ensures

//: failing-input "fails for n = 0: the body returns -1, which breaks ensures r >= 0 && r + 1 == n"
method Before(n: nat) returns (r: int)
  ensures r >= 0 && r + 1 == n
{ r := n - 1; }

//: failing-input "out of range"
method Last(s: seq<int>) returns (x: int)
  ensures s != [] ==> x == s[|s| - 1]
  ensures s == [] ==> x == 0
{ x := s[|s| - 1]; }

//: failing-input "breaks this invariant"
method Sum(n: nat) returns (r: nat)
  ensures r == 2 * n
{
  r := 0;
  for i := 0 to n invariant r == i { r := r + 2; }
}

//: failing-input
lemma Wrong(n: nat) ensures n * n > n {}

// The callee is at fault.
method Caller(n: nat) returns (r: int)
  ensures r == if n == 0 then 0 else n - 1
{
  if n == 0 { var never := Before(n); return never - never + (if never >= 0 then 0 else 5); }
  r := Before(n);
}

//: unproved-assumption
method Assumes(n: int) returns (r: nat)
  ensures r == n
{ assume {:axiom} n >= 0; r := n; }

//: unproved-assumption/info
method Expects(n: int) returns (r: nat)
  ensures r == n
{ expect n >= 0; r := n; }

//: unproved-assumption/info unproved-assumption/info
method Spins(n: int) returns (r: int)
  ensures r == n
  decreases *
{ while true decreases * {} }

method {:extern} Fetch(n: int) returns (r: int) ensures r == n

method UsesExtern(n: int) returns (r: int) ensures r == n { r := Fetch(n); }

//: unproved-assumption "a lemma without a body"
lemma Believed(n: nat) ensures n + 1 > 0

//: unproved-assumption/info infeasible-contract "ensures is false for n = 0"
lemma {:axiom} Untrue(n: nat) ensures n > 0

//: infeasible-contract captured=unknown
method {:extern} Halve(n: int) returns (half: int) ensures half + half == n

//: unproved-assumption
method {:verify false} Unchecked(n: int) returns (r: int) ensures r == n { r := n; }

method {:test} Trial() { var r := UsesExtern(1); expect r == r; }

type Nothing = n: nat | n < 0 witness *

//: infeasible-contract missing-ensures/hint
method {:extern} Conjure() returns (n: Nothing)

// Dafny pays no heed to the attribute here.
module {:verify false} StillChecked {
  lemma Plain(n: nat) ensures n + 1 > 0 {}
}

// What a proof assumes holds after it too, so these inputs may be ones that it rules out.
//: unproved-assumption
method AssumesInAHint(x: int) {
  calc { x; { assume {:axiom} x == 0; } 0; }
  assert x == 0;
}

//: unproved-assumption
method AssumesInAProof(x: int) {
  assert x > 0 by { assume {:axiom} x > 5; }
}

//: unproved-assumption
lemma AssumesForAll(s: seq<int>)
  ensures forall i | 0 <= i < |s| :: s[i] > 0
{
  forall i | 0 <= i < |s| ensures s[i] > 0 { assume {:axiom} s[i] > 5; }
}

//: failing-input
method AssumesNothing(x: int) {
  assert x > 0 by { assert x + 0 == x; }
}

//: infeasible-contract
function {:extern} Between(a: int, b: int): (r: int)
  requires a < b
  ensures a + b > 5000 && 3 * a > 2 * b + 900 ==> a < r < b

//: infeasible-contract unproved-assumption/info "a = 7, b = 19"
lemma {:axiom} NeverBoth(a: int, b: int)
  ensures 5 * a + 3 * b != 92 || 2 * a - b != -5

//: unproved-assumption/info
lemma {:axiom} NeverOdd(a: int, b: int)
  ensures 4 * a + 6 * b != 93

class Dial { var turns: int }

twostate predicate TurnedOnce(d: Dial) reads d { d.turns == old(d.turns) + 1 }
twostate lemma JustOnce(d: Dial) requires TurnedOnce(d) { }

method TurnTwice(d: Dial) modifies d ensures d.turns == old(d.turns) + 2 {
  d.turns := d.turns + 1;
  label Halfway:
  d.turns := d.turns + 1;
  JustOnce@Halfway(d);
}

method Turn(d: Dial) returns (ghost once: bool) modifies d ensures once && d.turns == old(d.turns) + 1 {
  d.turns := d.turns + 1;
  once := TurnedOnce(d);
}

//: captured=pinned
method TurnAgain(d: Dial) returns (ghost once: bool) modifies d ensures once && d.turns == old(d.turns) + 2 {
  d.turns := d.turns + 1;
  once := Turn(d);
}

//: infeasible-contract unproved-assumption/info
lemma {:axiom} IsZero(x: int) ensures x == 0

method CitesAnAxiom(x: int) {
  assert x == 0 by { IsZero(x); }
}
