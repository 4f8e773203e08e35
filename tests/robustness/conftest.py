import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

CAPPED = """
import runpy, sys
if sys.platform == "linux":
    import resource
    resource.setrlimit(resource.RLIMIT_AS, (3 * 2**30, 3 * 2**30))
runpy.run_module("dfyaudit", run_name="__main__")
"""


@pytest.fixture(scope="session")
def check():
    """Runs `dfyaudit check` without Dafny in a folder, within 3 GB. Gives each file's report by its name."""

    def run(folder, *arguments, jobs=1, seed=0):
        options = ["--no-verify", "--no-cache", "--format=json", f"--jobs={jobs}"]
        ended = subprocess.run(
            [sys.executable, "-c", CAPPED, "check", *options, *(arguments or ["."])],
            cwd=folder,
            env=os.environ | {"PYTHONHASHSEED": str(seed)},
            capture_output=True,
            timeout=600,
        )
        assert b"Traceback" not in ended.stderr
        assert ended.returncode in (0, 1, 3)
        return {Path(file["path"]).name: file for file in json.loads(ended.stdout)["files"]}

    return run
