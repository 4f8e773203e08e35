"""`dfyaudit check`, with the real audit behind it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

TOP = "examples/4-all-three-layers.dfy"


def warnings(audited):
    return {finding["code"] for finding in audited["findings"] if finding["severity"] in ("warning", "error")}


def test_the_examples_tell_their_story(run, examples):
    result = run("check", "--no-verify", "--format=json", examples)
    nothing, unused, sort, top = json.loads(result.stdout)["files"]
    assert result.exit_code == 1
    assert warnings(nothing) == {"tautological-postcondition"}
    assert "unbound-ensures" in warnings(unused)
    assert warnings(sort) == {"trivial-implementation"}
    assert not top["findings"]


def test_the_examples_climb_the_layers(run, examples, dafny):
    report = json.loads(run("check", "--format=json", examples).stdout)
    layers = [each["layer"] for file in report["files"] for each in file["declarations"] if each["kind"] == "method"]
    assert layers == [1, 1, 2, 3]


def test_min_layer(run, examples, dafny):
    assert run("check", "--min-layer=3", TOP).exit_code == 0
    Path(TOP).write_text(Path(TOP).read_text().replace("@example", ""))
    assert run("check", "--min-layer=2", TOP).exit_code == 0
    result = run("check", "--min-layer=3", TOP)
    assert result.exit_code == 1
    assert "Maximum does not reach layer 3 (captured: pinned)" in result.stdout


def test_grading_against_a_spec_and_hidden_tests(run, examples):
    Path("submission.dfy").write_text(Path(TOP).read_text().replace("ensures IsMaximum(m, s)", "ensures m in s"))
    Path("hidden.dfy").write_text("method {:test} Test() { var m := Maximum([1, 2]); expect m == 1; }")
    result = run("check", "--no-verify", "--format=json", "--spec", TOP, "--examples=hidden.dfy", "submission.dfy")
    assert {"spec-modified", "example-fails"} <= warnings(json.loads(result.stdout)["files"][0])


def test_confirm_keeps_its_programs(run, examples, dafny4):
    result = run("check", "--confirm", "--keep-programs=kept", "examples/3-sorted-only.dfy")
    assert "confirmed by Dafny" in result.stdout
    assert any("Sorted" in program.read_text() for program in Path("kept").rglob("*.dfy"))


def test_any_number_of_jobs_gives_the_same_report(run, examples):
    one, two = (run("check", "--no-verify", "--no-cache", "--format=json", f"-j{jobs}", examples) for jobs in (1, 2))
    assert one.stdout == two.stdout


def test_a_missing_dafny_is_never_a_pass(run, examples):
    result = run("check", "--dafny=no-such-dafny", "--min-layer=1", TOP)
    assert result.exit_code == 3
    assert "no-such-dafny" in result.stdout


@pytest.mark.skipif(sys.platform != "linux", reason="needs a file system that takes any bytes as a name")
@pytest.mark.parametrize("form", ["text", "json", "sarif", "github", "html"])
def test_odd_file_names_stop_no_format(run, form):
    Path("double.dfy").rename(os.fsdecode(b"-caf\xe9 \x1b[2J.dfy"))
    result = run("check", "--no-verify", "--format", form, ".")
    assert result.exit_code == 1
    assert "tautological-postcondition" in result.stdout
    assert "\x1b" not in result.output


def test_colour_is_for_terminals(run):
    check = ("check", "--no-verify", "double.dfy")
    assert "\x1b[" in run(*check, color=True).stdout
    assert "\x1b[" not in run(*check).stdout
    assert "\x1b[" not in run(*check, color=True, env={"NO_COLOR": "1"}).stdout


def test_output_goes_to_the_file_and_the_funnel_to_the_screen(run, folder):
    result = run("check", "--no-verify", "--format=json", "--output=report.json", "double.dfy")
    assert json.loads(Path("report.json").read_bytes())["summary"]["audited"] == 1
    assert not result.stdout
    assert "1 declaration with results" in result.stderr
    assert {path.name for path in folder.iterdir()} == {"double.dfy", "report.json"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "PATH"),
        ("absent.dfy", "absent.dfy"),
        ("empty", "no Dafny file"),
        ("double.dfy --jobs=0", "--jobs"),
        ("double.dfy --min-layer=4", "--min-layer"),
        ("double.dfy --spec=absent.dfy", "absent.dfy"),
        ("double.dfy --keep-programs=kept", "--confirm"),
        ("double.dfy --output=double.dfy", "never written over"),
        ("double.dfy --output=absent/report.txt", "no folder"),
    ],
)
def test_bad_usage(run, arguments, cause):
    Path("empty").mkdir()
    result = run("check", "--no-verify", *arguments.split())
    assert result.exit_code == 2
    assert cause in result.stderr


def test_bad_settings(run):
    Path("dfyaudit.toml").write_text("inline-bind = true")
    result = run("check", "--no-verify", "double.dfy")
    assert result.exit_code == 2
    assert "inline-bind" in result.stderr


@pytest.mark.parametrize("form", ["text", "json"])
def test_one_small_file_pays_for_nothing_it_does_not_use(form):
    command = [sys.executable, "-X", "importtime", "-m", "dfyaudit", "check", "--no-verify", "--format", form]
    done = subprocess.run([*command, "double.dfy"], capture_output=True, encoding="utf-8")
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "tautological-postcondition" in done.stdout
    assert "click" in imported
    assert not imported & {"rich", "jinja2", "pygls", "lsprotocol", "pebble", "multiprocessing.connection"}
