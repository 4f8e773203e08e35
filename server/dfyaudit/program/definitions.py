"""Types, fields and constants, resolved on demand."""

# Cached properties stand in for the attributes that `declarations` lists.
# mypy: disable-error-code="override"

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Any, cast

from dfyaudit.program.declarations import Const, Constructor, Declaration, Field, TypeDefinition
from dfyaudit.program.inference import Hole, has_holes
from dfyaudit.program.modules import UNKNOWN, Unknown
from dfyaudit.program.names import AUTOCONTRACT_MEMBERS
from dfyaudit.program.placed import Placed
from dfyaudit.program.resolver import Resolver
from dfyaudit.program.scopes import Scope
from dfyaudit.program.terms import Term, Variable
from dfyaudit.program.types import (
    BOOL,
    REAL,
    UNDETERMINED,
    Abstract,
    Constrained,
    Datatype,
    Parameter,
    Reference,
    Type,
    definition_of,
    lineage,
    parts_of,
)
from dfyaudit.syntax import tree


class Recursive(Placed):
    """A declaration whose type may, in a bad program, be needed to work out that very type."""

    _busy = False

    def guarded(self, compute: Callable[[], Type]) -> Type:
        if self._busy:
            return UNDETERMINED
        self._busy = True
        try:
            return compute()
        finally:
            self._busy = False


class PlacedType(Recursive, TypeDefinition):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.syntax = cast("tree.TypeDecl", self.entry.decl)
        headers = [layer.entry.decl for layer in self.layers]
        self.headers = [header for header in headers if isinstance(header, tree.TypeDecl)]
        self.header = next((header for header in reversed(self.headers) if not header.refining), self.syntax)
        self.kind = self.header.kind
        self.type_parameters = tuple(parameter.name for parameter in self.header.type_parameters)
        self.iterator = None
        self.declared: list[Placed] = []
        """Its own members, in order."""
        self.own_members: dict[str, Declaration | Unknown] = {}

    @cached_property
    def scope(self) -> Scope:
        return Scope(self.place.module, self, {name: Parameter(name) for name in self.type_parameters})

    @cached_property
    def bounds(self) -> dict[str, tuple[Type, ...]]:
        return self.own_bounds(self.header.type_parameters)

    @cached_property
    def type(self) -> Type:
        arguments = tuple(map(Parameter, self.type_parameters))
        if self.kind in ("class", "trait"):
            return Reference(self, arguments=arguments)
        if self.kind in ("datatype", "codatatype"):
            return Datatype(self, arguments=arguments)
        if self.kind == "newtype" or self.header.variable is not None:
            return Constrained(self, arguments=arguments)
        if self.header.base is None:
            return Abstract(self, arguments=arguments)
        return UNDETERMINED if UNDETERMINED in parts_of(self._written_base) else self._written_base

    @cached_property
    def _written_base(self) -> Type:
        return self.guarded(self._find_base)

    def _find_base(self) -> Type:
        binder, constraint = self.header.variable, self.header.constraint
        if self.header.base is not None:
            return self.type_of(self.header.base)
        if binder is None or constraint is None:
            return UNDETERMINED

        def infer(resolver: Resolver) -> Variable:
            variable = resolver.declare(resolver.binder(binder))
            resolver.condition(constraint)
            return variable

        return self.resolver({}).run(infer, self.mentions, lambda _: Variable("", UNDETERMINED)).type

    @cached_property
    def base(self) -> Type:
        def below(definition: PlacedType) -> Iterator[Type]:
            return (part for part in parts_of(definition._written_base) if isinstance(part, Constrained))

        return UNDETERMINED if self._is_cyclic(below) else self._written_base

    @cached_property
    def variable(self) -> Variable | None:
        return Variable(self.header.variable.name, self.base) if self.header.variable else None

    @cached_property
    def constraint(self) -> Term | None:
        if self.header.constraint is None or self.variable is None:
            return None
        return self.term_of(self.header.constraint, BOOL, {self.variable.name: self.variable})

    @cached_property
    def _written_parents(self) -> tuple[Type, ...]:
        return tuple(self.type_of(parent) for header in self.headers for parent in header.parents)

    @cached_property
    def parents(self) -> tuple[Type, ...]:
        if self._is_cyclic(lambda definition: iter(definition._written_parents)):
            return (UNDETERMINED,)
        return self._written_parents

    @cached_property
    def ancestors(self) -> list[PlacedType]:
        above = map(definition_of, lineage(Reference(self))[1:])
        return [definition for definition in above if isinstance(definition, PlacedType)]

    @cached_property
    def descendants(self) -> tuple[TypeDefinition, ...]:
        types = (each for each in self.place.program.declarations.values() if isinstance(each, PlacedType))
        return tuple(sorted((each for each in types if self in each.ancestors), key=lambda each: each.key))

    @cached_property
    def has_unknown_parent(self) -> bool:
        return any(UNDETERMINED in definition.parents for definition in (self, *self.ancestors))

    def _is_cyclic(self, successors: Callable[[PlacedType], Iterator[Type]]) -> bool:
        pending, seen = [self], set()
        while pending:
            for found in map(definition_of, successors(pending.pop())):
                if isinstance(found, PlacedType) and found not in seen:
                    seen.add(found)
                    pending.append(found)
        return self in seen

    @cached_property
    def _all_members(self) -> dict[str, Declaration | Unknown]:
        found: dict[str, Declaration | Unknown] = {}
        # A trait always has more ancestors than those above it, and so comes after them.
        for definition in (*sorted(self.ancestors, key=lambda above: len(above.ancestors)), self):
            found.update(definition.own_members)
        return found

    @cached_property
    def members(self) -> Mapping[str, Declaration]:
        return {name: member for name, member in self._all_members.items() if member is not UNKNOWN}

    @cached_property
    def unknown_members(self) -> frozenset[str]:
        return frozenset(self._all_members.keys() - self.members.keys())

    @cached_property
    def fields(self) -> tuple[Field, ...]:
        return tuple(member for member in self.members.values() if isinstance(member, Field))

    @cached_property
    def constructors(self) -> tuple[Constructor, ...]:
        def field(position: int, formal: tree.Formal) -> Variable:
            return Variable(formal.name or f"#{position}", self.type_of(formal.type), "ghost" in formal.modifiers)

        return tuple(
            Constructor(found.name, self, tuple(field(*pair) for pair in enumerate(found.fields)), found.fields)
            for found in self.header.constructors
        )

    @cached_property
    def _implicit_members(self) -> set[str]:
        constructors = self.header.constructors
        names = {field.name for found in constructors for field in found.fields if field.name}
        names.update(found.name + "?" for found in constructors)
        return names.union(AUTOCONTRACT_MEMBERS) if self.attribute("autocontracts") else names

    def hides(self, name: str) -> bool:
        if name in self._all_members or name in self._implicit_members or self.has_unknown_parent:
            return True
        if self.kind != "newtype" or not self.declared or self._busy:
            return False
        below = definition_of(self.base)
        return below.hides(name) if below else (self.base, name) == (REAL, "Floor")

    def resolve_rest(self) -> None:
        _ = self.bounds, self.parents, self.base, self.constraint
        self.mentions.uses.update(self.fields)
        if self.header.witness is not None and not isinstance(self.header.witness, tree.Wildcard):
            self.term_of(self.header.witness, self.base, {})
        for constructor in self.constructors:
            for formal, field in zip(constructor.formals, constructor.fields, strict=True):
                if formal.default is not None:
                    self.term_of(formal.default, field.type, {other.name: other for other in constructor.fields})


