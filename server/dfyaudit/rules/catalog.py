"""The list of rules, read off the modules of `rules.findings`."""

from __future__ import annotations

import pkgutil
from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module

from msgspec import Struct

from dfyaudit.report import Severity
from dfyaudit.rules import findings
from dfyaudit.rules.case import Case, Remark


class Rule(Struct, frozen=True):
    code: str
    severity: Severity
    page: str
    """The manual page, in Markdown."""
    check: Callable[[Case], Iterable[Remark]] | None
    """None for a finding that is about a whole file, or that comes from Dafny."""

    @property
    def summary(self) -> str:
        return self.page.partition("\n")[0]


@cache
def catalog() -> dict[str, Rule]:
    rules = {}
    for found in pkgutil.iter_modules(findings.__path__):
        module, code = import_module(f"{findings.__name__}.{found.name}"), found.name.replace("_", "-")
        rules[code] = Rule(code, module.SEVERITY, (module.__doc__ or "").strip(), getattr(module, "check", None))
    return rules
