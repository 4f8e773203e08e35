"""All three layers for a task's files. Our analysis runs while Dafny does."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import groupby

from dfyaudit.audit.analysis import analysis_of
from dfyaudit.audit.assembly import assemble
from dfyaudit.audit.outcomes import Inquiry
from dfyaudit.audit.runs import Runs
from dfyaudit.audit.stack import with_deep_stack
from dfyaudit.audit.stages import Analysis, Proofs
from dfyaudit.audit.stored_reports import store_report
from dfyaudit.audit.support import await_proofs
from dfyaudit.audit.task import Task
from dfyaudit.audit.unit import Unit
from dfyaudit.report import FileReport
from dfyaudit.rules.judgement import Judgement
from dfyaudit.verifier import Store
from dfyaudit.workspace import UnreadableFile


def audit_files(task: Task, store: Store, runs: Runs | None) -> Iterator[FileReport]:
    units = []
    for setup in task.setups:
        try:
            units.append(with_deep_stack(partial(Unit, setup, task.overlays)))
        except UnreadableFile as error:
            yield FileReport(path=setup.shown, parsed=False, problem=str(error))
    # An included file goes before those that include it, which then find its proofs done.
    units.sort(key=lambda unit: (len(unit.sources), unit.setup.settings.time_limit))
    for _, grouped in groupby(units, lambda unit: (unit.sources, unit.setup.flags, unit.setup.settings.time_limit)):
        sharing = list(grouped)
        inquiry = with_deep_stack(partial(Inquiry, sharing, runs)) if runs and task.options.verify else None
        searched = [_search(unit) for unit in sharing]
        all_proofs = await_proofs(sharing, inquiry) if inquiry else [Proofs(problem=task.no_dafny)] * len(sharing)
        for unit, (analysis, judgements), proofs in zip(sharing, searched, all_proofs, strict=True):
            report = assemble(analysis, judgements, proofs)
            if runs and task.options.confirm:
                from dfyaudit.audit.confirming import confirmed

                report = confirmed(report, unit, runs, task.options.keep_confirmations)
            settled = (proofs.answer or not inquiry) and report.problem == proofs.problem
            overdue = any(judgement.overdue for judgement in judgements.values())
            if task.options.cache and not task.overlays and settled and not overdue:
                store_report(store, task, unit, report)
            yield report


def _search(unit: Unit) -> tuple[Analysis, dict[bytes, Judgement]]:
    """A declaration at a time, so that an interrupt, or another thread, does not wait for the whole file."""
    judgements = {}
    for declaration in with_deep_stack(lambda: unit.program.declared_in(unit.source)):
        judgement = with_deep_stack(partial(unit.judgement, declaration, search=True))
        judgements[unit.judgement_key(declaration)] = judgement
    return with_deep_stack(partial(analysis_of, unit)), judgements
