"""What the stages hand over. These records are all that assembling a report needs, and they pickle."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from dfyaudit.report import Kind, Verified
from dfyaudit.rules.judgement import Judgement, Note
from dfyaudit.syntax.tree import Span
from dfyaudit.workspace import Settings

if TYPE_CHECKING:
    from dfyaudit.audit.allowances import Allowance

WHOLE_FILE = ""
"""The key of a `Place` whose span counts from the start of the audited file."""


class Subject(Struct, frozen=True, gc=False):
    """One declaration of the audited file, or one that the spec file has and the submission lacks."""

    key: str
    name: str
    kind: Kind | None
    """None for a type, a constant or a field: they can have findings, but no verdicts."""
    places: tuple[int, int, int, int, int, int]
    """The start and the end, in the file, of its text, of its name and of its signature."""
    proof_key: bytes
    judgement_key: bytes
    helper: bool = False
    trusted: bool = False
    """The settings name it, so what it assumes is no news."""

    def distance_to(self, span: Span) -> int:
        return max(self.places[0] - span.end, span.start - self.places[1], 0)


class Round(Struct, frozen=True):
    """How much of layer 2 to do before answering."""

    known: frozenset[bytes] = frozenset()
    """The keys of the judgements that the asker holds already."""
    edited: Span = Span(0, 0)
    """The declarations here are judged however long it takes, and then the others, nearest first."""
    seconds: float = math.inf
    """No other is started after this."""
    quiet: frozenset[str] = frozenset()
    """The texts of declarations to leave for a later round, which are not even among this one's subjects."""


EVERYTHING = Round()


class Analysis(Struct, frozen=True, kw_only=True):
    shown: str
    path: str
    texts: dict[str, str] = {}
    anchors: dict[str, tuple[str, int]] = {}
    """The path and the offset of every declaration in the program, by key."""
    subjects: tuple[Subject, ...] = ()
    judgements: dict[bytes, Judgement] = {}
    """Those that this round added to the known ones."""
    complete: bool = True
    """False when the round ended before every subject was judged."""
    notes: tuple[Note, ...] = ()
    """Those that no judgement holds."""
    parsed: bool = False
    allowances: tuple[Allowance, ...] = ()
    settings: Settings = Settings()
    program_digest: str = ""
    proof_context: str = ""
    problem: str | None = None
    dependencies: frozenset[str] = frozenset()
    """The absolute paths whose change, creation or removal calls for a new analysis, settings files included."""

    @property
    def judgement_keys(self) -> frozenset[bytes]:
        """The keys that `assemble` looks up. Judgements under any others can be dropped."""
        return frozenset(subject.judgement_key for subject in self.subjects)


class Proof(Struct, frozen=True):
    """Layer 1 for one declaration."""

    verified: Verified
    evidence: str
    next_step: str = ""
    trusts: tuple[str, ...] = ()
    notes: tuple[Note, ...] = ()
    ill_formed: bool = False
    """Dafny rejects it, or something that it uses."""


class Proofs(Struct, frozen=True, kw_only=True):
    """Layer 1 for one text of one file. Keep only the newest."""

    by_key: dict[bytes, Proof] = {}
    notes: tuple[Note, ...] = ()
    """Dafny's messages outside the file's declarations."""
    answer: Literal["accepted", "rejected"] | None = None
    """Whether Dafny could read the program."""
    program_digest: str = ""
    proof_context: str = ""
    problem: str | None = None
    """Why Dafny gave no answer."""
