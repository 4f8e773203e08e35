"""`dfyaudit check`."""

from __future__ import annotations

import atexit
import gc
import sys
from pathlib import Path

import click

from dfyaudit.audit import Options, UsageError, audit_paths
from dfyaudit.audit.dispatch import usable_cores
from dfyaudit.audit.stack import collect_seldom
from dfyaudit.cli.baseline import Baseline
from dfyaudit.cli.doctor import dafny_option
from dfyaudit.cli.formats import FORMATS, render, text
from dfyaudit.cli.funnel import counted
from dfyaudit.cli.gate import status, with_shortfalls
from dfyaudit.cli.output import as_json, save, show
from dfyaudit.cli.progress import ProgressBar
from dfyaudit.cli.signals import interruptible
from dfyaudit.report import Report
from dfyaudit.workspace import SettingsError, UnreadableFile


class _Refusal(click.ClickException):
    exit_code = 2


def _destination(_context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
    """Finds the fault before an hour's audit rather than after."""
    if path is None or path == Path("-"):
        return None
    if path.suffix == ".dfy":
        raise click.BadParameter("a Dafny file is never written over.")
    if not path.parent.is_dir():
        raise click.BadParameter(f"there is no folder {str(path.parent)!r}.")
    return path


# An unreadable file is reported in its place among the others, so click must not refuse it.
_EXISTING = click.Path(exists=True, readable=False, path_type=Path)
_WRITTEN = click.Path(dir_okay=False, readable=False, writable=True, path_type=Path)


@click.command(epilog="Exit status: 0 clean; 1 a warning, an error or a missed layer; 2 bad usage; 3 incomplete.")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=_EXISTING)
@click.option("--format", "form", type=click.Choice(FORMATS), default="text", help="The kind of report.")
@click.option("--output", "-o", type=_WRITTEN, callback=_destination, help="Write the report to this file.")
@click.option("--verbose", "-v", is_flag=True, help="List every hint and every declaration in the text report.")
@click.option("--jobs", "-j", metavar="N", type=click.IntRange(min=1), help="Files at a time.  [default: one a core]")
@click.option("--no-verify", is_flag=True, help="Do not run Dafny; judge only the specifications.")
@dafny_option
@click.option("--examples", type=_EXISTING, help="Hidden tests: a file, or a folder matched by file name.")
@click.option("--spec", type=_EXISTING, help="The task's own file, or a folder matched by file name.")
@click.option("--min-layer", metavar="N", type=click.IntRange(0, 3), default=0, help="Fail below this layer.")
@click.option("--confirm", is_flag=True, help="Have Dafny check each accusation.")
@click.option(
    "--keep-programs",
    type=click.Path(file_okay=False, path_type=Path),
    help="Keep the programs that --confirm generates in this folder.",
)
@click.option("--baseline", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="Hide its findings.")
@click.option("--write-baseline", type=_WRITTEN, callback=_destination, help="Accept the present findings.")
@click.option("--no-cache", is_flag=True, help="Neither read nor write the results of other runs.")
def check(
    *,
    paths: tuple[Path, ...],
    form: str,
    output: Path | None,
    verbose: bool,
    jobs: int | None,
    no_verify: bool,
    dafny: str | None,
    examples: Path | None,
    spec: Path | None,
    min_layer: int,
    confirm: bool,
    keep_programs: Path | None,
    baseline: Path | None,
    write_baseline: Path | None,
    no_cache: bool,
) -> None:
    """Audit Dafny files, folders or a dfyconfig.toml."""
    if keep_programs and not confirm:
        raise click.UsageError("--keep-programs needs --confirm.")
    if baseline and write_baseline:
        raise click.UsageError("--write-baseline replaces a baseline; leave out --baseline.")
    collect_seldom()
    atexit.register(gc.freeze)  # Python's last garbage collection would be an eighth of a small run.
    options = Options(
        verify=not no_verify,
        dafny=dafny,
        examples=examples,
        spec=spec,
        confirm=confirm,
        keep_confirmations=keep_programs,
        cache=not no_cache,
    )
    try:
        with interruptible():
            accepted = Baseline.read(baseline) if baseline else None
            with ProgressBar() as bar:
                report = audit_paths(
                    paths, options, jobs=jobs or usable_cores(), on_start=bar.start, on_file=bar.advance
                )
            if not report.files:
                raise _Refusal("there is no Dafny file to audit.")
            if write_baseline:
                accepted = Baseline.of(report, write_baseline.parent)
                _save(as_json(accepted), write_baseline)
            if accepted and (file := baseline or write_baseline):
                report = _without_accepted(report, accepted, file)
            gated = with_shortfalls(report, min_layer)
            # The JSON report is the audit's own, whatever gate is put on it.
            rendered = render(report if form == "json" else gated, form, verbose=verbose)
            if output:
                _save(rendered, output)
            else:
                show(rendered)
            if output or form != "text":
                show(text.closing(gated), err=True)
    except (UsageError, SettingsError, UnreadableFile) as error:
        raise _Refusal(str(error)) from error
    sys.exit(status(gated))


def _without_accepted(report: Report, baseline: Baseline, file: Path) -> Report:
    rest = baseline.subtract_from(report, file.parent)
    hidden = sum(len(old.findings) - len(new.findings) for old, new in zip(report.files, rest.files, strict=True))
    show(f"The baseline {click.format_filename(file)} accepts {counted(hidden, 'finding')}.\n", err=True)
    return rest


def _save(content: str, path: Path) -> None:
    try:
        save(content, path)
    except OSError as error:
        raise _Refusal(f"cannot write {path}: {error.strerror}") from error
