"""What a user sees, from one server that all these tests share."""

import asyncio
from pathlib import Path

import pytest
import pytest_asyncio
from lsprotocol import types
from pygls.uris import to_fs_path

from lsp.driver import EXACT, POSITIVE, TAUTOLOGY, WEAK, started, until

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def server(tmp_path_factory):
    cache = {"DFYAUDIT_CACHE": str(tmp_path_factory.mktemp("cache"))}
    async with started(tmp_path_factory.mktemp("root"), environment=cache) as driver:
        yield driver


@pytest.fixture
def editor(server, tmp_path):
    server.folder = tmp_path / "é folder"
    server.folder.mkdir()
    for uri in server.texts:
        server.close(uri)
    server.texts.clear()
    server.configure()
    server.received.clear()
    return server


def page(uri):
    return Path(to_fs_path(uri)).read_text(encoding="utf-8")


async def test_warnings_follow_the_unsaved_text(editor):
    uri = editor.open("a.dfy", TAUTOLOGY)
    warning = await editor.diagnostic(uri, "tautological-postcondition")
    assert (warning.source, warning.severity) == ("dfyaudit", types.DiagnosticSeverity.Warning)
    assert warning.range.start.line == 1
    editor.edit(uri, EXACT)
    await editor.clean(uri)
    assert (editor.folder / "a.dfy").read_text() == TAUTOLOGY


async def test_an_untouched_declaration_keeps_its_warning_through_every_keystroke(editor):
    uri = editor.open("a.dfy", WEAK + EXACT)
    message = (await editor.diagnostic(uri, "weak-postcondition")).message
    editor.received.clear()
    typed = "assert y == 2 * (x + 0);"
    for length in range(len(typed) + 1):
        editor.edit(uri, "\n" * length + WEAK + EXACT.replace("x;", f"x; {typed[:length]}"))
        await until(lambda: editor.showing(uri))
        assert editor.showing(uri)["weak-postcondition"].range.start.line >= length
    assert all(message in [each.message for each in sent.diagnostics] for sent in editor.publications(uri))


async def test_hover_on_a_declaration_shows_its_layers_and_the_witness(editor):
    uri = editor.open("a.dfy", WEAK)
    await editor.diagnostic(uri, "weak-postcondition")
    hover = await editor.hover(uri, "Max")
    assert hover == await editor.hover(uri, "returns")
    for part in ("not verified yet", "✓ bound", "AtLeast", "✗ not captured", "also accepts m = ", "**Next:**"):
        assert part in hover
    assert await editor.hover(uri, "then") is None


async def test_hover_on_a_clause_and_on_a_spec_predicate(editor):
    uri = editor.open("a.dfy", WEAK)
    assert (await editor.hover(uri, "m, a, b)")).startswith("**This clause:**")
    assert "bind to** `AtLeast`: `Max`" in await editor.hover(uri, "AtLeast")


async def test_a_complete_inline_spec_leads_with_that(editor):
    uri = editor.open("a.dfy", TAUTOLOGY.replace("true", "y == x + x"))
    async with asyncio.timeout(120):
        while "pinned" not in (hover := await editor.hover(uri, "Double")):
            await asyncio.sleep(0.02)
    assert "fully pinned, written inline" in hover.splitlines()[0]
    levels = {each.severity for sent in editor.publications(uri) for each in sent.diagnostics}
    assert levels == {types.DiagnosticSeverity.Hint}


async def test_hover_is_never_about_an_older_text(editor):
    uri = editor.open("a.dfy", EXACT)
    assert "✓ bound" in await editor.hover(uri, "Double")
    editor.edit(uri, TAUTOLOGY)
    assert "✗ not bound" in await editor.hover(uri, "Double")


async def test_the_code_lens_leads_to_the_cheating_implementation(editor):
    uri = editor.open("a.dfy", POSITIVE.replace("y > 0", "IsPositive(y)"))
    await editor.diagnostic(uri, "trivial-implementation")
    (lens,) = await editor.lenses(uri)
    assert lens.range.start.line == 2
    assert lens.command.title.endswith("✓ bound, ✗ not captured")
    assert editor.received[types.WORKSPACE_CODE_LENS_REFRESH]
    await editor.command(lens.command.command.removeprefix("dfyaudit."), *lens.command.arguments)
    (shown,) = await until(lambda: editor.received[types.WINDOW_SHOW_DOCUMENT])
    assert "y := " in page(shown.uri)


async def test_a_half_typed_declaration_keeps_the_line_of_its_lens(editor):
    uri = editor.open("a.dfy", WEAK)
    assert [lens.range.start.line for lens in await editor.lenses(uri)] == [2]
    editor.edit(uri, "\n" + WEAK.replace("else a;", "else"))
    (lens,) = await editor.lenses(uri)
    assert (lens.range.start.line, lens.command.title) == (3, "Not audited: it does not parse")
    editor.edit(uri, "")
    assert not await editor.lenses(uri)


