// Verified, bound to a predicate, and the predicate allows only what the examples ask for.
predicate IsMaximum(m: int, s: seq<int>) {
  m in s && forall i :: 0 <= i < |s| ==> s[i] <= m
}

// @example Maximum([4, 9, 2]) == 9
// @example Maximum([-3, -1, -1]) == -1
method Maximum(s: seq<int>) returns (m: int)
  requires |s| > 0
  ensures IsMaximum(m, s)
{
  m := s[0];
  var next := 1;
  while next < |s|
    invariant next <= |s|
    invariant IsMaximum(m, s[..next])
  {
    if s[next] > m {
      m := s[next];
    }
    next := next + 1;
  }
}
