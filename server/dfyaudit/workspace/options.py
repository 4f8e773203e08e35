"""The options of a dfyconfig.toml that reach Dafny.

A project file comes with a repository, and Dafny has options that run programs, write files and narrow or falsify
verification. So only those below are passed on, and only with a value that cannot be read as another flag.
"""

from __future__ import annotations

import re
from pathlib import Path

from dfyaudit.workspace.toml import SettingsError

_SWITCHES = (
    "allow-axioms",
    "allow-deprecation",
    "allow-external-contracts",
    "disable-nonlinear-arithmetic",
    "enforce-determinism",
    "general-newtypes",
    "isolate-assertions",
    "manual-lemma-induction",
    "reads-clauses-on-methods",
    "relax-definite-assignment",
    "standard-libraries",
    "track-print-effects",
    "type-system-refresh",
    "unicode-char",
    "warn-contradictory-assumptions",
    "warn-missing-constructor-parentheses",
    "warn-redundant-assumptions",
    "warn-shadowing",
)

ALLOWED = dict.fromkeys(_SWITCHES, "true|false") | {
    "default-function-opacity": "transparent|autoRevealDependencies|opaque",
    "error-limit": "[0-9]+",
    "function-syntax": "3|4|migration3to4|experimental[a-z]+",
    "general-traits": "legacy|datatype|full",
    "quantifier-syntax": "3|4",
    "resource-limit": r"[0-9]+(\.[0-9]+)?(e\+?[0-9]+)?",
    "verification-time-limit": "[0-9]+",
}


def flag(name: str, value: object, project: Path) -> str:
    """An allowed option as Dafny's command line spells it."""
    text = str(value).lower() if isinstance(value, bool) else str(value)
    if not re.fullmatch(ALLOWED[name], text, re.IGNORECASE | re.ASCII):
        raise SettingsError(f"{project}: the option `{name}` cannot be {value!r}")
    return f"--{name}={text}"
