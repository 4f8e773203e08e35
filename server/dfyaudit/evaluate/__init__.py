"""Runs Dafny: expressions and bodies are compiled once to closures, and evaluated exactly or not at all.

Knows nothing of solvers, searches or findings, and does no I/O.
"""

from dfyaudit.evaluate.evaluator import Broke, Evaluator, Returned, Run, Stuck
from dfyaudit.evaluate.machine import Undefined, Unknown
from dfyaudit.evaluate.values import State, Value

__all__ = ["Broke", "Evaluator", "Returned", "Run", "State", "Stuck", "Undefined", "Unknown", "Value"]
