//: ignore unbound-ensures

datatype Option<T> = None | Some(value: T)
datatype Result<T> = Ok(value: T) | Err(message: string)

//: loose-postcondition captured=loose "a tie"
method Longest(words: seq<string>) returns (w: string)
  requires words != []
  ensures w in words && forall other | other in words :: |other| <= |w|
{
  w := words[0];
  for i := 1 to |words| { if |words[i]| > |w| { w := words[i]; } }
}

//: loose-postcondition captured=loose "a tie"
method SomeOdd(s: seq<int>) returns (at: Option<nat>)
  ensures at.None? <==> forall i | 0 <= i < |s| :: s[i] % 2 == 0
  ensures at.Some? ==> at.value < |s| && s[at.value] % 2 == 1
{
  for i := 0 to |s| { if s[i] % 2 == 1 { return Some(i); } }
  return None;
}

//: loose-postcondition captured=loose "a tie"
method Cheapest(offers: seq<(int, int)>) returns (shop: int)
  requires offers != []
  ensures exists i | 0 <= i < |offers| :: shop == offers[i].0 && forall o | o in offers :: offers[i].1 <= o.1
{
  var best := offers[0];
  for i := 1 to |offers| { if offers[i].1 < best.1 { best := offers[i]; } }
  shop := best.0;
}

//: loose-postcondition captured=loose "a tie"
method NegativesFirst(s: seq<int>) returns (r: seq<int>)
  ensures multiset(r) == multiset(s)
  ensures forall i, j | 0 <= i < j < |r| :: r[j] < 0 ==> r[i] < 0
{
  r := [];
  for i := 0 to |s| { r := if s[i] < 0 then [s[i]] + r else r + [s[i]]; }
}

//: loose-postcondition captured=loose "order"
method List(s: set<int>) returns (r: seq<int>)
  ensures multiset(r) == multiset(s)
{
  r := [];
  var rest := s;
  while rest != {} { var x :| x in rest; r, rest := r + [x], rest - {x}; }
}

//: loose-postcondition captured=loose
method Compare(a: int, b: int) returns (c: int)
  ensures (c < 0 <==> a < b) && (c > 0 <==> a > b)
{ c := if a < b then -1 else if a > b then 1 else 0; }

//: loose-postcondition captured=loose "means nothing"
method Divide(a: nat, b: nat) returns (ok: bool, q: nat)
  ensures ok <==> b > 0
  ensures ok ==> q == a / b
{ ok := b > 0; q := if ok then a / b else 0; }

//: loose-postcondition captured=loose "tolerance"
method Third(x: real) returns (y: real)
  ensures -0.001 < 3.0 * y - x < 0.001
{ y := x / 3.0; }

//: loose-postcondition captured=loose "tolerance"
method Near(x: real, epsilon: real) returns (y: real)
  requires epsilon > 0.0
  ensures x / 2.0 - epsilon <= y <= x / 2.0 + epsilon
{ y := x / 2.0; }

//: loose-postcondition captured=loose "error"
method Predecessor(n: nat) returns (r: Result<nat>)
  ensures r.Err? <==> n == 0
  ensures r.Ok? ==> r.value == n - 1
{ r := if n == 0 then Err("zero") else Ok(n - 1); }

//: trivial-implementation/hint captured=loose
method TwoBack(n: nat) returns (r: Result<nat>)
  ensures r.Ok? ==> r.value == n - 2
{
  r := Predecessor(n);
  if r.Ok? { r := Predecessor(r.value); }
}

datatype Tree = Leaf | Node(left: Tree, key: int, right: Tree)

function Keys(t: Tree): multiset<int> {
  if t.Leaf? then multiset{} else Keys(t.left) + multiset{t.key} + Keys(t.right)
}

//: loose-postcondition captured=loose "representation"
method Add(t: Tree, x: int) returns (r: Tree)
  ensures Keys(r) == Keys(t) + multiset{x}
{ r := Node(t, x, Leaf); }

class Bag {
  ghost var Items: seq<int>
  var cells: array<int>
  var used: nat

  ghost predicate Valid() reads this, cells { used <= cells.Length && Items == cells[..used] }

  //: loose-postcondition captured=loose
  constructor () ensures Valid() && Items == [] && fresh(cells) { cells, used, Items := new int[4](_ => 0), 0, []; }

  //: loose-postcondition captured=loose "representation"
  method Put(x: int)
    requires Valid() && used < cells.Length
    modifies this, cells
    ensures Valid() && Items == old(Items) + [x]
  { cells[used] := x; used, Items := used + 1, Items + [x]; }
}

//: loose-postcondition captured=loose "past the part in use"
method KeepPositive(s: seq<int>, out: array<int>) returns (n: nat)
  requires out.Length == |s|
  modifies out
  ensures n <= out.Length && out[..n] == Positive(s)
{
  var kept := Positive(s);
  n := |kept|;
  forall i | 0 <= i < n { out[i] := kept[i]; }
}

