"""What is proved, what is refuted with a real model, and what must at least not be proved."""

import pytest

from dfyaudit.solve import Impossible
from solve.asking import refute, routine, verdict


def contracts(text):
    return [line.strip() for line in text.strip().splitlines() if line.strip()]


VALID = contracts("""
    (x: int) returns (r: int) ensures r < x || r >= x
    (lo: int, hi: int) requires lo < hi ensures lo <= hi
    () returns (r: nat, d: Digit, b: Byte) ensures r >= 0 && d < 10 && b as int < 256
    (a: int, b: int) requires b != 0 ensures a % b >= 0
    () ensures -7 / 2 == -4 && 7 / -2 == -3 && -7 % -2 == 1 && Limit == 10
    (n: int) requires n % 2 == 1 && n % 4 == 0 ensures false
    (x: real) ensures x / 3.0 + x / 3.0 + x / 3.0 == x && x.Floor as real <= x
    (x: bv8) ensures x & 1 <= 1 && x + 255 == x - 1 && x as int < 256 && x.RotateLeft(8) == x
    (c: char) ensures 0 <= c as int < 0x110000
    (x: Nothing) ensures false

    () returns (r: seq<int>) ensures |r| >= 0 && r[..] == r && r + [] == r
    (s: seq<int>, k: nat) requires k <= |s| ensures s[..k] + s[k..] == s && s[..k] <= s
    (s: seq<nat>) ensures forall i :: 0 <= i < |s| ==> s[i] >= 0
    (s: seq<seq<nat>>) requires |s| > 0 ensures forall x :: x in s[0] ==> x >= 0
    (s: seq<int>, x: int) ensures x in s + [x] && |s + [x]| > |s|
    (s: seq<int>) requires |s| > 0 ensures s[0 := s[0]] == s
    (s: seq<int>) requires forall i :: 0 <= i < |s| && s[i] > 0 ensures false
    () returns (r: seq<int>) ensures exists i :: 0 <= i < |r| ==> r[i] == 1
    (s: seq<int>) requires Sorted(s) ensures Sorted(s) && (|s| > 0 ==> Sorted(s[1..]))
    (s: Short<bool>) ensures |s| != 5
    (n: nat) ensures forall i :: 0 <= i < n ==> seq(n, k => k + 1)[i] > 0
    (s: seq<int>, t: seq<int>) requires s == t ensures HiddenOf(s) == HiddenOf(t) && {s} == {t}
    (s: seq<int>, t: seq<int>) requires |s| == |t| == 0 ensures HiddenOf(s) == HiddenOf(t)
    (s: string, t: string) requires |s| == |t| == 0 ensures Some(s) == Some(t) && [s] == [t]

    (a: set<int>, b: set<int>) ensures a * b <= a + b && a - b !! b && |a| >= 0
    (a: set<int>) requires |a| == 0 ensures a == {}
    (a: set<nat>) ensures -1 !in a && (set x | x in a && x > 2) <= a
    (a: multiset<int>, x: int) ensures a[x] >= 0 && (a + multiset{x}) - multiset{x} == a
    (s: seq<int>, t: seq<int>) requires multiset(s) == multiset(t) ensures |s| == |t|
    (s: seq<int>, t: seq<int>) ensures multiset(s + t) == multiset(t) + multiset(s)
    (m: map<int, nat>, k: int) ensures m[k := 1][k] == 1 && k !in m - {k} && (k in m ==> m[k] >= 0)
    (m: map<int, int>) ensures |m.Keys| == |m| && forall k :: k in m ==> m[k] in m.Values

    (o: Option<int>) ensures o.None? || o == Some(o.value)
    (c: Colour) ensures c == Red || c == Green || c == Blue
    (s: Shape) requires s.Square? ensures s.(size := 2).size == 2 && s.(size := 2).filled == s.filled
    (p: (int, nat)) ensures p == (p.0, p.1) && p.1 >= 0
    (l: List<nat>) ensures match l case Nil => true case Cons(x, _) => x >= 0
    (l: List<int>) ensures l != Cons(1, l) && Length(Cons(1, l)) > 0
    (r: Rose) ensures |r.children| >= 0
    <T>(x: T, f: T -> nat) ensures f(x) >= 0 && exists y: T :: y == x
    (fs: seq<int -> nat>) ensures forall i :: 0 <= i < |fs| ==> fs[i](0) >= 0
    (x: int) ensures (y => y + 1)(x) > x && var z := x; z == x
    (s: set<int>) requires s != {} ensures var x :| x in s; x in s

    () ensures Fib(25) == 75025 && Sum([1, 2, 3, 4, 5, 6, 7, 8]) == 36
    (n: nat) ensures Fib(n) >= 0
    (n: int) requires n > 0 ensures Positive(n)
    (x: int, y: int) requires x == y ensures Hidden(x) == Hidden(y) && Garbled(x) == Garbled(y)
    (s: Stream) requires s.rest.first > 0 ensures s.rest.first > 0
    (l: List<int>, m: List<int>) requires l < m ensures l < m
    () returns (r: int) ensures nowhere(r) || true

    (a: array<int>) ensures a[..] == old(a[..]) && a.Length >= 0 && !fresh(a) && unchanged(a)
    (a: array<int>) modifies a ensures a.Length == old(a.Length)
    (a: array<int>, b: array<int>) requires a != b modifies a ensures b[..] == old(b[..])
    (a: array<int>, b: array<bool>) modifies a ensures b[..] == old(b[..])
    (a: array<nat>) requires a.Length > 0 modifies a ensures a[0] >= 0
    (a: array2<int>) requires a.Length0 > 0 && a.Length1 > 0 ensures a[0, 0] == old(a[0, 0])
    (a: array<int>, c: Cell) modifies c ensures Total(a, a.Length) == old(Total(a, a.Length))
    (c: Cell) modifies c ensures c.id == old(c.id) && c.count >= 0 && c.data != null
    (c: Cell) modifies c`value ensures c.count == old(c.count) && unchanged(c`next)
    (c: Cell, s: set<Cell>) requires c !in s modifies s ensures c.value == old(c.value) && Peek(c) == old(Peek(c))
    <T>(a: array<T>, c: Cell) modifies c ensures a[..] == old(a[..])
    (a: array<array<int>>) requires a.Length > 0 modifies a[0] ensures a[..] == old(a[..])
    (b: Box<nat>) ensures b.item >= 0
""")

