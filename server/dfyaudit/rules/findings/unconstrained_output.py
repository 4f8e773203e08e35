"""The contract constrains some results, and says nothing about this out-parameter.

Any value of its type would verify, and callers can rely on none. It is only a hint when the out-parameter is ghost, or
its subset type carries the specification.

```dafny bad
method Split(total: nat) returns (tens: nat, units: nat)
  ensures tens == total / 10
{
  tens, units := total / 10, total % 10;
}
```

```dafny good
method Split(total: nat) returns (tens: nat, units: nat)
  ensures tens == total / 10 && units == total % 10
{
  tens, units := total / 10, total % 10;
}
```

**Fix:** add an `ensures` for it, or remove it.
"""

from collections.abc import Iterator

from dfyaudit.program.types import Constrained
from dfyaudit.rules.case import Case, Remark

SEVERITY = "warning"


def check(case: Case) -> Iterator[Remark]:
    for out, formal in zip(case.routine.outs, case.routine.syntax.results, strict=False):
        if out in case.unconstrained:
            excused = out.ghost or isinstance(out.type, Constrained)
            message = f"no ensures constrains {out.name}, so {case.name} may return any {out.type} for it"
            yield Remark(formal.span, message, "hint" if excused else None)