class PlacedField(Placed, Field):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.ghost = "ghost" in self.entry.decl.modifiers
        self.mutable = isinstance(self.entry.decl, tree.FieldDecl)

    @cached_property
    def type(self) -> Type:
        match self.entry.decl:
            case tree.FieldDecl(fields):
                written = next(field.type for field in fields if field.name == self.short_name)
            case declaration:
                written = cast("tree.ConstDecl", declaration).type
        return UNDETERMINED if written is None else self.type_of(written)

    def resolve_rest(self) -> None:
        _ = self.type


class PlacedConst(Recursive, Const):
    @cached_property
    def _written(self) -> tuple[tree.TypeExpr | None, tree.Expr | None]:
        layers = [layer.entry.decl for layer in self.layers if isinstance(layer.entry.decl, tree.ConstDecl)]
        types, values = (layer.type for layer in layers), (layer.value for layer in layers)
        return next(filter(None, types), None), next(filter(None, values), None)

    @cached_property
    def type(self) -> Type:
        written, value = self._written
        if value is None:
            return UNDETERMINED if written is None else self.type_of(written)

        def infer(resolver: Resolver) -> Variable:
            variable = resolver.variable("", Hole() if written is None else resolver.type(written))
            if written is None or has_holes(variable.type):
                resolver.checked(value, variable.type)
            return variable

        failed = Variable("", UNDETERMINED)
        return self.guarded(lambda: self.resolver(self.visible).run(infer, self.mentions, lambda _: failed).type)

    @cached_property
    def value(self) -> Term | None:
        return self.term_of(value, self.type, self.visible) if (value := self._written[1]) else None

    def resolve_rest(self) -> None:
        _ = self.type, self.value
