"""The contract rules out an example.

The `requires` excludes the example's input, or the `ensures` excludes its result. The contract then specifies something
other than what was asked for, however well the body is proved against it.

```dafny bad
// @example Posts(3) == 4
method Posts(panels: nat) returns (n: nat)
  ensures n == panels
{
  n := panels;
}
```

```dafny good
// @example Posts(3) == 4
method Posts(panels: nat) returns (n: nat)
  ensures n == panels + 1
{
  n := panels + 1;
}
```

**Fix:** correct the contract, or the example if that is what is wrong.
"""

from collections.abc import Iterator

from dfyaudit.rules.case import Case, Remark
from dfyaudit.rules.phrases import assignments, on_input, the_example, witness

SEVERITY = "warning"


def check(case: Case) -> Iterator[Remark]:
    for found in case.disagreements("illegal", "excluded"):
        trial, example = found.trial, the_example(found.demand)
        if found.verdict == "illegal":
            broken = [c for c in case.routine.requires if case.study.evaluator.holds(c.term, trial.entry) is False]
            what = f"requires {case.quote(broken[0])}" if broken else "a parameter's type"
            message = f"{what} excludes {assignments(trial.spelled_inputs())}, the input of {example}"
        else:
            clause = found.result and trial.broken_clause(found.result)
            what = f"ensures {case.quote(clause)}" if clause else f"{case.name}'s contract"
            message = f"{what} excludes the result of {example}{on_input(trial)}"
        yield Remark(found.demand.example.span or case.name_span, message, witness=witness(trial, trial.result))
