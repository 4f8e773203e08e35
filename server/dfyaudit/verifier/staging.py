"""The request's texts as Dafny sees them: numbered files in a folder of their own.

So Dafny reads neither the user's disk nor a project file, and no path of the user's can be taken for a flag.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal

from msgspec import Struct

from dfyaudit.syntax import parse
from dfyaudit.syntax.lines import Encoding, Lines
from dfyaudit.syntax.outline import Entry, Include
from dfyaudit.syntax.tree import ConstDecl, Decl, ModuleDecl, RoutineDecl, TypeDecl
from dfyaudit.verifier.request import Request
from dfyaudit.verifier.verification import Message, Place

_TRUSTED = "trusted.dfy"
_STAGED_NAME = re.compile(r"(?:[^\s'\"(]*dfyaudit-\w+[/\\])?\b(\d+\.dfy)\b")
_WORD = re.compile(r"[\w'?]+|\S?")

Kind = Literal["type", "iterator", "member"]


class Written(Struct, frozen=True):
    """A declaration in the text of a root."""

    module: str
    owner: str
    short_name: str
    kind: Kind
    name_place: Place
    extent: Place

    @property
    def name(self) -> str:
        return ".".join(filter(None, (self.module, self.owner, self.short_name)))


class Stage:
    def __init__(self, request: Request) -> None:
        self._roots = request.roots
        self._outlines = {path: parse(text) for path, text in request.texts.items()}
        self._names = {path: f"{number}.dfy" for number, path in enumerate(request.texts)}
        self._paths = {name: path for path, name in self._names.items()}
        self._by_normal_path = {os.path.normpath(path): path for path in request.texts}
        self._lines = {path: Lines(text) for path, text in request.texts.items()}
        self.written = [each for root in request.roots for each in _written(root, self._outlines[root].entries)]
        self.start = Place(request.roots[0], 0, 0)

    def missing_includes(self) -> tuple[Message, ...]:
        return tuple(
            Message(Place(path, *include.span), "error", f'the included file "{include.path}" cannot be read')
            for path, outline in self._outlines.items()
            for include in outline.includes
            if self._included(path, include) is None
        )

    def write(self, folder: Path) -> list[str]:
        """Gives the files to name on Dafny's command line."""
        for path, name in self._names.items():
            (folder / name).write_bytes(self._redirected(path).encode(errors="replace"))
        named = [self._names[root] for root in self._roots]
        unnamed = self._names.keys() - self._reached()
        if not unnamed:
            return named
        includes = (f'include "{name}"\n' for path, name in self._names.items() if path in unnamed)
        (folder / _TRUSTED).write_text("".join(includes), encoding="utf-8")
        return [*named, _TRUSTED]

    def place(self, file: str, start: tuple[int, int], end: tuple[int, int] | None, encoding: Encoding) -> Place | None:
        """From Dafny's lines, counted from 1, and columns, from 0. Without an end, it is the word at the start."""
        path = self._paths.get(re.split(r"[/\\]", file)[-1])
        if path is None:
            return None
        lines = self._lines[path]

        def offset(line: int, units: int) -> int:
            line = max(line - 1, 0)
            return lines.offset(line, lines.from_units(line, units, encoding))

        first = offset(*start)
        last = offset(*end) if end else first
        if last <= first and (word := _WORD.match(lines.text, first)):
            last = word.end()
        return Place(path, first, last)

    def restore(self, message: str) -> str:
        """The message with the user's file names in place of ours."""
        return _STAGED_NAME.sub(lambda found: Path(self._paths.get(found[1], found[0])).name, message)

    def _included(self, path: str, include: Include) -> str | None:
        return self._by_normal_path.get(os.path.normpath(Path(path).parent / include.path))

    def _reached(self) -> set[str | None]:
        """The roots, and what some root includes directly."""
        direct = (self._included(root, include) for root in self._roots for include in self._outlines[root].includes)
        return {*self._roots, *direct}

    def _redirected(self, path: str) -> str:
        """The text with its includes leading to the staged files, and everything after them where it was."""
        outline = self._outlines[path]
        pieces, done = [], 0
        for include in outline.includes:
            old = include.span.of(outline.text)
            quote = re.search(r'@?"[^"]*"\s*$', old)
            if quote and (target := self._included(path, include)):
                start = include.span.start + quote.start()
                pieces += [outline.text[done:start], f'"{self._names[target]}"'.ljust(len(quote[0]))]
                done = include.span.end
        return "".join([*pieces, outline.text[done:]])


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
