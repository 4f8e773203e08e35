"""The values found for a bound variable, against a plain run through a window of integers."""

from hypothesis import example, given, settings
from hypothesis import strategies as st

from dfyaudit.evaluate import Evaluator, State, Undefined, Unknown
from dfyaudit.program import Source, link
from dfyaudit.syntax import parse

WINDOW = range(-12, 13)
PRELUDE = "predicate Between(low: int, n: int, high: int) { low <= n < high }"


def formatted(forms, *parts):
    return st.builds(str.format, st.sampled_from(forms), *parts)


def conditions(*variables):
    """Those that pin a variable down are the likeliest, since only they give a set that can be listed."""
    constant, variable = st.integers(-4, 6).map("({})".format), st.sampled_from(variables)
    atom = variable | constant
    sums = ["({} + {})", "({} - {})", "({} * {})", "({1} * {0})", "(-{})", "({} / 3)", "({} % 3)", "({0} * {0})"]
    number = variable | formatted(sums, variable | formatted(sums, variable, atom), atom)
    limits = ["{1} <= {0} < {2}", "{2} >= {0} > {1}", "{0} == {1}", "!({0} < {1} || {0} > {2})", "{0} in [{1}, {2}]"]
    limits += ["Between({1}, {0}, {2})", "({0} != 0 && {1} % {0} == 0)", "multiset{{{1}, {2}}}[{0}] > 0"]
    limits += ["(var k := {0}; {1} < k <= {2})", "{0} <= {1}", "{0} != {1}"]
    limit = formatted(limits, number, atom, constant)
    joins = ["({} && {})", "({} || {})", "(!({}) ==> {})", "!({} <==> {})", "(if {} then {} else {})"]
    return limit | formatted(joins, limit, limit, limit)


NESTED = ["exists y: int :: {} && {}", "exists y: int :: -3 <= y <= 3 && {1}", "!forall y: nat :: {} ==> !({})"]
OPEN = conditions("x") | formatted(NESTED, conditions("y"), conditions("x", "y"))
# With a limit given on one side or both, a bound that is inferred wrongly on the other still shows.
CONDITIONS = formatted(["{}", "x >= -12 && ({})", "x <= 12 && ({})", "-12 <= x <= 12 && ({})"], OPEN)


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(CONDITIONS)
@example("-7 <= 2 * x + 1 < 8")
@example("exists y: int :: 0 <= y < 4 && y * y == x / 3")
def test_no_value_that_meets_a_condition_is_missed(condition):
    text = f"{PRELUDE} ghost function All(): iset<int> {{ iset x: int | {condition} }}"
    comprehension = link([Source("test.dfy", parse(text))]).declarations["All"].body
    evaluator, (x,) = Evaluator(), comprehension.variables
    try:
        found = evaluator.value(comprehension)
    except (Unknown, Undefined):
        return
    verdicts = {n: evaluator.holds(comprehension.range, State({x: n})) for n in WINDOW}
    assert [n for n, verdict in verdicts.items() if verdict == (n not in found)] == []
