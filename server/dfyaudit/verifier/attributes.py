"""Attributes with which a program could give orders to the prover.

Since 4.5, Dafny hands only a fixed list of attributes on to Boogie, and {:options} takes only the two syntax options.
None of them names a program or a file. Dafny 2 hands on every attribute.
"""

from __future__ import annotations

import re
from pathlib import Path

from dfyaudit.verifier.discovery import Dafny


def unsafe_attribute(texts: dict[str, str], dafny: Dafny) -> str | None:
    """Why this Dafny's silence about the texts could not be taken for a proof, if so."""
    if dafny.current:
        return None
    from dfyaudit.syntax import lines

    names = "ignore|inline|verified_under|smt_option|builtin|bvbuiltin" if dafny.legacy else "ignore"
    # The text is searched, not our syntax tree, so that a declaration we cannot parse gains nothing by it. A comment or
    # a directive after `{:` could hide the name.
    pattern = re.compile(rf"\{{:\s*(?:(?:{names})\b|[/#])")
    for path, text in texts.items():
        if found := pattern.search(text):
            line = lines.Lines(text).position(found.start())[0] + 1
            return (
                f"Dafny was not run: the attribute on line {line} of {Path(path).name} "
                f"can make Dafny {dafny.version} skip a proof without saying so."
            )
    return None
