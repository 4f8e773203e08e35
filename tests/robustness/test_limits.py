"""Input past a stated limit is refused, and the refusal names the limit."""

import threading
from contextlib import suppress

import pytest

from dfyaudit import Options, audit_paths, audit_text
from dfyaudit.audit import deadline, editing, unit
from dfyaudit.rules import judge
from dfyaudit.solve import session
from dfyaudit.syntax.limits import MAX_DEPTH, MAX_MODULE_DEPTH, MAX_NUMBER_LENGTH
from dfyaudit.workspace.files import MAX_FILE_BYTES
from dfyaudit.workspace.loading import MAX_INCLUDE_DEPTH

NEIGHBOUR = "\nmethod Neighbour(x: int) returns (r: int) ensures r == x { r := x; }\n"
TOO_MUCH = {
    "parentheses": (f"const c := {'(' * 100_000}1{')' * 100_000}", MAX_DEPTH),
    "conjunction": (f"const c := {'true && ' * 5_000}true", MAX_DEPTH),
    "blocks": (f"method M() {'{' * 50_000}{'}' * 50_000}", MAX_DEPTH),
    "modules": ("module M { " * 500 + "}" * 500, MAX_MODULE_DEPTH),
    "digits": (f"const c := {'9' * 5_000}", MAX_NUMBER_LENGTH),
    "exponent": ("const c := 1.0e999999999", MAX_NUMBER_LENGTH),
}


@pytest.fixture(scope="module")
def reports(tmp_path_factory, check):
    folder = tmp_path_factory.mktemp("limits")
    for name, (text, _) in TOO_MUCH.items():
        (folder / f"{name}.dfy").write_text(NEIGHBOUR + text)
    (folder / "large.dfy").write_text(" " * (MAX_FILE_BYTES + 1))
    (folder / "includes.dfy").write_text('include "chain/0.dfy"' + NEIGHBOUR)
    (folder / "chain").mkdir()
    for number in range(MAX_INCLUDE_DEPTH + 5):
        (folder / "chain" / f"{number}.dfy").write_text(f'include "{number + 1}.dfy"')
    return check(folder, *(file.name for file in folder.glob("*.dfy")))


@pytest.mark.parametrize("name", [*TOO_MUCH, "includes"])
def test_the_rest_of_the_file_is_audited(reports, name):
    report, limit = reports[f"{name}.dfy"], TOO_MUCH[name][1] if name in TOO_MUCH else MAX_INCLUDE_DEPTH
    (refusal,) = [finding for finding in report["findings"] if finding["code"] != "unbound-ensures"]
    assert refusal["code"] == "not-audited"
    assert f"{limit:,}" in refusal["message"]
    assert report["declarations"][0]["captured"] == "pinned"


def test_a_large_file_or_text_is_refused(reports):
    assert "4 MiB" in reports["large.dfy"]["problem"]
    assert "4 MiB" in audit_text(" " * (MAX_FILE_BYTES + 1), Options(verify=False)).problem


@pytest.fixture
def endless(tmp_path, monkeypatch):
    """A file with a declaration whose search never ends, though its time is up at once."""

    def stuck(declaration, brief, *, search):
        while search and declaration.name == "Endless":
            with suppress(Exception):
                deadline._deadlines[threading.get_ident()] = 0
        return judge(declaration, brief, search=search)

    monkeypatch.setattr(unit, "judge", stuck)
    monkeypatch.setattr(unit, "_judgements", {})
    (tmp_path / "endless.dfy").write_text("method Endless() returns (r: int) ensures r == 1 { r := 1; }" + NEIGHBOUR)
    return tmp_path / "endless.dfy"


def assert_stopped(report):
    assert [found.captured for found in report.declarations] == ["unknown", "pinned"]
    assert "stopped after 20 seconds" in report.declarations[0].reason
    assert [found.declaration for found in report.findings if found.code == "not-audited"] == ["Endless"]


def test_the_clock_costs_one_verdict_which_is_not_cached(endless, monkeypatch):
    assert_stopped(audit_paths([endless], Options(verify=False)).files[0])
    monkeypatch.setattr(unit, "judge", judge)
    unit._judgements.clear()
    assert audit_paths([endless], Options(verify=False)).files[0].declarations[0].captured == "pinned"


def test_the_clock_guards_the_editor_too(endless):
    document = editing.Document(str(endless))
    analysis = editing.analyse(document)
    assert_stopped(editing.assemble(analysis, editing.settle(document, editing.unsettled(analysis, {})), None))


def test_a_solver_that_never_answers_is_left_behind(monkeypatch):
    released = threading.Event()
    monkeypatch.setattr(session, "PATIENCE_SECONDS", 0.05)
    monkeypatch.setattr(session._library(), "Z3_solver_check_assumptions", lambda *_: released.wait())
    monkeypatch.setattr(unit, "_judgements", {})
    text = "method Any(x: int) returns (r: int) ensures r * r >= 0 { r := x; }"
    report = audit_text(text, Options(verify=False, cache=False))
    released.set()
    assert [found.bound for found in report.declarations] == ["inline"]
    assert "tautological-postcondition" not in {found.code for found in report.findings}
