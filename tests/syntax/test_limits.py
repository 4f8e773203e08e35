import pytest

from dfyaudit.syntax import ParseError, limits, parse, parse_expression

DEEP = limits.MAX_DEPTH + 1


@pytest.mark.parametrize(
    "body",
    [
        "assert " + " && ".join(["p"] * 1500) + ";",
        "if p { } else " * 1500 + "{ }",
        "x := " + "var y := f(y); " * 1500 + "y;",
        "x := [" + "1, " * 10_000 + "1];",
        "x := " + "9" * limits.MAX_NUMBER_LENGTH + ";",
        "x := 1; " * 5000,
    ],
    ids=["conjunction", "else if", "let", "display", "number", "statements"],
)
def test_long_is_not_too_long(body):
    outline = parse(f"method M() {{ {body} }} const after")
    assert ([entry.decl.name for entry in outline.entries], outline.problems) == (["M", "after"], ())


@pytest.mark.parametrize(
    "expression",
    [
        "(" * DEEP + "1" + ")" * DEEP,
        "(" * 100_000,
        "a + " * DEEP + "a",
        "a" + ".b" * DEEP,
        "L(); " * DEEP + "1",
        "9" * (limits.MAX_NUMBER_LENGTH + 1),
        "1e999999999",
    ],
    ids=["parentheses", "unclosed", "sum", "members", "lemmas", "number", "exponent"],
)
def test_a_limit_costs_one_declaration(expression):
    outline = parse(f"function F(): int {{ {expression} }}\nconst after")
    assert [(problem.lost, problem.limit) for problem in outline.problems] == [("F", True)]
    assert [entry.decl.name for entry in outline.entries] == ["after"]
    with pytest.raises(ParseError) as raised:
        parse_expression(expression)
    assert raised.value.limit


@pytest.mark.parametrize(
    ("piece", "count"),
    [(" ", limits.MAX_FILE_LENGTH), ("module M {", limits.MAX_MODULE_DEPTH), ("method\n", limits.MAX_PROBLEMS)],
)
def test_limits_of_a_file(piece, count):
    assert not any(problem.limit for problem in parse(piece * count).problems)
    assert parse(piece * (count + 1)).problems[-1].limit
