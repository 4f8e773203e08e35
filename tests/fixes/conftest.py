import pytest

from dfyaudit.audit.editing import fixes_at
from dfyaudit.fixes import applied


@pytest.fixture
def offers(tmp_path):
    """The fixes at the first occurrence of some text, each as its title and the text that it leaves."""

    def at(text, place):
        path, start = str(tmp_path / "a.dfy"), text.index(place)
        fixes = fixes_at(path, {path: text}, start, start + len(place))
        return {fix.title: applied(text, fix.edits) for fix in fixes if not fix.edits[0].path}

    return at
