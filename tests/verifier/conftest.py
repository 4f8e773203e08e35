import sys
import textwrap

import pytest


@pytest.fixture
def fake_dafny(tmp_path):
    """Writes a program that tells a version, and otherwise runs the given Python."""
    if sys.platform == "win32":
        pytest.skip("the stand-in for Dafny is a script with a #! line")

    def fake_dafny(body="", version="4.11.0+abc", at="fake/dafny"):
        path = tmp_path / at
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(
            f"#!{sys.executable} -S\nimport json, os, sys, time\n"
            f"if sys.argv[-1] == '--version':\n    sys.exit(print({version!r}))\n{textwrap.dedent(body)}\n"
        )
        path.chmod(0o755)
        return str(path)

    return fake_dafny
