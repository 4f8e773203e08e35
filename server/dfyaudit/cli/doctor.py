"""`dfyaudit doctor`."""

from __future__ import annotations

import sys

import click

from dfyaudit.cli.excerpts import printable
from dfyaudit.cli.gate import Status
from dfyaudit.cli.output import show
from dfyaudit.cli.signals import interruptible
from dfyaudit.version import __version__

dafny_option = click.option("--dafny", metavar="COMMAND", help="How to start Dafny.  [default: $DAFNY, then a search]")


@click.command()
@dafny_option
def doctor(dafny: str | None) -> None:
    """Say which Dafny and solver were found, and whether they work."""
    from dfyaudit.verifier import diagnose

    with interruptible():
        checks = diagnose(dafny)
    show(f"dfyaudit {__version__} on Python {sys.version.split()[0]}\n")
    for each in checks:
        mark = click.style("ok     ", fg="green") if each.ok else click.style("problem", fg="red", bold=True)
        show(f"{mark}  {click.style(each.subject, bold=True)}: {printable(each.detail)}\n")
        if each.advice:
            show(f"{'':9}{printable(each.advice)}\n")
    sys.exit(Status.CLEAN if all(each.ok for each in checks) else Status.INCOMPLETE)
