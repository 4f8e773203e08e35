"""The fixes that change no Dafny: allowing a finding, and trusting a name."""

from __future__ import annotations

import glob
import json
import re
import tomllib

from dfyaudit.fixes.fix import Edit, Fix, applied
from dfyaudit.fixes.layout import Layout, line_end
from dfyaudit.syntax.tree import Span

_TRUSTED = re.compile(r"""^[ \t]*["']?trusted["']?[ \t]*=[ \t]*\[(?P<gap>\s*)""", re.MULTILINE)
_HEADING = re.compile(r"(?:(?:#.*\n)+\r?\n)?")


def allowance(code: str, text: str, offset: int) -> Fix:
    """For a finding on the line of this offset."""
    comment = Layout(text).lines_above(offset, [f"// dfyaudit: allow {code} -- say why"])
    return Fix(f"Allow {code} here", (comment,), (code,))


def trust(name: str, path: str, settings: str) -> Fix | None:
    """`settings` is the text of the dfyaudit.toml at `path`, empty if there is none yet."""
    pattern = glob.escape(name)
    entry = json.dumps(pattern, ensure_ascii=False)
    if listed := _TRUSTED.search(settings):
        at = listed.end()
        text = entry if settings[at : at + 1] == "]" else f"{entry},{listed['gap'] or ' '}"
    else:
        at = heading.end() if (heading := _HEADING.match(settings)) else 0
        text = f"trusted = [{entry}]{line_end(settings)}"
    edit = Edit(Span(at, at), text, path)
    try:
        works = pattern in tomllib.loads(applied(settings, [edit])).get("trusted", ())
    except tomllib.TOMLDecodeError:
        return None
    return Fix(f"Trust {name} without proof, in dfyaudit.toml", (edit,), ("unproved-assumption",)) if works else None