REFUTED = contracts("""
    () returns (r: int) ensures r != 1000003
    () returns (r: nat) ensures r > 0
    (a: int, b: int) requires b != 0 ensures a % b < b
    (code: int) requires code > 100000 && code % 9973 == 17 && code % 2 == 0 ensures false
    (x: real) ensures x * 3.0 != -1.0
    (x: real) ensures x.Floor as real == x
    () returns (r: bv32) ensures r + 1 > r
    (x: bv8) ensures (x << 1) >> 1 == x
    (c: char) ensures c as int < 0x10000
    (b: Byte, d: Digit) ensures b < 255 || d < 9

    () returns (r: seq<int>) ensures |r| < 1000
    (block: seq<int>) requires |block| == 512 && block[511] == 170 ensures false
    (s: seq<int>) requires |s| >= 8 && forall i, j :: 0 <= i < j < |s| ==> s[i] < s[j] ensures false
    (s: seq<int>, t: seq<int>) ensures s + t == t + s
    (s: seq<int>, t: seq<int>) requires |s| == |t| ensures s == t
    (s: seq<string>) requires |s| == 2 && |s[0]| == |s[1]| ensures s[0] == s[1]
    () returns (r: seq<int>) ensures r[0] > 0
    () returns (r: seq<int>) ensures Sorted(r)
    (s: seq<int>) requires |s| == 3 ensures Sum(s) != 17
    (s: seq<int>, t: seq<int>) requires multiset(s) == multiset(t) ensures s == t

    (a: set<int>, b: set<int>) ensures |a + b| == |a| + |b|
    (a: set<nat>) requires |a| == 6 ensures false
    (a: set<seq<int>>) ensures |a| < 2
    (a: multiset<int>, b: multiset<int>) ensures (a - b) + b == a
    (m: map<string, int>, n: map<string, int>) requires m.Keys == n.Keys ensures m == n
    (m: map<int, int>, n: map<int, int>) ensures m + n == n + m
    (m: map<int, int>) ensures |m.Values| == |m|

    (o: Option<string>) ensures o.Some? ==> |o.value| < 2
    (s: Shape) ensures s.size > 0 ==> s.Circle?
    (l: List<nat>) ensures Length(l) != 3
    (r: Rose) ensures |r.children| < 2
    <T>(x: T, y: T) ensures x == y
    (f: int -> int, x: int) ensures f(x) == f(x + 1)
    (n: nat) ensures Fib(n) != 3

    (a: array<int>) modifies a ensures a[..] == old(a[..])
    (a: array<int>, b: array<int>) modifies a ensures b[..] == old(b[..])
    (a: array<nat>) requires a.Length == 6 modifies a ensures unchanged(a)
    (a: array?<int>) ensures a != null
    (a: array2<int>) requires a.Length0 == 2 && a.Length1 == 3 ensures a[0, 2] == a[1, 0]
    (a: array<int>) modifies a ensures Total(a, a.Length) == old(Total(a, a.Length))
    (a: array<int>) returns (b: array<int>) ensures fresh(b)
    (a: array<int>) returns (b: array<int>) ensures !fresh(b)
    (c: Cell) modifies c ensures c.data == old(c.data)
    (c: Cell) modifies c.data ensures c.data[..] == old(c.data[..])
    (c: Cell) requires c.next != null modifies c ensures c.next.value == old(c.next.value)
    (c: Cell, s: set<object>) modifies s ensures c.value == old(c.value)
    <T>(s: set<object>, a: array<T>) requires a in s ensures a.Length != 2
    (c: Crate, s: Sized) modifies s ensures c.size == old(c.size)
""")

