"""Advice on a routine, as fixes in its file."""

from __future__ import annotations

from collections.abc import Iterator

from dfyaudit.fixes.advice import Advice, Proposal
from dfyaudit.fixes.extraction import extraction
from dfyaudit.fixes.fix import Edit, Fix, applied
from dfyaudit.fixes.layout import Layout
from dfyaudit.program.declarations import Routine
from dfyaudit.rules.slips import slips
from dfyaudit.syntax import tree
from dfyaudit.syntax.tree import Span

_GAPS = ("trivial-implementation", "weak-postcondition", "loose-postcondition")
_LONGEST_QUOTE = 110


def contract_fixes(routine: Routine, advice: Advice, *, ghost_predicates: bool) -> Iterator[Fix]:
    layout = Layout(routine.source.outline.text)
    best = next((proposal for proposal in advice.proposals if proposal.tried), None)
    for proposal in advice.proposals:
        replaced = [routine.ensures[place].syntax for place in proposal.replaces]
        edits = layout.ensures(routine, proposal.conditions, replaced)
        yield Fix(_title(proposal, routine), tuple(edits), _codes(proposal), preferred=proposal is best)
    inline = [routine.ensures[place] for place in advice.inline]
    if extracted := extraction(routine, inline, layout, ghost=ghost_predicates):
        yield extracted
    for recording in advice.recordings:
        title = "Record the body's result as expected" if recording.expected else "Record the witness as rejected"
        comment = layout.lines_above(routine.entry.offset, [f"// @example {recording.text}"])
        yield Fix(f"{title}: {_shortened(recording.text)}", (comment,), _GAPS)


def repairs(routine: Routine, span: Span) -> Iterator[Fix]:
    """For the suspicious formula at this span of the routine's text."""
    text, offset = routine.entry.text, routine.entry.offset
    for slip in slips(routine):
        if slip.span == span and slip.repair:
            edits = sorted((Edit(*change) for change in slip.repair), key=lambda edit: edit.span)
            start, end = min(span.start, edits[0].span.start), max(span.end, edits[-1].span.end)
            shown = applied(text[:end], edits)[start:]
            moved = tuple(Edit(edit.span.shifted(offset), edit.text) for edit in edits)
            yield Fix(f"Change to `{_shortened(shown)}`", moved, ("suspicious-formula",), preferred=True)


def _title(proposal: Proposal, routine: Routine) -> str:
    clauses = _shortened(" ".join(f"ensures {condition}" for condition in proposal.conditions))
    count = len(proposal.replaces)
    if count == 1:
        old = routine.ensures[proposal.replaces[0]].syntax.span.of(routine.entry.text)
        title = f"Replace `{_shortened(old, _LONGEST_QUOTE // 3)}` with `{clauses}`"
    else:
        title = f"Replace {count} clauses with `{clauses}`" if count else f"Add `{clauses}`"
    if not proposal.tried:
        return f"{title} (not tested)"
    loops = any(
        isinstance(node, tree.WhileStmt | tree.WhileCaseStmt | tree.ForStmt) for node in tree.walk(routine.syntax)
    )
    return title + " (Dafny may need a new invariant)" * (loops and not proposal.follows)


def _codes(proposal: Proposal) -> tuple[str, ...]:
    return (
        "missing-ensures",
        *(("unbound-ensures", "ineffective-binding", "hollow-predicate") if proposal.binds else ()),
        *(("tautological-postcondition",) if proposal.replaces else ()),
        *((*_GAPS, "unconstrained-output") if proposal.rejects_witness else ()),
    )


def _shortened(text: str, most: int = _LONGEST_QUOTE) -> str:
    line = " ".join(text.split())
    return line if len(line) <= most else line[: most - 1] + "…"
