"""Suggestions as text edits. Does no I/O, and knows nothing of Dafny's runs or of editors.

A new clause starts as text, from `references` (spec predicates), `patterns` (what contracts often leave out) or `hints`
(what the body itself says). `sieve` tries it on the body and on wrong results, and `advice` ranks what is left.
"""

from dfyaudit.fixes.advice import Advice, advise
from dfyaudit.fixes.contract import contract_fixes, repairs
from dfyaudit.fixes.fix import Edit, Fix, applied
from dfyaudit.fixes.waivers import allowance, trust

__all__ = ["Advice", "Edit", "Fix", "advise", "allowance", "applied", "contract_fixes", "repairs", "trust"]
