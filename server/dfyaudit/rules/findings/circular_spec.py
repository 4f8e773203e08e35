"""The body only calls the function that the `ensures` compares it with.

The proof is then `F(x) == F(x)`, and checks nothing: all the trust is in the function. That is fine for a deliberate
wrapper.

```dafny bad
function Power(n: nat): nat { if n == 0 then 1 else 2 * Power(n - 1) }

method ComputePower(n: nat) returns (p: nat)
  ensures p == Power(n)
{
  p := Power(n);
}
```

```dafny good
function Power(n: nat): nat { if n == 0 then 1 else 2 * Power(n - 1) }

method ComputePower(n: nat) returns (p: nat)
  ensures p == Power(n)
{
  p := 1;
  for i := 0 to n invariant p == Power(i) { p := p + p; }
}
```

**Fix:** give the function examples, or specify the result by its properties.
"""

from collections.abc import Iterator

from dfyaudit.program import statements as s
from dfyaudit.program import terms as t
from dfyaudit.rules.case import Case, Remark
from dfyaudit.search.reading import alike, conjuncts, equated, straightened

SEVERITY = "info"


def check(case: Case) -> Iterator[Remark]:
    body = case.routine.body
    if not isinstance(body, s.Block) or not case.needs_contract:
        return
    match [
        step for step in straightened(body) if not isinstance(step, s.Return | s.Check) and not _is_lemma_call(step)
    ]:
        case [s.Assign((out,), (t.Call(function) as call,))]:
            for clause in case.routine.ensures:
                equations = [pair for part in conjuncts([clause]) for pair in equated(part)]
                if any(alike(left, out) and alike(right, call) for left, right in equations):
                    message = f"{case.name} only calls {function.short_name}, which its ensures compares it with"
                    yield Remark(case.span_of(clause), f"{message}, so the proof checks nothing")
                    return


def _is_lemma_call(step: s.Statement) -> bool:
    return isinstance(step, s.Invoke) and step.method.kind == "lemma"
