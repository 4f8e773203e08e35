"""The command line and the JSON of Dafny 4.5 and later."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from dfyaudit.verifier.discovery import Dafny
from dfyaudit.verifier.request import Request
from dfyaudit.verifier.staging import Stage
from dfyaudit.verifier.transcript import Transcript
from dfyaudit.verifier.verification import Message, Outcome, Place, Related

_LOG = "log.json"
_OUTCOMES: dict[str, Outcome] = {"Correct": "correct", "Errors": "failed"}
_SEVERITIES: dict[int, Literal["error", "warning", "info"]] = {1: "error", 2: "warning"}
_HOLE = re.compile(r"\{\{|\}\}|\{\d+\}")
_CATEGORY = re.compile(r"^(?:Error|Related location|Related message): ")
_PROGRESS = re.compile(r"Verified \d+/\d+ (?:of |symbols\. Waiting for (\S+) to verify)")
_TIME_LIMIT = "--verification-time-limit"

# Windows takes a command line of 32,767 characters.
_MAX_FILTER_LENGTH = 20_000


def arguments(dafny: Dafny, request: Request, stage: Stage) -> list[str]:
    flags = [
        "--json-output" if dafny.current else "--json-diagnostics",
        f"--log-format=json;LogFileName={_LOG}",
        "--allow-warnings=true",
        f"{_TIME_LIMIT}={request.time_limit}",
        *(["--progress=Batch"] if dafny.current else []),
        *([f"--cores={request.cores}"] if request.cores else []),
        *request.options,
        *_filter(request, stage),
    ]
    # Dafny refuses a flag that is given twice; the later one wins here.
    return ["verify", *{flag.partition("=")[0]: flag for flag in flags}.values()]


def patience(dafny: Dafny, request: Request) -> float | None:
    """Seconds of a solver's time within which Dafny reports on a proof, unless the solver ignores its limit.

    That leaves room for a second query, with which Dafny looks for more errors after the first.
    """
    if not dafny.current or any(re.search("time_?limit", text, re.IGNORECASE) for text in request.texts.values()):
        return None
    chosen = dict(flag.partition("=")[::2] for flag in request.options)
    return 2 * float(chosen.get(_TIME_LIMIT, request.time_limit)) or None


def _filter(request: Request, stage: Stage) -> list[str]:
    """Flags that skip most of what was not asked for, and nothing that was.

    --filter-symbol takes one substring, which spares Dafny translating other modules. Boogie's -proc can be repeated,
    but a pattern can hold neither a space nor a quote, so it matches by prefix and -noProc takes out longer names.
    """
    if request.only is None:
        return []
    asked = sorted(request.only)
    longer = sorted(
        name
        for name in {written.name for written in stage.written}
        if name.startswith(tuple(asked)) and "'" not in name and not any(each.startswith(name) for each in asked)
    )
    patterns = [*(f"-proc:{name}*" for name in asked), "-proc:#*", *(f"-noProc:{name}*" for name in longer)]
    boogie = " ".join(patterns).replace("'", "*")
    shared = os.path.commonprefix(asked).rstrip(".")  # noqa: RUF071
    return [
        *([f"--filter-symbol={shared}"] if shared else []),
        *([f"--boogie={boogie}"] if len(boogie) <= _MAX_FILTER_LENGTH else []),
    ]


def read(output: str, folder: Path, stage: Stage) -> Transcript:
    messages, remarks, awaited = [], [], None
    for line in output.split("\n"):
        match _decode(line):
            case _Diagnostic() as diagnostic:
                messages.append(_message(diagnostic, stage))
            case str(remark) if progress := _PROGRESS.match(remark):
                awaited = progress[1] or awaited
            case str(remark):
                remarks.append(remark)
    return Transcript(messages, "\n".join(remarks), _parts(folder / _LOG), awaited)


class _Position(Struct):
    line: int
    character: int

    @property
    def pair(self) -> tuple[int, int]:
        return self.line, self.character


class _Range(Struct):
    start: _Position
    end: _Position | None = None


class _Location(Struct):
    range: _Range
    uri: str | None = None


class _Diagnostic(Struct, rename="camel"):
    """Up to 4.10 it has a `message`; since then, a format and its arguments."""

    location: _Location
    severity: int = 1
    message: str | None = None
    default_format_message: str | None = None
    arguments: list[str] = []
    related_information: list[_Diagnostic] = []


class _Scope(Struct):
    name: str
    outcome: str


class _Log(Struct, rename="camel"):
    verification_results: list[_Scope]


def _decode(line: str) -> _Diagnostic | str:
    try:
        match msgspec.json.decode(line):
            case {"type": str(), "value": str(remark)}:
                return remark
            case {"type": "diagnostic", "value": diagnostic} | diagnostic:
                return msgspec.convert(diagnostic, _Diagnostic)
    except msgspec.MsgspecError:
        pass
    return line


def _message(diagnostic: _Diagnostic, stage: Stage) -> Message:
    related = (
        Related(place, _text(each, stage)) for each in diagnostic.related_information if (place := _place(each, stage))
    )
    severity = _SEVERITIES.get(diagnostic.severity, "info")
    return Message(_place(diagnostic, stage) or stage.start, severity, _text(diagnostic, stage), tuple(related))


def _place(diagnostic: _Diagnostic, stage: Stage) -> Place | None:
    start, end = diagnostic.location.range.start, diagnostic.location.range.end
    # Up to 4.10 the end is where the last token starts, and that token belongs to the range.
    inclusive = diagnostic.message is not None
    file = diagnostic.location.uri or ""
    place = stage.place(file, start.pair, end.pair if end else None, "utf-16")
    if place and end and inclusive and (last := stage.place(file, end.pair, None, "utf-16")):
        return Place(place.path, place.start, max(place.end, last.end))
    return place


def _text(diagnostic: _Diagnostic, stage: Stage) -> str:
    text = diagnostic.default_format_message or _CATEGORY.sub("", diagnostic.message or "Related location")
    if diagnostic.arguments:
        values = {f"{{{index}}}": value for index, value in enumerate(diagnostic.arguments)} | {"{{": "{", "}}": "}"}
        text = _HOLE.sub(lambda hole: values.get(hole[0], hole[0]), text)
    return stage.restore(text)


def _parts(log: Path) -> list[tuple[str, Outcome]] | None:
    try:
        return list(_named(msgspec.json.decode(log.read_bytes(), type=_Log)))
    except (OSError, msgspec.MsgspecError):
        return None


def _named(log: _Log) -> Iterator[tuple[str, Outcome]]:
    for scope in log.verification_results:
        name = scope.name.partition(" ")[0]
        # "#List.Cons" is a constructor's default values; "Lemma#" is the prefix form of a least or greatest lemma.
        name = name[1:].rpartition(".")[0] if name.startswith("#") else name.removesuffix("#")
        yield name, _OUTCOMES.get(scope.outcome, "inconclusive")
