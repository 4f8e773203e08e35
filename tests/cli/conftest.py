import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from cli.reports import SOURCE
from dfyaudit.cli import main


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The working directory, which holds double.dfy."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("NO_COLOR", raising=False)
    Path("double.dfy").write_text(SOURCE)
    return tmp_path


@pytest.fixture
def examples(folder, pytestconfig):
    shutil.copytree(pytestconfig.rootpath / "examples", folder / "examples")
    return "examples"


@pytest.fixture
def run():
    return lambda *arguments, **options: CliRunner(catch_exceptions=False).invoke(main, arguments, **options)
