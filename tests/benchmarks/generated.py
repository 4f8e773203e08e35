"""Large programs that Dafny verifies, made of ten kinds of method. No two declarations have the same text."""

import re
from itertools import count
from pathlib import Path
from string import Template
from typing import NamedTuple

KINDS = [Template(text) for text in Path(__file__).with_name("methods.template").read_text().split("// ----\n")]


class Method(NamedTuple):
    """A method, with the predicates and types that it alone uses."""

    name: str
    text: str

    def starting_with(self, statement):
        return self._changed(r"^ *\{\n", rf"\g<0>  {statement}\n")

    def promising(self, clause):
        return self._changed(r"^ *ensures ", rf"\g<0>{clause}\n\g<0>")

    def without_ensures(self):
        return self._changed(r"(^ *ensures .*\n)+", "")

    def _changed(self, pattern, replacement):
        start = self.text.index(f"method {self.name}(")
        return self._replace(
            text=self.text[:start] + re.sub(pattern, replacement, self.text[start:], count=1, flags=re.M)
        )


class File(NamedTuple):
    path: Path
    methods: list[Method]
    opening: str = ""
    closing: str = ""

    @property
    def text(self):
        return self.opening + "\n".join(method.text for method in self.methods) + self.closing

    def having(self, changed):
        return self._replace(methods=[changed if each.name == changed.name else each for each in self.methods])

    def line_of(self, method):
        """Counted from 0."""
        text = self.text
        return text.count("\n", 0, text.index(f"method {method.name}("))

    def saved(self):
        self.path.write_text(self.text, newline="\n")
        return self


def method(number):
    turn, kind = divmod(number, len(KINDS))
    text = KINDS[kind].substitute(n=number, k=2 + turn % 47, le=("<=", ">=")[turn % 2])
    return Method(re.findall(r"method (\w+)", text)[0], text)


def file_of(folder, lines, first=0):
    """1,000 lines hold 37 methods. Their names are numbered from `first`."""
    methods, numbers = [], count(first)
    while lines > 0:
        methods.append(method(next(numbers)))
        lines -= methods[-1].text.count("\n") + 1
    return File(folder / f"part{first}.dfy", methods).saved()


def project_of(folder, lines):
    """Modules of 1,000 lines, each importing the one before."""
    (folder / "dfyconfig.toml").write_text('includes = ["*.dfy"]\n')
    files, first = [], 0
    for index, start in enumerate(range(0, lines, 1000)):
        imports = f"import opened Part{index - 1}\n\n" if index else ""
        file = file_of(folder, min(1000, lines - start), first)
        files.append(file._replace(opening=f"module Part{index} {{\n{imports}", closing="}\n").saved())
        first += len(file.methods)
    return files
