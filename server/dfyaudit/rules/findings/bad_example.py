"""An example does not parse or resolve.

It checks nothing until it is corrected. An example is one of these, on one line:

    // @example F(arguments) == value
    // @example F(arguments) != value
    // @example F(arguments) ==> any condition that an ensures could state

Several out-parameters are written as a tuple, and a sequence may stand for an array.

```dafny bad
// @example Square(3, 3) == 9
function Square(n: int): int { n * n }
```

```dafny good
// @example Square(3) == 9
function Square(n: int): int { n * n }
```

**Fix:** correct the example.
"""

from collections.abc import Iterator

from dfyaudit.rules.case import Case, Remark
from dfyaudit.search.demands import BadExample

SEVERITY = "error"


def check(case: Case) -> Iterator[Remark]:
    for each in case.examples:
        if isinstance(each, tuple) and isinstance(each[1], BadExample):
            yield Remark(each[0].span or case.name_span, f"this example cannot be checked: {each[1]}")
