"""A spec predicate is named, but no result depends on it.

A search for the predicate's name finds it, and yet the clause would mean the same without it: it is cancelled, as in
`P(r) || true`, sits behind a premise that is false, or is applied only to the inputs.

```dafny bad
predicate Positive(s: seq<int>) { forall x | x in s :: x > 0 }

method Prepend(s: seq<int>) returns (r: seq<int>)
  requires Positive(s)
  ensures Positive(s)
{
  r := [1] + s;
}
```

```dafny good
predicate Positive(s: seq<int>) { forall x | x in s :: x > 0 }

method Prepend(s: seq<int>) returns (r: seq<int>)
  requires Positive(s)
  ensures Positive(r)
{
  r := [1] + s;
}
```

**Fix:** apply the predicate to the result, and remove whatever cancels it.
"""

from collections.abc import Iterator

from dfyaudit.rules.case import Case, Remark
from dfyaudit.rules.evidence import WHY_EMPTY
from dfyaudit.rules.faults import clauses_with
from dfyaudit.rules.phrases import listed

SEVERITY = "warning"


def check(case: Case) -> Iterator[Remark]:
    for worth in clauses_with("ineffective", case):
        names = listed(function.short_name for function in worth.named)
        why = "its premise can never hold" if worth.impossible else WHY_EMPTY[worth.empty] if worth.empty else ""
        message = f"{case.quote(worth.clause)} names {names}, but no result depends on that{f': {why}' if why else ''}"
        yield Remark(worth.clause.syntax.span, message)
