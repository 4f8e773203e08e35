import re
from pathlib import Path

import pytest

from dfyaudit.workspace import Settings, SettingsError, find_settings


def test_defaults(write):
    assert find_settings(write("a.dfy")) == Settings()


def test_the_nearest_file_alone_counts(write):
    write("dfyaudit.toml", "time-limit = 5")
    write("sub/dfyaudit.toml", '\ufeffinline-binds = true\r\n[rules]\r\nunbound-ensures = "off"\r\n')
    assert find_settings(write("sub/deep/a.dfy")) == Settings(inline_binds=True, rules={"unbound-ensures": "off"})


def test_trusted_names_are_whole_and_case_sensitive():
    settings = Settings(trusted=("Io.*", "Axiom"))
    names = ["Io.Read", "Io.File.Close", "Axiom", "io.Read", "M.Axiom", "Axioms"]
    assert [name for name in names if settings.trusts(name)] == names[:3]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ('dafny = "./run-me"', "unknown setting `dafny`"),
        ('inline-binds = "yes"', "`inline-binds`"),
        ("time-limit = 0", ">= 1"),
        ('[rules]\nknown = "loud"', "'loud'"),
        ('[rules]\ntypo = "off"', "unknown rule `typo`"),
        ("\ntrusted = = 1", "line 2"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(write, text, fault):
    path = write("dfyaudit.toml", text)
    with pytest.raises(SettingsError, match=f"{re.escape(str(path))}.*{re.escape(fault)}"):
        find_settings(write("a.dfy"), codes=["known"])


def test_the_manual_s_example_sets_everything(write):
    manual = (Path(__file__).parents[2] / "docs" / "settings.md").read_text(encoding="utf-8")
    write("dfyaudit.toml", re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1])
    settings = find_settings(write("a.dfy"))
    assert all(getattr(settings, name) != getattr(Settings(), name) for name in Settings.__struct_fields__)
