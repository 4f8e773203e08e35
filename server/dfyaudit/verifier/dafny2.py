"""The command line and the text output of Dafny 2.3, which Debian ships."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from msgspec import Struct, structs

from dfyaudit.verifier.request import Request
from dfyaudit.verifier.staging import Stage
from dfyaudit.verifier.transcript import Transcript
from dfyaudit.verifier.verification import Message, Outcome, Place, Related

if TYPE_CHECKING:
    from dfyaudit.verifier.written import Written

_LOCATED = re.compile(r"(?:\S*[/\\])?(\d+\.dfy)(?:\[[^\]]*\])?\((\d+),(-?\d+)\): (.*)")
_CATEGORY = re.compile(r"(Error|Warning|Related location|Related message)(?: BP\d+)?(?:: |$)")
_STARTED = re.compile(r"Verifying \w+\$\$(\S+) \.\.\.")
_ENDED = re.compile(r"\s+\[.*proof obligations?\]\s+(.*)")
# With a newer Z3 than it was made for, it lists all the solver's parameters before each proof.
_NOISE = re.compile(r"\s|Legal parameters|Prover error: .*unknown parameter|\[TRACE\]|Dafny \d|Parsing |.*\.\.\.$")
_OUTCOMES: dict[str, Outcome] = {"verified": "correct", "error": "failed", "errors": "failed"}
_ESCAPES = str.maketrans({"_": "__", "'": "_k", "?": "_q", "\\": "_b"})


def arguments(request: Request) -> list[str]:
    """This version has none of the options of a project, and verifies all of the roots whatever `only` says."""
    return ["/compile:0", "/trace", "/errorTrace:0", f"/timeLimit:{request.time_limit}"]


def read(output: str, stage: Stage) -> Transcript:
    messages: list[Message] = []
    remarks = []
    proofs: list[_Proof] = []
    for line in output.replace("\r", "").split("\n"):
        if found := _STARTED.match(line):
            proofs.append(_Proof(found[1]))
        elif proofs and (found := _ENDED.match(line)):
            proofs[-1].outcome = _OUTCOMES.get(found[1].strip(), "inconclusive")
        elif found := _LOCATED.match(line):
            place = stage.place(found[1], (int(found[2]), int(found[3])), None, "utf-8") or stage.start
            _add_message(messages, place, stage.restore(found[4]))
            if proofs:
                proofs[-1].places.append(place)
        elif not _NOISE.match(line):
            remarks.append(line)
    return Transcript(messages, "\n".join(remarks), list(_parts(proofs, stage)))


class _Proof(Struct):
    mangled: str
    outcome: Outcome = "inconclusive"
    places: list[Place] = []


def _add_message(messages: list[Message], place: Place, line: str) -> None:
    found = _CATEGORY.match(line)
    category, text = (found[1], line[found.end() :]) if found else ("Error", line)
    if not category.startswith("Related"):
        messages.append(Message(place, "warning" if category == "Warning" else "error", text))
    elif messages:
        related = (*messages[-1].related, Related(place, text or category))
        messages[-1] = structs.replace(messages[-1], related=related)


def _parts(proofs: list[_Proof], stage: Stage) -> Iterator[tuple[str, Outcome]]:
    namesakes = defaultdict(list)
    for written in stage.written:
        namesakes[_mangled(written)].append(written)
    for proof in proofs:
        mangled = re.sub(r"^_\d+_", "", proof.mangled)
        candidates = namesakes.get(mangled) or namesakes.get(mangled.removesuffix("_h"), [])
        # Mangling drops the outer modules. A message tells namesakes apart; without one, they share the outcome.
        suspects = candidates or stage.written
        located = [each for each in suspects if any(map(each.extent.contains, proof.places))]
        names = [each.name for each in located or candidates]
        for name in names or [proof.mangled]:
            yield name, proof.outcome


def _mangled(written: Written) -> str:
    module = written.module.rpartition(".")[2].translate(_ESCAPES) or "_module"
    owner = written.owner or ("_default" if written.kind == "member" else "")
    return ".".join([module, *(name.translate(_ESCAPES) for name in (owner, written.short_name) if name)])
