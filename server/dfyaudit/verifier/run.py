"""One run of Dafny, and whether to believe it."""

from __future__ import annotations

import re
import time
from threading import Event

from msgspec import structs

from dfyaudit.verifier import dafny2, dafny4
from dfyaudit.verifier.attributes import unsafe_attribute
from dfyaudit.verifier.discovery import HOW_TO_GET_DAFNY, Dafny
from dfyaudit.verifier.environment import environment
from dfyaudit.verifier.process import run, scratch_folder
from dfyaudit.verifier.request import Request
from dfyaudit.verifier.staging import Stage
from dfyaudit.verifier.transcript import Transcript
from dfyaudit.verifier.verification import Message, Outcome, Verification, join

_SUMMARY = re.compile(r"^Dafny program verifier finished with \d+ verified, (\d+) errors?(.*)", re.MULTILINE)
_REJECTION = re.compile(r"^\d+ (?:parse|resolution/type) errors detected", re.MULTILINE)
_REJECTED = "Dafny found errors in the program and verified nothing."


def verify(dafny: Dafny, request: Request, cancel: Event | None = None) -> Verification:
    """Blocks until Dafny ends, the deadline passes or another thread sets `cancel`. Whatever Dafny does, it returns."""
    if refusal := unsafe_attribute(request.texts, dafny):
        return Verification("unsupported", problem=refusal)
    stage = Stage(request)
    if missing := stage.missing_includes():
        return Verification("rejected", missing, problem=_REJECTED)
    flags = dafny2.arguments(request) if dafny.legacy else dafny4.arguments(dafny, request, stage)
    began = time.monotonic()
    try:
        with scratch_folder() as folder:
            command = [*dafny.command, *flags, *stage.write(folder)]
            ended = run(command, folder, environment(), request.deadline, cancel, dafny4.patience(dafny, request))
            said = dafny2.read(ended.output, stage) if dafny.legacy else dafny4.read(ended.output, folder, stage)
    except OSError as error:
        return Verification("crashed", problem=f"Dafny could not be started: {error.strerror or error}.")
    match ended.code:
        case "cancelled":
            return Verification("cancelled", problem="Verification was cancelled.")
        case "hung":
            return Verification("hung", problem=f"Dafny did not finish within {request.deadline:g} s and was stopped.")
        case "stalled":
            return Verification("hung", problem="Dafny stopped making progress; its solver may have been killed.")
        case "overran":
            rest = structs.replace(request, deadline=round(request.deadline - (time.monotonic() - began)))
            return _without(said.awaited, dafny, rest, stage, cancel)
        case "flooded":
            return Verification("crashed", problem="Dafny printed without end and was stopped.")
        case code:
            return _conclude(dafny, request, stage, code, said)


def _without(stuck: str | None, dafny: Dafny, request: Request, stage: Stage, cancel: Event | None) -> Verification:
    """Dafny cannot be made to give up one proof, so it is run again for the other declarations."""
    places = {written.name: written.name_place for written in stage.written}
    asked = places if request.only is None else request.only
    if stuck is None or stuck not in places or stuck not in asked:
        return Verification("hung", problem="Dafny's solver ignored its time limit and was stopped.")
    rest = verify(dafny, structs.replace(request, only=tuple(name for name in asked if name != stuck)), cancel)
    if rest.status != "finished":
        return rest
    message = Message(places[stuck], "error", f"the solver ignored its time limit on {stuck}, and was stopped")
    return Verification("finished", _in_order([*rest.messages, message]), rest.outcomes | {stuck: "inconclusive"})


def _conclude(dafny: Dafny, request: Request, stage: Stage, code: int, said: Transcript) -> Verification:
    messages = _in_order(said.messages)
    errors = [message for message in messages if message.severity == "error"]
    summary = _SUMMARY.search(said.remarks)
    if errors and not summary and (code == 2 or _REJECTION.search(said.remarks)):
        if dafny.legacy:
            return Verification("unsupported", problem=_too_old(dafny, errors[0]))
        return Verification("rejected", messages, problem=_REJECTED)
    if summary is None or said.parts is None:
        return _crash(code, errors, said.remarks)

    # Dafny names the proofs of an iterator's implicit members after those members.
    iterators = {written.name for written in stage.written if written.kind == "iterator"}
    reported = join(
        (owner if (owner := name.rpartition(".")[0]) in iterators else name, each) for name, each in said.parts
    )
    # The errors of a refining declaration can stand in the one it refines.
    unproved = {name.rpartition(".")[2] for name, outcome in reported.items() if outcome != "correct"}
    unsuspected = [written for written in stage.written if written.short_name not in unproved]

    # When its solver fails, Dafny reports that at a declaration's name and then sums up as if it were through.
    untried = {written.name_place for written in unsuspected if written.name not in reported}
    if abandoned := [error for error in errors if error.place in untried]:
        return _crash(code, abandoned, said.remarks)
    # Silence about a declaration will count as a proof, so the exit status, summary and record have to agree.
    clean = all(outcome == "correct" for outcome in reported.values())
    announced_clean = summary[1] == "0" and not summary[2].strip()
    if code != (0 if clean else 4) or announced_clean != clean or (clean and errors) or "exception" in summary[2]:
        return _crash(code, errors, said.remarks)

    silent: dict[str, Outcome] = {written.name: "correct" for written in stage.written}
    # An error in preparing a proof, such as a wrong {:fuel}, is not in the record.
    faulty: dict[str, Outcome] = {
        written.name: "failed"
        for written in unsuspected
        if written.kind != "type" and any(written.extent.contains(error.place) for error in errors)
    }
    outcomes = sorted((silent | reported | faulty).items())
    asked = None if request.only is None else set(request.only)
    return Verification("finished", messages, {name: each for name, each in outcomes if asked is None or name in asked})


def _in_order(messages: list[Message]) -> tuple[Message, ...]:
    """Dafny verifies in parallel, so its own order varies."""
    return tuple(sorted(dict.fromkeys(messages), key=lambda message: (message.place, message.text)))


def _crash(code: int, errors: list[Message], remarks: str) -> Verification:
    lines = (line.strip() for text in (*(error.text for error in errors[-1:]), remarks) for line in text.split("\n"))
    said = next(filter(None, lines), "it printed nothing")[:300].rstrip(".")
    how = f"signal {-code}" if code < 0 else f"exit status {code}"
    return Verification("crashed", problem=f"Dafny stopped without a result ({how}): {said}.")


def _too_old(dafny: Dafny, error: Message) -> str:
    return (
        f"Dafny {dafny.version} cannot read this program, and may be too old for it "
        f"(it says: {error.text.rstrip('.')}). {HOW_TO_GET_DAFNY}"
    )
