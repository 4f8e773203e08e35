"""What `dfyaudit doctor` reports."""

from __future__ import annotations

import re
import shlex

from msgspec import Struct

from dfyaudit.verifier.discovery import HOW_TO_GET_DAFNY, Dafny, DafnyUnavailable, find_dafny
from dfyaudit.verifier.environment import environment
from dfyaudit.verifier.process import run, scratch_folder
from dfyaudit.verifier.request import Request
from dfyaudit.verifier.run import verify

_TRIAL = "lemma Holds(x: int) ensures x + 1 > x {}\nlemma Fails(x: int) ensures x > 0 {}\n"
_SECONDS = 60
_HOW_TO_GET_Z3 = "Reinstall Dafny, or put a `z3` on the PATH."


class Check(Struct, frozen=True):
    subject: str
    ok: bool
    detail: str
    advice: str | None = None


def diagnose(command: str | None = None) -> tuple[Check, ...]:
    """Which Dafny and solver are found, where, and whether they tell a true lemma from a false one."""
    try:
        dafny = find_dafny(command)
    except DafnyUnavailable as fault:
        return (Check("Dafny", False, str(fault).removesuffix(HOW_TO_GET_DAFNY).strip(), HOW_TO_GET_DAFNY),)
    detail = f"{dafny.version} at {shlex.join(dafny.command)}, found through {dafny.origin}"
    advice = f"This version cannot read most Dafny 4 programs. {HOW_TO_GET_DAFNY}" if dafny.legacy else None
    return Check("Dafny", True, detail, advice), _solver(dafny), _trial(dafny)


def _solver(dafny: Dafny) -> Check:
    """Dafny has its own rules for finding a solver, so we ask it which one it took."""
    flags = ["/compile:0", "/trace"] if dafny.legacy else ["verify", "--boogie=-trace"]
    with scratch_folder() as folder:
        (folder / "trial.dfy").write_text(_TRIAL, encoding="utf-8")
        trace = run([*dafny.command, *flags, "trial.dfy"], folder, environment(), _SECONDS).output
        found = re.search(r"Using prover: (.*\S)", trace)
        if not found:
            return Check("Dafny's solver", False, "Dafny did not start one", _HOW_TO_GET_Z3)
        try:
            banner = run([found[1], "-version"], folder, environment(), _SECONDS).output
        except OSError as error:
            return Check("Dafny's solver", False, f"{found[1]} cannot be started: {error.strerror}", _HOW_TO_GET_Z3)
    version = re.search(r"Z3 version (\S+)", banner)
    return Check("Dafny's solver", True, f"Z3 {version[1]} at {found[1]}" if version else found[1])


def _trial(dafny: Dafny) -> Check:
    result = verify(dafny, Request(texts={"trial.dfy": _TRIAL}, roots=("trial.dfy",), deadline=_SECONDS))
    if result.outcomes == {"Holds": "correct", "Fails": "failed"}:
        return Check("Verification", True, "a true lemma was proved and a false one was not")
    detail = result.problem or "a true lemma and a false one were not told apart"
    return Check("Verification", False, detail, HOW_TO_GET_DAFNY)
