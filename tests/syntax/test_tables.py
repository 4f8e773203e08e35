from dfyaudit.syntax.build import BUILDERS
from dfyaudit.syntax.tables import compute_tables, load_tables


def test_the_tables_are_those_of_the_grammar():
    current = load_tables() == compute_tables()
    assert current, "run `make grammar`"


def test_the_grammar_and_the_builders_name_each_other():
    assert {rule.builder for rule in load_tables().rules} == {*BUILDERS, None}
