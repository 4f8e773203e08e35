"""The command line: flags in, a report out. It judges nothing, and is the only package that knows of terminals.

Start-up time counts, so a command imports what it needs when it runs: rich only to draw on a terminal, jinja2 only
for a page, and the language server only to serve.
"""

import click

from dfyaudit.cli.check import check
from dfyaudit.cli.doctor import doctor
from dfyaudit.cli.explain import explain
from dfyaudit.version import __version__

__all__ = ["main"]


@click.group(commands=[check, doctor, explain], context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="dfyaudit", message="%(prog)s %(version)s")
def main() -> None:
    """Find out what "verified" is worth in Dafny programs."""


@main.command()
@click.option("--stdio", is_flag=True, expose_value=False, help="Accepted for editors that pass it; always on.")
def server() -> None:
    """Run the language server on standard input and output."""
    from dfyaudit.lsp import serve

    serve()
