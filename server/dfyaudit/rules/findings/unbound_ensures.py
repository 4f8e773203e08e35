"""The `ensures` says something, but through no spec predicate.

A named predicate is a specification that can be reviewed once, reused, and tested on its own. A condition written
inline easily drifts from it, or says only the part that was easy to prove.

It is only a hint when the inline contract leaves one result, or only latitude that looks intended. The setting
`inline-binds` lets inline contracts pass layer 2.

```dafny bad
predicate IsRoot(r: nat, n: nat) { r * r <= n < (r + 1) * (r + 1) }

method Root(n: nat) returns (r: nat)
  ensures r <= n
{
  r := 0;
  while (r + 1) * (r + 1) <= n invariant r * r <= n { r := r + 1; }
}
```

```dafny good
predicate IsRoot(r: nat, n: nat) { r * r <= n < (r + 1) * (r + 1) }

method Root(n: nat) returns (r: nat)
  ensures IsRoot(r, n)
{
  r := 0;
  while (r + 1) * (r + 1) <= n invariant r * r <= n { r := r + 1; }
}
```

**Fix:** reference a spec predicate, or extract the clauses into one. The editor offers both.
"""

from collections.abc import Iterator

from dfyaudit.rules.case import Case, Remark
from dfyaudit.rules.faults import fault_of

SEVERITY = "warning"


def check(case: Case) -> Iterator[Remark]:
    if case.bound != "inline" or case.unreadable:
        return
    if any(fault_of(worth, case) in ("ineffective", "hollow") for worth in case.clauses):
        return
    complete = case.captured in ("pinned", "loose", "pass")
    consequence = "is complete, but has no name to review or reuse" if complete else "is tied to no named specification"
    message = f"ensures does not reference any spec predicate: {case.name}'s contract {consequence}"
    yield Remark(case.contract_span, message, "hint" if complete or not case.searching else None)
