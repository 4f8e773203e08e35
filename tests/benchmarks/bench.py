"""The two commands that are compared, and the rows that the comparisons give."""

import os
import random
import subprocess
import sysconfig
import time
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from statistics import median
from tempfile import mkdtemp
from typing import NamedTuple

from dfyaudit.verifier import Dafny

DFYAUDIT = str(Path(sysconfig.get_path("scripts")) / "dfyaudit")


class Row(NamedTuple):
    work: str
    ours: str
    beside: str
    result: str
    target: str = ""
    met: bool = True


def faster(work, ours, beside, theirs, target=None, *, provided=True):
    result = f"{theirs / ours:.1f}x faster"
    row = Row(work, duration(ours), f"{beside}, {duration(theirs)}", result)
    return row._replace(target=f"{target}x", met=provided and theirs / ours >= target) if target else row


def within(work, ours, beside, theirs, limit):
    result = f"{ours / theirs:.2f}x its time"
    return Row(
        work, duration(ours), f"{beside}, {duration(theirs)}", result, f"at most {limit}x", ours / theirs <= limit
    )


def duration(seconds):
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


class Run(NamedTuple):
    seconds: float
    output: str


@dataclass
class Bench:
    dafny: Dafny
    folder: Path
    library: Path | None
    scratch: Path
    files: int
    singles: int
    samples: int
    repeats: int
    edits: int
    scale: float
    _runs: dict[tuple, Run] = field(default_factory=dict)

    @cached_property
    def programs(self):
        """In a random order that is the same each time. A folder named `tests` holds hidden tests, not programs."""
        paths = sorted(
            path for path in self.folder.rglob("*.dfy") if "tests" not in path.relative_to(self.folder).parts
        )
        return random.Random(0).sample(paths, len(paths))

    def lines(self, count):
        return round(count * self.scale)

    def new_folder(self):
        return Path(mkdtemp(dir=self.scratch))

    def environment(self, cache=None):
        """With an empty cache, unless one is given. An installed package has its bytecode, so ours may write it."""
        kept = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
        return kept | {"DFYAUDIT_CACHE": str(cache or self.new_folder())}

    def check(self, *arguments, cache=None):
        return timed([DFYAUDIT, "check", *arguments], statuses=(0, 1, 3), environment=self.environment(cache))

    def run_dafny(self, action, path, *flags):
        """Status 2 is a program that Dafny rejects, and 4 one that it cannot prove."""
        return timed([*self.dafny.command, action, "--allow-warnings", *flags, path], statuses=(0, 2, 4))

    def resolving(self, path):
        """The median seconds of `dafny resolve`, since one run is too short to be steady."""
        return median(self.run_dafny("resolve", path).seconds for _ in range(self.repeats))

    def baseline(self, action, path, *flags):
        """A run of Dafny that several rows can share."""
        key = action, path.read_bytes(), flags
        if key not in self._runs:
            self._runs[key] = self.run_dafny(action, path, *flags)
        return self._runs[key]


def timed(command, statuses=(0,), environment=None):
    start = time.perf_counter()
    ended = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", errors="replace")
    seconds = time.perf_counter() - start
    if ended.returncode not in statuses:
        raise RuntimeError(
            f"{command} ended with status {ended.returncode}: {ended.stdout[-500:]}{ended.stderr[-500:]}"
        )
    return Run(seconds, ended.stdout)
