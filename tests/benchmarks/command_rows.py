"""Rows that time `dfyaudit check` as a whole process."""

import json
import shlex
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

import psutil
from bench import faster, timed, within
from generated import file_of, project_of

_PARSE = (
    "import sys, pathlib, dfyaudit.syntax as s; sys.exit(len(s.parse(pathlib.Path(sys.argv[1]).read_text()).problems))"
)
_COUNTING = "import subprocess, sys; open({!r}, 'a').write('.'); sys.exit(subprocess.call(sys.argv[1:]))"


def corpus(bench):
    paths, cores = bench.programs[: bench.files], psutil.cpu_count()
    ours = bench.check("--no-verify", f"--jobs={cores}", *paths).seconds
    start = time.perf_counter()
    with ThreadPoolExecutor(cores) as pool:
        list(pool.map(lambda path: bench.run_dafny("verify", path), paths))
    work = f"Layers 2 and 3 over {len(paths)} files, cold, {cores} at a time"
    yield faster(work, ours, "`dafny verify` on each", time.perf_counter() - start, 10)


def cold(bench):
    paths = bench.programs[: bench.singles]
    pairs = [(bench.check(path).seconds, bench.baseline("verify", path).seconds) for path in paths]
    ours, theirs = map(sum, zip(*pairs, strict=True))
    work = "A cold `check` with all three layers"
    yield within(f"{work}, of {len(paths)} files one by one", ours, "`dafny verify`", theirs, 1.1)
    lines = bench.lines(1000)
    path = file_of(bench.new_folder(), lines).path
    theirs = bench.baseline("verify", path).seconds
    yield within(f"{work}, of {lines:,} lines", bench.check(path).seconds, "`dafny verify`", theirs, 1.1)


def small(bench):
    """One file of each of the first few kinds."""
    paths = [file_of(bench.new_folder(), 1, first).path for first in range(bench.repeats)]
    ours = median(bench.check("--no-verify", path).seconds for path in paths)
    theirs = median(bench.baseline("verify", path).seconds for path in paths)
    yield faster("`check --no-verify` of one small file, whole process", ours, "`dafny verify`", theirs, 3)


def warm(bench):
    lines, folder, cache = bench.lines(3000), bench.new_folder(), bench.new_folder()
    project_of(folder, lines)
    tally = cache / "starts"
    # The tally is no argument, since a change to a file on the command line counts as a new Dafny.
    dafny = shlex.join([sys.executable, "-S", "-c", _COUNTING.format(str(tally)), *bench.dafny.command])
    tally.touch()

    def check():
        return bench.check("--format=json", f"--dafny={dafny}", folder, cache=cache)

    first, starts = check(), tally.read_text()
    if not json.loads(first.output)["summary"]["layer1"]:
        raise RuntimeError(f"Dafny verified nothing in {folder}")
    later = [check() for _ in range(bench.repeats)]
    sound = tally.read_text() == starts and all(run.output == first.output for run in later)
    work = f"A second `check` of an unchanged project of {lines:,} lines, with no Dafny process"
    yield faster(work, median(run.seconds for run in later), "the first", first.seconds, 50, provided=sound)


def parse(bench):
    lines = bench.lines(10_000)
    path = file_of(bench.new_folder(), lines).path
    command = [sys.executable, "-c", _PARSE, path]
    ours = median(timed(command, environment=bench.environment()).seconds for _ in range(bench.repeats))
    theirs = bench.baseline("resolve", path).seconds
    yield faster(f"Parsing {lines:,} lines, whole process", ours, "`dafny resolve`", theirs)


def growth(bench):
    few, many = bench.lines(1000), bench.lines(10_000)
    short, long = (bench.check("--no-verify", file_of(bench.new_folder(), lines).path).seconds for lines in (few, many))
    yield within(f"`check --no-verify` of {many:,} lines", long, f"{few:,} lines", short, 12)
