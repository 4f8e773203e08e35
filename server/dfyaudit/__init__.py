"""dfyaudit tells Dafny users what "verified" is worth.

`audit_text` and `audit_paths` return the records of `dfyaudit.report`. They are loaded on first use, so that importing
one part of the package does not cost the time of all.
"""

from typing import TYPE_CHECKING

from dfyaudit.version import __version__

if TYPE_CHECKING:
    from dfyaudit.audit import Options, UsageError, audit_paths, audit_text, meets_layer

__all__ = ["Options", "UsageError", "__version__", "audit_paths", "audit_text", "meets_layer"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from dfyaudit import audit

    return getattr(audit, name)
