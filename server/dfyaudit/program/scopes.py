"""Where a piece of text stands, and what the types written there mean."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping

from msgspec import Struct, structs

from dfyaudit.program.declarations import Declaration, TypeDefinition
from dfyaudit.program.inference import is_huge
from dfyaudit.program.modules import Module, Unknown, View
from dfyaudit.program.types import (
    BOOL,
    CHAR,
    INT,
    NAT,
    OBJECT,
    ORDINAL,
    REAL,
    STRING,
    UNDETERMINED,
    Array,
    Arrow,
    BitVector,
    Collection,
    Instantiation,
    Product,
    Reference,
    Type,
    substitute,
)
from dfyaudit.syntax import tree

Omitted = Callable[[int], Type]
"""Supplies the type argument at a position, where none were written."""


class Mentions:
    """What resolution has met."""

    def __init__(self) -> None:
        self.uses: set[Declaration] = set()
        self.unresolved: set[str] = set()

    def include(self, other: Mentions) -> None:
        self.uses |= other.uses
        self.unresolved |= other.unresolved


class Scope(Struct, frozen=True):
    module: Module
    owner: TypeDefinition | None
    type_parameters: Mapping[str, Type]

    def instantiated(self, instantiation: Instantiation) -> Scope:
        parameters = {name: substitute(found, instantiation) for name, found in self.type_parameters.items()}
        return Scope(self.module, self.owner, parameters)

    def type(self, syntax: tree.TypeExpr, omitted: Omitted, mentions: Mentions) -> Type:
        if isinstance(syntax, tree.NamedType):
            found = self.type_or_module(syntax, omitted, mentions)
            if isinstance(found, Type):
                return found
            mentions.unresolved.add(syntax.name)
        elif isinstance(syntax, tree.TupleType):
            return Product(arguments=tuple(self.type(part, omitted, mentions) for part in syntax.components))
        elif isinstance(syntax, tree.ArrowType):
            parts = (*syntax.parameters, syntax.result)
            return Arrow(syntax.arrow, arguments=tuple(self.type(part, omitted, mentions) for part in parts))
        return UNDETERMINED

    def type_or_module(self, syntax: tree.NamedType, omitted: Omitted, mentions: Mentions) -> Type | View | None:
        name = syntax.name
        arguments = tuple(self.type(argument, omitted, mentions) for argument in syntax.arguments)
        if syntax.qualifier is None:
            if (simple := SIMPLE.get(name) or self.type_parameters.get(name)) is not None:
                return None if arguments else simple
            if (built_in := _built_in(name, arguments, omitted)) is not None:
                return built_in
        if (within := self._namespace(syntax.qualifier, name.removesuffix("?"), omitted, mentions)) is None:
            return None
        if (found := within.find_type(name)) is not None or not name.endswith("?"):
            return applied(found, arguments, omitted, mentions)
        certain = applied(within.find_type(name[:-1]), arguments, omitted, mentions)
        return structs.replace(certain, nullable=True) if isinstance(certain, Reference) else None

    def _namespace(
        self, qualifier: tree.NamedType | None, name: str, omitted: Omitted, mentions: Mentions
    ) -> Module | View | None:
        if qualifier is None:
            return self.module
        if qualifier.qualifier is None and isinstance(view := self.module.nested(qualifier.name), View):
            return view if view.find_type(name) else None
        found = self.type_or_module(qualifier, omitted, mentions)
        return found if isinstance(found, View) else None


def applied(
    found: TypeDefinition | View | Unknown | None, arguments: tuple[Type, ...], omitted: Omitted, mentions: Mentions
) -> Type | View | None:
    """A declared type with its arguments; a module stays as it is."""
    if not isinstance(found, TypeDefinition):
        return found if isinstance(found, View) else None
    mentions.uses.add(found.iterator or found)
    filled = _filled(len(found.type_parameters), arguments, omitted)
    type = None if filled is None else found.instantiate(found.type, filled)
    return None if type is None or is_huge(type) else type


def prefix_of(parameters: list[Type]) -> Omitted:
    """In a signature, omitted arguments are the declaration's own first type parameters."""
    return lambda position: parameters[position] if position < len(parameters) else UNDETERMINED


SIMPLE: dict[str, Type] = {
    **{basic.name: basic for basic in (BOOL, INT, NAT, REAL, CHAR, ORDINAL)},
    "string": STRING,
    "object": OBJECT,
    "object?": Reference(None, nullable=True),
}
BIT_VECTOR = re.compile(r"bv(0|[1-9][0-9]{0,3})")
ARRAY = re.compile(r"array([1-9][0-9]{0,2})?(\?)?")


def _built_in(name: str, arguments: tuple[Type, ...], omitted: Omitted) -> Type | None:
    match name:
        case "seq" | "set" | "iset" | "multiset" | "map" | "imap":
            filled = _filled(2 if name.endswith("map") else 1, arguments, omitted)
            return None if filled is None else Collection(name, arguments=filled)
    if array := ARRAY.fullmatch(name):
        filled = _filled(1, arguments, omitted)
        return None if filled is None else Array(int(array[1] or 1), bool(array[2]), arguments=filled)
    return BitVector(int(vector[1])) if (vector := BIT_VECTOR.fullmatch(name)) else None


def _filled(count: int, arguments: tuple[Type, ...], omitted: Omitted) -> tuple[Type, ...] | None:
    if len(arguments) == count:
        return arguments
    return None if arguments else tuple(map(omitted, range(count)))
