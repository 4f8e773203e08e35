"""Patterns, matched against a type."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dfyaudit.program.declarations import Const
from dfyaudit.program.inference import Hole, carrier, is_known
from dfyaudit.program.modules import UNKNOWN
from dfyaudit.program.terms import Bind, Either, Equals, Pattern, Shape, Unresolved
from dfyaudit.program.types import UNDETERMINED, Datatype, Product, Type, field_types
from dfyaudit.syntax import tree

if TYPE_CHECKING:
    from dfyaudit.program.resolver import Resolver

MISFIT = "a pattern that does not fit its value"


def pattern(resolver: Resolver, syntax: tree.Pattern, type: Type, *, case: bool = False) -> Pattern | None:
    """Its variables come into scope even if it does not fit. Only in a `case` can a bare name be a value."""
    match syntax:
        case tree.Binder():
            return _name(resolver, syntax, type) if case and not syntax.type else _variable(resolver, syntax, type)
        case tree.ConstructorPattern():
            return _shape(resolver, syntax, type, case)
        case tree.LiteralPattern():
            value = resolver.term(syntax.value)
            return Equals(value, span=syntax.span) if resolver.inference.agree(value.type, type) else None
        case tree.OrPattern():
            choices = all_of([pattern(resolver, choice, type, case=case) for choice in syntax.choices])
            return None if choices is None else Either(choices, span=syntax.span)


def all_of(patterns: list[Pattern | None]) -> tuple[Pattern, ...] | None:
    return None if None in patterns else tuple(filter(None, patterns))


def _variable(resolver: Resolver, syntax: tree.Binder, type: Type) -> Pattern | None:
    variable = resolver.declare(resolver.binder(syntax))
    return Bind(variable, span=syntax.span) if resolver.flow(type, variable.type) else None


def _name(resolver: Resolver, syntax: tree.Binder, type: Type) -> Pattern | None:
    below, name = carrier(type), syntax.name
    if name == "_":
        return _variable(resolver, syntax, type)
    if below is UNDETERMINED or (isinstance(below, Hole) and below.root().literal is None):
        resolver.doubt(below)
        _variable(resolver, syntax, type)
        return None
    if isinstance(below, Datatype):
        for constructor in below.definition.constructors:
            if constructor.name == name and not constructor.fields:
                return Shape(constructor, (), span=syntax.span)
    elif _may_be_constant(resolver, name):
        value = resolver.term(tree.Name(name, span=syntax.span))
        fits = not isinstance(value, Unresolved) and resolver.inference.agree(value.type, type)
        return Equals(value, span=syntax.span) if fits else None
    return _variable(resolver, syntax, type)


def _may_be_constant(resolver: Resolver, name: str) -> bool:
    owner = resolver.scope.owner
    if name in resolver.names:
        return False
    if owner is not None and name in owner.members:
        return isinstance(member := owner.members[name], Const) and member.static
    found = resolver.scope.module.find_value(name)
    return resolver.scope.module.incomplete if found is None else found is UNKNOWN or isinstance(found, Const)


def _shape(resolver: Resolver, syntax: tree.ConstructorPattern, type: Type, case: bool) -> Pattern | None:
    below, count = carrier(type), len(syntax.arguments)
    if syntax.name is None and isinstance(below, Hole):
        resolver.inference.agree(below, Product(arguments=tuple(Hole() for _ in range(count))))
        below = carrier(below)
    constructor, types = None, None
    if isinstance(below, Datatype):
        constructor = next((found for found in below.definition.constructors if found.name == syntax.name), None)
        if constructor is not None:
            types = field_types(constructor, below)
    elif isinstance(below, Product) and syntax.name is None:
        types = list(below.arguments)
    if types is None or len(types) != count:
        resolver.doubt(below)
        for argument in syntax.arguments:
            pattern(resolver, argument, UNDETERMINED if is_known(below) else Hole(), case=case)
        return None
    parts = zip(syntax.arguments, types, strict=True)
    fields = all_of([pattern(resolver, argument, held, case=case) for argument, held in parts])
    return None if fields is None else Shape(constructor, fields, span=syntax.span)
