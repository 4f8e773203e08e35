"""A Z3 context made ahead of need. Making one takes longer than most questions do."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dfyaudit.solve.session import Session

_spare: list[Session] = []
_in_demand = False


def fresh_session() -> Session:
    from dfyaudit.solve.session import Session

    global _in_demand
    _in_demand = True
    return _spare.pop() if _spare else Session()


def prepare_solver() -> None:
    """For a pause in a long-lived process. One that has never needed Z3 is spared its memory."""
    if _in_demand and not _spare:
        _spare.append(fresh_session())
