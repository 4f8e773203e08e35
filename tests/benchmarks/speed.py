"""Times dfyaudit and Dafny 4 side by side, on the programs under FOLDER and on generated ones.

It prints a Markdown table, and exits with status 1 if a target is missed. LIBRARY is the `Std` folder of Dafny's
standard library; without it that row is left out. The machine should be otherwise idle.
"""

import sys
import traceback
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import psutil
from bench import Bench, Row
from command_rows import cold, corpus, growth, parse, small, warm
from editor_rows import layer2, library, memory, real, requests, save, typing, verdict
from generated import file_of

from dfyaudit import __version__
from dfyaudit.verifier import HOW_TO_GET_DAFNY, DafnyUnavailable, find_dafny

ORDER = corpus, layer2, typing, real, verdict, requests, save, warm, cold, small, library, parse, growth, memory
ROWS = {rows.__name__: rows for rows in ORDER}
FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
COUNT = click.IntRange(min=2)


@click.command(help=__doc__, context_settings={"show_default": True})
@click.argument("folder", type=FOLDER)
@click.argument("library", type=FOLDER, required=False)
@click.option("--row", "names", type=click.Choice(list(ROWS)), multiple=True, help="Only this; may be repeated.")
@click.option("--files", type=COUNT, default=200, help="Programs in the `corpus` row.")
@click.option("--singles", type=COUNT, default=15, help="Programs timed one by one, for `cold` and `layer2`.")
@click.option("--samples", type=COUNT, default=60, help="Edits or requests behind a percentile.")
@click.option("--repeats", type=COUNT, default=5, help="Runs behind a median.")
@click.option("--edits", type=COUNT, default=5000, help="Edits in the `memory` rows.")
@click.option("--scale", type=click.FloatRange(min=0.01), default=1.0, help="Multiplies the generated lengths.")
def main(names, **options):
    with TemporaryDirectory() as scratch:
        bench = Bench(_dafny4(), scratch=Path(scratch).resolve(), **options)
        if not bench.programs:
            raise click.UsageError("FOLDER holds no Dafny programs.")
        # Neither side should pay for reading its own code from disk, or for compiling it.
        bench.check(file_of(bench.new_folder(), 100).path)
        print(f"dfyaudit {__version__} and Dafny {bench.dafny.version}, on {psutil.cpu_count()} cores.\n")
        print("| Work | dfyaudit | Beside | Result | Target |\n|---|---|---|---|---|")
        missed = False
        for row in (row for name in names or ROWS for row in _rows(name, bench)):
            *cells, met = row
            print(f"| {' | '.join(cells)}{'' if met else ', **missed**'} |", flush=True)
            missed |= not met
    sys.exit(missed)


def _rows(name, bench):
    """One that cannot be measured must not cost the others."""
    try:
        yield from ROWS[name](bench)
    except Exception:
        traceback.print_exc()
        yield Row(f"`{name}`", "", "", "not measured", "any figure", met=False)


def _dafny4():
    try:
        dafny = find_dafny()
    except DafnyUnavailable as reason:
        raise click.ClickException(str(reason)) from reason
    if dafny.legacy:
        raise click.ClickException(f"Dafny {dafny.version} is too old. {HOW_TO_GET_DAFNY}")
    return dafny


if __name__ == "__main__":
    main()
