"""Parsed files -> resolved declarations: modules, imports, refinement, scopes, types and dependencies.

Nothing here raises on a bad program, and nothing is guessed: what cannot be resolved becomes `Unresolved`. This package
does no I/O and imports only `syntax`.
"""

from dfyaudit.program.declarations import Source
from dfyaudit.program.linking import Program, link

__all__ = ["Program", "Source", "link"]
