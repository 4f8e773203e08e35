"""How good the quick-fixes are on a corpus, with Dafny as the judge.

    python tests/benchmarks/fixes.py CORPUS [restore] [close] [extract]
                                     [--half 0|1] [--seed N] [--skip N] [--sample N] [--verbose]

restore  A clause that binds a spec predicate is removed from a verified method. Does the first fix restore it?
close    Does some fix make a contract of CORPUS/clover/weak `pinned` or `loose`?
extract  Does a verified file still verify once its inline clauses are extracted into a predicate?

Dafny also resolves every edit that was offered along the way. `--half` samples from one of two halves of the files,
split by a hash of their names, and `--skip` passes over the first files drawn. Report on files not used for tuning.
"""

import argparse
import statistics
import time
from bisect import bisect_right
from hashlib import sha256
from itertools import accumulate, islice
from pathlib import Path
from random import Random

from dfyaudit.audit.editing import Document, fixes_at, load
from dfyaudit.audit.stack import collect_seldom, with_deep_stack
from dfyaudit.fixes import Edit, applied
from dfyaudit.program.declarations import Routine
from dfyaudit.rules.case import Brief, Case
from dfyaudit.search.reading import calls
from dfyaudit.syntax import tokens
from dfyaudit.verifier import Request, find_dafny, verify

NAME = "program.dfy"
BATCH = 60
LONGEST_FILE = 8_000


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("figures", nargs="*", default=["restore", "close", "extract"])
    parser.add_argument("--half", type=int, choices=(0, 1))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--sample", type=int, default=60)
    parser.add_argument("--skip", type=int, default=0)
    parser.add_argument("--verbose", action="store_true")
    options = parser.parse_args()
    collect_seldom()
    bench = Bench(options)
    for figure in options.figures:
        getattr(bench, figure)()
    bench.resolve()


class Bench:
    def __init__(self, options):
        self.options, self.offered, self.seconds = options, [], []

    def restore(self):
        cases = []
        for path, text, routine in self.sample(binding_clauses):
            clause = Random(self.options.seed).choice(binding_clauses(routine))
            without = applied(text, [Edit(clause.syntax.span.shifted(routine.entry.offset), "")])
            fixes = self.fixes(path, without, routine.key)
            mended = routine_in(applied(without, fixes[0].edits), routine.key) if fixes else None
            cases.append((path, text, routine, mended, clause, fixes))
        verified = dafny([text for _, text, *_ in cases], [[routine.name] for _, _, routine, *_ in cases])
        cases = [case for case, outcome in zip(cases, verified, strict=True) if outcome == "verified"]
        same = [bool(mended) and clauses_of(mended) == clauses_of(routine) for _, _, routine, mended, *_ in cases]
        doubtful = [n for n, case in enumerate(cases) if not same[n] and case[5] and "ensures" in case[5][0].title]
        questions = [equivalence(*cases[n][2:4]) for n in doubtful]
        answers = dict(zip(doubtful, dafny([q for q, _ in questions], [names for _, names in questions]), strict=True))
        restored = [same[n] or answers.get(n) == "verified" for n in range(len(cases))]
        for (path, _, routine, _, clause, fixes), success in zip(cases, restored, strict=True):
            self.detail(success, path, clause.syntax.span.of(routine.entry.text), fixes[0].title if fixes else "")
        report("restore: the first fix gives an equivalent contract", restored)
        report("restore: it gives the very same clause", same)

    def close(self):
        closed = []
        for path in sorted((self.options.corpus / "clover" / "weak").glob("*.dfy")):
            text = path.read_text(encoding="utf-8")
            routine = next(routine for routine in routines_in(text) if routine.kind == "method")
            if captured(text, routine.key) not in ("pinned", "loose"):
                fixes = [fix for fix in self.fixes(path, text, routine.key) if "`ensures" in fix.title]
                texts = (applied(text, fix.edits) for fix in fixes)
                best = next((each for each in texts if captured(each, routine.key) in ("pinned", "loose")), None)
                closed.append(best)
                self.detail(best, path, *(fix.title for fix in fixes))
        report("close: some fix makes a weak contract pinned or loose", closed)
        report("close: and Dafny proves it as it stands", [o == "verified" for o in dafny([*filter(None, closed)])])

    def extract(self):
        cases = []
        for path, text, routine in self.sample(lambda routine: with_deep_stack(lambda: is_inline(routine))):
            fix = next((fix for fix in self.fixes(path, text, routine.key) if fix.title.startswith("Extract")), None)
            cases.append((path, text, fix and applied(text, fix.edits)))
        report("extract: it is offered", [after for *_, after in cases])
        cases = [case for case in cases if case[2]]
        after = dafny([text for *_, text in cases])
        failed = [n for n, outcome in enumerate(after) if outcome != "verified"]
        before = dict(zip(failed, dafny([cases[n][1] for n in failed]), strict=True))
        counted = [n for n in range(len(cases)) if before.get(n, "verified") == "verified"]
        for n in counted:
            self.detail(n not in failed, cases[n][0], after[n])
        report("extract: the file still verifies", [n not in failed for n in counted])

    def resolve(self):
        after = dafny([text for *_, text in self.offered], [[]] * len(self.offered))
        suspects = list({self.offered[n][2] for n, outcome in enumerate(after) if outcome.startswith("rejected")})
        outcomes = zip(suspects, dafny(suspects, [[]] * len(suspects)), strict=True)
        broken = {text for text, outcome in outcomes if outcome.startswith("rejected")}
        counted = [
            (offer, outcome) for offer, outcome in zip(self.offered, after, strict=True) if offer[2] not in broken
        ]
        for (path, title, *_), outcome in counted:
            self.detail(not outcome.startswith("rejected"), path, title, outcome)
        report("an offered edit resolves", [not outcome.startswith("rejected") for _, outcome in counted])
        median, slow = statistics.median(self.seconds), statistics.quantiles(self.seconds, n=20)[-1]
        print(
            f"processor time for a list of fixes: median {median * 1000:.0f} ms, 95th percentile {slow * 1000:.0f} ms"
        )

    def sample(self, is_wanted):
        """One method from each of some files, which are short enough to verify by the dozen."""
        random = Random(self.options.seed)
        paths = sorted(path for path in self.options.corpus.rglob("*.dfy") if path.stat().st_size <= LONGEST_FILE)
        paths = [path for path in paths if self.options.half in (None, sha256(path.name.encode()).digest()[0] % 2)]
        random.shuffle(paths)
        texts = ((path, path.read_text(encoding="utf-8-sig", errors="replace")) for path in paths)
        methods = (
            (path, text, [r for r in routines_in(text) if r.kind == "method" and r.syntax.body and is_wanted(r)])
            for path, text in texts
            if "include" not in text
        )
        drawn = ((path, text, random.choice(found)) for path, text, found in methods if found)
        return islice(drawn, self.options.skip, self.options.skip + self.options.sample)

    def fixes(self, path, text, key):
        routine = routine_in(text, key)
        captured(text, key)  # An editor has shown the findings by the time that it asks.
        started = time.process_time()
        fixes = fixes_at(NAME, {NAME: text}, *routine.syntax.name_span.shifted(routine.entry.offset))
        self.seconds.append(time.process_time() - started)
        code = [fix for fix in fixes if not fix.edits[0].text.lstrip().startswith("//")]
        self.offered += [(path, fix.title, text, applied(text, fix.edits)) for fix in code]
        return fixes

    def detail(self, success, path, *remarks):
        if self.options.verbose and not success:
            print(f"  {path.name}", *(" ".join(remark.split()) for remark in remarks), sep="\n      ")


