"""The command as a process: on a terminal, and under signals."""

import os
import shlex
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and terminals")

CHECK = [sys.executable, "-m", "dfyaudit", "check"]

HANGING_DAFNY = """\
import pathlib, sys, time
if "verify" not in sys.argv:
    sys.exit(print("4.11.0"))
pathlib.Path(__file__).with_name("started").touch()
time.sleep(120)
"""


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize(("send", "stop"), [("killpg", signal.SIGINT), ("kill", signal.SIGTERM)])
def test_an_interrupted_run_leaves_no_report_and_no_child(folder, examples, jobs, send, stop):
    Path("hanging.py").write_text(HANGING_DAFNY)
    Path("report.txt").write_text("the last report")
    dafny = shlex.join([sys.executable, str(folder / "hanging.py")])
    command = [*CHECK, "--dafny", dafny, f"--jobs={jobs}", "--output=report.txt", examples]
    with psutil.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A shell's background job ignores it.
    ) as check:
        wait_until(Path("started").exists)
        children = check.children(recursive=True)
        getattr(os, send)(check.pid, stop)
        _, errors = check.communicate(timeout=60)
    assert (check.returncode, errors.strip()) == (128 + stop, "Interrupted.")
    assert Path("report.txt").read_text() == "the last report"
    assert children
    wait_until(lambda: all(map(ended, children)))


def test_a_private_report_stays_private(run):
    Path("report.txt").touch(mode=0o600)
    run("check", "--no-verify", "--output=report.txt", "double.dfy")
    assert Path("report.txt").stat().st_size
    assert Path("report.txt").stat().st_mode & 0o777 == 0o600


def test_a_terminal_gets_a_progress_bar_and_colour(examples):
    screen, terminal = os.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    shown = b""
    with subprocess.Popen([*CHECK, "--no-verify", examples], stdout=terminal, stderr=terminal, env=environment):
        os.close(terminal)
        with suppress(OSError), os.fdopen(screen, "rb", buffering=0) as output:  # Linux ends a terminal with EIO.
            while chunk := output.read(4096):
                shown += chunk
    assert b"Auditing" in shown
    assert b"4/4" in shown
    assert b"\x1b[33m" in shown
