"""The one Z3 encoding: whether facts about a routine can be true together, and values that make them so.

`Impossible` is a proof for inputs of any size. A `Model` is only a candidate, which the evaluator must check.
This package does no I/O, and imports nothing from search, rules or the layers above them.
"""

from dfyaudit.solve.answers import Answer, Impossible, Model, Undecided
from dfyaudit.solve.prover import Prover
from dfyaudit.solve.spare import prepare_solver

__all__ = ["Answer", "Impossible", "Model", "Prover", "Undecided", "prepare_solver"]
