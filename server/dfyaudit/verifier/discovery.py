"""Which Dafny to run."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Callable, Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from dfyaudit.verifier.environment import environment, find_program, path_folders, solver_folders
from dfyaudit.verifier.process import run, scratch_folder

HOW_TO_GET_DAFNY = (
    "Get Dafny 4 with `dotnet tool install --global dafny`, with `brew install dafny`, or with its VS Code extension."
)

_CURRENT = "4.11.0"
_PROBE_SECONDS = 60
_EDITOR_FOLDERS = (".vscode", ".vscode-server", ".vscode-insiders", ".vscode-oss", ".local/share/code-server")


class Store(Protocol):
    def get(self, key: str) -> bytes | None: ...

    def set(self, key: str, value: bytes) -> None: ...


class DafnyUnavailable(Exception):
    """No Dafny that works was found. The message says why, and what to do."""


class Dafny(Struct, frozen=True, kw_only=True):
    command: tuple[str, ...]
    version: str
    """As in "4.11.0"."""
    origin: str
    """Where it was found, in words."""
    identity: str
    """Changes when Dafny or its solver does: for cache keys."""

    @property
    def release(self) -> tuple[int, ...]:
        return _numbers(self.version)

    @property
    def legacy(self) -> bool:
        """Too old for Dafny 4's syntax and command line, as Debian's 2.3 is."""
        return self.release < (3,)

    @property
    def current(self) -> bool:
        """Of the last release that changed how Dafny has to be run or read, or of a later one."""
        return self.release >= _numbers(_CURRENT)

    def is_run_like(self, other: Dafny) -> bool:
        return self.command == other.command and self.current and other.current


def find_dafny(
    command: str | None = None, cache: Store | None = None, meanwhile: Callable[[Dafny], None] | None = None
) -> Dafny:
    """`command` is `--dafny` or the editor's setting. Raises DafnyUnavailable. With a warm cache, starts no process.

    Before a program is asked for its version, `meanwhile` is given a guess at the result.
    """
    # A Dafny that was asked for by name is never quietly replaced by another.
    for chosen, origin in ((command, "--dafny or the editor's setting"), (os.environ.get("DAFNY"), "$DAFNY")):
        if chosen and chosen.strip():
            return _probe(_words(chosen, origin), origin, cache, meanwhile)
    faults = []
    for program, origin in _installed():
        try:
            return _probe(_launcher(program), origin, cache, meanwhile)
        except DafnyUnavailable as fault:
            faults.append(fault)
    raise faults[0] if faults else DafnyUnavailable(f"Dafny was not found. {HOW_TO_GET_DAFNY}")


def _installed() -> Iterator[tuple[Path, str]]:
    if program := find_program("dafny", path_folders()):
        yield program, "PATH"
    if program := find_program("dafny", [Path.home() / ".dotnet" / "tools"]):
        yield program, "the .NET tool folder"
    pattern = "extensions/dafny-lang.ide-vscode-*/out/resources/*/github/dafny/Dafny.dll"
    copies = [copy for folder in _EDITOR_FOLDERS for copy in (Path.home() / folder).glob(pattern)]
    for copy in sorted(copies, key=lambda copy: (_numbers(copy.parents[2].name), copy), reverse=True):
        yield find_program("dafny", [copy.parent]) or copy, "the Dafny extension of VS Code"


def _words(command: str, origin: str) -> tuple[str, ...]:
    """A program, a Dafny.dll, or a command with arguments such as `dotnet /tools/Dafny.dll`."""
    words = [command]
    if not os.path.lexists(command):
        with suppress(ValueError):
            words = shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command) or words
    first, *arguments = map(os.path.expanduser, words)
    program = find_program(first, path_folders()) if Path(first).name == first else None
    if _is_path(first):
        path = Path(first).absolute()
        program = find_program("dafny", [path]) or path
    if program is None:
        raise DafnyUnavailable(f"`{command}`, named by {origin}, was not found. {HOW_TO_GET_DAFNY}")
    # Dafny runs in a folder of its own, where a relative path would lead nowhere.
    return *_launcher(program), *(str(Path(word).absolute()) if _is_path(word) else word for word in arguments)


def _is_path(word: str) -> bool:
    """A bare name is none, whatever the current folder holds."""
    return os.path.lexists(word) and (word.endswith(".dll") or Path(word).name != word)


def _launcher(program: Path) -> tuple[str, ...]:
    if program.suffix != ".dll":
        return (str(program),)
    if dotnet := find_program("dotnet", [*path_folders(), Path.home() / ".dotnet"]):
        return str(dotnet), str(program)
    raise DafnyUnavailable(f"{program} needs .NET, and `dotnet` was not found. Install .NET 8.")


def _probe(
    command: tuple[str, ...], origin: str, cache: Store | None, meanwhile: Callable[[Dafny], None] | None
) -> Dafny:
    identity = _identity(command)

    def of_version(version: str) -> Dafny:
        return Dafny(command=command, version=version, origin=origin, identity=f"{version}:{identity}")

    key = f"dafny-version:{identity}"
    if cache and (known := cache.get(key)):
        version = known.decode()
    else:
        if meanwhile:
            meanwhile(of_version(_CURRENT))
        version = _version(command)
        if cache:
            cache.set(key, version.encode())
    dafny = of_version(version)
    if not dafny.legacy and dafny.release < (4, 5):
        raise DafnyUnavailable(f"Dafny {version}, from {origin}, is too old: 4.5 is the oldest. {HOW_TO_GET_DAFNY}")
    return dafny


def _identity(command: tuple[str, ...]) -> str:
    files = [Path(os.path.realpath(word)) for word in command if _is_path(word)]
    # An upgrade can leave the launcher as it was.
    files += [file.parent / beside for file in files for beside in ("DafnyCore.dll", "z3/bin")]
    files += filter(None, [find_program("z3", solver_folders())])
    stamps = []
    for file in files:
        with suppress(OSError):
            status = file.stat()
            stamps.append((str(file), status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return sha256(ascii((command, stamps)).encode()).hexdigest()[:32]


def _version(command: tuple[str, ...]) -> str:
    shown = shlex.join(command)
    outputs = []
    # Dafny 2 knows no version flag, but prints its banner before it complains of a missing file.
    for flag in ("--version", "/version"):
        try:
            with scratch_folder() as folder:
                ended = run([*command, flag], folder, environment(), _PROBE_SECONDS)
        except OSError as error:
            raise DafnyUnavailable(f"`{shown}` cannot be started: {error.strerror}. {HOW_TO_GET_DAFNY}") from error
        if ended.code == "hung":
            raise DafnyUnavailable(f"`{shown}` did not tell its version within {_PROBE_SECONDS} s.")
        if found := re.search(r"^(?:Dafny )?(\d+\.\d+\.\d+)\S*\s*$", ended.output, re.MULTILINE):
            return found[1]
        outputs.append(ended.output.strip())
    said = outputs[0].partition("\n")[0].strip()[:200] or "nothing"
    raise DafnyUnavailable(f"`{shown}` does not work: asked for its version, it said {said}. {HOW_TO_GET_DAFNY}")


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)))
