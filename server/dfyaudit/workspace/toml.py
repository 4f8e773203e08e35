"""Finding and validating the two kinds of settings file."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec

from dfyaudit.workspace.files import UnreadableFile, absolute, read_text

T = TypeVar("T")

PathText = Annotated[str, msgspec.Meta(pattern=r"^[^\x00]+$")]


def read_toml(path: Path, schema: type[T]) -> T:
    try:
        return msgspec.toml.decode(read_text(path), type=schema)
    except UnreadableFile as error:
        raise SettingsError(str(error)) from error
    except (msgspec.MsgspecError, RecursionError) as error:
        fault = str(error).replace("Object contains unknown field", "unknown setting").replace("`$.", "`")
        raise SettingsError(f"{path}: {fault}") from error


def files_above(file: Path, name: str) -> Iterator[Path]:
    """The files of that name in the folders around `file`, nearest first."""
    return filter(os.path.isfile, (folder / name for folder in absolute(file).parents))


class SettingsError(Exception):
    """A dfyaudit.toml or dfyconfig.toml that cannot be used. The message names the file and the fault."""
