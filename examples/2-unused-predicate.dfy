// The requirement has a name, but the contract does not use it. Change IsPositive, and no proof notices.
predicate IsPositive(n: int) {
  n > 0
}

method Successor(x: int) returns (y: int)
  requires x >= 0
  ensures y > 0
{
  y := x + 1;
}
