"""What Dafny says of each declaration on its own. It is asked only about those that changed."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import CancelledError

from msgspec import Struct

from dfyaudit import verifier
from dfyaudit.audit.dependencies import Dependencies
from dfyaudit.audit.runs import Runs
from dfyaudit.audit.stages import WHOLE_FILE
from dfyaudit.audit.storage import digest, recall, remember
from dfyaudit.audit.switches import selects_only
from dfyaudit.audit.unit import Unit, proof_key
from dfyaudit.program import Program
from dfyaudit.program.declarations import Declaration, Field
from dfyaudit.rules.judgement import Note, Place
from dfyaudit.syntax.tree import Span

# Kept for each file beside the present ones, so that undoing an edit costs no proof.
_OLDER_RESULTS = 200


class Result(Struct, frozen=True):
    outcome: verifier.Outcome
    notes: tuple[Note, ...] = ()


class Run(Struct, frozen=True):
    """What Dafny says of a program as a whole."""

    status: verifier.Status
    problem: str | None = None
    notes: tuple[Note, ...] = ()
    """The messages that no result holds. Outside a declaration, their key is their file's path."""


class Inquiry:
    """One question to Dafny, for files that share a program. Making it starts Dafny, if the cache has no answer."""

    def __init__(self, units: Sequence[Unit], runs: Runs) -> None:
        self._unit, self._runs = units[0], runs
        self._program = self._unit.proved_program
        self.dependencies = Dependencies(self._program)
        self.results: dict[str, Result] = {}
        """By the declaration's key."""

        # No fingerprint covers the text that we could not parse.
        self._partial = any(source.outline.problems for source in self._unit.sources)
        roots = sorted(unit.source.path for unit in units)
        self._needed = self._needed_by(units)
        self._stored = {path: recall(runs.store, self._key(path), dict[str, Result]) or {} for path in self._needed}
        self._run_key = self._key(self._unit.program_digest, roots)
        self._run = recall(runs.store, self._run_key, Run)
        self._asked = self._without_results()
        self.running = None
        if self._run is None or (self._asked and self._run.status == "finished"):
            roots = sorted({*roots, *(declaration.source.path for declaration in self._asked)})
            everything = sum(len(self._program.declared_in(s)) for s in self._unit.sources if s.path in roots)
            only = None if len(self._asked) == everything else tuple(sorted({found.name for found in self._asked}))
            texts = {source.path: source.outline.text for source in self._unit.sources}
            self.running = runs.start(self._unit.setup, texts, tuple(roots), only)

    def conclude(self) -> Run:
        """Fills in `results`, once `running` is done. Raises CancelledError."""
        if self.running is None:
            assert self._run is not None
            return self._run
        verification = self.running.result()
        if verification.status == "cancelled":
            raise CancelledError
        notes = _notes_by_key(self._program, verification.messages)
        if verification.status == "finished":
            self._record(verification, notes)
            notes = {key: held for key, held in notes.items() if key not in self._program.declarations}
        run = Run(verification.status, verification.problem, tuple(note for held in notes.values() for note in held))
        if run.status in ("finished", "rejected", "unsupported"):
            remember(self._runs.store, self._run_key, run)
        return run

    def _needed_by(self, units: Sequence[Unit]) -> dict[str, list[Declaration]]:
        """By path: the files' own declarations, and what they use from the files that Dafny would take on trust."""
        needed = {unit.source.path: self._program.declared_in(unit.source) for unit in units}
        if len(needed) < len(self._unit.sources):
            own = [declaration for declarations in needed.values() for declaration in declarations]
            used = dict.fromkeys(layer for found in self.dependencies.reached_from(own) for layer in found.layers)
            for declaration in [found for found in used if found.source.path not in needed]:
                if not declaration.source.library:
                    needed.setdefault(declaration.source.path, []).append(declaration)
        return needed

    def _without_results(self) -> list[Declaration]:
        missing = []
        for path, declarations in self._needed.items():
            stored = self._stored[path]
            for declaration in declarations:
                if found := stored.get(self._slot(declaration, self._partial)) or stored.get(
                    self._slot(declaration, True)
                ):
                    self.results[declaration.key] = found
                else:
                    missing.append(declaration)
        return missing

    def _record(self, verification: verifier.Verification, notes: dict[str, list[Note]]) -> None:
        for declaration in self._asked:
            own = tuple(notes.get(declaration.key, ()))
            outcome = verification.outcome(declaration.name)
            outcome = outcome or ("correct" if isinstance(declaration, Field) else "inconclusive")
            slot = self._slot(declaration, self._partial or outcome == "inconclusive")
            self.results[declaration.key] = self._stored[declaration.source.path][slot] = Result(outcome, own)
        for path in {declaration.source.path for declaration in self._asked}:
            stored = self._stored[path]
            slots = {self._slot(found, exact) for found in self._needed[path] for exact in (False, True)}
            older = [slot for slot in stored if slot not in slots]
            for slot in older[: -(_OLDER_RESULTS + len(self._program.declarations))]:
                del stored[slot]
            remember(self._runs.store, self._key(path), stored)

    def _slot(self, declaration: Declaration, exact: bool) -> str:
        """An exact slot holds for this very program, and no other."""
        return digest(proof_key(declaration), selects_only(declaration.source), exact and self._unit.program_digest)

    def _key(self, *subject: object) -> str:
        return self._runs.key(self._unit.setup, *subject)


def _notes_by_key(program: Program, messages: Iterable[verifier.Message]) -> dict[str, list[Note]]:
    """Anchors each message to the declaration that holds it, so that it can move with that declaration's text."""
    by_path: dict[str, list[Declaration]] = defaultdict(list)
    for declaration in sorted(program.declarations.values(), key=lambda found: found.entry.offset):
        if not declaration.copied:
            by_path[declaration.source.path].append(declaration)

    def anchored(place: verifier.Place) -> Place:
        span, declarations = Span(place.start, place.end), by_path[place.path]
        if place.end == 0:
            return Place(WHOLE_FILE, span)  # It has no place, so it is for each file of the run.
        if index := bisect_right(declarations, place.start, key=lambda found: found.entry.offset):
            holder = declarations[index - 1]
            if place.start < holder.entry.offset + len(holder.entry.text):
                return Place(holder.key, span.shifted(-holder.entry.offset))
        return Place(place.path, span)

    notes: dict[str, list[Note]] = defaultdict(list)
    for message in messages:
        related = tuple((anchored(other.place), other.text) for other in message.related)
        place = anchored(message.place)
        notes[place.key].append(Note("verifier", message.severity, message.text, place, related=related))
    return notes
