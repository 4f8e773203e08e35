//: ignore unbound-ensures
//: ignore missing-ensures

function Pair<T>(x: T): seq<T> { [x, x] }

//: trivial-implementation "the body returns b = true, n = 1"
method Both() returns (b: bool, n: int)
  ensures b ==> n == 1
{ b := Pair(true)[0]; n := Pair(1)[0]; }

//: captured=pinned
method Third() returns (r: real)
  ensures r * 3.0 == 1.0
{ var whole := Pair(1)[0] + Pair(3)[0]; r := Pair(1.0)[0] / Pair(3.0)[0]; }

class Box<T(0)> { var item: T }

method OnlyInts(a: Box<int>, b: Box<real>)
  requires a.item == 1
{
  var all: set<object> := {a, b};
  assert forall c: Box<int> | c in all :: c.item == 1;
}

method OnlyRows(a: array<seq<int>>, b: array<set<int>>)
  requires a.Length == 1
{
  var all: set<object> := {a, b};
  assert forall c: array<seq<int>> | c in all :: c.Length == 1;
}

// Whether b is a Box<int> depends on T.
method Perhaps<T(0)>(a: Box<int>, b: Box<T>)
  requires a.item == 1
  requires var all: set<object> := {a, b}; !exists c: Box<int> | c in all :: c.item != 1
{ }

//: failing-input
method EveryInt(a: Box<int>, b: Box<int>)
  requires a.item == 1
{
  var all: set<object> := {a, b};
  assert forall c: Box<int> | c in all :: c.item == 1;
}

type Never = x: int | false witness *
type Small = x: int | 0 <= x < 3

class Impossible {
  const never: Never

  //: infeasible-contract "field types"
  constructor {:extern} ()
}

class Possible {
  const small: Small
  var other: Impossible?

  constructor {:extern} ()
}

//: infeasible-contract
method {:extern} Make() returns (made: Impossible)

method {:extern} MakeOrNot() returns (made: Impossible?)

//: infeasible-contract
method {:extern} MakeOne() returns (made: array<Never>) ensures made.Length == 1

//: captured=pinned
method {:extern} MakeNone() returns (made: array<Never>) ensures made.Length == 0

//: captured=loose
method Arbitrary<T(0)>() returns (x: T) { x := *; }

//: captured=fail weak-postcondition
method Blank<T(0)>(n: nat) returns (a: array<T>) ensures a.Length == n { a := new T[n]; }

//: captured=pinned
method Size() returns (n: nat) ensures n == 0 { var s := Arbitrary<seq<int>>(); n := |s[..0]|; }

//: weak-postcondition "flags = [false] and flags = [true]"
method Flags() returns (flags: array<bool>) ensures flags.Length == 1 { flags := Blank<bool>(1); }

class Shelf<T(0)> {
  var items: array<T>

  //: weak-postcondition
  constructor () ensures items.Length == 1 && fresh(items) { items := new T[1]; }
}

//: weak-postcondition "[false]"
method NewShelf() returns (shelf: Shelf<bool>) ensures shelf.items.Length == 1 { shelf := new Shelf(); }
