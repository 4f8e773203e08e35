"""An `ensures` holds whatever the body does.

It is true by logic, by the types, by the `requires`, or because nothing that it reads may change. Dafny verifies it for
every body, so it says nothing about this one. This is always proved, never sampled.

Beside a real clause, one that only restates a `requires`, a type's range or a frame is a hint. A lemma or a function
with a visible body is meant to state valid facts, so there only a trivial form counts: `true`, `x == x`, or a copy of
the `requires`.

```dafny bad
method Twice(s: seq<int>) returns (r: seq<int>)
  ensures |r| >= 0
{
  r := s + s;
}
```

```dafny good
method Twice(s: seq<int>) returns (r: seq<int>)
  ensures r == s + s
{
  r := s + s;
}
```

**Fix:** state something that a wrong result would break.
"""

from collections.abc import Iterator

from dfyaudit.rules.case import Case, Remark
from dfyaudit.rules.evidence import WHY_EMPTY
from dfyaudit.rules.faults import clauses_with, only_restates

SEVERITY = "warning"


def check(case: Case) -> Iterator[Remark]:
    for worth in clauses_with("tautological", case):
        assert worth.empty is not None
        claim = f"{case.quote(worth.clause)} says nothing about {case.name}"
        message = f"tautological postcondition: {claim}, as {WHY_EMPTY[worth.empty]}"
        yield Remark(worth.clause.syntax.span, message, "hint" if only_restates(worth, case) else None)
