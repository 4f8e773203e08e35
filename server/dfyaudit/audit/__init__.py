"""Runs the stages, joins their verdicts into a report, and caches them. This is the Python API.

An editor takes the stages one at a time, from `dfyaudit.audit.editing`. This package may not import `lsp` or `cli`.
"""

from dfyaudit.audit.batch import audit_paths, audit_text
from dfyaudit.audit.layers import meets_layer, summarize
from dfyaudit.audit.options import Options, UsageError

__all__ = ["Options", "UsageError", "audit_paths", "audit_text", "meets_layer", "summarize"]
