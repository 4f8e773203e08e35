"""Finding, running and reading Dafny. It knows nothing of the workspace, the rules or the report.

dafny = find_dafny(command, cache)
verification = verify(dafny, Request(texts={path: text}, roots=(path,)), cancel)
verification.outcome("Lists.Stack.Push")
"""

from dfyaudit.verifier.discovery import HOW_TO_GET_DAFNY, Dafny, DafnyUnavailable, Store, find_dafny
from dfyaudit.verifier.doctor import Check, diagnose
from dfyaudit.verifier.request import Request
from dfyaudit.verifier.run import verify
from dfyaudit.verifier.verification import Message, Outcome, Place, Related, Status, Verification

__all__ = [
    "HOW_TO_GET_DAFNY",
    "Check",
    "Dafny",
    "DafnyUnavailable",
    "Message",
    "Outcome",
    "Place",
    "Related",
    "Request",
    "Status",
    "Store",
    "Verification",
    "diagnose",
    "find_dafny",
    "verify",
]
