"""A formula means something other than what it seems to.

| Written | What it means |
|---|---|
| `exists x :: A ==> B` | True as soon as one `x` makes `A` false |
| `forall i :: 0 <= i < n && P` | False, as the bounds are demanded of every integer |
| `a <==> b <==> c` | Not "all three agree": also true when exactly one holds |
| `&& a ==> b` in a list of bulleted lines | The lines above join the premise, and those below the conclusion |
| `&& forall x :: P` above another bullet | The lines below are inside the quantifier |
| `old(a)[i]`, `old(node).next` | The old reference, read in the new state |

Parentheses say that the first, third, fourth and fifth are meant as written.

```dafny bad
predicate HasZero(s: seq<int>)
  requires exists i :: 0 <= i < |s| ==> s[i] >= 0
{
  0 in s
}
```

```dafny good
predicate HasZero(s: seq<int>)
  requires exists i :: 0 <= i < |s| && s[i] >= 0
{
  0 in s
}
```

**Fix:** the editor offers the likely repair.
"""

from collections.abc import Iterator

from dfyaudit.rules.case import Case, Remark
from dfyaudit.rules.slips import slips

SEVERITY = "info"


def check(case: Case) -> Iterator[Remark]:
    return (Remark(slip.span, slip.message) for slip in slips(case.routine))
