"""The contract accepts a wrong result.

The witness is a legal input and a result that the whole contract accepts, though it differs from the body's or breaks
an example. Both were evaluated exactly. A body that returned it would verify just as well, and callers cannot rule it
out.

A second result that looks intended, such as a tie, is a `loose-postcondition` instead.

```dafny bad
method Magnitude(x: int) returns (r: int)
  ensures r >= x && r >= -x
{
  r := if x < 0 then -x else x;
}
```

```dafny good
method Magnitude(x: int) returns (r: int)
  ensures r >= x && r >= -x && (r == x || r == -x)
{
  r := if x < 0 then -x else x;
}
```

**Fix:** add the clause that rejects the witness. If the freedom is intended, say so with
`// dfyaudit: allow weak-postcondition -- reason`.
"""

from collections.abc import Iterator

from dfyaudit.rules.case import Case, Remark
from dfyaudit.rules.phrases import also_accepts, assignments, on_input, the_example, witness, witness_of
from dfyaudit.search.outcomes import Open

SEVERITY = "warning"


def check(case: Case) -> Iterator[Remark]:
    if not case.real or (isinstance(case.outcome, Open) and case.outcome.trivial):
        return
    for found in case.disagreements("weak")[:1]:
        assert found.result is not None
        trial = found.trial
        accepted = assignments(trial.spelled_result(found.result))
        message = (
            f"{case.name}'s contract accepts {accepted}{on_input(trial)}, which breaks {the_example(found.demand)}"
        )
        yield Remark(case.contract_span, message, witness=witness(trial, trial.result, found.result))
        return
    if case.gap:
        second = case.gap.second
        mine, theirs = (second.trial.outcome(result) for result in (second.result, second.other))
        # An out-parameter that nothing constrains has its own warning, to which this only adds the witness.
        known = {name for name in mine if mine[name] != theirs.get(name)} <= {out.name for out in case.unconstrained}
        yield Remark(case.contract_span, also_accepts(case.name, second), "info" if known else None, witness_of(second))
