"""An `ensures` binds to a predicate that is always true.

The contract looks as if it had a specification, but the predicate accepts every argument. That is proved from its
definition, and from those of the predicates that it calls.

A class may have good reason to override a trait's predicate with `true`. That is reported once, at the definition, as
information.

```dafny bad
predicate IsDigit(n: int) { 0 <= n || n <= 9 }

method Units(n: int) returns (d: int)
  ensures IsDigit(d)
{
  d := n % 10;
}
```

```dafny good
predicate IsDigit(n: int) { 0 <= n && n <= 9 }

method Units(n: int) returns (d: int)
  ensures IsDigit(d)
{
  d := n % 10;
}
```

**Fix:** give the predicate its real definition.
"""

from collections.abc import Iterator

from dfyaudit.rules.case import Case, Remark, definition_of
from dfyaudit.rules.faults import clauses_with
from dfyaudit.search.worth import is_hollow

SEVERITY = "warning"


def check(case: Case) -> Iterator[Remark]:
    routine = case.routine
    if routine.kind == "predicate" and routine.overrides and is_hollow(routine):
        yield Remark(
            case.name_span,
            f"this override of {case.name} is always true, so contracts that use it promise nothing here",
            "info",
        )
    for worth in clauses_with("hollow", case):
        assert worth.hollow is not None
        predicate = worth.hollow.function
        if not predicate.overrides:
            message = (
                f"{predicate.short_name} is always true, so {case.quote(worth.clause, worth.hollow)} promises nothing"
            )
            related = ((definition_of(predicate), f"{predicate.short_name} is defined here"),)
            yield Remark(worth.clause.syntax.span, message, related=related)
