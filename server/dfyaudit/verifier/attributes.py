"""Attributes that Dafny hands on to its back end unchecked."""

from __future__ import annotations

import re
from pathlib import Path

from dfyaudit.syntax.lines import Lines
from dfyaudit.verifier.discovery import Dafny

# These match the text, not our syntax tree, so that a declaration we cannot parse gains nothing by it. A comment or a
# directive between `{:` and the name could hide the name.

# The arguments of {:smt_option} are pasted into the solver's input, where they can open files and state axioms. A
# plain setting of the search is harmless.
_SOLVER_INPUT = re.compile(r'\bsmt_option\b(?!\s*"(?:smt|sat|nlsat)\.[\w.]+"\s*,\s*"?[\w.]+"?\s*\})')

# Under these, Dafny 2 passes over a proof in silence.
_SKIPS_PROOF = re.compile(r"\{:\s*(?:(?:inline|ignore|verified_under|builtin|bvbuiltin)\b|[/#])")


def unsafe_attribute(texts: dict[str, str], dafny: Dafny) -> str | None:
    """Why the texts must not be given to Dafny, if so."""
    for path, text in texts.items():
        if found := _SOLVER_INPUT.search(text) or (dafny.legacy and _SKIPS_PROOF.search(text)):
            line = Lines(text).position(found.start())[0] + 1
            return (
                f"Dafny was not run: `{found[0]}` on line {line} of {Path(path).name} "
                "gives orders to the prover, so no result could be believed."
            )
    return None