UNPROVABLE = contracts("""
    (c: char) ensures c as int != 0xD800
    (n: int) ensures Endless(n) == 0
    (n: int) requires Liar(n) ensures false
    (n: int) requires Endless(n) > 0 ensures false
    (n: int) ensures Promised(n) == 0
    () ensures Conjured() == 0
    (g: int -> int) requires forall f: int -> nat :: f(0) >= 0 ensures g(0) >= 0
    () returns (r: int) ensures Positive(r)
    () returns (r: int) ensures Reaches(r)
    (s: Stream) ensures s.rest != s
    (s: Stream) ensures !Forever(s)
    (s: Sized) ensures s.Valid()
    () ensures Secret == 0
    (x: int, y: int) ensures Hidden(x) == Hidden(y)
    (x: int, y: int) ensures Garbled(x) == Garbled(y)
    (x: int) requires nowhere(x) ensures nowhere(x)
    () ensures seq(2, i => if nowhere(i) then 1 else 0)[0] == seq(2, i => if nowhere(i) then 1 else 0)[1]
    () ensures (exists i: int :: nowhere(i)) ==> var s := seq(2, i => Garbled(i)); s[0] == s[1]
    (s: set<int>) requires s != {} ensures (var x :| x in s; x) == (var x :| x in s; x)
    <T>(x: T) ensures exists y: T :: y != x
    (x: Unknown) ensures exists y: Unknown :: y != x
    <T>() ensures exists y: T :: true
    () ensures exists s: set<int> :: forall x: int :: x in s
    () ensures forall s: iset<int> :: exists x: int :: x !in s
    () ensures exists c: char :: c as int < 0
    () ensures exists c: Cell :: true
    (o: ORDINAL) ensures o.IsNat || nowhere
    (o: ORDINAL) ensures 1 + o == o + 1
    (f: int -> int, g: int -> int) ensures f == g
    (f: int --> int) ensures f.requires(0)
    (f: int ~> int, c: Cell) modifies c ensures f(0) == old(f(0))
    (c: Cell) modifies c ensures Peek(c) == old(Peek(c))
    (c: Cell) modifies nowhere ensures c.value == old(c.value)
    (c: Cell, s: set<object>) modifies c ensures unchanged(s)
    <T>(a: array<T>, b: array<bool>) modifies a ensures b[..] == old(b[..])
    (s: seq<int>, t: seq<int>) requires |s| == |t| ensures HiddenOf(s) == HiddenOf(t)
    (s: seq<int>) ensures |s| > 100 ==> Sum(s) == 0
    (a: set<int>) ensures |a| < 50
""")


@pytest.mark.parametrize("contract", VALID)
def test_is_proved(contract):
    assert refute(routine("method M" + contract)) == Impossible()


@pytest.mark.parametrize("contract", REFUTED)
def test_is_refuted_by_a_real_model(contract):
    method = routine("method M" + contract)
    assert verdict(method, refute(method)) is False


@pytest.mark.parametrize("contract", UNPROVABLE)
def test_is_not_proved(contract):
    assert refute(routine("method M" + contract)) != Impossible()
