"""What an audit says: the objects that the Python API returns, and, field for field, the JSON report.

Lines and columns count from 1, columns in code points, and ends are exclusive.
"""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

Severity = Literal["error", "warning", "info", "hint"]
Kind = Literal["method", "constructor", "function", "predicate", "lemma", "iterator"]
Verified = Literal["pass", "fail", "conditional", "skipped", "inconclusive", "not-run"]
Bound = Literal["pass", "inline", "fail", "unknown", "n/a"]
Captured = Literal["pass", "pinned", "loose", "fail", "unknown", "n/a"]


class Located(Struct, frozen=True, kw_only=True):
    line: int
    column: int
    end_line: int
    end_column: int


class Related(Located, frozen=True, kw_only=True):
    path: str
    message: str


class Witness(Struct, frozen=True):
    """Dafny expressions by name: an input, what the body returns for it, and another result the contract accepts."""

    inputs: dict[str, str]
    body: dict[str, str] | None = None
    accepted: dict[str, str] | None = None


class Finding(Located, frozen=True, kw_only=True):
    code: str
    severity: Severity
    message: str
    declaration: str | None = None
    confirmed: bool | None = None
    witness: Witness | None = None
    related: tuple[Related, ...] = ()


class ClauseReport(Located, frozen=True, kw_only=True):
    """What one `ensures` is worth, in a sentence."""

    explanation: str


class Evidence(Struct, frozen=True):
    """A sentence for each layer, on why it has its verdict, and the one next step."""

    verified: str = ""
    bound: str = ""
    captured: str = ""
    next_step: str = ""


class DeclarationReport(Located, frozen=True, kw_only=True):
    """The location is that of the name; `signature` takes in the whole signature."""

    name: str
    kind: Kind
    layer: int | None
    verified: Verified
    bound: Bound
    captured: Captured
    references_spec: bool
    reason: str | None = None
    """Why something was not analysed."""
    signature: Located
    evidence: Evidence = Evidence()
    binds: tuple[str, ...] = ()
    """The spec predicates that its `ensures` binds to."""
    trusts: tuple[str, ...] = ()
    """What its proof takes on trust."""
    clauses: tuple[ClauseReport, ...] = ()
    helper: bool = False
    """A submission added it to the tasks of its spec file. It is left out of the summary."""


class FileReport(Struct, frozen=True, kw_only=True):
    path: str
    parsed: bool
    declarations: tuple[DeclarationReport, ...] = ()
    findings: tuple[Finding, ...] = ()
    problem: str | None = None
    """Why the file, or its layer 1, could not be audited."""


class Tool(Struct, frozen=True):
    dfyaudit: str
    dafny: str | None


class Summary(Struct, frozen=True, kw_only=True):
    """Counts of the declarations whose `bound` is not `n/a`."""

    files: int
    audited: int
    layer1: int
    layer2: int
    layer3: int
    references_spec: int
    unknown_verified: int = 0
    """Those on which Dafny did not run, or gave no answer."""
    unknown_captured: int = 0
    files_not_audited: int = 0
    """Files that have a `problem`, or did not parse."""


class Report(Struct, frozen=True, kw_only=True):
    version: int = 1
    tool: Tool
    files: tuple[FileReport, ...]
    summary: Summary
