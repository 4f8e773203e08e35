"""The language server. Only this package speaks LSP; it leaves all analysis to `audit`, and may not import `cli`.

    server      routes each message
    scheduler   decides what to run next for the open files, and owns the background tasks
    worker      a process that runs `jobs`, and `chores` between them
    editor      everything that the server says unasked

Workers import this module, `worker`, `jobs` and `chores`, which must therefore not import pygls.
"""

from __future__ import annotations

import gc
import os
import signal
from typing import BinaryIO


def serve() -> None:
    """Speak LSP on standard input and output until the editor says `exit` or goes away."""
    # Workers start as `python -c`, which would import from the current folder: the repository that was opened.
    os.environ["PYTHONSAFEPATH"] = "1"
    # glibc would keep the room of a freed solver in every thread's own arena: 35 MB a worker.
    os.environ.setdefault("MALLOC_ARENA_MAX", "1")
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    incoming, outgoing = _take_standard_streams()

    from dfyaudit.lsp.worker import Workers

    # Started first, so that they warm up while pygls is being imported.
    with Workers() as workers:
        from dfyaudit.audit.stack import collect_seldom
        from dfyaudit.lsp.server import create_server

        collect_seldom()
        gc.freeze()
        create_server(workers).start_io(incoming, outgoing)


def _take_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Private copies, so that no child process or stray `print` can read or corrupt a message."""
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return incoming, outgoing
