"""Rows that time the language server. No edit gives a text that the server has seen before."""

import random
import re
import time
from contextlib import contextmanager
from itertools import count, cycle, islice
from statistics import mean, median, quantiles

from bench import Row, duration, faster
from generated import file_of, project_of
from session import Session

_KEYSTROKE_SECONDS = 0.15
_IDLE_SECONDS = 5
_fresh = count(1000)


def typing(bench):
    for lines in (bench.lines(1000), bench.lines(10_000)):
        file = file_of(bench.new_folder(), lines)
        with _editing(bench, file) as session:
            times = []
            for method in _drawn(file, bench.samples):
                times.append(_spoil(session, file, method)[0])
                time.sleep(_KEYSTROKE_SECONDS)
        work = f"An edit to its layer 2 warning, 95th percentile, at {lines:,} lines"
        yield faster(work, _p95(times), "`dafny resolve`", bench.resolving(file.path), 30)


def real(bench):
    """Real contracts vary far more than generated ones. A tautology goes before each file's last `ensures`."""
    pairs = []
    texts = ((path, path.read_text(encoding="utf-8-sig", errors="replace")) for path in bench.programs)
    edits = ((path, text, re.sub(r"(?ms)\A(.*^\s*)(ensures )", r"\1\2true \2", text)) for path, text in texts)
    with _editing(bench, file_of(bench.new_folder(), 100)) as session:
        for path, text, edited in islice((edit for edit in edits if edit[1] != edit[2]), bench.samples):
            session.open(path, text)
            session.until_diagnostics(path)
            session.until_idle()
            session.change(path, edited)
            ours = session.until_diagnostics(path)
            session.close(path)
            session.until_idle()
            pairs.append((ours, bench.baseline("resolve", path).seconds))
    pairs.sort(key=lambda pair: pair[0] / pair[1])
    for rank, share in (("median", 0.5), ("95th percentile", 0.95)):
        ours, theirs = pairs[round(share * (len(pairs) - 1))]
        work = f"An edit to its layer 2 warning, {rank}, in {len(pairs)} files of the folder"
        yield faster(work, ours, "`dafny resolve`", theirs)


def verdict(bench):
    file = file_of(bench.new_folder(), bench.lines(1000))
    times = []
    with _editing(bench, file) as session:
        for method in _drawn(file, bench.samples):
            session.edit(edited := file.having(_touched(method)))
            start, hover = session.start, "capture unknown"
            while "capture unknown" in hover:
                hover = session.hover(edited, method)[1]
                if "capture unknown" in hover:
                    session.until_diagnostics(file.path)
            times.append(time.perf_counter() - start)
            time.sleep(_KEYSTROKE_SECONDS)
    # The last methods, since their names are no part of any other.
    alone = [f"--filter-symbol={method.name}" for method in file.methods[-bench.repeats :]]
    theirs = median(bench.baseline("verify", file.path, flag).seconds for flag in alone)
    work = "An edit to that method's layer 3 verdict, 95th percentile"
    yield faster(work, _p95(times), "`dafny verify` on that method alone", theirs, 5)


def save(bench):
    file = file_of(bench.new_folder(), bench.lines(1000))
    theirs = bench.baseline("verify", file.path).seconds
    with Session(bench, file.path.parent, verify=True) as session:
        session.open(file.path, file.text)
        first = session.until_progress("end")
        session.until_idle()

        spent = session.dafny_seconds()
        unchanged = [_saved(session, file) for _ in range(bench.repeats)]
        no_dafny = session.dafny_seconds() == spent

        *sound, last = _drawn(file, bench.repeats)
        changed = []
        for method in (*map(_touched, sound), last.starting_with(f"assert {next(_fresh)} < 0;")):
            session.edit(file := file.having(method))
            session.until_diagnostics(file.path)
            session.until_idle()
            changed.append(_saved(session, file))
        shown = session.diagnostics[file.path.as_uri()]
    errors = {
        each["range"]["start"]["line"] + 1 for each in shown if each["source"] == "dafny" and each["severity"] == 1
    }
    expected = re.findall(r"\((\d+),\d+\): Error", bench.run_dafny("verify", file.path).output)
    same = bool(errors) and errors == set(map(int, expected))
    work = f"Saving after one method changed, in a file of {len(file.methods)}, with the same errors"
    yield faster(work, median(changed), "`dafny verify` on the file", theirs, 2.5, provided=same)
    work = "Saving unchanged text, with no Dafny process"
    yield faster(work, median(unchanged), "the first run", first, 50, provided=no_dafny)


