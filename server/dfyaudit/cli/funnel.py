"""How many declarations get through each layer, and what stops the others."""

from __future__ import annotations

from collections import Counter

from msgspec import Struct

from dfyaudit.report import DeclarationReport, Report

LAYERS = ("verified", "bound", "captured")
UNDECIDED = frozenset({"not-run", "inconclusive", "unknown"})


class Stage(Struct, frozen=True, kw_only=True):
    name: str
    entered: int
    """How many passed the layers before this one."""
    passed: int
    stopped: dict[str, int]
    """The verdicts of those that entered and did not pass, commonest first, without the undecided."""
    undecided: int
    alone: int
    """How many pass this layer, whatever the other two say."""


class Funnel(Struct, frozen=True, kw_only=True):
    files: int
    audited: int
    references_spec: int
    stages: tuple[Stage, ...]
    """Where Dafny gave no answer at all, they start at `bound`: otherwise every count would be zero."""

    @classmethod
    def of(cls, report: Report) -> Funnel:
        audited = [each for file in report.files for each in file.declarations if in_funnel(each)]
        unverified = all(each.layer is None for each in audited)
        stages, entering = [], audited
        for name in LAYERS[1:] if unverified else LAYERS:
            passing = [each for each in entering if _passes(each, name)]
            stopped = Counter(getattr(each, name) for each in entering if not _passes(each, name))
            stages.append(
                Stage(
                    name=name,
                    entered=len(entering),
                    passed=len(passing),
                    stopped={verdict: count for verdict, count in stopped.most_common() if verdict not in UNDECIDED},
                    undecided=sum(stopped[verdict] for verdict in UNDECIDED),
                    alone=sum(_passes(each, name) for each in audited),
                )
            )
            entering = passing
        summary = report.summary
        return cls(
            files=summary.files, audited=len(audited), references_spec=summary.references_spec, stages=tuple(stages)
        )

    @property
    def unverified(self) -> bool:
        return len(self.stages) < len(LAYERS)


def in_funnel(declaration: DeclarationReport) -> bool:
    return declaration.bound != "n/a" and not declaration.helper


def _passes(declaration: DeclarationReport, layer: str) -> bool:
    # Only the layer reached shows that the settings let `inline` count as a pass.
    return getattr(declaration, layer) == "pass" or (declaration.layer or 0) > LAYERS.index(layer)


def share(part: int, whole: int) -> str:
    """A percentage that is 0% or 100% only when it is exactly that."""
    if not whole:
        return "-"
    return f"{part / whole:.0%}" if part in (0, whole) else f"{min(max(part / whole, 0.001), 0.999):.1%}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
