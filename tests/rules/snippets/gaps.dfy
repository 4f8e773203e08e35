//: ignore unbound-ensures

ghost predicate Sorted(s: seq<int>) { forall i, j | 0 <= i < j < |s| :: s[i] <= s[j] }

//: trivial-implementation "`r := [];` meets" "r = [] for s = [0]; the body returns [0]"
method Reverse(s: seq<int>) returns (r: seq<int>)
  ensures forall x | x in r :: x in s
{ r := seq(|s|, i requires 0 <= i < |s| => s[|s| - 1 - i]); }

//: trivial-implementation "`m := a;`"
method AtLeastFirst(a: int, b: int) returns (m: int)
  ensures m >= a && (m == a || m == b)
{ m := if a < b then b else a; }

//: trivial-implementation "and that is all its body does"
method Count(s: seq<int>) returns (n: nat)
  ensures n <= |s|
{ n := 0; }

//: trivial-implementation "doing nothing"
method Clear(a: array<nat>)
  modifies a
  ensures forall i | 0 <= i < a.Length :: a[i] <= old(a[i])
{ forall i | 0 <= i < a.Length { a[i] := 0; } }

//: trivial-implementation "new int[0]"
method Copy(a: array<int>) returns (b: array<int>)
  ensures fresh(b) && b.Length <= a.Length
{ b := new int[a.Length](i requires 0 <= i < a.Length reads a => a[i]); }

//: weak-postcondition captured=fail
method SkipsLast(a: array<int>)
  modifies a
  ensures forall i | 0 <= i < a.Length - 1 :: a[i] == 1
{ forall i | 0 <= i < a.Length { a[i] := 1; } }

//: weak-postcondition captured=fail
method FillPrefix(a: array<int>, n: nat)
  requires n <= a.Length
  modifies a
  ensures forall i | 0 <= i < n :: a[i] == 7
{ forall i | 0 <= i < n { a[i] := 7; } }

// Only the first and the last element are in order.
//: weak-postcondition captured=fail
method SortThree(s: seq<int>) returns (r: seq<int>)
  requires |s| == 3
  ensures multiset(r) == multiset(s) && r[0] <= r[2]
{
  r := s;
  if r[0] > r[1] { r := [r[1], r[0], r[2]]; }
  if r[1] > r[2] { r := [r[0], r[2], r[1]]; }
  if r[0] > r[1] { r := [r[1], r[0], r[2]]; }
}

// It is compared with the earlier elements only.
//: trivial-implementation captured=fail
method BestSoFar(s: seq<int>) returns (k: nat)
  requires s != []
  ensures k < |s| && forall i | 0 <= i < k :: s[i] <= s[k]
{
  k := 0;
  for i := 1 to |s| { if s[i] > s[k] { k := i; } }
}

//: weak-postcondition "age = 65"
method Fare(age: nat) returns (cents: nat)
  ensures age < 65 ==> cents == 300
  ensures age > 65 ==> cents == 150
{ cents := if age < 65 then 300 else 150; }

//: weak-postcondition captured=fail
method Split(n: nat) returns (q: nat, r: nat)
  ensures q * 10 + r == n && r <= 10
{ q, r := n / 10, n % 10; }

//: weak-postcondition captured=fail
method Union(a: set<int>, b: set<int>) returns (r: set<int>)
  ensures a <= r && b <= r
{ r := a + b; }

//: weak-postcondition captured=fail
method Shout(s: string) returns (r: string)
  ensures |r| == |s| + 1 && s <= r
{ r := s + "!"; }

//: weak-postcondition captured=fail
method Mean(a: real, b: real) returns (m: real)
  requires a < b
  ensures a < m < b
{ m := (a + b) / 2.0; }

//: weak-postcondition "accepts both"
method {:extern} Next(n: int) returns (r: int)
  ensures r > n

class Pair {
  var left: int
  var right: int

  //: weak-postcondition captured=fail
  constructor Half(n: int) ensures left == n { left, right := n, 0; }

  // The argument cannot be the object that is being built.
  //: captured=pinned
  constructor Like(other: Pair)
    ensures left == other.left && right == other.right
  { left, right := other.left, other.right; }

  //: captured=pinned
  method Flip() modifies this ensures left == old(right) && right == old(left) { left, right := right, left; }

  //: captured=pinned
  method Clone() returns (p: Pair) ensures p.left == left && p.right == right { p := new Pair.Like(this); }
}

//: captured=pinned
method Transpose(m: array2<int>) returns (t: array2<int>)
  ensures t.Length0 == m.Length1 && t.Length1 == m.Length0
  ensures forall i, j | 0 <= i < t.Length0 && 0 <= j < t.Length1 :: t[i, j] == m[j, i]
{ t := new int[m.Length1, m.Length0]((i, j) requires 0 <= i < m.Length1 && 0 <= j < m.Length0 reads m => m[j, i]); }

//: captured=pinned
method Root(n: nat) returns (r: nat)
  ensures r * r <= n < (r + 1) * (r + 1)
{ r := 0; while (r + 1) * (r + 1) <= n { r := r + 1; } }

//: captured=pinned
method Elements(a: array<int>) returns (r: set<int>)
  ensures forall x :: x in r <==> exists i | 0 <= i < a.Length :: a[i] == x
{ r := set i | 0 <= i < a.Length :: a[i]; }

//: captured=pinned
method Insert(s: seq<int>, x: int) returns (r: seq<int>)
  requires Sorted(s)
  ensures Sorted(r) && multiset(r) == multiset(s) + multiset{x}
{
  var k := 0;
  while k < |s| && s[k] < x { k := k + 1; }
  r := s[..k] + [x] + s[k..];
}

// No search can confirm a claim about all sequences.
//: captured=unknown
method Shortest(n: nat) returns (r: nat)
  ensures forall s: seq<int> | Total(s) > n :: Total(s) >= r
{ r := n + 1; }

function Total(s: seq<int>): int { if s == [] then 0 else s[0] + Total(s[1..]) }

class Link {
  var next: Link?

  //: weak-postcondition "the body leaves next = null"
  constructor ()
    ensures next != this
  { next := null; }
}

// A function that is written differently is not another result.
//: captured=pinned
method Constantly() returns (f: bool -> int) ensures f(true) == 0 && f(false) == 0 { f := _ => 0; }

//: weak-postcondition
method Successor() returns (f: int -> int) ensures f(0) == 1 { f := x => x + 1; }

datatype Rule = Rule(cost: bool -> int)

//: captured=pinned
method Free() returns (r: Rule) ensures r.cost(true) == 0 && r.cost(false) == 0 { r := Rule(_ => 0); }

class Coin { var worth: int }

// A set does not say which of its objects is which.
//: captured=pinned
method Mint() returns (coins: set<Coin>)
  ensures |coins| == 2 && fresh(coins)
  ensures (exists c | c in coins :: c.worth == 1) && (exists c | c in coins :: c.worth == 2)
{ var a, b := new Coin, new Coin; a.worth, b.worth := 1, 2; coins := {a, b}; }

//: weak-postcondition
method MintAny() returns (coins: set<Coin>)
  ensures |coins| == 2 && fresh(coins) && exists c | c in coins :: c.worth == 1
{ var a, b := new Coin, new Coin; a.worth, b.worth := 1, 2; coins := {a, b}; }

// Repr is only a name, and need not be a set of objects.
class Tally {
  var Repr: int

  //: captured=pinned
  method Bump() modifies this ensures Repr == old(Repr) + 1 { Repr := Repr + 1; }
}
