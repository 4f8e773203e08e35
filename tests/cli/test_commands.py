"""The commands other than `check`."""

from dfyaudit import lsp
from dfyaudit.rules import catalog
from dfyaudit.version import __version__


def test_version(run):
    assert run("--version").stdout == f"dfyaudit {__version__}\n"


def test_explain_lists_the_rules(run):
    assert [line.split()[0] for line in run("explain").stdout.splitlines()] == list(catalog())


def test_explain_shows_a_page(run):
    assert catalog()["hollow-predicate"].page.strip() in run("explain", "hollow-predicate").stdout


def test_explain_suggests_a_near_code(run):
    result = run("explain", "holow-predicate")
    assert result.exit_code == 2
    assert "Did you mean hollow-predicate?" in result.stderr


def test_the_rules_page_is_fresh(run, pytestconfig):
    page = (pytestconfig.rootpath / "docs" / "rules.md").read_text(encoding="utf-8")
    assert page == run("explain", "--all").stdout, "run `make rules`"


def test_doctor_names_the_dafny_it_found(run, dafny):
    assert dafny.version in run("doctor").stdout


def test_doctor_says_how_to_get_dafny(run):
    result = run("doctor", "--dafny=no-such-dafny")
    assert result.exit_code == 3
    assert "no-such-dafny" in result.stdout
    assert "install" in result.stdout


def test_server_accepts_the_flag_that_editors_pass(run, monkeypatch):
    monkeypatch.setattr(lsp, "serve", lambda: print("serving"))
    assert run("server", "--stdio").stdout == "serving\n"
