predicate IsPositive(n: int) { n > 0 }

method Next(x: nat) returns (y: int)
  ensures y > 0
{
  y := x + 1;
}

method Double(x: int) returns (y: int)
  ensures true
{
  y := 2 * x;
}
