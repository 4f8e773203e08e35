// Dafny verifies this file. Is it a sort?

predicate Sorted(s: seq<int>)
{
  forall i, j :: 0 <= i < j < |s| ==> s[i] <= s[j]
}

method Sort(s: seq<int>) returns (r: seq<int>)
  requires |s| == 2
  ensures Sorted(r)
{
  r := if s[0] <= s[1] then s else [s[1], s[0]];
}
