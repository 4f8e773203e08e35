"""Routes each message of the editor. No handler analyses anything, so none can hold up the next message."""

from __future__ import annotations

from concurrent.futures import Future
from typing import Any

from lsprotocol import types
from msgspec import ValidationError
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol
from pygls.uris import to_fs_path

from dfyaudit.lsp import actions, pages, verdicts
from dfyaudit.lsp.buffer import path_of
from dfyaudit.lsp.editor import Editor
from dfyaudit.lsp.hover import hover
from dfyaudit.lsp.scheduler import Scheduler
from dfyaudit.lsp.settings import read_settings
from dfyaudit.lsp.worker import Workers
from dfyaudit.version import __version__


def create_server(workers: Workers) -> LanguageServer:
    # Whole texts, because pygls applies incremental edits as if form feeds and U+2028 ended lines.
    server = LanguageServer("dfyaudit", __version__, types.TextDocumentSyncKind.Full, protocol_cls=_Protocol)
    editor = Editor(server)
    scheduler = Scheduler(editor, workers)
    _route_settings(server, editor, scheduler)
    _route_files(server, editor, scheduler)
    _route_requests(server, editor, scheduler)
    _route_commands(server, editor, scheduler)
    return server


def _route_settings(server: LanguageServer, editor: Editor, scheduler: Scheduler) -> None:
    def configure(sent: object) -> None:
        try:
            settings = read_settings(sent)
        except ValidationError as error:
            editor.report_problem(f"The dfyaudit settings were not applied: {error}")
        else:
            if settings and settings != editor.settings:
                scheduler.configure(settings)

    @server.feature(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        configure(params.initialization_options)

    @server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
    def configuration_changed(params: types.DidChangeConfigurationParams) -> None:
        configure(params.settings)


def _route_files(server: LanguageServer, editor: Editor, scheduler: Scheduler) -> None:
    @server.feature(types.INITIALIZED)
    def initialized(params: types.InitializedParams) -> None:
        editor.watch_files()

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def opened(params: types.DidOpenTextDocumentParams) -> None:
        scheduler.opened(params.text_document.uri, params.text_document.version, params.text_document.text)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def edited(params: types.DidChangeTextDocumentParams) -> None:
        if params.content_changes:
            scheduler.edited(params.text_document.uri, params.text_document.version, params.content_changes[-1].text)

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def saved(params: types.DidSaveTextDocumentParams) -> None:
        scheduler.saved(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: types.DidCloseTextDocumentParams) -> None:
        scheduler.closed(params.text_document.uri)

    @server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def changed_on_disk(params: types.DidChangeWatchedFilesParams) -> None:
        scheduler.changed_on_disk({path_of(change.uri) for change in params.changes})

    @server.feature(types.SHUTDOWN)
    def shutdown(params: None) -> None:
        scheduler.stop()


def _route_requests(server: LanguageServer, editor: Editor, scheduler: Scheduler) -> None:
    @server.feature(types.TEXT_DOCUMENT_HOVER)
    async def hovered(params: types.HoverParams) -> types.Hover | None:
        audited = await scheduler.audited(params.text_document.uri)
        return hover(audited.report, editor.positions(audited.lines), params.position) if audited else None

    @server.feature(types.TEXT_DOCUMENT_CODE_LENS)
    async def lenses(params: types.CodeLensParams) -> list[types.CodeLens]:
        audited = await scheduler.audited(params.text_document.uri)
        if not audited or not editor.settings.code_lens:
            return []
        return list(actions.lenses(audited, editor.positions(audited.lines)))

    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix]))
    async def code_actions(params: types.CodeActionParams) -> list[types.CodeAction]:
        audited = await scheduler.audited(params.text_document.uri)
        if not audited or (params.context.only and types.CodeActionKind.QuickFix not in params.context.only):
            return []
        positions = editor.positions(audited.lines)
        start, end = positions.offset(params.range.start), positions.offset(params.range.end)
        findings = [finding for finding in editor.findings(audited) if positions.touches(finding, start, end)]
        # Editors ask at every move of the cursor, just to show the light bulb.
        automatic = params.context.trigger_kind == types.CodeActionTriggerKind.Automatic
        if automatic and not findings:
            return []
        fixes = await scheduler.fixes(audited, start, end, urgent=not automatic)
        return [
            *actions.quick_fixes(editor, audited, findings, fixes),
            *actions.explanations(audited, findings, params.range.start.line),
        ]


def _route_commands(server: LanguageServer, editor: Editor, scheduler: Scheduler) -> None:
    @server.command(actions.AUDIT_FILE)
    def audit_file(uri: str) -> None:
        scheduler.audit_file(uri)

    @server.command(actions.AUDIT_WORKSPACE)
    def audit_workspace() -> None:
        uris = [folder.uri for folder in server.workspace.folders.values()] or [server.workspace.root_uri or ""]
        if folders := [path_of(uri) for uri in uris if to_fs_path(uri)]:
            scheduler.audit_workspace(folders)
        else:
            editor.say("No folder is open.")

    @server.command(actions.EXPLAIN)
    def explain(code: str) -> None:
        editor.show_page(pages.rule_page(code), otherwise=f"Run `dfyaudit explain {code}` for this rule's page.")

    @server.command(actions.SHOW_CHEAT)
    async def show_cheat(uri: str, line: int) -> None:
        audited = await scheduler.audited(uri)
        if not audited or not (declaration := actions.declaration_at(audited.report, line)):
            editor.say("There is no declaration here.")
        elif finding := verdicts.cheats(audited.report).get(declaration.name):
            editor.show_page(pages.cheat_page(finding), otherwise=finding.message)
        else:
            editor.say(f"No cheating implementation of {declaration.name} was found.")


class _Protocol(LanguageServerProtocol):
    def _check_handler_result(self, future: Future[Any]) -> None:
        """pygls keeps the future of every notification for ever, which is a leak on each keystroke."""
        super()._check_handler_result(future)
        for key in [key for key, kept in self._request_futures.items() if kept is future]:
            del self._request_futures[key]
