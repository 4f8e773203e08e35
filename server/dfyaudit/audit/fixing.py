"""The quick-fixes for a place in a file."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Mapping
from functools import partial

from cachetools import LRUCache
from msgspec import structs

from dfyaudit.audit import deadline
from dfyaudit.audit.allowances import allowances_in
from dfyaudit.audit.trust import is_trusted_by_name
from dfyaudit.audit.unit import Unit
from dfyaudit.fixes import Advice, Fix, advise, allowance, contract_fixes, repairs, trust
from dfyaudit.fixes.relevance import callees
from dfyaudit.program.declarations import Declaration, Routine
from dfyaudit.rules.judgement import Judgement, Note
from dfyaudit.syntax.outline import flatten
from dfyaudit.syntax.tree import Span
from dfyaudit.workspace.files import read_text
from dfyaudit.workspace.settings import SETTINGS_FILE
from dfyaudit.workspace.toml import files_above

_log = logging.getLogger(__name__)
_advice = LRUCache[bytes, Advice](maxsize=200)


def fixes_in(unit: Unit, start: int, end: int, known: Mapping[bytes, Judgement]) -> list[Fix]:
    """Best first, for the first declaration that reaches the span. Call it inside `with_deep_stack`.

    They answer its `known` judgement, settled or not, so an editor's user never waits for the search to end.
    """
    declared = unit.program.declared_in(unit.source)
    declaration = next((found for found in declared if start <= found.entry.offset + len(found.entry.text)), None)
    if declaration is None:
        return []
    asked = Span(start, end).shifted(-declaration.entry.offset)
    judgement = known.get(unit.judgement_key(declaration)) or unit.judgement(declaration, search=True)
    shown = _shown_notes(unit, declaration, judgement)
    notes = [note for note in shown if _touch(note.place.span, asked)]
    fixes: list[Fix] = []
    if isinstance(declaration, Routine):
        slips = (note.place.span for note in notes if note.code == "suspicious-formula")
        fixes += (fix for span in dict.fromkeys(slips) for fix in repairs(declaration, span))
        # Advice repeats the audit, so it would be stopped too.
        if _touch(_contract_span(declaration), asked) and not judgement.overdue:
            advice = _advice_on(unit, declaration, thorough=judgement.captured in ("fail", "loose"))
            fixes += contract_fixes(declaration, advice, ghost_predicates=_has_ghost_predicates(unit))
    fixes += _waivers(unit, declaration, notes)
    codes = {note.code for note in shown}
    fixes = [structs.replace(fix, codes=tuple(code for code in fix.codes if code in codes)) for fix in fixes]
    # An editor applies the preferred fix unseen, so it has to answer a finding here.
    best = next((fix for fix in fixes if fix.preferred and any(note.code in fix.codes for note in notes)), None)
    return [structs.replace(fix, preferred=fix is best) for fix in fixes]


def _shown_notes(unit: Unit, declaration: Declaration, judgement: Judgement) -> list[Note]:
    allowed, offset = list(allowances_in(unit.source.outline)), declaration.entry.offset
    return [
        note
        for note in judgement.notes
        if unit.setup.settings.rules.get(note.code) != "off"
        and not any(each.covers(note.code, offset + note.place.span.start) for each in allowed)
        and not (note.code == "unproved-assumption" and is_trusted_by_name(unit, declaration))
    ]


def _advice_on(unit: Unit, routine: Routine, *, thorough: bool) -> Advice:
    # The routine's own fingerprint leaves out the functions that it does not use yet.
    functions = callees(routine)
    in_scope = (repr(callee).encode() + callee.function.fingerprint for callee in functions)
    key = b"".join((unit.judgement_key(routine), bytes([thorough]), *in_scope))
    if key not in _advice:
        try:
            work = partial(advise, routine, unit.brief(routine), functions, thorough=thorough)
            _advice[key] = deadline.in_time(work) or Advice()
        except Exception:  # Ill-typed programs reach the evaluator, and can make it fail in any way.
            _log.debug("No advice on %s", routine.name, exc_info=True)
            _advice[key] = Advice()
    return _advice[key]


def _waivers(unit: Unit, declaration: Declaration, notes: list[Note]) -> Iterator[Fix]:
    # A note on an example lies above the declaration, whose allowance covers it.
    starts = {note.code: max(note.place.span.start, 0) for note in notes}
    for code, start in starts.items():
        yield allowance(code, unit.source.outline.text, declaration.entry.offset + start)
    if "unproved-assumption" in starts and unit.setup.in_workspace:
        file = unit.setup.path
        existing = next(files_above(file, SETTINGS_FILE), None)
        path = existing or next(files_above(file, "dfyconfig.toml"), file).with_name(SETTINGS_FILE)
        if fix := trust(declaration.name, str(path), read_text(path) if existing else ""):
            yield fix


def _contract_span(routine: Routine) -> Span:
    syntax = routine.syntax
    return Span(0, (syntax.clauses[-1].span if syntax.clauses else syntax.signature_span).end)


def _has_ghost_predicates(unit: Unit) -> bool:
    """Before Dafny 4 every predicate is ghost, and may not say so."""
    outlines = (source.outline for source in unit.sources if not source.library)
    old = any("method" in entry.decl.modifiers for outline in outlines for entry in flatten(outline.entries))
    return not old and "--function-syntax=3" not in unit.setup.flags


def _touch(a: Span, b: Span) -> bool:
    return a.start <= b.end and b.start <= a.end
