"""Which declarations Dafny passes over in silence."""

from __future__ import annotations

import re
from weakref import WeakKeyDictionary

from dfyaudit.program import Source
from dfyaudit.program.declarations import Declaration
from dfyaudit.rules import switched_off
from dfyaudit.syntax.outline import Entry, flatten
from dfyaudit.syntax.tree import ModuleDecl, TypeDecl

_ONLY = {"only", "VerifyOnly"}

_selecting: WeakKeyDictionary[Source, bool] = WeakKeyDictionary()


def why_unchecked(declaration: Declaration) -> str | None:
    """A phrase that follows the declaration's name."""
    if switched_off(declaration):
        return "has verification switched off"
    if selects_only(declaration.source) and not _is_selected(declaration.entry):
        return "is not verified while another declaration in its file is marked {:only}"
    return None


def selects_only(source: Source) -> bool:
    """Whether `{:only}` switches off the file's other declarations."""
    if source not in _selecting:
        _selecting[source] = any(word in source.outline.code for word in _ONLY) and _has_selection(source)
    return _selecting[source]


def _has_selection(source: Source) -> bool:
    outline = source.outline
    if outline.problems:
        # It may stand on a declaration that we could not read.
        return bool(re.search(r"(\{\s*:\s*only|@\s*VerifyOnly)\b", outline.code))
    return any(map(_is_selected, flatten(outline.entries)))


def _is_selected(entry: Entry) -> bool:
    is_member = not isinstance(entry.decl, ModuleDecl | TypeDecl)
    return is_member and any(attribute.name in _ONLY for attribute in entry.decl.attributes)
