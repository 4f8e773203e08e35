"""The declarations that a name could mean where it is written, worked out without resolving it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from dfyaudit.program.declarations import Routine
from dfyaudit.program.definitions import PlacedType
from dfyaudit.program.modules import Module, View
from dfyaudit.syntax.tree import NamedType

if TYPE_CHECKING:
    from dfyaudit.program.placed import Placed

# Past this, telling which modules are in reach would take more than linear time.
_MOST_MODULES_IN_REACH = 64


class Lost(NamedTuple):
    """A declaration that could not be read."""

    name: str
    module: Module
    owner: PlacedType | None


class Mention(NamedTuple):
    name: str
    reach: frozenset[Module] | None
    """The modules whose declarations it could mean; None for all."""
    members: bool
    """Whether it could mean a member of a type."""


class Bearers:
    def __init__(self, declarations: Iterable[Placed], lost: Iterable[Lost]) -> None:
        self._by_name: dict[str, dict[Module, list[tuple[Placed | Lost, bool]]]] = {}
        for declaration in declarations:
            module = declaration.place.module
            self._enter(declaration.short_name, module, declaration, member=declaration.owner is not None)
            for name, member in _other_names(declaration):
                self._enter(name, module, declaration, member=member)
        for each in lost:
            self._enter(each.name, each.module, each, member=each.owner is not None)
        self.names = frozenset(self._by_name)
        self._reaches: dict[Module, frozenset[Module] | None] = {}
        self._found: dict[Mention, list[Placed | Lost]] = {}

    def of(self, mention: Mention) -> list[Placed | Lost]:
        if (found := self._found.get(mention)) is None:
            by_module = self._by_name[mention.name]
            modules = by_module if mention.reach is None else by_module.keys() & mention.reach
            found = self._found[mention] = [
                bearer for module in modules for bearer, member in by_module[module] if mention.members or not member
            ]
        return found

    def reach(self, module: Module) -> frozenset[Module] | None:
        """It, and all that it contains, imports or refines, at any remove."""
        if module not in self._reaches:
            self._reaches[module] = _reach(module)
        return self._reaches[module]

    def _enter(self, name: str, module: Module, bearer: Placed | Lost, *, member: bool) -> None:
        self._by_name.setdefault(name, {}).setdefault(module, []).append((bearer, member))


def extending(name: str) -> str:
    """A name for the types that extend the type of this name, or are synonyms of it."""
    return f"extends {name}"


def _other_names(declaration: Placed) -> Iterable[tuple[str, bool]]:
    """Each with whether it is a member's."""
    if isinstance(declaration, Routine):
        return [(declaration.short_name + "?", False)] if declaration.kind == "iterator" else ()
    if not isinstance(declaration, PlacedType):
        return ()
    names = {(declaration.short_name + "?", False)}
    header = declaration.header
    above = [parent for layer in declaration.headers for parent in layer.parents]
    above += [header.base] if header.kind == "type" and header.base and not header.variable else []
    names |= {(extending(each.name), False) for each in above if isinstance(each, NamedType)}
    for constructor in header.constructors:
        names |= {(constructor.name, False), (constructor.name + "?", True)}
        names |= {(field.name, True) for field in constructor.fields if field.name}
    return names


def _reach(start: Module) -> frozenset[Module] | None:
    found = [start]
    for module in found:
        if module.missing_base or len(module.submodules) + len(module.imports) > _MOST_MODULES_IN_REACH:
            return None
        views = [module.nested(name) for name in module.module_names()]
        near = [view.module for view in views if isinstance(view, View)]
        found += [other for other in dict.fromkeys(module.lineage() + near) if other not in found]
        if len(near) < len(views) or len(found) > _MOST_MODULES_IN_REACH:
            return None
    return frozenset(found)
