//: ignore unbound-ensures

// @example Order(3, 1) == (1, 3)
// @example Order(b := 1, a := 3) ==> low < high
//: captured=pass
method Order(a: int, b: int) returns (low: int, high: int)
  ensures low <= high && multiset{low, high} == multiset{a, b}
{ low, high := if a < b then a else b, if a < b then b else a; }

// @example Doubled([1, 2]) == [2, 4]
//: captured=pass
method Doubled(a: array<int>) returns (b: array<int>)
  ensures b.Length == a.Length && forall i | 0 <= i < a.Length :: b[i] == 2 * a[i]
{ b := new int[a.Length](i requires 0 <= i < a.Length reads a => 2 * a[i]); }

// @example First(["a", "b"]) == "a"
//: captured=pass
method First<T>(s: seq<T>) returns (x: T) requires s != [] ensures x == s[0] { x := s[0]; }

// @example Half(1.0) == 0.5
//: captured=pass
function Half(x: real): real { x / 2.0 }

// @example !Negative(0)
// @example Negative(-1)
//: captured=pass
predicate Negative(n: int) { n < 0 }

// @example Locate([5, 5], 5) == 0
//: weak-postcondition captured=fail "accepts i = 1 for s = [5, 5], x = 5"
method Locate(s: seq<int>, x: int) returns (i: nat)
  requires x in s
  ensures i < |s| && s[i] == x
{ i := 0; while s[i] != x { i := i + 1; } }

// @example Natural(-1) == 1
//: example-rejected captured=fail
method Natural(n: nat) returns (r: int) ensures r == n { r := n; }

// @example Triple(2) ==> r > 10
//: example-rejected captured=fail
method Triple(n: int) returns (r: int) ensures r == 3 * n { r := 3 * n; }

// @example Zero([4]) ==> a[..] == [1]
//: example-rejected captured=fail
method Zero(a: array<int>) modifies a ensures forall i | 0 <= i < a.Length :: a[i] == 0
{ forall i | 0 <= i < a.Length { a[i] := 0; } }

// @example Cube(2) == 8
// @example Cube(3) == 27
//: example-fails captured=fail "the body returns 12"
function Cube(n: int): int { 4 * n }

// @example Missing(1) == 1
//: bad-example captured=pinned
method Same(n: int) returns (r: int) ensures r == n { r := n; }

// @example Typed("one") == 1
//: bad-example
method Typed(n: int) returns (r: int) ensures r == n { r := n; }

class Counter {
  var count: int

  //: captured=pinned
  constructor () ensures count == 0 { count := 0; }

  //: captured=pass
  method Add(n: int) modifies this ensures count == old(count) + n { count := count + n; }

  //: example-rejected captured=fail
  method Take() returns (n: int) modifies this ensures n == old(count) && count == 0 { n, count := count, 0; }
}

method {:test} Counts() {
  var counter := new Counter();
  counter.Add(2);
  expect counter.count == 2;
  var taken := counter.Take();
  expect taken == 1;
}

// @example IsSmall(3) ==> small <==> 3 < 10
//: captured=pass
method IsSmall(n: int) returns (small: bool)
  ensures small <==> n < 10
{ small := n < 10; }
