"""What the server tells the editor unasked, as far as the editor can take it."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import cast
from uuid import uuid4

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import from_fs_path

from dfyaudit.audit import summarize
from dfyaudit.lsp import markdown, pages
from dfyaudit.lsp.buffer import Audited, path_of
from dfyaudit.lsp.positions import Positions
from dfyaudit.lsp.settings import Settings
from dfyaudit.report import Finding, Related, Summary
from dfyaudit.syntax.lines import Encoding, Lines
from dfyaudit.workspace.files import UnreadableFile, read_text

_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "info": types.DiagnosticSeverity.Information,
    "hint": types.DiagnosticSeverity.Hint,
}
_SHOWN_BY_DAFNY = ("verifier", "syntax-error")


class Editor:
    def __init__(self, server: LanguageServer) -> None:
        self.settings = Settings()
        self._server = server
        self._published: dict[str, Audited] = {}
        self._problems: set[str] = set()

    def supports(self, capability: str) -> bool:
        value: object = self._server.client_capabilities
        for name in capability.split("."):
            value = getattr(value, name, None)
        return bool(value)

    def can_create_files(self) -> bool:
        workspace = self._server.client_capabilities.workspace
        edits = workspace.workspace_edit if workspace else None
        return edits is not None and types.ResourceOperationKind.Create in (edits.resource_operations or ())

    def positions(self, lines: Lines) -> Positions:
        return Positions(lines, cast(Encoding, self._server.workspace.position_encoding))

    def publish(self, audited: Audited) -> None:
        diagnostics = [self.diagnostic(audited, finding) for finding in self.findings(audited)]
        self._server.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(audited.uri, diagnostics, audited.version)
        )

    def publish_layers(self, audited: Audited) -> None:
        before = self._published.get(audited.uri)
        self._published[audited.uri] = audited
        summary = summarize([audited.report])
        counts = {"verified": summary.layer1, "bound": summary.layer2, "captured": summary.layer3}
        self._server.protocol.notify("dfyaudit/layers", {"uri": audited.uri, "audited": summary.audited, **counts})
        # After an edit the editor asks for the lenses by itself.
        if before and before.version == audited.version and before.report.declarations != audited.report.declarations:
            self.refresh_lenses()

    def withdraw(self, uri: str) -> None:
        self._published.pop(uri, None)
        self._server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))

    def findings(self, audited: Audited) -> list[Finding]:
        hidden = () if self.settings.show_verifier_diagnostics else _SHOWN_BY_DAFNY
        return [finding for finding in audited.report.findings if finding.code not in hidden]

    def diagnostic(self, audited: Audited, finding: Finding) -> types.Diagnostic:
        page = pages.rule_page(finding.code)
        return types.Diagnostic(
            range=self.positions(audited.lines).range(finding),
            message=finding.message,
            severity=_SEVERITIES[finding.severity],
            code=finding.code,
            code_description=types.CodeDescription(page) if page else None,
            source="dafny" if finding.code == "verifier" else "dfyaudit",
            related_information=[self._related(audited, related) for related in finding.related] or None,
        )

    def refresh_lenses(self) -> None:
        if self.supports("workspace.code_lens.refresh_support"):
            self._server.workspace_code_lens_refresh(None)

    def watch_files(self) -> None:
        if self.supports("workspace.did_change_watched_files.dynamic_registration"):
            watchers = [
                types.FileSystemWatcher(glob) for glob in ("**/*.dfy", "**/*dfyconfig.toml", "**/dfyaudit.toml")
            ]
            options = types.DidChangeWatchedFilesRegistrationOptions(watchers)
            registration = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
            self._server.client_register_capability(types.RegistrationParams([registration]))

    @asynccontextmanager
    async def progress(self, title: str) -> AsyncIterator[Callable[[str, int], None]]:
        """Yields a function that takes a message and a percentage. The editor's cancel button cancels the task."""
        if not self.supports("window.work_done_progress"):
            yield lambda message, percentage: None
            return
        progress, token, task = self._server.work_done_progress, str(uuid4()), asyncio.current_task()
        await progress.create_async(token)
        progress.tokens[token].add_done_callback(lambda _: task and task.cancel())
        progress.begin(token, types.WorkDoneProgressBegin(title=markdown.without_links(title), cancellable=True))
        try:
            yield lambda message, percentage: progress.report(
                token, types.WorkDoneProgressReport(message=markdown.without_links(message), percentage=percentage)
            )
        finally:
            progress.end(token, types.WorkDoneProgressEnd())

    def report_problem(self, problem: str) -> None:
        """Once, however many files and saves run into it."""
        if problem not in self._problems:
            self._problems.add(problem)
            self.say(problem, types.MessageType.Warning)

    def forget_problems(self) -> None:
        self._problems.clear()

    def show_summary(self, summary: Summary) -> None:
        self.say(
            f"Of {summary.audited}: {summary.layer1} verified, {summary.layer2} bound, {summary.layer3} captured. "
            f"Files audited: {summary.files}."
        )

    def show_page(self, uri: str | None, otherwise: str) -> None:
        if uri and self.supports("window.show_document.support"):
            self._server.window_show_document(types.ShowDocumentParams(uri, take_focus=True))
        else:
            self.say(otherwise)

    def say(self, message: str, kind: types.MessageType = types.MessageType.Info) -> None:
        self._server.window_show_message(types.ShowMessageParams(kind, markdown.without_links(message)))

    def _related(self, audited: Audited, related: Related) -> types.DiagnosticRelatedInformation:
        uri, lines = (audited.uri, audited.lines) if related.path == audited.report.path else self.file(related.path)
        location = types.Location(uri, self.positions(lines).range(related))
        return types.DiagnosticRelatedInformation(location, related.message)

    def file(self, path: str) -> tuple[str, Lines]:
        for document in self._server.workspace.text_documents.values():
            if path_of(document.uri) == path:
                return document.uri, Lines(document.source)
        try:
            text = read_text(Path(path))
        except UnreadableFile:
            text = ""
        return from_fs_path(path) or path, Lines(text)
