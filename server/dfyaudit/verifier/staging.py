"""The request's texts as Dafny sees them: numbered files in a folder of their own.

So Dafny reads neither the user's disk nor a project file, and no path of the user's can be taken for a flag. The
parser is loaded only when it is needed, so that Dafny need not wait for it.
"""

from __future__ import annotations

import os
import re
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from dfyaudit.verifier.request import Request
from dfyaudit.verifier.verification import Message, Place

if TYPE_CHECKING:
    from dfyaudit.syntax.lines import Encoding, Lines
    from dfyaudit.syntax.outline import Include
    from dfyaudit.verifier.written import Written

_TRUSTED = "trusted.dfy"
_STAGED_NAME = re.compile(r"(?:[^\s'\"(]*dfyaudit-\w+[/\\])?\b(\d+\.dfy)\b")
_WORD = re.compile(r"[\w'?]+|\S?")


class Stage:
    def __init__(self, request: Request) -> None:
        self._roots, self._texts = request.roots, request.texts
        self._includes = {path: _includes(text) for path, text in request.texts.items()}
        self._names = {path: f"{number}.dfy" for number, path in enumerate(request.texts)}
        self._paths = {name: path for path, name in self._names.items()}
        self._by_normal_path = {os.path.normpath(path): path for path in request.texts}
        self.start = Place(request.roots[0], 0, 0)

    @cached_property
    def written(self) -> list[Written]:
        """The declarations of the roots."""
        from dfyaudit.verifier.written import written_in

        return [each for root in self._roots for each in written_in(root, self._texts[root])]

    def missing_includes(self) -> tuple[Message, ...]:
        return tuple(
            Message(Place(path, *include.span), "error", f'the included file "{include.path}" cannot be read')
            for path, includes in self._includes.items()
            for include in includes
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

    @cached_property
    def _lines(self) -> dict[str, Lines]:
        from dfyaudit.syntax import lines

        return {path: lines.Lines(text) for path, text in self._texts.items()}

    def _included(self, path: str, include: Include) -> str | None:
        return self._by_normal_path.get(os.path.normpath(Path(path).parent / include.path))

    def _reached(self) -> set[str | None]:
        """The roots, and what some root includes directly."""
        direct = (self._included(root, include) for root in self._roots for include in self._includes[root])
        return {*self._roots, *direct}

    def _redirected(self, path: str) -> str:
        """The text with its includes leading to the staged files, and everything after them where it was."""
        text = self._texts[path]
        pieces, done = [], 0
        for include in self._includes[path]:
            quote = re.search(r'@?"[^"]*"\s*$', include.span.of(text))
            if quote and (target := self._included(path, include)):
                start = include.span.start + quote.start()
                pieces += [text[done:start], f'"{self._names[target]}"'.ljust(len(quote[0]))]
                done = include.span.end
        return "".join([*pieces, text[done:]])


def _includes(text: str) -> tuple[Include, ...]:
    if "include" not in text:
        return ()
    from dfyaudit.syntax import parse

    return parse(text).includes
