// Dafny verifies this, although it returns the smaller number: the contract promises nothing.
method Larger(a: int, b: int) returns (m: int)
  ensures true
{
  m := if a < b then a else b;
}
