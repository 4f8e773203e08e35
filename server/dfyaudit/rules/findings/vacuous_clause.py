"""A premise can never hold, or a quantifier's range is always empty.

What follows the premise is never checked. The premise is proved false for every legal input and every result; one that
holds only rarely is fine.

```dafny bad
method Ones(n: nat) returns (r: seq<int>)
  ensures |r| == n
  ensures forall i :: |r| <= i < |r| ==> r[i] == 1
{
  r := seq(n, _ => 1);
}
```

```dafny good
method Ones(n: nat) returns (r: seq<int>)
  ensures |r| == n
  ensures forall i :: 0 <= i < |r| ==> r[i] == 1
{
  r := seq(n, _ => 1);
}
```

**Fix:** correct the bounds or the premise. If the `requires` rules the case out, drop one of the two.
"""

from collections.abc import Iterator

from dfyaudit.program.terms import Quantifier
from dfyaudit.rules.case import Case, Remark
from dfyaudit.rules.faults import clauses_with

SEVERITY = "warning"


def check(case: Case) -> Iterator[Remark]:
    for worth in clauses_with("vacuous", case):
        culprit = worth.impossible
        guard = (culprit.range or culprit) if isinstance(culprit, Quantifier) and culprit.kind == "forall" else culprit
        under = " under the requires" if worth.empty == "requires" else ""
        message = f"{case.quote(worth.clause, guard)} can never hold{under}, so what it guards is never checked"
        yield Remark(worth.clause.syntax.span, message)
