"""Modules as namespaces: what a name means in one, through imports, export sets and refinement."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from enum import Enum
from functools import cached_property
from typing import Literal, TypeVar

from msgspec import Struct

from dfyaudit.program.declarations import Constructor, Declaration, Source, TypeDefinition
from dfyaudit.syntax import tree
from dfyaudit.syntax.outline import Entry


class Unknown(Enum):
    """A name that is taken, by we cannot say what: it is ambiguous, or its declaration is missing or unreadable."""

    UNKNOWN = 0


UNKNOWN: Literal[Unknown.UNKNOWN] = Unknown.UNKNOWN
T = TypeVar("T")


class Module:
    def __init__(self, name: str, parent: Module | None) -> None:
        self.name = name
        self.short_name = name.rpartition(".")[2]
        self.parent = parent
        self.header: tree.ModuleDecl | None = None
        self.entries: list[tuple[Source, Entry]] = []
        self.lost: set[str] = set()
        self.submodules: dict[str, Module | Unknown] = {}
        self.imports: list[tree.ImportDecl] = []
        self.exports: list[tree.ExportDecl] = []
        self.declarations: list[Declaration] = []
        self.types: dict[str, TypeDefinition | Unknown] = {}
        self.values: dict[str, Declaration | Unknown] = {}
        self._base: Module | Unknown | None = None
        self._nested: dict[str, View | Unknown | None] = {}

    @cached_property
    def attributes(self) -> tuple[tree.Attribute, ...]:
        return (self.parent.attributes if self.parent else ()) + (self.header.attributes if self.header else ())

    @cached_property
    def abstract(self) -> bool:
        own = self.header is not None and not self.header.modifiers.isdisjoint(("abstract", "replaceable"))
        return own or (self.parent is not None and self.parent.abstract)

    @property
    def refines(self) -> str | None:
        return (self.header.refines or self.header.replaces) if self.header else None

    @property
    def base(self) -> Module | None:
        """The module that this one refines."""
        if self._base is None and self.refines and self.parent:
            self._base = UNKNOWN
            found = self.parent._follow(self.refines, self.parent, self.short_name)
            if isinstance(found, View) and self not in found.module.lineage():
                self._base = found.module
        return self._base if isinstance(self._base, Module) else None

    def lineage(self) -> list[Module]:
        """This module, the one it refines, and so on."""
        found = [self]
        while (base := found[-1].base) is not None:
            found.append(base)
        return found

    @cached_property
    def missing_base(self) -> str | None:
        return self.lineage()[-1].refines

    def nested(self, name: str) -> View | Unknown | None:
        """A submodule, or a module imported under this name."""
        if name not in self._nested:
            self._nested[name] = UNKNOWN
            self._nested[name] = self._find_nested(name)
        return self._nested[name]

    def module_names(self) -> list[str]:
        names = (name for module in self.lineage() for name in (*module.submodules, *(i.name for i in module.imports)))
        return list(dict.fromkeys(names))

    @cached_property
    def opened(self) -> list[View]:
        return [view for view in self._opened_imports if isinstance(view, View)]

    @cached_property
    def incomplete(self) -> bool:
        """It opens or refines a module that cannot be found, so any name may be taken."""
        return self.missing_base is not None or UNKNOWN in self._opened_imports

    @cached_property
    def _opened_imports(self) -> list[View | Unknown | None]:
        imports = {found.name: found for module in reversed(self.lineage()) for found in module.imports}
        return [self.nested(name) for name, found in imports.items() if "opened" in found.modifiers]

    @cached_property
    def constructors(self) -> dict[str, list[TypeDefinition]]:
        """The datatypes declared here, by the names of their constructors."""
        found: dict[str, list[TypeDefinition]] = {}
        for definition in self.declarations:
            if isinstance(definition, TypeDefinition):
                for constructor in definition.header.constructors:
                    found.setdefault(constructor.name, []).append(definition)
        return found

    def find_type(self, name: str) -> TypeDefinition | View | Unknown | None:
        """The type or module that an unqualified name means here. Those two share a namespace."""
        own = View(self).find_type(name)
        if isinstance(own, View) and own in self.opened and own.module.short_name == name:
            # After `import opened Option`, the module's own type `Option` takes the name.
            return own.find_type(name) or own
        return own or self._through_opened(lambda view: view.find_type(name))

    def find_value(self, name: str) -> Declaration | Unknown | None:
        return self.values.get(name) or self._through_opened(lambda view: view.find_value(name))

    def find_constructor(self, name: str) -> Constructor | Unknown | None:
        return _only(view.find_constructor(name) for view in (View(self), *self.opened))

    def _through_opened(self, find: Callable[[View], T | None]) -> T | Unknown | None:
        return _only(map(find, self.opened)) if self.opened else None

    def _find_nested(self, name: str) -> View | Unknown | None:
        for module in self.lineage():
            imports = [found for found in module.imports if found.name == name]
            if len(imports) > 1:
                return UNKNOWN
            sets = imports[0].export_sets if imports else ()
            if (submodule := module.submodules.get(name)) is not None:
                clash = bool(imports) and imports[0].target != name
                return submodule.exported(sets) if isinstance(submodule, Module) and not clash else UNKNOWN
            if imports:
                found = self._follow(imports[0].target, module, name)
                return found.module.exported(sets) if sets and isinstance(found, View) else found
        return None

    def _follow(self, path: str, written_in: Module, asking: str) -> View | Unknown:
        """The target of an import or a refinement, which is never the declaration that is `asking`."""
        first, *rest = path.split(".")
        found = (UNKNOWN if first in self.lost else self.nested(first)) if first != asking else None
        outer = written_in.parent
        while found is None and outer is not None:
            found, outer = UNKNOWN if first in outer.lost else outer.nested(first), outer.parent
        for name in rest:
            found = found.module.nested(name) if isinstance(found, View) else None
        return found or UNKNOWN

    @cached_property
    def export_sets(self) -> list[View]:
        names = (found.name or self.short_name for module in self.lineage() for found in module.exports)
        return [self.exported((name,)) for name in names]

    def exported(self, sets: tuple[str, ...]) -> View:
        """As seen through these export sets, or through the default one."""
        exports = [
            (name, found)
            for module in self.lineage()
            for found in module.exports
            for name in (found.name or module.short_name, found.name or self.short_name)
        ]
        if not exports:
            return View(self)
        wanted, provided, revealed = list(sets or [self.short_name]), set[str](), set[str]()
        for name in wanted:
            for found in (found for exported, found in exports if exported == name):
                provided.update(found.provides, found.reveals)
                revealed.update(found.reveals)
                wanted.extend(extended for extended in found.extends if extended not in wanted)
        return View(self, frozenset(provided), frozenset(revealed))


EVERYTHING = frozenset("*")


class View(Struct, frozen=True):
    """The part of a module that an importer can see."""

    module: Module
    provided: frozenset[str] = EVERYTHING
    revealed: frozenset[str] = EVERYTHING

    def provides(self, name: str) -> bool:
        return "*" in self.provided or name in self.provided

    def reveals(self, name: str) -> bool:
        return "*" in self.revealed or name in self.revealed

    def find_type(self, name: str) -> TypeDefinition | View | Unknown | None:
        return (self.module.types.get(name) or self.module.nested(name)) if self.provides(name) else None

    def find_value(self, name: str) -> Declaration | Unknown | None:
        return self.module.values.get(name) if self.provides(name) else None

    def find_constructor(self, name: str) -> Constructor | Unknown | None:
        if (datatypes := self.module.constructors.get(name)) is None:
            return None
        visible = (datatype for datatype in datatypes if self.reveals(datatype.short_name))
        return _only(found for datatype in visible for found in datatype.constructors if found.name == name)


def _only(candidates: Iterable[T | None]) -> T | Unknown | None:
    found = [candidate for candidate in candidates if candidate is not None]
    if not found:
        return None
    return found[0] if all(_same(found[0], other) for other in found[1:]) else UNKNOWN


def _same(first: object, second: object) -> bool:
    if isinstance(first, View) and isinstance(second, View):
        return first.module is second.module
    if isinstance(first, TypeDefinition) and isinstance(second, TypeDefinition):
        return first.type == second.type
    return first is second
