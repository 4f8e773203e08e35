"""What the parser refuses to read. Each limit is far above anything seen in real programs."""

MAX_FILE_LENGTH = 4_000_000
"""Characters in one file."""

MAX_DEPTH = 2_000
"""Levels in one declaration's tree. Each `&&` of a conjunction and each `else if` adds one."""

MAX_MODULE_DEPTH = 100
"""Modules and types inside one another."""

MAX_NUMBER_LENGTH = 2_000
"""Characters in a numeric literal, and the size of its exponent."""

MAX_PROBLEMS = 500
"""Syntax errors in one file. The text after that many is not read."""
