"""However a file was saved and whatever it is called, the findings are the same and cover the same text."""

import pytest

from dfyaudit import Options, audit_paths
from dfyaudit.audit import editing

PLAIN = """\
// @example Half(4) == 3
method Half(n: nat) returns (h: nat)
  /* cafe */ ensures h >= 0
{
  h := n / 2;
}

method Wrong(x: int) returns (y: int)
  /* cafe */ ensures y > x
{
  /* cafe */ assert x != 1; y := x + 1;
}
"""

FORMS = {
    "crlf": PLAIN.replace("\n", "\r\n").encode(),
    "cr": PLAIN.replace("\n", "\r").encode(),
    "mixed": PLAIN.replace("{\n", "{\r\n").replace(";\n", ";\r").encode(),
    "bom": PLAIN.encode("utf-8-sig"),
    "utf-16-le": ("\ufeff" + PLAIN).encode("utf-16-le"),
    "utf-16-be": ("\ufeff" + PLAIN).encode("utf-16-be"),
    "latin-1": PLAIN.replace("cafe", "café").encode("latin-1"),
    "emoji": PLAIN.replace("cafe", "c😀😀e").encode(),
    "separators": PLAIN.replace("cafe", "\f\u2028\x85\v").encode(),
    "form-feed": PLAIN.replace("\n\n", "\n// \f\n").encode(),
    "tabs": PLAIN.replace("  ", "\t\t").encode(),
    "no-last-line-end": PLAIN.rstrip().encode(),
}
NAMES = ["two words.dfy", "café 😀.dfy", "-dash.dfy", "--verify.dfy", "100% (a#1) [b]; $c.dfy"]


def places(report):
    assert report.problem is None
    found = [(f.code, f.declaration, f.line, f.column, f.end_line, f.end_column) for f in report.findings]
    return found, [(d.name, d.line, d.verified, d.bound, d.captured) for d in report.declarations]


def audited(path, data, **options):
    path.write_bytes(data)
    return audit_paths([path], Options(cache=False, **options)).files[0]


@pytest.fixture
def plain(tmp_path):
    return audited(tmp_path / "plain.dfy", PLAIN.encode(), verify=False)


def test_the_plain_findings_cover_the_right_text(plain):
    lines = PLAIN.splitlines()
    covered = {f.code: lines[f.line - 1][f.column - 1 : f.end_column - 1] for f in plain.findings}
    assert covered["tautological-postcondition"] == "ensures h >= 0"
    assert covered["failing-input"] == "x != 1"


@pytest.mark.parametrize("form", FORMS)
def test_a_saved_form_changes_nothing(tmp_path, plain, form):
    assert places(audited(tmp_path / "saved.dfy", FORMS[form], verify=False)) == places(plain)


@pytest.mark.parametrize("form", FORMS)
def test_nor_does_it_in_the_editor(tmp_path, plain, form):
    (tmp_path / "saved.dfy").write_bytes(FORMS[form])
    document = editing.Document(str(tmp_path / "saved.dfy"))
    analysis = editing.analyse(document)
    judgements = editing.settle(document, editing.unsettled(analysis, {}))
    assert places(editing.assemble(analysis, judgements, None)) == places(plain)


def test_nor_does_a_form_or_a_name_with_dafny(tmp_path, dafny):
    names = [*NAMES, *(f"{number}.dfy" for number in range(len(FORMS) - len(NAMES)))]
    files = {"plain.dfy": PLAIN.encode()} | dict(zip(names, FORMS.values(), strict=True))
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    found = {report.path: places(report) for report in audit_paths([tmp_path], Options(cache=False)).files}
    expected = next(each for path, each in found.items() if path.endswith("plain.dfy"))
    assert ("verifier", "Wrong", 11) in [finding[:3] for finding in expected[0]]
    assert len(found) == len(files)
    assert found == dict.fromkeys(found, expected)


def test_a_form_feed_between_declarations_is_white_space(tmp_path, plain):
    paged = PLAIN.replace("\n\n", "\n\f\n").encode()
    assert places(audited(tmp_path / "paged.dfy", paged, verify=False)) == places(plain)


def test_odd_names_on_the_command_line(tmp_path, plain, check):
    for name in NAMES:
        (tmp_path / name).write_text(PLAIN)
    found = {name: [f["code"] for f in file["findings"]] for name, file in check(tmp_path, "--", *NAMES).items()}
    assert found == {name: [f.code for f in plain.findings] for name in NAMES}