function Positive(s: seq<int>): seq<int> { if s == [] then [] else (if s[0] > 0 then [s[0]] else []) + Positive(s[1..]) }

//: loose-postcondition captured=loose "itself leaves open"
method Toss(a: int, b: int) returns (r: int)
  ensures r == a + 1 || r == b + 1
{ if * { r := a + 1; } else { r := b + 1; } }

// The flag follows from the case, and is not itself a premise.
//: loose-postcondition captured=loose "means nothing"
method Top(s: seq<int>) returns (present: bool, x: int)
  ensures s == [] ==> !present
  ensures s != [] ==> present && x == s[0]
{ present := s != []; x := if present then s[0] else 0; }

//: loose-postcondition captured=loose
method EqualPair(s: seq<int>) returns (i: int, j: int)
  ensures i >= 0 ==> i < j < |s| && s[i] == s[j]
  ensures i < 0 ==> forall a, b :: 0 <= a < b < |s| ==> s[a] != s[b]
{
  for a := 0 to |s| { for b := a + 1 to |s| { if s[a] == s[b] { return a, b; } } }
  return -1, -1;
}

//: loose-postcondition captured=loose "absent"
method PlaceOrGap(s: seq<int>, x: int) returns (at: int)
  ensures at >= 0 ==> at < |s| && s[at] == x && x !in s[..at]
  ensures at < 0 ==> x !in s
{
  for i := 0 to |s| { if s[i] == x { return i; } }
  return -|s| - 1;
}

//: loose-postcondition captured=loose "a tolerance"
method RoughThird(x: real) returns (r: real)
  ensures x / 3.0 - 0.1 < r < x / 3.0 + 0.1
{ r := x / 3.0; }

//: loose-postcondition captured=loose "a tolerance"
method ThirdWithin(x: real, d: real) returns (r: real)
  requires d > 0.0
  ensures -d <= r - x / 3.0 <= d
{ r := x / 3.0; }

//: weak-postcondition captured=fail
method ThirdAtMost(x: real, d: real) returns (r: real)
  requires d > 0.0
  ensures r - x / 3.0 <= d
{ r := x / 3.0; }

datatype Reply = Granted(amount: int) | Refused(reason: string) | Greeting(name: string)

//: loose-postcondition captured=loose "an error"
method Lend(amount: int) returns (r: Reply)
  ensures if amount > 0 then r == Granted(amount) else r.Refused?
{ r := if amount > 0 then Granted(amount) else Refused("nothing to lend"); }

//: weak-postcondition captured=fail
method Greet(amount: int) returns (r: Reply)
  ensures if amount > 0 then r == Granted(amount) else r.Greeting?
{ r := if amount > 0 then Granted(amount) else Greeting("stranger"); }

datatype Parcel = Parcel(id: int, weight: nat)

//: weak-postcondition captured=fail
method HeaviestButLast(s: seq<Parcel>) returns (r: Parcel)
  requires s != []
  ensures r in s && forall i | 0 <= i < |s| - 1 :: s[i].weight <= r.weight
{
  r := s[0];
  for i := 1 to |s| { if s[i].weight > r.weight { r := s[i]; } }
}

//: weak-postcondition captured=fail
method LeastButFirst(s: seq<int>) returns (at: nat, least: int)
  requires s != []
  ensures at < |s| && least == s[at] && forall k | 1 <= k < |s| :: least <= s[k]
{
  at := 0;
  for k := 1 to |s| { if s[k] < s[at] { at := k; } }
  least := s[at];
}

//: weak-postcondition captured=fail
method LeastOfTail(s: seq<int>) returns (least: int)
  requires s != []
  ensures least in s && forall x | x in s[1..] :: least <= x
{
  least := s[0];
  for k := 1 to |s| { if s[k] < least { least := s[k]; } }
}

//: loose-postcondition captured=loose "a tie"
method Pivot(a: array<int>) returns (p: nat)
  requires a.Length == 2
  modifies a
  ensures p < a.Length && multiset(a[..]) == old(multiset(a[..]))
  ensures forall k | 0 <= k < p :: a[k] <= a[p]
  ensures forall k | p < k < a.Length :: a[p] <= a[k]
{
  if a[0] > a[1] { a[0], a[1] := a[1], a[0]; }
  p := 1;
}

class Shelf {
  var cells: array<int>

  // What is left in the old array is of no interest.
  //: loose-postcondition captured=loose "representation"
  method Move()
    modifies this, cells
    ensures fresh(cells) && cells[..] == old(cells[..])
  {
    var before := cells[..];
    cells := new int[|before|](i requires 0 <= i < |before| => before[i]);
  }
}
