"""The SMT sort of each Dafny type.

Characters, references and values of which nothing is known are integers. Collections and functions have uninterpreted
sorts, whose members are called handles; a handle is meant to be the value itself, so `=` on handles is Dafny's `==`.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import TypeGuard

from dfyaudit.program.types import (
    BOOL,
    REAL,
    Array,
    Arrow,
    BitVector,
    Collection,
    Constrained,
    Datatype,
    Product,
    Reference,
    Type,
    base,
    field_types,
)
from dfyaudit.solve.answers import GiveUp, Unencodable
from dfyaudit.solve.script import Script

_DEEPEST = 12
_WIDEST = 128
_MOST_PARTS = 400
_MOST_PATHS = 1_000_000


class Sorts:
    """Declares sorts as they are needed. A context remembers datatypes by name, so each query brings a new prefix."""

    def __init__(self, script: Script, prefix: str) -> None:
        self.script, self.prefix = script, prefix
        self._by_type: dict[Type, str] = {}
        self._by_shape: dict[Hashable, str] = {}
        self._variants: dict[Type, list[tuple[Type, ...]]] = {}
        self._inside: dict[Type, list[Type]] = {}
        self._paths: dict[str, int] = {}
        """The ways down from a datatype to its parts. Z3 walks every one of them when the datatype is declared."""

    def __call__(self, type: Type) -> str:
        if (sort := self._by_type.get(type)) is None:
            datatypes: dict[str, str] = {}
            sort = self._by_type[type] = self._declare(base(type), datatypes)
            if datatypes:
                names = " ".join(f"({name} 0)" for name in datatypes)
                self.script.commands.append(f"(declare-datatypes ({names}) ({' '.join(datatypes.values())}))")
        return sort

    def variants(self, type: Type) -> list[tuple[Type, ...]]:
        """The types of the fields of each constructor. A tuple has one constructor."""
        if (found := self._variants.get(type)) is None:
            match base(type):
                case Product(arguments=arguments):
                    found = [arguments]
                case Datatype(definition) as datatype if definition.kind == "datatype":
                    found = [tuple(field_types(constructor, datatype)) for constructor in definition.constructors]
                case _:
                    raise Unencodable
            self._variants[type] = found
        return found

    def inside(self, type: Type) -> list[Type]:
        """The types of all that a value of this type can hold at any depth, short of following a reference."""
        if (found := self._inside.get(type)) is None:
            found = list(self._parts(type))
            for part in found:
                found.extend(inner for inner in dict.fromkeys(self._parts(part)) if inner not in found)
                if len(found) > _MOST_PARTS or _depth(part) > _DEEPEST:
                    raise GiveUp("a type that nests without end")
            self._inside[type] = found
        return found

    def recursive(self, type: Type) -> bool:
        return base(type) in self.inside(type)

    def holds(self, type: Type, *kinds: type[Type]) -> bool:
        """Whether the type is of one of these kinds, or has such a part."""
        return isinstance(type, kinds) or any(isinstance(part, kinds) for part in self.inside(type))

    def _parts(self, type: Type) -> Iterator[Type]:
        if isinstance(type, Constrained):
            yield type.base
        elif is_data(type):
            yield from (field for fields in self.variants(type) for field in fields)
        elif isinstance(type, Collection):
            yield from type.arguments

    def _declare(self, type: Type, datatypes: dict[str, str]) -> str:
        if type in (BOOL, REAL):
            return "Bool" if type == BOOL else "Real"
        if not (is_data(type) or isinstance(type, Collection | Arrow) or is_bits(type)):
            return "Int"
        if (name := self._by_shape.get(shape := erased(type))) is not None:
            return name
        if _depth(type) > _DEEPEST:
            raise GiveUp("a type that nests without end")
        name = self._by_shape[shape] = f"{self.prefix}{len(self._by_shape)}"
        if isinstance(type, BitVector):
            self.script.commands.append(f"(define-sort {name} () (_ BitVec {type.width}))")
        elif not is_data(type):
            self.script.commands.append(f"(declare-sort {name} 0)")
        else:
            constructors, paths = [], 1
            for variant, fields in enumerate(self.variants(type)):
                sorts = [self._declare(base(field), datatypes) for field in fields]
                paths += sum(self._paths.get(sort, 1) for sort in sorts)
                selectors = (f"({name}c{variant}f{position} {sort})" for position, sort in enumerate(sorts))
                constructors.append(f"({name}c{variant} {' '.join(selectors)})")
            if paths > _MOST_PATHS:
                raise GiveUp("a type that is too large")
            datatypes[name], self._paths[name] = f"({' '.join(constructors)})", paths
        return name


def is_data(type: Type) -> bool:
    """A tuple or an inductive datatype. Z3's datatypes have no infinite values, so a codatatype is not one."""
    return isinstance(type, Product) or (isinstance(type, Datatype) and type.definition.kind == "datatype")


def is_bits(type: Type) -> TypeGuard[BitVector]:
    """Z3 has no empty bit-vectors, and heeds no limit while it expands very wide ones."""
    return isinstance(type, BitVector) and 0 < type.width <= _WIDEST


def is_reference(type: Type) -> bool:
    return isinstance(base(type), Array | Reference)


def erased(type: Type) -> Hashable:
    """Equal for types that share a sort."""
    type = base(type)
    arguments = tuple(map(erased, type.arguments))
    match type:
        case Collection(kind):
            return kind, arguments
        case Datatype(definition) if is_data(type):
            return definition, arguments
        case Product() | Arrow():
            return type.__class__, arguments
        case BitVector() if is_bits(type):
            return type
    return type if type in (BOOL, REAL) else "Int"


def _depth(type: Type) -> int:
    return 1 + max(map(_depth, type.arguments), default=0)
