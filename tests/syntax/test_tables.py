import pytest

from dfyaudit.syntax import tables
from dfyaudit.syntax.build import BUILDERS


@pytest.fixture
def computed(monkeypatch):
    """One item for each time that the tables are computed, which here costs nothing."""
    ready, calls = tables.load_tables(), []
    monkeypatch.setattr(tables, "_compute", lambda grammar: calls.append(ready) or ready)
    return calls


def test_tables_are_computed_once(tmp_path, computed):
    assert tables.load_tables(tmp_path) == tables.load_tables(tmp_path)
    assert len(computed) == 1


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-9], lambda data: data[:999] + data[1000:]])
def test_a_damaged_cache_is_replaced(tmp_path, computed, damage):
    sound = tables.load_tables(tmp_path)
    (path,) = tmp_path.iterdir()
    path.write_bytes(damage(path.read_bytes()))
    assert tables.load_tables(tmp_path) == tables.load_tables(tmp_path) == sound
    assert len(computed) == 2


def test_no_cache_is_needed(tmp_path, computed):
    (tmp_path / "file").touch()
    assert tables.load_tables(tmp_path / "file" / "folder") is computed[0]


def test_the_grammar_and_the_builders_name_each_other(tmp_path):
    assert {rule.builder for rule in tables.load_tables(tmp_path).rules} == {*BUILDERS, None}
