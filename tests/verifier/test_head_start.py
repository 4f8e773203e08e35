"""With an empty cache, a lone file is given to Dafny before its version is known."""

import subprocess
import sys

import pytest

from dfyaudit import Options, audit_paths, audit_text

TEXT = "lemma L() ensures true {}\n"

# It tells its version only once it has been asked to verify. An older one refuses the newer flag.
DAFNY = """\
import json, pathlib, sys, time
version, record = sys.argv[1], pathlib.Path(__file__).with_name("runs")
if sys.argv[-1] == "--version":
    while not record.exists():
        time.sleep(0.01)
    sys.exit(print(version))
with record.open("a") as file:
    file.write(".")
if "--json-output" in sys.argv and version == "4.9.0":
    sys.exit("Unrecognized argument")
print("Dafny program verifier finished with 0 verified, 0 errors")
pathlib.Path("log.json").write_text(json.dumps({"verificationResults": []}))
"""


@pytest.mark.parametrize(("version", "runs"), [("4.11.0", 1), ("4.12.1", 1), ("4.9.0", 2)])
@pytest.mark.parametrize("saved", [True, False])
def test_the_run_is_kept_only_if_the_guess_was_good(tmp_path, version, runs, saved):
    (tmp_path / "dafny.py").write_text(DAFNY)
    (tmp_path / "a.dfy").write_text(TEXT)
    options = Options(dafny=f'"{sys.executable}" "{tmp_path / "dafny.py"}" {version}')
    for _ in range(2):
        report = audit_paths([tmp_path / "a.dfy"], options).files[0] if saved else audit_text(TEXT, options)
        assert (report.problem, report.declarations[0].verified) == (None, "pass")
        assert (tmp_path / "runs").read_text() == "." * runs


def test_dafny_does_not_wait_for_the_parser_to_load():
    script = "import dfyaudit.cli, sys; print('dfyaudit.syntax' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
