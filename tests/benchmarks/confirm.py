"""How many accusations Dafny confirms in a folder of programs.

    python tests/benchmarks/confirm.py FOLDER [--sample N] [--seed N] [--keep DIR]

It takes every file with a warning about an empty clause or an impossible contract, and a sample of the files that have
a witness. Files that Dafny cannot resolve are counted apart. The exit status is 1 if an accusation is refuted.
"""

import argparse
import random
import sys
from collections import Counter, defaultdict
from pathlib import Path

from dfyaudit import Options, audit_paths
from dfyaudit.audit.stack import with_deep_stack
from dfyaudit.confirm import CODES
from dfyaudit.program import link
from dfyaudit.rules import Brief, judge
from dfyaudit.verifier import Request, find_dafny, verify
from dfyaudit.workspace.loading import Loader

ANSWERS = {True: "confirmed", None: "undecided", False: "refuted"}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sample", type=int, default=120, help="how many files with a witness to take")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a folder for the generated programs")
    arguments = parser.parse_args()

    dafny = find_dafny()
    counts, unresolved = defaultdict(Counter), 0
    files = chosen(sorted(arguments.folder.rglob("*.dfy")), arguments.sample, arguments.seed)
    for file in files:
        found = accusations(file, confirm=True, keep_confirmations=arguments.keep)
        if all(finding.confirmed is None for finding in found) and not resolves(file, dafny):
            unresolved += 1
            continue
        for finding in found:
            counts[finding.code][finding.confirmed] += 1
            if not finding.confirmed:
                print(
                    f"{ANSWERS[finding.confirmed]}: {file}:{finding.line}: {finding.code}: {finding.message}",
                    flush=True,
                )

    print(f"\nDafny {dafny.version}: {len(files)} files, of which it cannot resolve {unresolved}\n")
    print(f"{'':28}", *(f"{answer:>10}" for answer in ANSWERS.values()))
    for code, count in [*sorted(counts.items()), ("all", sum(counts.values(), Counter()))]:
        share = count[True] / max(count.total(), 1)
        print(f"{code:28}", *(f"{count[answer]:10}" for answer in ANSWERS), f"{share:8.1%}")
    return any(count[False] for count in counts.values())


def chosen(files, sample, seed):
    taken = [file for file in files if with_deep_stack(lambda file=file: has_layer_2_warning(file))]
    others = [file for file in files if file not in taken]
    random.Random(seed).shuffle(others)
    wanted = len(taken) + sample
    for file in others:
        if len(taken) < wanted and any(finding.witness for finding in accusations(file)):
            taken.append(file)
    return taken


def has_layer_2_warning(file):
    loaded = Loader().load(file)
    judgements = (judge(each, Brief(), search=False) for each in link(loaded.sources).declared_in(loaded.root))
    return any(note.code in CODES and note.severity == "warning" for each in judgements for note in each.notes)


def accusations(file, **options):
    (report,) = audit_paths([file], Options(verify=False, **options)).files
    return [finding for finding in report.findings if finding.code in CODES]


def resolves(file, dafny):
    loaded = Loader().load(file)
    texts = {source.path: source.outline.text for source in loaded.sources}
    request = Request(texts=texts, roots=(loaded.root.path,), only=(), options=loaded.options)
    return verify(dafny, request).status != "rejected"


if __name__ == "__main__":
    sys.exit(main())
