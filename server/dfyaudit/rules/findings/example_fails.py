"""The body's result breaks an example.

The body was run on the example's input. It may still verify: then the contract allows the wrong result, or, for a
function, the definition itself is not what was meant.

```dafny bad
// @example IsVowel('u') == true
predicate IsVowel(c: char) { c in "aeio" }
```

```dafny good
// @example IsVowel('u') == true
predicate IsVowel(c: char) { c in "aeiou" }
```

**Fix:** correct the body, and strengthen the contract so that it would have caught this.
"""

from collections.abc import Iterator

from dfyaudit.evaluate import Broke
from dfyaudit.rules.case import Case, Remark
from dfyaudit.rules.phrases import on_input, the_body_gives, the_example, witness

SEVERITY = "error"


def check(case: Case) -> Iterator[Remark]:
    for found in case.disagreements("fails"):
        trial = found.trial
        how = (
            the_body_gives(trial, found.result)
            if found.result
            else f"the body {trial.run.what}"
            if isinstance(trial.run, Broke)
            else ""
        )
        message = f"{case.name} breaks {the_example(found.demand)}: {how}{on_input(trial)}"
        yield Remark(found.demand.example.span or case.name_span, message, witness=witness(trial, found.result))
