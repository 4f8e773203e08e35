import textwrap

import pytest

from dfyaudit import Options, audit_paths


@pytest.fixture
def check(tmp_path):
    """Audits a text with `confirm`, and without layer 1 unless asked."""

    def check(text, name="main.dfy", **options):
        path = tmp_path / name
        path.write_text(textwrap.dedent(text), encoding="utf-8", newline="")
        (report,) = audit_paths([path], Options(**{"verify": False, "confirm": True, **options})).files
        return report

    return check
