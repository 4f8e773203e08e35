"""The proof rests on something that nothing checks.

Dafny believes an `assume`, a loop or `forall` without a body, and the `ensures` of a declaration without a body. It
checks nothing under `{:verify false}`, and only a part under `{:only}` or `{:selective_checking}`. One false assumption
proves anything, so whatever depends on it is `conditional`.

It is only information for an `expect` outside tests, for `decreases *`, and for a declaration marked `{:axiom}`. Extern
methods and functions are trusted, and so are names matched by the `trusted` setting.

```dafny bad
lemma SquareIsLarge(n: nat)
  ensures n * n >= n
{
  assume n * n >= n;
}
```

```dafny good
lemma SquareIsLarge(n: nat)
  ensures n * n >= n
{
  if n > 0 { SquareIsLarge(n - 1); }
}
```

**Fix:** prove it, or make it a `requires` that callers must establish.
"""

from collections.abc import Iterator

from dfyaudit.program.declarations import Declaration
from dfyaudit.rules.case import Case, Remark
from dfyaudit.rules.unproved import assumptions_in

SEVERITY = "warning"


def check(case: Case) -> Iterator[Remark]:
    return remarks(case.routine)


def remarks(declaration: Declaration) -> Iterator[Remark]:
    for found in assumptions_in(declaration):
        if not found.expected:
            what = (
                f"{declaration.short_name} is {found.what}, and"
                if found.span == declaration.entry.decl.name_span and found.what[0] == "a"
                else found.what
            )
            yield Remark(found.span, f"{what} {found.consequence}", "info" if found.declared else None)
