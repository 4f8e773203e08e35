"""Resolved types. They compare by structure, and `str` spells them in Dafny. Synonyms are already expanded."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Literal

from msgspec import Struct, structs

from dfyaudit.program.memory import until_next_link

if TYPE_CHECKING:
    from dfyaudit.program.declarations import Constructor, Declaration, Field, TypeDefinition


class Type(Struct, frozen=True, kw_only=True):
    arguments: tuple[Type, ...] = ()

    def spelled(self, name: str) -> str:
        return f"{name}<{', '.join(map(str, self.arguments))}>" if self.arguments else name


class Basic(Type, frozen=True):
    name: Literal["bool", "int", "nat", "real", "char", "ORDINAL"]

    def __str__(self) -> str:
        return self.name


class BitVector(Type, frozen=True):
    width: int

    def __str__(self) -> str:
        return f"bv{self.width}"


class Collection(Type, frozen=True):
    """One argument; for a map, two: the key and the value."""

    kind: Literal["seq", "set", "iset", "multiset", "map", "imap"]

    @property
    def element(self) -> Type:
        return self.arguments[0]

    def __str__(self) -> str:
        return "string" if self == STRING else self.spelled(self.kind)


class Product(Type, frozen=True):
    """A tuple type, whose components are its arguments."""

    def __str__(self) -> str:
        return f"({', '.join(map(str, self.arguments))})"


class Arrow(Type, frozen=True):
    """The arguments are the parameters' types and then the result's."""

    arrow: str = "->"

    def __str__(self) -> str:
        return f"({', '.join(map(str, self.arguments[:-1]))}) {self.arrow} {self.arguments[-1]}"


class Array(Type, frozen=True):
    dimensions: int = 1
    nullable: bool = False

    @property
    def element(self) -> Type:
        return self.arguments[0]

    def __str__(self) -> str:
        return self.spelled(f"array{self.dimensions if self.dimensions > 1 else ''}{'?' * self.nullable}")


class Reference(Type, frozen=True):
    """A class, a trait or an iterator; without a definition, `object`."""

    definition: TypeDefinition | None
    nullable: bool = False

    def __str__(self) -> str:
        return self.spelled((self.definition.short_name if self.definition else "object") + "?" * self.nullable)


class Declared(Type, frozen=True):
    definition: TypeDefinition

    def __str__(self) -> str:
        return self.spelled(self.definition.short_name)


class Datatype(Declared, frozen=True):
    """Inductive or coinductive."""


class Constrained(Declared, frozen=True):
    """A subset type or a newtype."""

    @property
    def base(self) -> Type:
        return self.definition.instantiate(self.definition.base, self.arguments)


class Abstract(Declared, frozen=True):
    """A type declared without a definition."""


class Parameter(Type, frozen=True):
    name: str

    def __str__(self) -> str:
        return self.name


class Undetermined(Type, frozen=True):
    """Inference gave no answer."""

    def __str__(self) -> str:
        return "?"


BOOL, INT, NAT, REAL, CHAR = Basic("bool"), Basic("int"), Basic("nat"), Basic("real"), Basic("char")
ORDINAL = Basic("ORDINAL")
OBJECT = Reference(None)
STRING = Collection("seq", arguments=(CHAR,))
UNDETERMINED = Undetermined()

Instantiation = Mapping[str, Type]


def base(type: Type) -> Type:
    """The type whose values and operators this one has: `nat`, subset types and newtypes are seen through."""
    while isinstance(type, Constrained):
        type = type.base
    return INT if type == NAT else type


def substitute(type: Type, instantiation: Instantiation) -> Type:
    if isinstance(type, Parameter):
        return instantiation.get(type.name, type)
    if not type.arguments or not instantiation:
        return type
    return structs.replace(type, arguments=tuple(substitute(argument, instantiation) for argument in type.arguments))


def is_open(type: Type) -> bool:
    """Whether part of it stands for a type that is not known here."""
    return isinstance(shape := base(type), Parameter | Abstract | Undetermined) or any(map(is_open, shape.arguments))


def clash(one: Type, other: Type) -> bool:
    """Whether two types surely differ, whatever their open parts stand for and whatever their constraints allow."""
    one, other = base(one), base(other)
    if any(isinstance(shape, Parameter | Abstract | Undetermined) for shape in (one, other)):
        return False
    if isinstance(one, Array | Reference) and isinstance(other, Array | Reference):
        # Inference may have taken a class where the program means a trait above it.
        if _head(one) != _head(other):
            return False
    elif _head(one) != _head(other) or len(one.arguments) != len(other.arguments):
        return True
    return any(map(clash, one.arguments, other.arguments))


def _head(type: Type) -> Type:
    if isinstance(type, Array | Reference):
        return structs.replace(type, arguments=(), nullable=False)
    return Arrow() if isinstance(type, Arrow) else structs.replace(type, arguments=())


def arguments_as(actual: Type, wanted: Array | Reference) -> tuple[Type, ...] | None:
    """The type arguments of an object's type, seen as the wanted class, trait or array. None if it is not one."""
    if isinstance(wanted, Array):
        return actual.arguments if isinstance(actual, Array) and actual.dimensions == wanted.dimensions else None
    if wanted.definition is None:
        return ()
    if definition_of(actual) is wanted.definition:
        return actual.arguments
    return next((above.arguments for above in lineage(actual) if definition_of(above) is wanted.definition), None)


