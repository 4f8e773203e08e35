"""A constant, an argument or doing nothing meets the contract.

The program shown is proved to meet the whole contract on every input, and it is not the only one that does. So
"verified" does not tell the real body from one that does no work.

When the trivial program is "always fail" and the body passes on the failures of what it calls, this is only a hint.

```dafny bad
method Evens(s: set<int>) returns (r: set<int>)
  ensures forall x :: x in r ==> x in s && x % 2 == 0
{
  r := set x | x in s && x % 2 == 0;
}
```

```dafny good
method Evens(s: set<int>) returns (r: set<int>)
  ensures forall x :: x in r <==> x in s && x % 2 == 0
{
  r := set x | x in s && x % 2 == 0;
}
```

**Fix:** add the clause that rejects the witness. It is often the converse of an implication, a permutation, or a bound
that is attained.
"""

from collections.abc import Iterator

from dfyaudit.rules.case import Case, Remark
from dfyaudit.rules.phrases import also_accepts, witness_of
from dfyaudit.search.outcomes import Open

SEVERITY = "warning"


def check(case: Case) -> Iterator[Remark]:
    outcome = case.outcome
    if not (isinstance(outcome, Open) and outcome.trivial and case.real):
        return
    code = f"{{ {outcome.trivial.texts[0]} }}" if case.routine.is_function else str(outcome.trivial)
    program = f"`{code}`" if code else "doing nothing"
    admission = ", and that is all its body does" if outcome.trivial_body else ""
    example = also_accepts(case.name, outcome.second).replace(f"{case.name}'s contract", "it", 1)
    message = f"{program} meets {case.name}'s contract{admission}: {example}"
    yield Remark(case.contract_span, message, None if outcome.is_gap else "hint", witness_of(outcome.second))
