"""What Dafny is asked to verify."""

from __future__ import annotations

from msgspec import Struct


class Request(Struct, frozen=True, kw_only=True):
    """With `Dafny.identity`, everything that the result depends on: its JSON makes a cache key."""

    texts: dict[str, str]
    """Every file of the program by its path, includes too. Dafny reads these texts and never the disk."""
    roots: tuple[str, ...]
    """The paths whose declarations are verified. Dafny takes the other texts on trust."""
    only: tuple[str, ...] | None = None
    """Verify just the declarations of the roots that have these qualified names. All take one Dafny process."""
    options: tuple[str, ...] = ()
    """Flags of `dafny verify`, such as "--function-syntax=3". They are passed on unchecked."""
    time_limit: int = 30
    """Seconds that the solver may spend on one proof."""
    deadline: float = 600
    """Seconds after which the whole run counts as hung."""
    cores: int | None = None
    """How many solvers may run at once; None leaves it to Dafny."""
