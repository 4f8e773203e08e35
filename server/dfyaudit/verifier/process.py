"""Running a program so that neither it nor its children outlive the run."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from threading import Event
from typing import IO, Any, Literal

from msgspec import Struct

from dfyaudit.verifier.stalling import Pulse

MAX_OUTPUT_BYTES = 64 * 2**20
_POLL_SECONDS = 0.01

Stop = Literal["hung", "stalled", "overran", "cancelled", "flooded"]
_Start = Callable[..., "subprocess.Popen[bytes]"]


class Exit(Struct, frozen=True):
    """`code` is the exit status, or why the program was stopped."""

    code: int | Stop
    output: str


def run(
    command: Sequence[str],
    folder: Path,
    environment: Mapping[str, str],
    deadline: float,
    cancel: Event | None = None,
    patience: float | None = None,
) -> Exit:
    """Runs in a `scratch_folder`, with both output streams joined. Raises OSError if it cannot start.

    For `patience`, see `Pulse`.
    """
    # A file, unlike a pipe, needs no reader, and a lingering child cannot hold it open against us.
    with TemporaryFile() as output:

        def start(**apart: Any) -> subprocess.Popen[bytes]:
            return subprocess.Popen(
                command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output, **apart
            )

        with _contained(start, folder) as process:
            code = _wait(process, output, Pulse(process.pid, patience), time.monotonic() + deadline, cancel or Event())
        output.seek(0)
        return Exit(code, output.read(MAX_OUTPUT_BYTES).decode(errors="replace"))


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with TemporaryDirectory(prefix="dfyaudit-", ignore_cleanup_errors=True) as name:
        yield Path(name).resolve()


def _wait(process: subprocess.Popen[bytes], output: IO[bytes], pulse: Pulse, end: float, cancel: Event) -> int | Stop:
    while (code := process.poll()) is None:
        if cancel.wait(_POLL_SECONDS):
            return "cancelled"
        if time.monotonic() > end:
            return "hung"
        if (printed := os.fstat(output.fileno()).st_size) > MAX_OUTPUT_BYTES:
            return "flooded"
        if fault := pulse.fault(printed):
            return fault
    return code


if sys.platform == "win32":

    @contextmanager
    def _contained(start: _Start, _folder: Path) -> Iterator[subprocess.Popen[bytes]]:
        import psutil

        with start(creationflags=subprocess.CREATE_NO_WINDOW) as process:
            try:
                yield process
            finally:
                with suppress(psutil.Error):
                    for child in psutil.Process(process.pid).children(recursive=True):
                        with suppress(psutil.Error):
                            child.kill()
                process.kill()

else:
    # The guard leads the process group and waits on a pipe from us. However we die, the pipe closes.
    _GUARD = ("/bin/sh", "-c", 'read line; rm -rf -- "$0"; kill -s KILL 0')

    @contextmanager
    def _contained(start: _Start, folder: Path) -> Iterator[subprocess.Popen[bytes]]:
        guard = subprocess.Popen(
            [*_GUARD, folder],
            env={"PATH": os.defpath},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,
        )
        process = None
        with guard:
            try:
                process = start(process_group=guard.pid)
                yield process
            finally:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(guard.pid, signal.SIGKILL)
                if process:
                    process.kill()
                    process.wait()
