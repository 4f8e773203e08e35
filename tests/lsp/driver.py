"""Drives the installed server over stdio, as an editor does."""

import asyncio
import os
import sysconfig
from collections import defaultdict
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import psutil
from lsprotocol import types
from pygls.lsp.client import LanguageClient
from pytest_lsp import client_capabilities

from dfyaudit.syntax.lines import Lines

SERVER = str(Path(sysconfig.get_path("scripts")) / "dfyaudit")

POSITIVE = """\
predicate IsPositive(n: int) { n > 0 }

method Next(x: nat) returns (y: int)
  ensures y > 0
{
  y := x + 1;
}
"""

TAUTOLOGY = """\
method Double(x: int) returns (y: int)
  ensures true
{
  y := 2 * x;
}
"""

EXACT = TAUTOLOGY.replace("true", "y == Twice(x)") + "function Twice(x: int): int { 2 * x }\n"

WEAK = """\
predicate AtLeast(m: int, a: int, b: int) { m >= a && m >= b }

method Max(a: int, b: int) returns (m: int)
  ensures AtLeast(m, a, b)
{
  m := if a < b then b else a;
}
"""


@asynccontextmanager
async def started(folder, *, encoding="utf-16", environment=None, capabilities=None, **settings):
    """A server for the folder, which runs Dafny only if `verify` is given. It must leave no process behind."""
    driver = Driver(folder)
    await driver.start_io(SERVER, "server", cwd=folder, env={**os.environ, **(environment or {})})
    log = asyncio.create_task(driver.process.stderr.read())
    capabilities = capabilities or client_capabilities("visual-studio-code")
    capabilities.general = types.GeneralClientCapabilities(position_encodings=[encoding])
    options = {"verify": False, **settings}
    try:
        await driver.initialize_async(
            types.InitializeParams(capabilities, root_uri=folder.as_uri(), initialization_options=options)
        )
        driver.initialized(types.InitializedParams())
        yield driver
        if driver.process.returncode is None:
            family = driver.family()
            await driver.shutdown_async(None)
            driver.exit(None)
            await until(lambda: not any(map(is_alive, family)))
            assert await driver.process.wait() == 0
        assert "Traceback" not in (await log).decode()
    finally:
        with suppress(ProcessLookupError):
            driver.process.kill()
        await driver.stop()
        print((await log).decode())


class Driver(LanguageClient):
    def __init__(self, folder):
        super().__init__("test", "1")
        self.folder = folder
        self.texts, self.versions = {}, defaultdict(int)
        self.received = defaultdict(list)
        for method in (
            types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS,
            types.WINDOW_SHOW_MESSAGE,
            types.WINDOW_WORK_DONE_PROGRESS_CREATE,
            types.PROGRESS,
            types.CLIENT_REGISTER_CAPABILITY,
            types.WORKSPACE_CODE_LENS_REFRESH,
            "dfyaudit/layers",
        ):
            self._record(method, answer=None)
        self._record(types.WINDOW_SHOW_DOCUMENT, answer=types.ShowDocumentResult(success=True))

    @property
    def process(self):
        return self._server

    def family(self):
        server = psutil.Process(self.process.pid)
        return [server, *server.children(recursive=True)]

    def workers(self):
        return [each for each in self.family()[0].children() if "spawn_main" in " ".join(each.cmdline())]

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode())
        return path.as_uri()

    def open(self, name, text):
        return self.open_uri(self.write(name, text), text)

    def open_uri(self, uri, text):
        self.texts[uri] = text
        self.versions[uri] += 1
        item = types.TextDocumentItem(uri, "dafny", self.versions[uri], text)
        self.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return uri

    def edit(self, uri, text):
        self.texts[uri] = text
        self.versions[uri] += 1
        document = types.VersionedTextDocumentIdentifier(self.versions[uri], uri)
        change = types.TextDocumentContentChangeWholeDocument(text)
        self.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    def save(self, uri):
        self.text_document_did_save(types.DidSaveTextDocumentParams(types.TextDocumentIdentifier(uri)))

    def close(self, uri):
        self.text_document_did_close(types.DidCloseTextDocumentParams(types.TextDocumentIdentifier(uri)))

    def change_on_disk(self, name, text):
        event = types.FileEvent(self.write(name, text), types.FileChangeType.Changed)
        self.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))

    def configure(self, **settings):
        sent = {"dfyaudit": {"verify": False, **settings}}
        self.workspace_did_change_configuration(types.DidChangeConfigurationParams(sent))

    async def command(self, name, *arguments):
        await self.workspace_execute_command_async(types.ExecuteCommandParams(f"dfyaudit.{name}", list(arguments)))

    def publications(self, uri):
        return [each for each in self.received[types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS] if each.uri == uri]

    def showing(self, uri):
        """The diagnostics by code, or None while those on show are about an older text."""
        last = self.publications(uri)[-1:]
        if last and last[0].version in (None, self.versions[uri]):
            return {diagnostic.code: diagnostic for diagnostic in last[0].diagnostics}
        return None

    async def diagnostic(self, uri, code):
        return await until(lambda: (self.showing(uri) or {}).get(code))

    async def clean(self, uri):
        await until(lambda: self.showing(uri) == {})

    def messages(self):
        return [each.message for each in self.received[types.WINDOW_SHOW_MESSAGE]]

    def progress(self, kind):
        return [each for each in self.received[types.PROGRESS] if each.value["kind"] == kind]

    async def hover(self, uri, word):
        params = types.HoverParams(types.TextDocumentIdentifier(uri), self._position(uri, word))
        hover = await self.text_document_hover_async(params)
        return hover and hover.contents.value

    async def lenses(self, uri):
        return await self.text_document_code_lens_async(types.CodeLensParams(types.TextDocumentIdentifier(uri)))

    async def actions(self, uri, diagnostic):
        context = types.CodeActionContext([diagnostic])
        params = types.CodeActionParams(types.TextDocumentIdentifier(uri), diagnostic.range, context)
        return await self.text_document_code_action_async(params)

    def apply(self, action):
        (change,) = action.edit.document_changes
        uri = change.text_document.uri
        assert change.text_document.version == self.versions[uri]
        text = self.texts[uri]
        lines = Lines(text)
        for edit in sorted(change.edits, key=lambda edit: edit.range.start)[::-1]:
            start, end = (lines.offset(at.line, at.character) for at in (edit.range.start, edit.range.end))
            text = text[:start] + edit.new_text + text[end:]
        self.edit(uri, text)

    def _position(self, uri, word):
        return types.Position(*Lines(self.texts[uri]).position(self.texts[uri].index(word)))

    def _record(self, method, answer):
        @self.feature(method)
        def record(params):
            self.received[method].append(params)
            return answer


async def until(condition):
    async with asyncio.timeout(120):
        while not (result := condition()):
            await asyncio.sleep(0.005)
    return result


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
