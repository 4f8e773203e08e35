"""A declaration has results, and no `ensures`.

Callers see only a method's contract, so they learn nothing, and "verified" means only that the body does not crash.
Results are out-parameters, the object that a constructor builds, and the state in `modifies`.

It is only a hint for an extern, for a function whose body is hidden or absent, for a member that others implement, and
when the result's subset type carries the specification. `Main` and tests need no contract.

```dafny bad
method Larger(a: int, b: int) returns (m: int)
{
  m := if a < b then b else a;
}
```

```dafny good
method Larger(a: int, b: int) returns (m: int)
  ensures m >= a && m >= b && (m == a || m == b)
{
  m := if a < b then b else a;
}
```

**Fix:** say in an `ensures` what callers may rely on.
"""

from collections.abc import Iterator

from dfyaudit.program.types import Constrained
from dfyaudit.rules.case import Case, Remark
from dfyaudit.rules.phrases import listed
from dfyaudit.search.reading import changes_state, is_to_be_implemented

SEVERITY = "warning"


def check(case: Case) -> Iterator[Remark]:
    routine = case.routine
    if routine.ensures or not case.needs_contract or case.contradictory:
        return
    typed = not changes_state(routine) and all(isinstance(out.type, Constrained) for out in routine.outs)
    excused = typed or routine.is_function or routine.attribute("extern") or is_to_be_implemented(routine)
    state = ["the new object" if routine.kind == "constructor" else "the state it modifies"] * changes_state(routine)
    results = ["its result"] if routine.is_function else [out.name for out in routine.outs]
    message = f"{case.name} has no ensures, so callers learn nothing about {listed(results + state)}"
    yield Remark(case.name_span, message + " beyond its type" * typed, "hint" if excused else None)
