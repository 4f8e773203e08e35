"""Values as expressions that Dafny can type. Unlike a message, a program needs a name for each object."""

from __future__ import annotations

from msgspec import structs

from dfyaudit.confirm.contract import Contract, Inexpressible
from dfyaudit.evaluate.anatomy import components
from dfyaudit.evaluate.spelling import spell
from dfyaudit.evaluate.values import Ref, Value, ordered
from dfyaudit.program.types import (
    CHAR,
    Abstract,
    Array,
    Arrow,
    BitVector,
    Collection,
    Constrained,
    Datatype,
    Parameter,
    Product,
    Reference,
    Type,
    base,
)

_MAX_LENGTH = 1_500


class Literals:
    def __init__(self, contract: Contract) -> None:
        self._contract = contract
        self.objects: dict[Ref, str] = {}
        self.unknowns: dict[Type, dict[Value, str]] = {}
        """A type parameter or abstract type has no literals, so each of its values is called by a name."""

    def of(self, value: Value, type: Type) -> str:
        """For a place where the type is known. Raises `Inexpressible`."""
        text = self._written(value, base(type))
        if len(text) > _MAX_LENGTH or "…" in text:
            raise Inexpressible
        return text

    def _written(self, value: Value, shape: Type) -> str:
        if isinstance(value, Ref):
            if value not in self.objects:
                raise Inexpressible
            return self.objects[value]
        parts = [self.of(*part) for part in components(value, shape)]
        match shape:
            case Parameter() | Abstract():
                named = self.unknowns.setdefault(shape, {})
                stem = "".join(filter(str.isalnum, str(shape))).lower()
                return named.setdefault(value, self._contract.unused(f"{stem}_{value}".replace("-", "m")))
            case Collection("seq") if base(shape.element) != CHAR:
                return f"[{', '.join(parts)}]"
            case Collection("map" | "imap" as kind):
                return f"{kind}[{', '.join(map('{} := {}'.format, parts, parts[len(value) :]))}]"
            case Collection("multiset"):
                counts = (min(value[element], _MAX_LENGTH) for element in ordered(value))
                return f"multiset{{{', '.join(p for p, n in zip(parts, counts, strict=True) for _ in range(n))}}}"
            case Collection("set" | "iset" as kind):
                return f"{kind.removeprefix('set')}{{{', '.join(parts)}}}"
            case Product():
                return f"({', '.join(parts)})"
            case Datatype(definition):
                name = f"{definition.short_name}.{value.constructor.name}"
                return f"{name}({', '.join(parts)})" if parts else name
            case Arrow():
                if value.text is None:
                    raise Inexpressible
                return f"({value.text})"
        return spell(value, shape)


def shows_its_type(value: Value, type: Type) -> bool:
    """Whether Dafny infers this type from the literal alone."""
    if isinstance(type, Constrained):
        return type.definition.kind != "newtype" and shows_its_type(value, type.base)
    if isinstance(value, Ref):
        return isinstance(type, Array | Reference) and value.type == structs.replace(type, nullable=False)
    parts = components(value, type)
    match type:
        case BitVector() | Arrow():
            return False
        case Datatype():
            return not type.arguments
        case Collection() if not parts:
            return type.kind == "seq" and type.element == CHAR
    return value is not None and all(shows_its_type(*part) for part in parts)
