"""Findings, and the verdicts of layers 2 and 3. Does no I/O, and knows nothing of Dafny's runs or of editors.

Each module of `rules.findings` is one finding: its name is the code, its docstring is the manual page, `SEVERITY` is
its level, and `check` gives its remarks on a `Case`. Adding such a module adds the rule.
"""

from dfyaudit.rules.case import Brief
from dfyaudit.rules.catalog import Rule, catalog
from dfyaudit.rules.judge import is_infeasible, judge, unjudged
from dfyaudit.rules.unproved import assumptions_in, switched_off
from dfyaudit.search.examples import Example, examples_for, is_test, tests_in

__all__ = [
    "Brief",
    "Example",
    "Rule",
    "assumptions_in",
    "catalog",
    "examples_for",
    "is_infeasible",
    "is_test",
    "judge",
    "switched_off",
    "tests_in",
    "unjudged",
]
