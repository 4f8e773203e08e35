"""How much of a body of Dafny code layers 2 and 3 can judge, and what stops the rest.

Each folder under FOLDER that holds programs gets a row. One named `tests` is taken for the hidden tests of the
`programs` folder beside it.
"""

import random
import re
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path

import click

from dfyaudit import Options, audit_paths
from dfyaudit.evaluate import Stuck
from dfyaudit.program import Source, link
from dfyaudit.program.declarations import Routine
from dfyaudit.search.reading import has_results
from dfyaudit.search.study import Study
from dfyaudit.syntax import parse

VERDICTS = ("pass", "pinned", "loose", "fail", "unknown")
GAPS = ("weak-postcondition", "trivial-implementation")


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--draw", default=0, help="Also list this many layer 3 warnings, drawn at random, to be read.")
@click.option("--seed", default=0, help="The seed of the draw.")
@click.option("--verify", is_flag=True, help="Ask Dafny about each file that has a failing input.")
def main(folder, draw, seed, verify):
    parts = sorted({path.parent for path in folder.rglob("*.dfy") if path.parent.name != "tests"})
    obstacles, findings, notes = Counter(), [], []
    print("| Part | Files | Parsed | Methods | Run | " + " | ".join(f"`{verdict}`" for verdict in VERDICTS) + " |")
    print("|---" * 10 + "|")
    for part in parts:
        tests = part.with_name("tests") if part.name == "programs" and part.with_name("tests").is_dir() else None
        with ProcessPoolExecutor() as pool:
            report = audit_paths([part], Options(verify=False, examples=tests), executor=pool)
            stops = [
                stop for stops in pool.map(obstacles_in, sorted(part.glob("*.dfy")), chunksize=8) for stop in stops
            ]
        methods = [d for file in report.files for d in file.declarations if d.kind == "method" and d.captured != "n/a"]
        verdicts = Counter(method.captured for method in methods)
        row = [len(report.files), sum(file.parsed for file in report.files), len(methods), stops.count(None)]
        print(f"| `{part.relative_to(folder)}` | " + " | ".join(map(str, row + [verdicts[v] for v in VERDICTS])) + " |")
        obstacles.update(filter(None, stops))
        findings += [(file.path, finding) for file in report.files for finding in file.findings]
        notes += [judged_against(tests, report)] if tests else []
    print("", *notes, "", "What stops the methods that are not run:", sep="\n")
    for obstacle, count in obstacles.most_common(10):
        print(f"{count:6}  {obstacle}")
    if verify:
        check_failing_inputs(sorted({path for path, finding in findings if finding.code == "failing-input"}))
    warnings = [(path, finding) for path, finding in findings if finding.code in GAPS and finding.severity == "warning"]
    for path, finding in random.Random(seed).sample(warnings, min(draw, len(warnings))):
        print(f"{path}:{finding.line}: {finding.message}")


def obstacles_in(path):
    """For each method with results: None if its body and contract were evaluated on a legal input, else why not."""
    source = Source(str(path), parse(path.read_text(encoding="utf-8-sig", errors="replace")))
    routines = [each for each in link([source]).declared_in(source) if isinstance(each, Routine)]
    return [obstacle(Study(routine)) for routine in routines if routine.kind == "method" and has_results(routine)]


def obstacle(study):
    with closing(study.prover):
        if any(trial.body_verdict is not None for trial in study.trials(20)):
            return None
        first = next(study.trials(1), None)
        if first is None:
            reason = "a contradictory requires" if study.is_contradictory else study.inputs.obstacle
        else:
            reason = first.run.reason if isinstance(first.run, Stuck) else study.evaluator.doubt or "a failing body"
    return re.sub(r"(bodyless \w+|the type|of type|all of|value of) .*", r"\1 …", reason)


def judged_against(tests, report):
    """A program is judged if each declaration that its tests call is."""
    judged = total = 0
    for file in report.files:
        if (own := tests / Path(file.path).name).exists():
            called = set(re.findall(r":= (\w+)\(", own.read_text(encoding="utf-8")))
            verdicts = {d.captured for d in file.declarations if d.name.rpartition(".")[2] in called}
            judged, total = judged + (bool(verdicts) and verdicts <= {"pass", "fail"}), total + 1
    return f"Against their hidden tests, {judged} of {total} programs are judged `pass` or `fail`."


def check_failing_inputs(paths):
    print("\nFailing inputs, and Dafny's verdict. A `pass` is a fault of ours:")
    for file in audit_paths(paths).files if paths else ():
        failing = {finding.declaration for finding in file.findings if finding.code == "failing-input"}
        for declaration in file.declarations:
            if declaration.name in failing:
                print(f"{declaration.verified:>12}  {Path(file.path).name}: {declaration.name}")


if __name__ == "__main__":
    main()
