from pathlib import Path

from click import unstyle

from cli.reports import declaration, file, finding, report
from dfyaudit.cli.formats import text
from dfyaudit.report import Related


def plain(*files, **options):
    return unstyle(text.render(report(*files), **options))


def test_a_warning_is_shown_in_its_source():
    related = Related(path="other.dfy", message="defined here", line=7, column=1, end_line=7, end_column=2)
    assert plain(file(finding(related=(related,), confirmed=True))).splitlines()[:5] == [
        "double.dfy:2:3: warning: It says nothing [tautological-postcondition]",
        "     2 │   ensures true",
        "       │   ^^^^^^^^^^^^",
        "       = other.dfy:7:1: defined here",
        "       = tautological-postcondition is confirmed by Dafny",
    ]


def test_carets_allow_for_tabs_wide_characters_and_line_ends():
    Path("double.dfy").write_bytes("\ufeff// \f\r\t/*漢*/ensures true\r\n".encode())
    assert plain(file(finding(column=7, end_column=19))).splitlines()[1:3] == [
        "     2 │     /*漢*/ensures true",
        "       │           ^^^^^^^^^^^^",
    ]


def test_an_enormous_line_is_cut_around_the_finding():
    Path("double.dfy").write_text(f"\n{'a' * 50_000} ensures true {'z' * 50_000}")
    source = plain(file(finding(column=50_002, end_column=50_014))).splitlines()[1]
    assert "a ensures true z" in source
    assert len(source) < 300


def test_users_text_never_drives_the_terminal():
    hostile = "\x1b]0;title\x07\x9b2J\u202e\r[bold]"
    Path("double.dfy").write_text(f"\n  ensures true // {hostile}", encoding="utf-8")
    shown = plain(file(finding(message=hostile)), file(declaration(name=hostile), path=hostile, problem=hostile))
    assert not set("\x1b\x07\x9b\u202e\r") & set(shown)
    assert shown.count("[bold]") == 5


def test_many_hints_are_folded_until_asked_for():
    audited = file(finding(), finding("not-audited", "info"), *[finding("loose-postcondition", "hint")] * 40)
    assert "[loose-postcondition]" not in plain(audited)
    assert "[not-audited]" in plain(audited)
    assert "1 warning, 1 note, 40 hints" in plain(audited)
    assert plain(audited, verbose=True).count("[loose-postcondition]") == 40


def test_one_cause_for_many_files_is_told_once():
    shown = plain(*(file(path=f"{number}.dfy", problem="Dafny was not found") for number in range(50)))
    assert shown.count("Dafny was not found") == 1
    assert "50 files: Dafny was not found" in shown


def test_the_funnel_gives_both_shares_and_the_unknowns():
    verdicts = [("fail", "pass", "fail"), ("pass", "fail", "fail"), ("pass", "pass", "unknown"), ("pass",) * 3]
    lines = text.closing(report(file(*(declaration(*each) for each in verdicts)))).splitlines()
    rows = {words[0]: " ".join(words[2:]) for line in lines if (words := unstyle(line).split())}
    assert rows["verified"] == "3 75.0% 75.0% 3 0 1 fail"
    assert rows["bound"] == "2 66.7% 50.0% 3 0 1 fail"
    assert rows["captured"] == "1 50.0% 25.0% 1 1"
    assert rows["references_spec"].startswith("(75.0%)")


def test_findings_on_the_same_text_share_an_excerpt():
    shown = plain(file(finding(), finding("weak-postcondition")))
    assert (shown.count("double.dfy:2:3: warning"), shown.count("ensures true")) == (2, 1)
