"""Cuts a file at the keywords that can only start a declaration."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator

from dfyaudit.syntax.changes import changed_part
from dfyaudit.syntax.lexer import QUOTED

MODIFIERS = ("abstract", "replaceable", "ghost", "static", "opaque", "twostate", "least", "greatest", "inductive")
CONTAINERS = ("module", "class", "trait", "datatype", "codatatype", "newtype", "type")
KEYWORDS = (
    *CONTAINERS,
    *("method", "constructor", "lemma", "colemma", "function", "predicate", "copredicate", "iterator"),
    *("const", "import", "export", "include"),
)

_MODIFIER = "|".join(MODIFIERS)
_KEYWORD = rf"(?:function|predicate)[ \t]++method|{'|'.join(KEYWORDS)}"
# Punctuation after a keyword shows that it was meant as a name, which is an error inside a declaration.
_START = rf"(?:(?:{_MODIFIER})\s++){{0,5}}(?:{_KEYWORD})(?![\w'?]|[ \t]*+[:,;=)\]])"
_FILLER = r"""[^\w'?"@{]"""
_NO_CUT = r"by\s++method|(?:old|fresh|unchanged)\s*+@"
_UP_TO_CUT = re.compile(
    rf"""(?:
        (?!{_START}|{_NO_CUT}) [\w?][\w'?]*+ (?:@(?!")|{_FILLER}*+)
      | {_FILLER}++ | {_NO_CUT} | \{{(?::[ ]*+\w*+)? | {QUOTED} | '[\w'?]*+
      | (?<=>)@ | @(?![A-Za-z])  # no attribute
    ){{0,4096}}  # the matcher keeps a record of each round
    (?:(?P<keyword>{_START})|(?P<attribute>@(?<!>@)(?=[A-Za-z])))?""",
    re.ASCII | re.VERBOSE,
)

_last: tuple[str, list[int]] = ("", [])


def cuts_in(code: str) -> list[int]:
    """The offsets, in order. Only the part that differs from the code last cut is scanned again."""
    global _last
    _last = latest = code, _recut(*_last, code)
    return latest[1]


def _recut(old: str, old_cuts: list[int], code: str) -> list[int]:
    changed, growth = changed_part(old, code), len(code) - len(old)
    # Whether a verbatim string is one depends on a closing quote, which may come any distance after it.
    verbatim = code.find('@"', 0, changed.start)
    # The last cut before the change may rest on changed text, but the one before that cannot.
    cuts = old_cuts[: max(0, bisect_left(old_cuts, changed.start if verbatim < 0 else verbatim) - 1)]
    for cut in scan(code, cuts.pop() if cuts else 0):
        known = bisect_left(old_cuts, cut - growth)
        if cut > changed.end and cut - growth in old_cuts[known : known + 1]:
            return cuts + [each + growth for each in old_cuts[known:]]
        cuts.append(cut)
    return cuts


def scan(code: str, start: int = 0) -> Iterator[int]:
    """The cuts from `start` on, which is 0 or itself a cut."""
    after_attribute = False
    for found in _UP_TO_CUT.finditer(code, start):
        if found.lastgroup:
            if not after_attribute:
                yield found.start(found.lastgroup)
            after_attribute = found.lastgroup == "attribute"
