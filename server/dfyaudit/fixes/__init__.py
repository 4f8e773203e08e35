"""Suggestions as text edits. Does no I/O, and knows nothing of Dafny's runs or of editors.

A new clause starts as text. `guessing` gathers it from `derivation` (what reading the body shows), `hints` (looser
readings of the body), `references` (the spec predicates that `relevance` picks) and `patterns` (what contracts often
leave out). `sieve` tries it on the body and on wrong results, `ranking` orders what is left, and `advice` makes
proposals of the best. Where the runs say too little, `undecided` goes by reading and by `signatures` alone.
"""

from dfyaudit.fixes.advice import Advice, advise
from dfyaudit.fixes.contract import contract_fixes, repairs
from dfyaudit.fixes.fix import Edit, Fix, applied
from dfyaudit.fixes.waivers import allowance, trust

__all__ = ["Advice", "Edit", "Fix", "advise", "allowance", "applied", "contract_fixes", "repairs", "trust"]
