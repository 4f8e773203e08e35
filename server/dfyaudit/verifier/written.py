"""The declarations in a text, under the names that Dafny gives them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec import Struct

from dfyaudit.syntax import parse
from dfyaudit.syntax.outline import Entry
from dfyaudit.syntax.tree import ConstDecl, Decl, ModuleDecl, RoutineDecl, TypeDecl
from dfyaudit.verifier.verification import Place

Kind = Literal["type", "iterator", "member"]


class Written(Struct, frozen=True):
    module: str
    owner: str
    short_name: str
    kind: Kind
    name_place: Place
    extent: Place

    @property
    def name(self) -> str:
        return ".".join(filter(None, (self.module, self.owner, self.short_name)))


def written_in(path: str, text: str) -> Iterator[Written]:
    return _written(path, parse(text).entries)


def _written(path: str, entries: Iterable[Entry], module: str = "", owner: str = "") -> Iterator[Written]:
    for entry in entries:
        decl = entry.decl
        if isinstance(decl, ModuleDecl):
            yield from _written(path, entry.members, f"{module}.{decl.name}".lstrip("."))
        elif isinstance(decl, RoutineDecl | ConstDecl | TypeDecl):
            name_place = Place(path, *decl.name_span.shifted(entry.offset))
            yield Written(module, owner, decl.name, _kind(decl), name_place, Place(path, entry.offset, entry.end))
            yield from _written(path, entry.members, module, decl.name)


def _kind(decl: Decl) -> Kind:
    match decl:
        case TypeDecl():
            return "type"
        case RoutineDecl(kind="iterator"):
            return "iterator"
    return "member"
