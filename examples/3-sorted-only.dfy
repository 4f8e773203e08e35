// A correct sort, verified against a named predicate. But nothing says that it keeps the elements.
predicate Sorted(s: seq<int>) {
  forall i, j :: 0 <= i < j < |s| ==> s[i] <= s[j]
}

method Sort(s: seq<int>) returns (r: seq<int>)
  ensures Sorted(r)
{
  r := [];
  var next := 0;
  while next < |s|
    invariant Sorted(r)
  {
    var place := 0;
    while place < |r| && r[place] <= s[next]
      invariant place <= |r|
      invariant forall i :: 0 <= i < place ==> r[i] <= s[next]
    {
      place := place + 1;
    }
    r := r[..place] + [s[next]] + r[place..];
    next := next + 1;
  }
}
