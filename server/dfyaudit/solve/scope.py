"""Where a term is being encoded."""

from __future__ import annotations

from typing import TYPE_CHECKING

from msgspec import Struct, field, structs

from dfyaudit.program.terms import Term, Variable
from dfyaudit.program.types import Instantiation, Type, base, substitute
from dfyaudit.solve.script import Scalar
from dfyaudit.solve.symbolic import Symbolic

if TYPE_CHECKING:
    from dfyaudit.solve.heap import Heap


class Scope(Struct, frozen=True):
    values: dict[Variable, Symbolic]
    heap: Heap
    """The one that is read here, which inside `old` is not `exit`."""
    exit: Heap
    types: Instantiation = field(default_factory=dict)
    path: tuple[Scalar, ...] = ()
    """The conditions under which the term is evaluated at all."""
    pure: bool = False
    """Inside a function that reads nothing."""
    depth: int = 0
    """How many recursive calls are being unfolded."""
    guesses: int = 0
    """How many of those were made without knowing that they would be reached."""
    sizes: tuple[float, ...] = ()
    """Of the arguments of the last of them."""
    branched: bool = False
    """Whether an unknown condition was passed since the last of them."""

    def declared(self, typed: Term | Variable) -> Type:
        return substitute(typed.type, self.types) if self.types else typed.type

    def type(self, typed: Term | Variable) -> Type:
        return base(self.declared(typed))

    def binding(self, values: dict[Variable, Symbolic]) -> Scope:
        return structs.replace(self, values=self.values | values)

    def under(self, condition: Scalar) -> Scope:
        return self if condition is True else structs.replace(self, path=(*self.path, condition), branched=True)
