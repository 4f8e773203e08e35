"""No input satisfies the `requires`.

Nobody can call the declaration, and Dafny verifies any body against any `ensures`. The contradiction is proved, for
inputs of any size, from the clauses and the parameters' types together. Lemmas are exempt, since a proof by
contradiction starts that way.

```dafny bad
method Halve(n: nat) returns (half: nat)
  requires n < 0
  ensures half + half == n
{
  half := 7;
}
```

```dafny good
method Halve(n: nat) returns (half: nat)
  requires n % 2 == 0
  ensures half + half == n
{
  half := n / 2;
}
```

**Fix:** look for a reversed comparison, or for `&&` where a `forall` needs `==>`.
"""

from collections.abc import Iterator

from dfyaudit.rules.case import Case, Remark

SEVERITY = "warning"


def check(case: Case) -> Iterator[Remark]:
    if case.contradictory:
        clauses = case.routine.requires
        span, what = (case.span_of(clauses[0]), "requires") if clauses else (case.name_span, "parameter types")
        yield Remark(span, f"no input satisfies {case.name}'s {what}, so it can never be called and any body verifies")
