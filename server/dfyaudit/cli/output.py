"""Where text goes: a stream or a file, always as UTF-8."""

from __future__ import annotations

import json
import os
import shutil
from pathlib import Path

import click
from msgspec import to_builtins


def show(text: str, *, err: bool = False) -> None:
    """Styles reach only a terminal, and not even that under NO_COLOR."""
    stream = None if err else click.open_file("-", "w", encoding="utf-8", errors="backslashreplace")
    click.echo(text, stream, nl=False, err=err, color=False if os.environ.get("NO_COLOR") else None)


def save(text: str, path: Path) -> None:
    """The file has all of the new text or, whatever goes wrong, is left as it was."""
    data = click.unstyle(text).encode(errors="backslashreplace")
    if path.exists() and not path.is_file():  # A pipe or a device must not be replaced.
        path.write_bytes(data)
        return
    target = path.resolve()
    draft = target.with_name(f".dfyaudit-{os.urandom(8).hex()}")
    try:
        draft.write_bytes(data)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def as_json(value: object) -> str:
    # Not msgspec's encoder, which refuses a file name that is not valid Unicode.
    return json.dumps(to_builtins(value), indent=2) + "\n"