def requests(bench):
    """Each edit is saved, so that Dafny is busy. The requests come once the warning is on show."""
    lines = bench.lines(1000)
    file = file_of(bench.new_folder(), lines)
    hovers, fixes, again = [], [], []
    with _editing(bench, file, verify=True) as session:
        for method in _drawn(file, bench.samples):
            _, edited, warning = _spoil(session, file, method)
            session.save(edited)
            session.until_progress("begin")
            time.sleep(_KEYSTROKE_SECONDS)
            hovers.append(session.hover(edited, method)[0])
            seconds, offered = session.fixes(edited, warning)
            fixes.append(seconds)
            again.append(session.fixes(edited, warning)[0])
            if not any("edit" in action for action in offered):
                raise RuntimeError(f"no fix was offered for {warning}")
    theirs = bench.resolving(file.saved().path)
    for work, times, target in (
        ("Hover", hovers, 30),
        ("The first list of fixes after an edit", fixes, 10),
        ("A later list of fixes", again, 10),
    ):
        work += f", while Dafny runs, 95th percentile, at {lines:,} lines"
        yield faster(work, _p95(times), "`dafny resolve`", theirs, target)


def layer2(bench):
    """From opening a file to its first diagnostics, in a server that is already running."""
    pairs = []
    with _editing(bench, file_of(bench.new_folder(), 100)) as session:
        for path in bench.programs[: bench.singles]:
            session.open(path, path.read_text(encoding="utf-8-sig", errors="replace"))
            ours = session.until_diagnostics(path)
            session.close(path)
            session.until_idle()
            pairs.append((ours, bench.baseline("verify", path).seconds))
    ours, theirs = sorted(pairs, key=lambda pair: pair[0] / pair[1])[len(pairs) // 2]
    yield faster(f"Layer 2 alone, the median of {len(pairs)} files", ours, "`dafny verify`", theirs, 20)


def library(bench):
    if bench.library:
        path = bench.library / "Collections" / "Seq.dfy"
        start = time.perf_counter()
        with Session(bench, bench.library, verify=True) as session:
            session.open(path, path.read_text(encoding="utf-8-sig"))
            session.until_diagnostics(path)
            ours = time.perf_counter() - start
        theirs = bench.run_dafny("resolve", bench.library / "dfyconfig.toml").seconds
        work = "Starting the server on one file of the standard library, to its first diagnostics"
        yield faster(work, ours, "`dafny resolve` on the project", theirs, 3)


def memory(bench):
    lines = bench.lines(20_000)
    file = project_of(bench.new_folder(), lines)[-1]
    with _editing(bench, file, verify=True) as session:
        sizes = []
        for method in _drawn(file, bench.edits):
            _spoil(session, file, method)
            sizes.append(session.megabytes())
        session.until_idle()
        busy = session.cpu_during(_IDLE_SECONDS)
    peak, fifth = max(sizes), max(1, len(sizes) // 5)
    work = f"Memory of the server and its workers, on {lines:,} lines"
    yield Row(work, f"{peak:.0f} MB", "", "at its peak", "under 400 MB", peak < 400)
    # The caches have a fixed size, and the first edits fill them.
    middle, end = mean(sizes[2 * fifth : 3 * fifth] or sizes), mean(sizes[-fifth:])
    work = f"Memory after {bench.edits:,} edits"
    result = f"{end / middle - 1:+.1%}"
    yield Row(work, f"{end:.0f} MB", f"halfway, {middle:.0f} MB", result, "at most +2%", end <= 1.02 * middle)
    work = f"Processor time in {_IDLE_SECONDS} idle seconds"
    yield Row(work, duration(busy), "", f"{busy / _IDLE_SECONDS:.1%}", "none", busy <= 0.01)


@contextmanager
def _editing(bench, file, *, verify=False):
    """A server that has opened the file and has nothing left to do."""
    with Session(bench, file.path.parent, verify=verify) as session:
        session.open(file.path, file.text)
        if verify:
            session.until_progress("end")
        else:
            session.until_diagnostics(file.path)
        session.until_idle()
        yield session


def _spoil(session, file, method):
    """Undoes the last edit and spoils a contract. Returns the seconds to the warning, the file and the warning."""
    number = next(_fresh)
    spoiled, code = (
        (method.promising(f"{number} == {number}"), "tautological-postcondition"),
        (method.promising(f"forall x: int :: x < {number} || 0 < x"), "tautological-postcondition"),
        (method.starting_with(f"assert 0 < {number};").without_ensures(), "missing-ensures"),
    )[number % 3]
    session.edit(edited := file.having(spoiled))
    seconds = session.until_diagnostics(file.path, lambda shown: any(each["code"] == code for each in shown))
    return seconds, edited, next(each for each in session.diagnostics[file.path.as_uri()] if each["code"] == code)


def _saved(session, file):
    session.save(file)
    return session.until_progress("end")


def _touched(method):
    return method.starting_with(f"assert 0 < {next(_fresh)};")


def _drawn(file, size):
    return list(islice(cycle(random.Random(0).sample(file.methods, len(file.methods))), size))


def _p95(times):
    return quantiles(times, n=20, method="inclusive")[-1]
