"""What every kind of declaration has in common, once it has its place in a program."""

# Cached properties stand in for the attributes that `declarations` lists.
# mypy: disable-error-code="override"

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import Struct

from dfyaudit.program.declarations import Declaration, Source
from dfyaudit.program.modules import Module
from dfyaudit.program.resolver import TOO_DEEP, Names, Resolver
from dfyaudit.program.scopes import Mentions, Omitted, Scope, prefix_of
from dfyaudit.program.terms import Term, Unresolved, Variable
from dfyaudit.program.types import UNDETERMINED, Type
from dfyaudit.syntax import tree
from dfyaudit.syntax.outline import Entry

if TYPE_CHECKING:
    from dfyaudit.program.definitions import PlacedType
    from dfyaudit.program.linking import Program


class Place(Struct, frozen=True):
    program: Program
    module: Module
    owner: PlacedType | None


class Placed(Declaration):
    owner: PlacedType | None
    layers: tuple[Placed, ...]

    def __init__(
        self, place: Place, name: str, source: Source, entry: Entry, refines: Placed | None, copied: bool
    ) -> None:
        self.place, self.owner = place, place.owner
        prefix = (place.owner or place.module).name
        self.short_name = name
        self.key = self.name = f"{prefix}.{name}" if prefix else name
        self.source, self.entry, self.refines, self.copied = source, entry, refines, copied
        self.layers = (self,) if refines is None else refines.layers if copied else (*refines.layers, self)
        self.static = place.owner is None or "static" in entry.decl.modifiers
        self.in_abstract_module = place.module.abstract

    @cached_property
    def enclosing_attributes(self) -> tuple[tree.Attribute, ...]:
        layers = self.owner.layers if self.owner else ()
        return (*self.place.module.attributes, *(found for layer in layers for found in layer.entry.decl.attributes))

    @cached_property
    def scope(self) -> Scope:
        return self.owner.scope if self.owner else Scope(self.place.module, None, {})

    @cached_property
    def this(self) -> Variable | None:
        return None if self.static or self.owner is None else Variable("this", self.owner.type)

    @cached_property
    def fingerprint(self) -> bytes:
        return self.place.program.fingerprints.of(self)

    @cached_property
    def uses(self) -> tuple[Declaration, ...]:
        return tuple(sorted(self._all_mentions.uses, key=lambda used: used.key))

    @cached_property
    def unresolved(self) -> tuple[str, ...]:
        return tuple(sorted(self._all_mentions.unresolved))

    @cached_property
    def mentions(self) -> Mentions:
        """Grows as the parts are resolved."""
        return Mentions()

    @cached_property
    def _all_mentions(self) -> Mentions:
        self.resolve_rest()
        if attributes := [found for layer in self.layers for found in layer.entry.decl.attributes]:
            self.scan(lambda resolver: resolver.attributes(attributes), self.visible)
        if self.owner is not None:
            self.mentions.uses.add(self.owner)
        if missing := self.place.module.missing_base:
            self.mentions.unresolved.add(missing)
        return self.mentions

    @abstractmethod
    def resolve_rest(self) -> None:
        """Resolve every part, so that `mentions` is complete."""

    @property
    def visible(self) -> Names:
        return {"this": self.this} if self.this else {}

    def resolver(self, visible: Names) -> Resolver:
        resolver = Resolver(self.scope, visible)
        resolver.inference.bounds = self.bounds
        return resolver

    @property
    def bounds(self) -> dict[str, tuple[Type, ...]]:
        """The traits that the type parameters in scope extend."""
        return self.owner.bounds if self.owner else {}

    def own_bounds(self, parameters: Iterable[tree.TypeParameter]) -> dict[str, tuple[Type, ...]]:
        spelled = self.scope.type_parameters
        return {
            str(spelled[found.name]): tuple(map(self.type_of, found.bounds)) for found in parameters if found.bounds
        }

    def type_of(self, syntax: tree.TypeExpr, omitted: Omitted | None = None) -> Type:
        try:
            return self.scope.type(syntax, omitted or prefix_of([*self.scope.type_parameters.values()]), self.mentions)
        except RecursionError:
            self.mentions.unresolved.add(TOO_DEEP)
            return UNDETERMINED

    def term_of(self, syntax: tree.Expr, expected: Type, visible: Names) -> Term:
        return self.resolver(visible).run(lambda resolver: resolver.checked(syntax, expected), self.mentions, unknown)

    def scan(self, job: Callable[[Resolver], object], visible: Names) -> None:
        """Resolve something only for what it mentions."""
        self.resolver(visible).run(job, self.mentions, unknown)


def unknown(reason: str, type: Type = UNDETERMINED) -> Term:
    return Unresolved(reason, type=type)
