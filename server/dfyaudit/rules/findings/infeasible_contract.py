"""A declaration without a body promises what no result can deliver.

Dafny checks a body against its contract, but it takes a contract without one on trust. If for some legal input no
result meets the `ensures`, a call with that input proves `false`, and so everything after it. Such an extern is not
trusted.

```dafny bad
method {:extern} PickIndex(length: nat) returns (i: nat)
  ensures i < length
```

```dafny good
method {:extern} PickIndex(length: nat) returns (i: nat)
  requires length > 0
  ensures i < length
```

**Fix:** exclude the input with a `requires`, or correct the `ensures`.
"""

from collections.abc import Iterator

from dfyaudit.rules.case import Case, Remark
from dfyaudit.rules.phrases import on_input, witness

SEVERITY = "warning"


def check(case: Case) -> Iterator[Remark]:
    if trial := case.infeasible:
        ensures = case.routine.ensures
        types = "field types" if case.routine.kind == "constructor" else "result type"
        promise = f"{case.name}'s {'ensures' if ensures else types}"
        what = f"no result meets {promise}" if case.needs_contract else f"{promise} is false"
        message = f"{what}{on_input(trial)}, so a caller can prove anything from it"
        yield Remark(case.span_of(ensures[0]) if ensures else case.name_span, message, witness=witness(trial))
