"""Resolved statements: what a body does when it runs.

Proof steps (`calc`, `reveal`, `by` blocks, a `forall` that only proves) and `print` leave no statement; what they
mention still counts among the declaration's `uses`, and what they assume leaves an `assume` of something unknown.
`:-` is spelled out with calls, branches and `Return`.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from dfyaudit.program.terms import Part, Pattern, Term, Variable
from dfyaudit.program.types import Instantiation

if TYPE_CHECKING:
    from dfyaudit.program.declarations import Routine


class Statement(Part): ...


class Block(Statement):
    statements: tuple[Statement, ...]


class Havoc(Term):
    """`*`, or the value of a variable declared without one."""

    written: bool = True


class NewObject(Term):
    constructor: Routine | None
    arguments: tuple[Term, ...]
    instantiation: Instantiation


class NewArray(Term):
    """`sizes` is always filled in, from the items if need be."""

    sizes: tuple[Term, ...]
    initializer: Term | None = None
    items: tuple[Term, ...] | None = None


class Assign(Statement):
    """Simultaneous assignment, or a declaration. A target is a `Var`, a `Read`, or an `index` into an array."""

    targets: tuple[Term, ...]
    values: tuple[Term, ...]


class Destructure(Statement):
    pattern: Pattern
    value: Term


class Invoke(Statement):
    """A call of a method or lemma, with arguments and instantiation as in `Call`."""

    targets: tuple[Term, ...]
    method: Routine
    receiver: Term | None
    arguments: tuple[Term, ...]
    instantiation: Instantiation


class Choose(Statement):
    """`x, y :| condition`, with or without `assume`."""

    variables: tuple[Variable, ...]
    condition: Term
    assumed: bool = False


class Check(Statement):
    keyword: Literal["assert", "assume", "expect"]
    condition: Term


class Arm(Part):
    """A guard and what follows it. `variables` are those of a binding guard; the guard `*` is a `Havoc`."""

    variables: tuple[Variable, ...]
    guard: Term
    body: Block


class Branch(Statement):
    """An `if` has one arm and always an `otherwise`; an `if case` has any number of arms and none."""

    arms: tuple[Arm, ...]
    otherwise: Block | None


class Loop(Statement):
    """A `while` has one arm, and a `while case` any number. Jumps name it by `label`, which is unique in the body."""

    label: str
    arms: tuple[Arm, ...]
    invariants: tuple[Term, ...]


class For(Statement):
    """`last` is None for `*`."""

    label: str
    variable: Variable
    first: Term
    last: Term | None
    upward: bool
    invariants: tuple[Term, ...]
    body: Block


class Labeled(Statement):
    """`label name:`, for `old@name` and for `break name` out of a statement that is not a loop."""

    label: str
    body: Statement


class Jump(Statement):
    """The label of a `Loop`, a `For` or a `Labeled`."""

    keyword: Literal["break", "continue"]
    label: str


class Return(Statement):
    """`return a, b;` is an `Assign` and then this."""


class Forall(Statement):
    """Parallel assignment. Branches inside the body are part of `range`, or else the whole is `Unmodelled`."""

    variables: tuple[Variable, ...]
    range: Term
    target: Term
    value: Term


class When(Part):
    pattern: Pattern
    body: Block


class Switch(Statement):
    """`match`"""

    subject: Term
    cases: tuple[When, ...]


class Unmodelled(Statement):
    """A bodyless loop, `modify`, `yield`, a skeleton. `reason` completes "unknown because of …"."""

    reason: str
