"""On a legal input, the body breaks its contract or an assertion.

The body was run on the input shown, so the code or the contract is wrong, and no invariant or lemma will make it
verify. This needs no Dafny. A run that passes a false `assume` or `expect`, or that calls a method which breaks its own
contract, is not held against the caller.

The absence of this finding is not a proof: only small inputs are tried.

```dafny bad
method Distance(a: int, b: int) returns (d: int)
  ensures d >= 0 && (a + d == b || b + d == a)
{
  d := a - b;
}
```

```dafny good
method Distance(a: int, b: int) returns (d: int)
  ensures d >= 0 && (a + d == b || b + d == a)
{
  d := if a < b then b - a else a - b;
}
```

**Fix:** correct the body, or exclude the input with a `requires`.
"""

from collections.abc import Iterator

from dfyaudit.rules.case import Case, Remark
from dfyaudit.rules.phrases import on_input, the_body_gives, witness

SEVERITY = "error"


def check(case: Case) -> Iterator[Remark]:
    if not (failure := case.failure):
        return
    trial, result, clause = failure.trial, failure.result, failure.clause
    if failure.broke:
        written_here = case.routine.body_home.entry is case.routine.entry
        span, how = (written_here and failure.broke.span) or case.name_span, f"the body {failure.broke.what}"
    else:
        assert result is not None
        broken = f"ensures {case.quote(clause)}" if clause else "the result's type"
        span = case.span_of(clause) if clause else case.name_span
        how = f"{the_body_gives(trial, result)}, which breaks {broken}" if trial.slots(result) else f"{broken} is false"
    yield Remark(span, f"{case.name} fails{on_input(trial)}: {how}", witness=witness(trial, result))
