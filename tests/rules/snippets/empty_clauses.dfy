//: ignore unbound-ensures

//: tautological-postcondition bound=fail "by logic alone"
method Parity(n: int) returns (odd: bool)
  ensures odd || !odd
{ odd := n % 2 == 1; }

//: tautological-postcondition bound=fail "the types"
method Keys(m: map<int, int>) returns (keys: set<int>)
  ensures |keys| >= 0
{ keys := m.Keys; }

type Percent = p: int | 0 <= p <= 100

//: tautological-postcondition bound=fail
method Cap(n: nat) returns (p: Percent)
  ensures p <= 100
{ p := if n < 100 then n else 100; }

//: tautological-postcondition bound=fail
method Square(x: int) returns (y: int)
  ensures y * y >= 0
{ y := x * x; }

//: tautological-postcondition bound=fail
method Grow(a: array<int>)
  modifies a
  ensures a.Length == old(a.Length)
{ if a.Length > 0 { a[0] := a[0] + 1; } }

//: tautological-postcondition bound=fail
method Mask(x: bv8) returns (y: bv8)
  ensures y & 0 == 0 && y <= 255
{ y := x & 15; }

//: tautological-postcondition bound=fail
method Echo(s: seq<int>) returns (r: seq<int>)
  ensures forall i | 0 <= i < |r| :: r[i] in r
{ r := s + s; }

//: tautological-postcondition/hint bound=inline captured=pinned
method Length(s: string) returns (n: nat)
  ensures n >= 0
  ensures n == |s|
{ n := |s|; }

//: tautological-postcondition bound=inline
method Padded(s: string) returns (n: nat)
  ensures true
  ensures n == |s|
{ n := |s|; }

// A real conjunct keeps the clause real.
//: bound=inline captured=pinned
method Both(s: string) returns (n: nat)
  ensures n >= 0 && n == |s|
{ n := |s|; }

//: trivial-implementation bound=inline
method Rarely(x: int) returns (y: int)
  ensures y != x + 987654321 && y != x - 987654321
{ y := if x > 0 then x + 1 else x - 2; }

class Meter {
  var reading: int
  const unit: string

  predicate Valid() reads this { reading >= 0 }

  //: tautological-postcondition/hint bound=inline captured=pinned
  method Peek() returns (r: int)
    requires Valid()
    ensures Valid()
    ensures r == reading
  { r := reading; }

  //: tautological-postcondition/hint bound=n/a
  method Show()
    requires Valid()
    ensures Valid()
  { print reading; }

  //: tautological-postcondition bound=fail "nothing that it reads may change"
  method Reset()
    modifies this
    ensures unit == old(unit)
  { reading := 0; }

  //: bound=inline captured=pinned
  method Tick()
    modifies this
    ensures reading == old(reading) + 1
  { reading := reading + 1; }
}

//: vacuous-clause bound=fail "n < 0 can never hold"
method Sign(n: nat) returns (r: int)
  ensures n < 0 ==> r == -1
{ r := if n == 0 then 0 else 1; }

//: vacuous-clause bound=inline captured=pinned
method Head(s: seq<int>) returns (x: int)
  requires s != []
  ensures x == s[0] && (|s| == 0 ==> x == 0)
{ x := s[0]; }

//: contradictory-requires bound=fail captured=unknown
method Between(s: seq<int>, i: int) returns (x: int)
  requires |s| <= i < |s|
  ensures x == s[i]
{ x := 0; }

//: contradictory-requires
function Member(s: set<int>, x: int): int
  requires x in s && s == {}
{ x }

//: captured=pinned
method Far(n: int) returns (r: int)
  requires n * 3 == 370370367
  ensures r == n
{ r := n; }

lemma Absurd(n: nat) requires n < 0 ensures false {}

lemma Weakening(p: bool, q: bool) ensures p && q ==> p {}

//: tautological-postcondition bound=fail
lemma Nothing() ensures true {}

//: tautological-postcondition/hint bound=n/a
lemma Repeats(n: int) requires n > 1 ensures n > 1 ensures n > 0 {}

//: vacuous-clause bound=fail
method NoneNegative(s: seq<int>) returns (r: seq<int>)
  ensures !exists i :: |r| <= i < 0 && r[i] < 0
{ r := s; }