def dafny(programs, names=None):
    """For each program: "verified", "failed" or "rejected: why". Each is a module of one run."""
    outcomes, waiting = {}, list(range(len(programs)))
    while batch := waiting[:BATCH]:
        modules = [f"module Program{n} {{\n{programs[n]}\n}}\n" for n in batch]
        ends, path = list(accumulate(map(len, modules))), str(Path(NAME).absolute())
        only = names and (tuple(f"Program{n}.{name}" for n in batch for name in names[n]) or ("Nothing.Nothing",))
        texts = {path: "".join(modules) + "module Nothing { method Nothing() {} }"}
        result = verify(find_dafny(), Request(texts=texts, roots=(path,), only=only, time_limit=5, deadline=3600))
        if result.status == "finished":
            failing = {name.partition(".")[0] for name, outcome in result.outcomes.items() if outcome != "correct"}
            outcomes |= {n: "failed" if f"Program{n}" in failing else "verified" for n in batch}
        elif result.status == "rejected":
            for error in (message for message in result.messages if message.severity == "error"):
                number = batch[min(bisect_right(ends, error.place.start), len(batch) - 1)]
                outcomes.setdefault(number, f"rejected: {error.text}")
        else:
            raise SystemExit(result.problem)
        waiting = [n for n in waiting if n not in outcomes]
    return [outcomes[n] for n in range(len(programs))]


def equivalence(original, mended):
    """A program in which each contract is met by calling a method that has the other, and the names to verify."""
    arguments = ", ".join(parameter.name for parameter in original.parameters)
    targets = ", ".join(out.name for out in original.outs) + " := " * bool(original.outs)
    methods = []
    for name, routine, other in (("First", original, "Second"), ("Second", mended, "First")):
        syntax, text = routine.syntax, routine.entry.text
        before, after = text[: syntax.name_span.start], text[syntax.name_span.end : syntax.body.span.start]
        # A class would have to implement a trait's method that has no body.
        body = "{ assume {:axiom} false; }" if routine.owner and routine.owner.kind == "trait" else ""
        methods += (
            f"{before}Given{name}{after}{body}\n",
            f"{before}Check{name}{after} {{ {targets}Given{other}({arguments}); }}\n",
        )
    entry, prefix = original.entry, original.name.removesuffix(original.short_name)
    text = original.source.outline.text
    return text[: entry.offset] + "".join(methods) + text[entry.offset :], [
        f"{prefix}CheckFirst",
        f"{prefix}CheckSecond",
    ]


def binding_clauses(routine):
    if not any(calls(clause.term) for clause in routine.ensures):
        return []
    case = Case(routine, Brief(), searching=False)
    return with_deep_stack(lambda: [worth.clause for worth in case.real if worth.binds and case.is_own(worth.clause)])


def is_inline(routine):
    return Case(routine, Brief(), searching=False).bound == "inline"


def clauses_of(routine):
    texts = (clause.syntax.expressions[0].span.of(clause.home.entry.text) for clause in routine.ensures)
    return sorted([token.text for token in tokens(text)] for text in texts)


def captured(text, key):
    unit = load(Document(NAME, {NAME: text}))
    return with_deep_stack(lambda: unit.judgement(unit.program.declarations[key], search=True)).captured


def routines_in(text):
    unit = load(Document(NAME, {NAME: text}))
    return [found for found in unit.program.declared_in(unit.source) if isinstance(found, Routine)]


def routine_in(text, key):
    return next(routine for routine in routines_in(text) if routine.key == key)


def report(what, successes):
    count = sum(map(bool, successes))
    print(f"{what}: {count} of {len(successes)} ({count / max(len(successes), 1):.0%})", flush=True)


if __name__ == "__main__":
    main()
