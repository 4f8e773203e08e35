import pytest

from dfyaudit.syntax.lines import Lines

TEXT = "a\r\nb\f\u2028\x85c\rd\n"


def test_only_line_feeds_and_carriage_returns_end_a_line():
    lines = Lines(TEXT)
    assert [lines.line(number) for number in range(len(lines))] == ["a", "b\f\u2028\x85c", "d", ""]
    assert lines.position(TEXT.index("c")) == (1, 4)
    assert lines.offset(2, 0) == TEXT.index("d")


def test_places_past_the_end_mean_the_end():
    lines = Lines(TEXT)
    assert (lines.offset(0, 9), lines.offset(9, 0)) == (1, len(TEXT))
    assert (lines.position(99), lines.line(9)) == ((3, 0), "")


@pytest.mark.parametrize(
    ("encoding", "units"), [("utf-8", [0, 1, 3, 6, 10]), ("utf-16", [0, 1, 2, 3, 5]), ("utf-32", [0, 1, 2, 3, 4])]
)
def test_columns_in_each_encoding(encoding, units):
    lines = Lines("\naé€😀")
    assert [lines.to_units(1, column, encoding) for column in range(5)] == units
    assert [lines.from_units(1, count, encoding) for count in units] == [0, 1, 2, 3, 4]
    assert lines.from_units(1, units[-1] - 1, encoding) == 3
