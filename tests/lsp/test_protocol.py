"""What depends on the editor's capabilities, and on the folder that it opened."""

import pytest
from lsprotocol import types

from lsp.driver import EXACT, TAUTOLOGY, WEAK, started, until

NO_DAFNY = "no-such-dafny"


@pytest.mark.parametrize(
    ("encoding", "codec", "size"), [("utf-8", "utf-8", 1), ("utf-16", "utf-16-le", 2), ("utf-32", "utf-32-le", 4)]
)
async def test_positions_count_the_negotiated_units(tmp_path, encoding, codec, size):
    line = "/* é😀😀😀😀😀😀 */ method M() returns (y: int) ensures true"
    end = types.Position(0, len(line.encode(codec)) // size)
    async with started(tmp_path, encoding=encoding) as editor:
        uri = editor.open("a.dfy", line + " { y := 1; }")
        assert (await editor.diagnostic(uri, "tautological-postcondition")).range.end == end
        hover = await editor.text_document_hover_async(types.HoverParams(types.TextDocumentIdentifier(uri), end))
        assert hover.range.end == end


async def test_an_editor_without_capabilities_is_asked_nothing(tmp_path):
    async with started(tmp_path, capabilities=types.ClientCapabilities(), verify=True, dafny=NO_DAFNY) as editor:
        uri = editor.open("a.dfy", WEAK)
        warning = await editor.diagnostic(uri, "weak-postcondition")
        await editor.command("showCheat", uri, 3)
        assert warning.message in editor.messages()
        asked = {method for method, received in editor.received.items() if received}
        assert asked == {types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, types.WINDOW_SHOW_MESSAGE, "dfyaudit/layers"}


async def test_auditing_the_workspace_reports_closed_files_until_they_change(tmp_path):
    async with started(tmp_path, dafny=NO_DAFNY) as editor:
        weak, hollow = editor.write("weak.dfy", WEAK), editor.write("inner/hollow.dfy", TAUTOLOGY)
        await editor.command("auditWorkspace")
        await until(lambda: any("Files audited: 2" in message for message in editor.messages()))
        assert "weak-postcondition" in editor.showing(weak)
        assert "tautological-postcondition" in editor.showing(hollow)
        assert [each.value["percentage"] for each in editor.progress("report")] == [0, 50]
        assert any(NO_DAFNY in message for message in editor.messages())

        editor.change_on_disk("weak.dfy", EXACT)
        await editor.clean(weak)
        assert editor.showing(hollow)


async def test_closing_unsaved_text_takes_back_what_the_workspace_audit_made_of_it(tmp_path):
    async with started(tmp_path) as editor:
        user = editor.write("user.dfy", 'include "lib.dfy"\nmethod One() returns (r: int) ensures P(r) { r := 1; }')
        library = editor.open("lib.dfy", "predicate P(n: int) { n == 1 }")
        editor.edit(library, "predicate P(n: int) { true }")
        await editor.command("auditWorkspace")
        await editor.diagnostic(user, "hollow-predicate")
        editor.close(library)
        await editor.clean(user)


async def test_opening_a_repository_runs_none_of_its_python(tmp_path):
    for module in ("multiprocessing", "signal", "pickle", "dfyaudit"):
        (tmp_path / f"{module}.py").write_text("open('ran', 'w')")
    async with started(tmp_path) as editor:
        await editor.diagnostic(editor.open("a.dfy", WEAK), "weak-postcondition")
    assert not (tmp_path / "ran").exists()
