"""What runs when. Every background task of the server belongs to the scheduler.

Nothing waits on a timer. An edit marks its file, and a worker that becomes free takes the text as it is then, so edits
coalesce by themselves when they come faster than they can be analysed.
"""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Coroutine, Iterable
from functools import partial
from pathlib import Path

from dfyaudit.audit import Options, UsageError, editing, summarize
from dfyaudit.audit.editing import Analysis, Document, Proofs
from dfyaudit.fixes import Fix
from dfyaudit.lsp import jobs
from dfyaudit.lsp.buffer import Audited, Buffer, not_audited
from dfyaudit.lsp.editor import Editor
from dfyaudit.lsp.settings import Settings
from dfyaudit.lsp.worker import WorkerFailed, Workers
from dfyaudit.report import FileReport
from dfyaudit.rules.judgement import Judgement
from dfyaudit.syntax.lines import Lines
from dfyaudit.workspace.files import UnreadableFile

_log = logging.getLogger(__name__)


class Scheduler:
    def __init__(self, editor: Editor, workers: Workers) -> None:
        self._buffers: dict[str, Buffer] = {}
        self._editor = editor
        self._workers = workers
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._clock = 0
        self._changed_at: dict[str, int] = {}
        self._closed_files: dict[str, tuple[str, frozenset[str]]] = {}
        """By path, for each report of the workspace audit that is on show: its URI, and the paths that it rests on."""

    def opened(self, uri: str, version: int, text: str) -> None:
        buffer = self._buffers[uri] = Buffer(uri, version, text)
        # Merely opening a file must not clear what the workspace audit said about those that include it.
        self._closed_files.pop(buffer.path, None)
        self._reanalyse({buffer.path})
        self._verify_if_wanted([buffer])

    def edited(self, uri: str, version: int, text: str) -> None:
        if buffer := self._buffers.get(uri):
            buffer.edit(version, text)
            self._changed({buffer.path})

    def saved(self, uri: str) -> None:
        if buffer := self._buffers.get(uri):
            self._verify_if_wanted(self._reanalyse({buffer.path}))

    def closed(self, uri: str) -> None:
        if buffer := self._buffers.pop(uri, None):
            self._cancel(f"verify {uri}")
            buffer.analysed.set()  # Requests that wait for it will find it gone.
            self._editor.withdraw(uri)
            if self._editor.file(buffer.path)[1].text == buffer.text:
                self._reanalyse({buffer.path})
            else:
                self.changed_on_disk({buffer.path})  # Its unsaved edits were thrown away.

    def changed_on_disk(self, paths: set[str]) -> None:
        if paths := paths - {buffer.path for buffer in self._buffers.values()}:
            self._verify_if_wanted(self._changed(paths))

    def configure(self, settings: Settings) -> None:
        before, self._editor.settings = self._editor.settings, settings
        if settings.dafny != before.dafny:
            self._editor.forget_problems()
        for buffer in self._buffers.values():
            if (settings.dafny, settings.verify) != (before.dafny, before.verify):
                self._cancel(f"verify {buffer.uri}")
                buffer.take_proofs(None)
                self._verify_if_wanted([buffer])
            self._publish(buffer)
        self._editor.refresh_lenses()

    def audit_file(self, uri: str) -> None:
        if buffer := self._buffers.get(uri):
            self._editor.forget_problems()
            self._reanalyse({buffer.path})
            self._restart(f"verify {uri}", self._verify(buffer))

    def audit_workspace(self, folders: list[str]) -> None:
        self._editor.forget_problems()
        self._restart("workspace", self._audit_workspace(folders))

    async def audited(self, uri: str) -> Audited | None:
        """The report on the present text: at once, unless the last edit is still being analysed."""
        while (buffer := self._buffers.get(uri)) and not buffer.analysed.is_set():
            await buffer.analysed.wait()
        return buffer.audited() if buffer else None

    async def fixes(self, audited: Audited, start: int, end: int, *, urgent: bool) -> list[Fix]:
        """From the search's worker, where they cannot delay the next warning, unless the user would wait for it."""
        buffer = self._buffers[audited.uri]
        worker = self._workers.quick if urgent and self._is_running("search") else self._workers.search
        overlays, on_show = self._document(buffer.path).overlays, buffer.judgement_at(start)
        try:
            fixes = await worker.run(partial(editing.fixes_at, buffer.path, overlays, start, end, on_show))
        except Exception as error:
            _log.warning("No fixes: %s", _reason(error))
            return []
        return fixes if self._buffers.get(audited.uri) is buffer and buffer.version == audited.version else []

    def stop(self) -> None:
        for name in list(self._tasks):
            self._cancel(name)

    def _document(self, path: str) -> Document:
        overlays = {buffer.path: buffer.text for buffer in self._buffers.values()}
        return Document(path, overlays, Options(dafny=self._editor.settings.dafny or None))

    def _changed(self, paths: set[str]) -> list[Buffer]:
        for path, (uri, dependencies) in list(self._closed_files.items()):
            if not paths.isdisjoint(dependencies):
                del self._closed_files[path]
                self._editor.withdraw(uri)
        return self._reanalyse(paths)

    def _reanalyse(self, paths: set[str]) -> list[Buffer]:
        """Returns the open files that rest on these paths."""
        self._clock += 1
        self._changed_at |= dict.fromkeys(paths, self._clock)
        affected = [buffer for buffer in self._last_edited_first() if buffer.depends_on(paths)]
        for buffer in affected:
            buffer.analysed.clear()
        if not self._is_running("analyse"):
            self._restart("analyse", self._analyse_all())
        return affected

    async def _analyse_all(self) -> None:
        while buffer := next((each for each in self._last_edited_first() if not each.analysed.is_set()), None):
            started = self._clock
            analysis = await self._analyse(buffer)
            read = {buffer.path, *(analysis.dependencies if isinstance(analysis, Analysis) else ())}
            if self._unchanged_since(started, read):
                buffer.take_analysis(analysis)
                self._show(buffer)
                if not self._is_running("search"):
                    self._restart("search", self._search_all())

    async def _analyse(self, buffer: Buffer) -> Analysis | str:
        job = partial(editing.analyse, self._document(buffer.path), buffer.next_round())
        try:
            return await self._workers.quick.run(job)
        except Exception as error:
            return _reason(error)

    async def _search_all(self) -> None:
        while work := next(((each, keys) for each in self._last_edited_first() if (keys := each.unsettled())), None):
            buffer, keys = work
            buffer.take_judgements(await self._search(self._document(buffer.path), keys))
            self._publish(buffer)

    async def _search(self, document: Document, keys: list[bytes]) -> dict[bytes, Judgement | None]:
        try:
            return await self._workers.search.run(partial(jobs.search, document, keys))
        except Exception as error:
            if len(keys) > 1:
                return await self._search(document, keys[:1])
            self._editor.report_problem(f"The search of a declaration was given up: {_reason(error)}")
            return {keys[0]: None}

    def _verify_if_wanted(self, buffers: Iterable[Buffer]) -> None:
        if self._editor.settings.verify:
            for buffer in buffers:
                self._restart(f"verify {buffer.uri}", self._verify(buffer))

    async def _verify(self, buffer: Buffer) -> None:
        async with self._editor.progress(f"Verifying {Path(buffer.path).name}"):
            try:
                proofs = await self._workers.verifier.run(partial(jobs.prove, self._document(buffer.path)))
            except (UsageError, UnreadableFile):
                proofs = None  # The analysis meets the same fault, and reports it.
            except Exception as error:
                proofs = Proofs(problem=f"Dafny gave no answer: {_reason(error)}")
            buffer.take_proofs(proofs)
            if proofs and proofs.problem:
                self._editor.report_problem(proofs.problem)
            self._publish(buffer)

    async def _audit_workspace(self, folders: list[str]) -> None:
        reports = []
        try:
            async with self._editor.progress("Auditing the workspace") as advance:
                paths = await self._workers.batch.run(partial(jobs.dafny_files, folders))
                for done, path in enumerate(paths):
                    advance(f"{Path(path).name} ({done + 1} of {len(paths)})", 100 * done // len(paths))
                    reports.append(await self._audit_one(path))
        except Exception as error:
            self._editor.report_problem(f"The workspace was not audited: {_reason(error)}")
        else:
            self._editor.show_summary(summarize(reports))
        finally:
            self._workers.batch.stop()  # It holds the whole workspace in memory.

    async def _audit_one(self, path: str) -> FileReport:
        started = self._clock
        try:
            text, report, dependencies = await self._workers.batch.run(partial(jobs.audit, self._document(path)))
        except Exception as error:
            text, report, dependencies = "", not_audited(path, _reason(error)), frozenset([path])
        if report.problem:
            self._editor.report_problem(report.problem)
        if buffer := next((each for each in self._buffers.values() if each.path == path), None):
            self._restart(f"verify {buffer.uri}", self._verify(buffer))
        elif self._unchanged_since(started, dependencies):
            uri = Path(path).as_uri()
            self._closed_files[path] = uri, dependencies
            self._editor.publish(Audited(uri, None, Lines(text), report))
        return report

    def _publish(self, buffer: Buffer) -> None:
        if buffer.analysed.is_set():
            self._show(buffer)

    def _show(self, buffer: Buffer) -> None:
        if self._buffers.get(buffer.uri) is buffer:
            self._editor.publish(buffer.findings())
            if buffer.analysed.is_set():
                self._editor.publish_layers(buffer.audited())

    def _unchanged_since(self, time: int, paths: Iterable[str]) -> bool:
        return all(self._changed_at.get(path, 0) <= time for path in paths)

    def _last_edited_first(self) -> list[Buffer]:
        return sorted(self._buffers.values(), key=lambda buffer: -buffer.edited_at)

    def _is_running(self, name: str) -> bool:
        return name in self._tasks and not self._tasks[name].done()

    def _restart(self, name: str, work: Coroutine[None, None, None]) -> None:
        self._cancel(name)
        self._tasks[name] = asyncio.create_task(work, name=name)
        self._tasks[name].add_done_callback(_log_failure)

    def _cancel(self, name: str) -> None:
        if task := self._tasks.pop(name, None):
            task.cancel()


def _reason(error: Exception) -> str:
    if isinstance(error, UsageError | UnreadableFile | WorkerFailed):
        return str(error)
    _log.error("A job failed", exc_info=error)
    return f"dfyaudit failed with {type(error).__name__}; the server's log has the details"


def _log_failure(task: asyncio.Task[None]) -> None:
    if not task.cancelled() and task.exception():
        _log.error("The task %r failed", task.get_name(), exc_info=task.exception())
