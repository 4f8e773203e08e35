"""Has Dafny check the audit's accusations. Does no I/O: it writes programs, and is handed a way to verify them.

An accusation becomes a `Claim`: methods that go next to the accused declaration, so that every name in its contract
keeps its meaning. `claims` chooses the methods, `contract` spells their signatures and clauses, `scene` fixes them at a
witness, and `steps` adds the assertions that lead Dafny through it. `hearing` has them verified.
"""

from dfyaudit.confirm.claims import CODES, Claim, claims_about
from dfyaudit.confirm.hearing import Hearing, hear

__all__ = ["CODES", "Claim", "Hearing", "claims_about", "hear"]
