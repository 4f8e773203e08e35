predicate Even(n: int) { n % 2 == 0 }
predicate Anything(n: int) { n == n }
predicate Short(s: seq<int>) { |s| >= 0 }
predicate Wrapped(n: int) { Anything(n) && Anything(n + 1) }
function Twice(n: int): int { n + n }
//: missing-ensures/hint
predicate Unknown(n: int)

//: bound=pass captured=pinned
method Double(n: int) returns (r: int)
  ensures r == Twice(n)
{ r := 2 * n; }

//: bound=pass captured=pinned
method ByCase(n: int) returns (r: int)
  ensures Even(n) ==> r == n
  ensures !Even(n) ==> r == n + 1
{ r := n + n % 2; }

//: bound=pass captured=pinned
method Each(s: seq<int>) returns (r: seq<int>)
  ensures |r| == |s| && forall i | 0 <= i < |s| :: r[i] == Twice(s[i])
{ r := seq(|s|, i requires 0 <= i < |s| => 2 * s[i]); }

//: ineffective-binding bound=fail
method EitherWay(n: int) returns (r: int)
  ensures Even(r) || !Even(r)
{ r := n; }

//: ineffective-binding bound=inline captured=pinned
method Cancelled(n: int) returns (r: int)
  ensures (Even(r) || true) && r == n
{ r := n; }

//: ineffective-binding bound=inline captured=pinned
method TimesZero(n: int) returns (r: int)
  ensures r == n + 0 * Twice(n)
{ r := n; }

//: ineffective-binding bound=fail
method AboutInput(n: int) returns (r: int)
  ensures Even(Twice(n))
{ r := n; }

//: ineffective-binding bound=fail
method Reflexive(n: int) returns (r: int)
  ensures Twice(r) == Twice(r)
{ r := n; }

//: hollow-predicate bound=fail "Wrapped is always true"
method Indirect(n: int) returns (r: int)
  ensures Wrapped(r)
{ r := n; }

//: hollow-predicate bound=inline captured=pinned
method BesideReal(s: seq<int>) returns (r: seq<int>)
  ensures Short(r) && r == s
{ r := s; }

// Nothing is known of it, so it is not hollow.
//: bound=pass captured=unknown
method {:extern} Oracle(n: int) returns (r: int)
  ensures Unknown(r)

//: unbound-ensures/hint bound=inline "ensures does not reference any spec predicate"
method Inline(n: int) returns (r: int)
  ensures r == n + n
{ r := Twice(n); }

//: unbound-ensures trivial-implementation bound=inline
method Partial(n: nat) returns (r: int)
  ensures r >= 0
{ r := Twice(n); }

//: circular-spec bound=pass
method Wrapper(n: int) returns (r: int)
  ensures Twice(n) == r
{ return Twice(n); }

//: unconstrained-output weak-postcondition/info "no ensures constrains extra"
method Pair(n: int) returns (r: int, extra: int)
  ensures r == Twice(n)
{ r, extra := 2 * n, n; }

trait Shape {
  //: missing-ensures/hint
  predicate Valid() reads this

  //: loose-postcondition
  method Size() returns (n: int) ensures Even(n)

  //: missing-ensures/hint
  method Name() returns (s: string)
}

class Dot extends Shape {
  //: hollow-predicate/info
  predicate Valid() reads this { true }

  //: trivial-implementation bound=pass
  method Size() returns (n: int) ensures Even(n) { n := 0; }

  //: missing-ensures bound=fail
  method Name() returns (s: string) { s := "dot"; }
}

//: missing-ensures bound=fail captured=fail
method Silent(a: array<int>) modifies a { if a.Length > 0 { a[0] := 1; } }

//: bound=n/a captured=n/a
method Log(n: int) { print n; }

function Total(s: seq<nat>): int { if s == [] then 0 else s[0] + Total(s[1..]) }
predicate IgnoresResult(s: seq<nat>, r: int) { Total(s) >= 0 }

// The clause takes induction to prove, but it plainly says nothing of r.
//: ineffective-binding bound=fail
method Handed(s: seq<nat>) returns (r: int)
  ensures IgnoresResult(s, r)
{ r := 0; }

// Dafny adds to this predicate that the object owns its array, so it is not always true.
class {:autocontracts} Journal {
  var entries: array<int>
  ghost predicate Valid() { entries.Length >= 0 }
  constructor () { entries := new int[1]; }
}

//: bound=pass
method OpenJournal() returns (journal: Journal) ensures journal.Valid() { journal := new Journal(); }
