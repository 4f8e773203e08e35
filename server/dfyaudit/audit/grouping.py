"""Which files to audit together, so that Dafny proves nothing twice. A wrong guess here costs only time."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from dfyaudit.audit.setup import Setup
from dfyaudit.workspace import UnreadableFile, absolute, read_text

_INCLUDE = re.compile(r'^[ \t]*include[ \t]+"([^"\0\n]+)"', re.MULTILINE)
# A thousand programs that include one library must still spread over the workers.
_MOST_JOINED_BY_INCLUDES = 16


def grouped(setups: Sequence[Setup]) -> list[tuple[Setup, ...]]:
    """The files of a project stay together, since one run of Dafny verifies them all."""
    leaders: dict[Path, Path] = {}

    def leader(path: Path) -> Path:
        while path in leaders:
            path = leaders[path]
        return path

    projects: dict[Path, list[Setup]] = defaultdict(list)
    loose = []
    for setup in setups:
        if setup.project and setup.in_workspace:
            projects[setup.project.path].append(setup)
            continue
        loose.append(setup)
        for included in _includes(setup.path):
            if leader(setup.path) != leader(included):
                leaders[leader(setup.path)] = leader(included)

    joined: dict[Path, list[Setup]] = defaultdict(list)
    for setup in loose:
        joined[leader(setup.path)].append(setup)
    size = _MOST_JOINED_BY_INCLUDES
    batches = [group[start : start + size] for group in joined.values() for start in range(0, len(group), size)]
    return [tuple(group) for group in (*projects.values(), *batches)]


def _includes(path: Path) -> list[Path]:
    try:
        return [absolute(path.parent / name) for name in _INCLUDE.findall(read_text(path))]
    except UnreadableFile:
        return []
