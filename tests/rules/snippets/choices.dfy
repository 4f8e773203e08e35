//: ignore unbound-ensures

//: loose-postcondition "a choice that the body itself leaves open"
method Roll() returns (r: int) ensures 1 <= r <= 10 { r :| 1 <= r <= 10; }

//: trivial-implementation captured=fail "r = 0"
method RollBadly() returns (r: int) ensures 0 <= r <= 10 { r :| 1 <= r <= 10; }

//: loose-postcondition
method Ticket() returns (r: int) ensures 0 <= r < 1000 { r :| 0 <= r < 1000; }

//: trivial-implementation captured=fail "r = -1"
method TicketBadly() returns (r: int) ensures r < 1000 { r :| 0 <= r < 1000; }

//: loose-postcondition
method Positive() returns (r: int) ensures r > 0 { var x :| x > 0; return x; }

//: trivial-implementation captured=fail
method Large() returns (r: int) ensures r > 0 { var x :| x > 10; return x; }

//: trivial-implementation captured=fail "r = 1"
method SmallEven() returns (r: int) ensures 0 <= r < 40 { var x :| 0 <= x < 20; return 2 * x; }

// No number of runs shows that an odd result is out of its reach.
//: captured=unknown
method AnyEven() returns (r: int) ensures r > 0 { var x :| x > 0; return 2 * x; }

//: loose-postcondition
method Magnitude() returns (r: int) ensures r >= 0 { r := *; if r < 0 { r := -r; } }

//: loose-postcondition
method Threshold() returns (r: int) ensures r == 3 || r == 7 { var x: int := *; r := if x > 100 then 3 else 7; }

//: loose-postcondition
method Subset(s: set<int>) returns (r: set<int>) ensures r <= s { r :| r <= s; }

//: loose-postcondition
method Split(n: nat) returns (a: nat, b: nat) ensures a + b == n { a :| a <= n; b := n - a; }
