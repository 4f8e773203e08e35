"""The text is not Dafny.

Only the declaration that holds the error is lost; the rest of the file is still audited. Once Dafny has read the same
text, its own answer replaces this finding.
"""

SEVERITY = "error"