async def test_a_file_past_the_size_limit_says_so(editor):
    uri = editor.open_uri("untitled:large", " " * 5_000_000)
    assert (await editor.diagnostic(uri, "not-audited")).severity == types.DiagnosticSeverity.Information


async def test_an_exact_contract_has_no_cheating_implementation(editor):
    await editor.command("showCheat", editor.open("a.dfy", EXACT), 3)
    assert editor.messages() == ["No cheating implementation of Double was found."]


async def test_a_diagnostic_links_to_its_rule_and_opens_it(editor):
    uri = editor.open("a.dfy", TAUTOLOGY)
    link = (await editor.diagnostic(uri, "tautological-postcondition")).code_description.href
    assert "ensures" in page(link)
    await editor.command("explain", "tautological-postcondition")
    assert [each.uri for each in editor.received[types.WINDOW_SHOW_DOCUMENT]] == [link]


async def test_an_edit_to_an_included_file_is_an_edit_to_its_user(editor):
    definition, _, user = POSITIVE.replace("y > 0", "IsPositive(y)").partition("\n")
    hollow = "/* 😀 */ " + definition.replace("n > 0", "true")
    library = editor.open("library.dfy", definition)
    uri = editor.open("a.dfy", 'include "library.dfy"' + user)
    await editor.diagnostic(uri, "trivial-implementation")

    editor.edit(library, hollow)
    (related,) = (await editor.diagnostic(uri, "hollow-predicate")).related_information
    assert related.location.uri == library
    assert related.location.range.start.character == hollow.index("IsPositive") + 1

    editor.close(library)
    await editor.diagnostic(uri, "trivial-implementation")
    editor.change_on_disk("library.dfy", hollow)
    await editor.diagnostic(uri, "hollow-predicate")


async def test_project_settings_apply_as_they_change(editor):
    uri = editor.open("a.dfy", TAUTOLOGY)
    await editor.diagnostic(uri, "tautological-postcondition")
    editor.change_on_disk("dfyaudit.toml", "[rules")
    assert "dfyaudit.toml" in (await editor.diagnostic(uri, "not-audited")).message
    editor.change_on_disk("dfyaudit.toml", '[rules]\ntautological-postcondition = "error"')
    assert (await editor.diagnostic(uri, "tautological-postcondition")).severity == types.DiagnosticSeverity.Error


async def test_editor_settings_apply_without_a_restart(editor):
    uri = editor.open("a.dfy", EXACT + "method (")
    await editor.diagnostic(uri, "syntax-error")
    assert await editor.lenses(uri)
    editor.configure(showVerifierDiagnostics=False, codeLens=False)
    await editor.clean(uri)
    assert not await editor.lenses(uri)


async def test_a_wrong_setting_is_named(editor):
    editor.configure(codeLens="yes")
    (message,) = await until(editor.messages)
    assert "codeLens" in message


@pytest.mark.parametrize("uri", ["untitled:Untitled-1", "file://", "git:/a/b.dfy?%7B%22ref%22%7D"])
async def test_a_buffer_that_is_no_file(editor, uri):
    editor.open_uri(uri, WEAK)
    await editor.diagnostic(uri, "weak-postcondition")
    editor.close(uri)
    await editor.clean(uri)


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
async def test_only_real_line_ends_end_lines(editor, line_end):
    uri = editor.open("a.dfy", ("// \f \u2028 \x85\n" + TAUTOLOGY).replace("\n", line_end))
    place = (await editor.diagnostic(uri, "tautological-postcondition")).range
    assert (place.start.line, place.end) == (2, types.Position(2, len("  ensures true")))


async def test_trusting_a_name_makes_or_edits_the_settings_file(editor):
    uri, settings = editor.open("a.dfy", "lemma Law()\n  ensures 1 < 2\n"), editor.folder / "dfyaudit.toml"
    warning = await editor.diagnostic(uri, "unproved-assumption")

    async def changes():
        return next(each.edit.document_changes for each in await editor.actions(uri, warning) if "Trust" in each.title)

    creation, change = await changes()
    assert Path(to_fs_path(creation.uri)) == settings
    assert (change.text_document.uri, change.edits[0].new_text) == (creation.uri, 'trusted = ["Law"]\n')
    settings.write_text('time-limit = 5\ntrusted = ["Other"]\n')
    (change,) = await changes()
    assert (change.edits[0].range.start, change.edits[0].new_text) == (types.Position(1, 11), '"Law", ')


async def test_an_edit_that_touches_many_declarations_reaches_them_all(editor):
    methods = "".join(
        f"method M{n}(x: int) returns (y: int) ensures Above(y, x) {{ y := x + 1; }}\n" for n in range(200)
    )
    uri = editor.open("a.dfy", "predicate Above(y: int, x: int) { y == x + 1 }\n" + methods)
    await editor.clean(uri)
    editor.edit(uri, "predicate Above(y: int, x: int) { y > x || y <= x }\n" + methods)
    assert "not bound" in await editor.hover(uri, "M199")
    assert [each.code for each in editor.publications(uri)[-1].diagnostics] == ["hollow-predicate"] * 200