def may_be_a(actual: Type, wanted: Array | Reference) -> bool:
    """Whether an object of the actual type may be one of the wanted type."""
    arguments = arguments_as(actual, wanted)
    return arguments is not None and (arguments == wanted.arguments or not any(map(clash, arguments, wanted.arguments)))


def parts_of(type: Type) -> Iterator[Type]:
    """It, and its arguments at any depth."""
    yield type
    for argument in type.arguments:
        yield from parts_of(argument)


def definition_of(type: Type) -> TypeDefinition | None:
    return type.definition if isinstance(type, Reference | Declared) else None


def lineage(type: Type) -> list[Type]:
    """The type, and then the traits above it, nearest first, each with its arguments."""
    found, seen = [type], {definition_of(type), None}
    for below in found:
        if (definition := definition_of(below)) is not None:
            for parent in definition.parents:
                if definition_of(parent) not in seen:
                    seen.add(definition_of(parent))
                    found.append(definition.instantiate(parent, below.arguments))
    return found


def fields_of(type: Type) -> tuple[Field, ...]:
    return type.definition.fields if isinstance(type, Reference) and type.definition else ()


@until_next_link(1_024)
def seen_from(holder: Type, member: Declaration, type: Type) -> Type:
    """A type written in a member of a class or of one of its traits, with the holder's type arguments put in."""
    return substitute(type, owner_arguments(holder, member))


def owner_arguments(holder: Type, member: Declaration) -> dict[str, Type]:
    """What the type parameters of a member's class or trait stand for in the holder."""
    owner = next((above for above in lineage(holder) if definition_of(above) is member.owner), None)
    return dict(zip(member.owner.type_parameters, owner.arguments, strict=False)) if member.owner and owner else {}


def field_types(constructor: Constructor, type: Datatype) -> list[Type]:
    return [type.definition.instantiate(field.type, type.arguments) for field in constructor.fields]


def types_within(type: Type) -> Iterator[Type]:
    """The type, and those of its arguments, its base and its constructors' fields, at any depth."""
    found, opened = [type], set()
    for part in found:
        yield part
        found += part.arguments
        if isinstance(part, Constrained):
            found.append(part.base)
        elif isinstance(part, Datatype) and part.definition not in opened:
            opened.add(part.definition)
            found += (field for constructor in part.definition.constructors for field in field_types(constructor, part))
