"""The contract accepts more than one result, in a way that looks intended.

Every second result that was found is one of these:

- a tie: both results are, or index, elements that the contract treats alike;
- another order, when no clause constrains it and the body does not rearrange;
- another negative number for "absent";
- a value that is free when a flag says "none", or lies past the part in use;
- a real number within a tolerance;
- another representation of the same ghost state or abstraction;
- another text for an error, or a failure that the body may pass on;
- a result that a freely choosing body could itself return, or that is left to an implementation.

```dafny bad
method Join(a: seq<int>, b: seq<int>) returns (r: seq<int>)
  ensures multiset(r) == multiset(a + b)
{
  r := a + b;
}
```

```dafny good
method Join(a: seq<int>, b: seq<int>) returns (r: seq<int>)
  ensures r == a + b
{
  r := a + b;
}
```

**Fix:** none, if the freedom is intended. If it is not, add a clause, or an example that shows the result you need.
"""

from collections.abc import Iterator

from dfyaudit.rules.case import Case, Remark
from dfyaudit.rules.phrases import also_accepts, witness_of
from dfyaudit.search.outcomes import Open

SEVERITY = "hint"


def check(case: Case) -> Iterator[Remark]:
    outcome = case.outcome
    if isinstance(outcome, Open) and case.real and not (case.gap or outcome.trivial or case.disagreements("weak")):
        message = f"{also_accepts(case.name, outcome.second)}. This looks intended: {outcome.second.latitude}"
        yield Remark(case.contract_span, message, witness=witness_of(outcome.second))
