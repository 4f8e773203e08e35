"""The whole job, with a real Dafny."""

from lsprotocol import types

from lsp.driver import EXACT, POSITIVE, TAUTOLOGY, started, until

WRONG = """\
method Wrong(x: nat) returns (y: int)
  ensures IsPositive(y)
{
  y := x;
}
"""


async def test_one_file_shows_the_error_of_dafny_both_warnings_the_hover_and_the_fix(tmp_path, dafny):
    async with started(tmp_path, verify=True) as editor:
        uri = editor.open("a.dfy", POSITIVE + TAUTOLOGY + WRONG)
        error = await editor.diagnostic(uri, "verifier")
        assert (error.source, error.severity) == ("dafny", types.DiagnosticSeverity.Error)
        assert "postcondition" in error.message
        assert error.related_information[0].location.range.start.line == 13
        assert "a.dfy" in editor.progress("begin")[0].value["title"]

        tautology = await editor.diagnostic(uri, "tautological-postcondition")
        assert tautology.message.startswith("tautological postcondition")
        unbound = await editor.diagnostic(uri, "unbound-ensures")
        assert unbound.message.startswith("ensures does not reference any spec predicate")
        assert "Layer 1 of 3" in await editor.hover(uri, "Next")
        assert "Layer 0 of 3" in await editor.hover(uri, "Wrong")

        fix = (await editor.actions(uri, unbound))[0]
        assert "IsPositive(y)" in fix.title
        editor.apply(fix)
        await until(lambda: editor.showing(uri))
        assert "unbound-ensures" not in editor.showing(uri)
        editor.received.clear()
        editor.save(uri)
        await until(lambda: editor.progress("end"))
        assert "Layer 2 of 3" in await editor.hover(uri, "Next")


async def test_an_edit_takes_back_the_verdicts_that_it_touches_and_no_others(tmp_path, dafny):
    async with started(tmp_path, verify=True) as editor:
        uri = editor.open("a.dfy", POSITIVE + EXACT + WRONG)
        line = (await editor.diagnostic(uri, "verifier")).range.start.line
        assert "✓ verified" in await editor.hover(uri, "Double")
        counts = editor.received["dfyaudit/layers"][-1]
        assert (counts.audited, counts.verified, counts.bound, counts.captured) == (3, 2, 1, 0)

        editor.edit(uri, "\n" + POSITIVE + EXACT.replace("{ 2 * x }", "{ 3 * x }") + WRONG)
        assert "not verified yet" in await editor.hover(uri, "Double")
        assert "✓ verified" in await editor.hover(uri, "Next")
        assert editor.showing(uri)["verifier"].range.start.line == line + 1

        editor.configure(verify=True, showVerifierDiagnostics=False)
        await until(lambda: "verifier" not in editor.showing(uri))
        assert "✗ not verified" in await editor.hover(uri, "Wrong")
