from pathlib import Path

import pytest

from cli.reports import SOURCE, declaration, file, finding, report
from dfyaudit.cli.baseline import Baseline

# Users have committed files like this one. It must load, unedited, in every later version.
VERSION_1 = Path(__file__).with_name("baseline-v1.json")


def remaining(*findings, folder=Path(), path="double.dfy"):
    return Baseline.read(VERSION_1).subtract_from(report(file(*findings, path=path)), folder).files[0].findings


def test_version_1_loads():
    assert remaining(finding()) == ()


def test_it_survives_moved_lines_a_new_layout_and_a_reworded_witness():
    Path("double.dfy").write_bytes(b"\r\n\r\n" + SOURCE.replace("ensures true", "ensures\r\n\ttrue").encode())
    assert remaining(finding(line=4, end_line=5, end_column=6, message="also accepts y = 7")) == ()


def test_it_does_not_depend_on_the_working_directory(folder, monkeypatch):
    monkeypatch.chdir(folder.parent)
    assert remaining(finding(), folder=Path(folder.name), path=str(folder / "double.dfy")) == ()


def test_one_entry_excuses_one_finding():
    assert len(remaining(finding(), finding())) == 1


@pytest.mark.parametrize(
    "other", [finding("vacuous-clause"), finding(declaration="Triple"), finding(line=4, end_line=4)]
)
def test_another_finding_is_new(other):
    assert remaining(other) == (other,)


def test_only_warnings_and_errors_are_recorded():
    audited = report(file(declaration(), finding(), finding("unbound-ensures", "hint")))
    assert Baseline.of(audited, Path()) == Baseline.read(VERSION_1)


@pytest.mark.parametrize("content", ["", "[]", '{"version": 2, "findings": []}', '{"version": 1}'])
def test_a_file_that_is_no_baseline_is_refused(run, content):
    Path("old.json").write_text(content)
    result = run("check", "--no-verify", "--baseline=old.json", "double.dfy")
    assert result.exit_code == 2
    assert "old.json is not a baseline of version 1" in result.stderr


def test_adopting_an_old_code_base(run):
    check = ("check", "--no-verify", "double.dfy")
    assert run(*check, "--write-baseline=old.json").exit_code == 0
    Path("double.dfy").write_text("// A new comment\n\n" + SOURCE)
    assert run(*check, "--baseline=old.json").exit_code == 0
    Path("double.dfy").write_text(SOURCE.replace("Double", "Twice") + SOURCE)
    result = run(*check, "--baseline=old.json")
    assert result.exit_code == 1
    assert result.stdout.count("[tautological-postcondition]") == 1
    assert "double.dfy:2:" in result.stdout
