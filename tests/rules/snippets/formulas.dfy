//: suspicious-formula
ghost predicate HasZero(s: seq<int>) { exists i :: 0 <= i < |s| ==> s[i] == 0 }

ghost predicate Deliberate(s: seq<int>) { exists i :: (0 <= i < |s| ==> s[i] == 0) }

ghost predicate Ranged(s: seq<int>) { exists i | 0 <= i < |s| :: s[i] > 0 && s[i] < 9 }

//: suspicious-formula "demands 0 <= i && i < |s|"
ghost predicate AllZero(s: seq<int>) { forall i :: 0 <= i && i < |s| && s[i] == 0 }

ghost predicate Conjoined(s: seq<int>) { forall i :: 0 <= i < |s| ==> s[i] > 0 && s[i] < 9 }

ghost predicate Law(f: int -> int) { forall x :: f(x) >= 0 && f(x) <= 9 }

//: suspicious-formula
predicate Three(a: bool, b: bool, c: bool) { a <==> b <==> c }

predicate Grouped(a: bool, b: bool, c: bool) { (a <==> b) <==> c }

//: suspicious-formula "is not confined to its line"
predicate Listed(a: bool, b: bool, c: bool) {
  && a
  && b ==> c
}

predicate Premises(a: bool, b: bool, c: bool) {
  && a
  && b
  ==> c
}

ghost predicate Range(s: seq<int>) {
  forall i ::
    && 0 <= i
    && i < |s| ==> s[i] > 0
}

predicate Items(a: bool, b: bool, c: bool) {
  && a
  && (b ==> c)
  && (c ==> b)
}

//: suspicious-formula tautological-postcondition "old(a[0])"
method Stale(a: array<int>)
  requires a.Length > 0
  modifies a
  ensures a[0] == old(a)[0]
{ a[0] := 1; }

//: suspicious-formula "does not end where it seems to"
predicate FirstItem(a: bool, b: bool, c: bool) {
  && a ==> b
  && c
}

//: suspicious-formula
predicate TwoCases(a: bool, b: bool, c: bool) {
  a ==> b &&
  !a ==> c
}

predicate LongConclusion(a: bool, b: bool, c: bool) {
  a ==> b &&
        c
}

//: suspicious-formula "this forall does not end"
predicate Swallowed(s: seq<int>) {
  && forall x | x in s :: x > 0
  && |s| > 0
}

predicate Indented(s: seq<int>) {
  && |s| > 0
  && forall x | x in s ::
       && x > 0
       && x < 9
}
