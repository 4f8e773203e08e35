"""dfyaudit tells Dafny users what "verified" is worth."""
