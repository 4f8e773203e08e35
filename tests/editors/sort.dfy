// Dafny verifies this file. It would also verify a sort that
// throws its input away, since nothing says what r must contain.

predicate Sorted(s: seq<int>) {
  forall i, j :: 0 <= i < j < |s| ==> s[i] <= s[j]
}

method SortTwo(s: seq<int>) returns (r: seq<int>)
  requires |s| == 2
  ensures Sorted(r)
{
  r := if s[0] <= s[1] then s else [s[1], s[0]];
}
