"""Part of the program could not be audited.

Dafny accepts text that dfyaudit cannot parse, an included file is missing, or the input is past a stated limit. The
message names the cause. Nothing is claimed about what was left out, for or against.
"""

SEVERITY = "info"
