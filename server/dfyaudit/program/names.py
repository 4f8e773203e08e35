"""What a name or a dotted name means in an expression, looked up in the order that Dafny uses."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from msgspec import Struct

from dfyaudit.program.declarations import Const, Constructor, Declaration, Field, Routine, TypeDefinition
from dfyaudit.program.inference import Hole, carrier, fresh_hole, is_known, known
from dfyaudit.program.modules import UNKNOWN, Unknown, View
from dfyaudit.program.scopes import applied
from dfyaudit.program.terms import (
    Constant,
    ConstRead,
    Destruct,
    Frame,
    IsConstructor,
    Read,
    Term,
    Unresolved,
    Variable,
)
from dfyaudit.program.types import (
    BOOL,
    INT,
    NAT,
    OBJECT,
    ORDINAL,
    REAL,
    UNDETERMINED,
    Array,
    Arrow,
    BitVector,
    Collection,
    Constrained,
    Datatype,
    Product,
    Type,
    definition_of,
    substitute,
)
from dfyaudit.syntax import tree
from dfyaudit.syntax.tree import Span

if TYPE_CHECKING:
    from dfyaudit.program.resolver import Resolver


class Callee(Struct):
    """A routine that has been named and not yet applied."""

    routine: Routine
    receiver: Term | None
    instantiation: dict[str, Type]


class Maker(Struct):
    """A datatype's constructor, and the type that it makes."""

    constructor: Constructor
    type: Type


class BuiltIn(Struct):
    """`RotateLeft`, `RotateRight`, `requires` or `reads`, waiting for its arguments."""

    name: str
    receiver: Term


Meaning = Term | Callee | Maker | BuiltIn | Type | View

REVEAL = "a reveal lemma"
AUTOCONTRACTS = "what {:autocontracts} adds"
AUTOCONTRACT_MEMBERS = ("Repr", "Valid")


def meaning(resolver: Resolver, syntax: tree.Expr, last: bool = True) -> Meaning:
    """`last` says that no dot follows, which lets a constructor win over a type of the same name."""
    if isinstance(syntax, tree.Name):
        return _unqualified(resolver, syntax, last)
    if not isinstance(syntax, tree.Member):
        return resolver.term(syntax)
    arguments = tuple(map(resolver.type, syntax.type_arguments))
    match left := meaning(resolver, syntax.receiver, last=False):
        case View():
            found = _in_module(resolver, left, syntax.name, arguments, last, syntax.span)
        case Type():
            found = _in_type(resolver, left, syntax.name, arguments, syntax.span)
            found = found or _in_hidden_module(resolver, syntax, arguments, last)
        case _:
            return member(resolver, resolver.value(left, syntax.receiver), syntax.name, syntax.span, arguments)
    return found or resolver.unresolved(syntax.name, syntax.span)


def member(resolver: Resolver, receiver: Term, name: str, span: Span, arguments: tuple[Type, ...] = ()) -> Meaning:
    type = known(receiver.type)
    if not is_known(type):
        if not (isinstance(type, Hole) and type.root().literal is REAL):
            resolver.mentions.unresolved.add(name)
            return resolver.stuck(receiver, span)
        type = REAL
    type = _holder(resolver, type, name)
    if (found := _declared_member(resolver, type, name)) is not None:
        selected = None if found is UNKNOWN else _select(resolver, found, receiver, type, arguments, span)
        return selected or resolver.unresolved(name, span, receiver)
    if (built_in := _built_in_member(resolver, receiver, type, name, span)) is not None:
        return built_in
    if (definition := definition_of(type)) is not None:
        if definition.iterator is not None:
            return resolver.unmodelled("an iterator", span, receiver)
        if name in AUTOCONTRACT_MEMBERS and definition.attribute("autocontracts"):
            return resolver.unmodelled(AUTOCONTRACTS, span, receiver)
    if type is UNDETERMINED and isinstance(receiver, Unresolved):
        resolver.mentions.unresolved.add(name)
        return resolver.unmodelled(receiver.reason, span, receiver)
    return resolver.unresolved(name, span, receiver)


def this(resolver: Resolver, syntax: tree.Node) -> Term:
    return _local(resolver, "this", syntax.span) or resolver.unresolved("this", syntax.span)


def frame(resolver: Resolver, syntax: tree.Expr) -> Frame:
    if isinstance(syntax, tree.Wildcard):
        return Frame(None, span=syntax.span)
    if not isinstance(syntax, tree.FieldFrame):
        objects = resolver.term(syntax)
        if isinstance(syntax, tree.Display) and not syntax.items:
            resolver.flow(OBJECT, objects.type.arguments[0])
        return Frame(objects, span=syntax.span)
    objects = this(resolver, syntax) if syntax.receiver is None else resolver.term(syntax.receiver)
    type = carrier(objects.type)
    type = carrier(type.element) if isinstance(type, Collection) else type
    if isinstance(field := _declared_member(resolver, type, syntax.field), Field):
        resolver.mentions.uses.add(field)
        return Frame(objects, field, span=syntax.span)
    return Frame(resolver.unresolved(syntax.field, syntax.span, objects), span=syntax.span)


def mention(resolver: Resolver, syntax: tree.Expr) -> None:
    """For `reveal` and attributes, which name a member without its receiver or its arguments."""
    target = syntax.callee if isinstance(syntax, tree.Call) and not syntax.arguments else syntax
    if isinstance(target, tree.Member):
        owner = meaning(resolver, target.receiver, last=False)
        if isinstance(owner, Type):
            found = _declared_member(resolver, _holder(resolver, owner, target.name), target.name)
            if isinstance(found, Declaration):
                resolver.mentions.uses.add(found)
                return
    if not isinstance(target, tree.Wildcard):
        meaning(resolver, target)


def _local(resolver: Resolver, name: str, span: Span) -> Term | None:
    found = resolver.names.get(name)
    return resolver.read(found, span) if isinstance(found, Variable) else found


def _unqualified(resolver: Resolver, syntax: tree.Name, last: bool) -> Meaning:
    name, span, owner, module = syntax.name, syntax.span, resolver.scope.owner, resolver.scope.module
    if (local := _local(resolver, name, span)) is not None:
        return local
    arguments = tuple(map(resolver.type, syntax.type_arguments))
    found: Meaning | None
    if owner is not None and owner.hides(name):
        receiver = _local(resolver, "this", span)
        if receiver is not None:
            return member(resolver, receiver, name, span, arguments)
        own = substitute(owner.type, resolver.scope.type_parameters)
        found = _in_type(resolver, own, name, arguments, span)
    elif not last and name in resolver.scope.type_parameters:
        found = resolver.scope.type_parameters[name]
    elif owner is None and name in module.values:
        # The routines and constants of a module are, to each other, members of one class.
        found = _top_level(resolver, module.values[name], arguments, span)
    else:
        constructor = module.find_constructor(name)
        named = (last and constructor) or module.find_type(name) or module.find_value(name) or constructor
        if named is None and name.startswith("reveal_") and (revealed := name.removeprefix("reveal_")):
            meaning(resolver, tree.Name(revealed, span=span))
            return resolver.unmodelled(REVEAL, span)
        found = _top_level(resolver, named, arguments, span)
    return found or resolver.unresolved(name, span)


def _in_module(
    resolver: Resolver, view: View, name: str, arguments: tuple[Type, ...], last: bool, span: Span
) -> Meaning | None:
    found = (last and view.find_constructor(name)) or view.find_type(name) or view.find_value(name)
    return _top_level(resolver, found or view.find_constructor(name), arguments, span)


def _in_hidden_module(
    resolver: Resolver, syntax: tree.Member, arguments: tuple[Type, ...], last: bool
) -> Meaning | None:
    """`M.x`, where the opened module `M` gave its name up to its own type `M`."""
    view = resolver.scope.module.nested(syntax.receiver.name) if isinstance(syntax.receiver, tree.Name) else None
    return _in_module(resolver, view, syntax.name, arguments, last, syntax.span) if isinstance(view, View) else None


def _top_level(
    resolver: Resolver,
    found: Declaration | Constructor | View | Unknown | None,
    arguments: tuple[Type, ...],
    span: Span,
) -> Meaning | None:
    match found:
        case Constructor():
            type = applied(found.datatype, arguments, fresh_hole, resolver.mentions)
            return Maker(found, type) if isinstance(type, Type) else None
        case TypeDefinition() | View():
            return applied(found, arguments, fresh_hole, resolver.mentions)
        case Declaration():
            return _select(resolver, found, None, None, arguments, span)
    return None


def _in_type(resolver: Resolver, type: Type, name: str, arguments: tuple[Type, ...], span: Span) -> Meaning | None:
    type = _holder(resolver, type, name)
    found = _declared_member(resolver, type, name)
    if isinstance(type, Datatype):
        for constructor in type.definition.constructors:
            if constructor.name == name:
                return Maker(constructor, type)
    return _select(resolver, found, None, type, arguments, span) if isinstance(found, Declaration) else None


def _holder(resolver: Resolver, type: Type, name: str) -> Type:
    """A subset type or a newtype has the members of its base too."""
    while isinstance(type, Constrained) and _declared_member(resolver, type, name) is None:
        type = known(type.base)
    return type


def _declared_member(resolver: Resolver, type: Type, name: str) -> Declaration | Unknown | None:
    for above in [type] if definition_of(type) else resolver.inference.supertypes(type):
        if (definition := definition_of(above)) is not None:
            if (found := definition.members.get(name)) is not None:
                return found
            if name in definition.unknown_members:
                return UNKNOWN
    return None


def _select(
    resolver: Resolver,
    found: Declaration,
    receiver: Term | None,
    within: Type | None,
    arguments: tuple[Type, ...],
    span: Span,
) -> Meaning | None:
    resolver.mentions.uses.add(found)
    if found.static:
        receiver = None
    elif receiver is None:
        return None
    instantiation = owner_instantiation(resolver, found, within)
    match found:
        case Routine():
            if arguments and len(arguments) != len(found.type_parameters):
                return None
            given = arguments or [Hole() for _ in found.type_parameters]
            instantiation.update(zip(found.type_parameters, given, strict=True))
            resolver.keep_instantiation(instantiation)
            return Callee(found, receiver, instantiation)
        case Field() if receiver is not None:
            return resolver.keep(Read(receiver, found, type=substitute(found.type, instantiation), span=span))
        case Const():
            return resolver.keep(ConstRead(receiver, found, type=substitute(found.type, instantiation), span=span))
    return None


def owner_instantiation(resolver: Resolver, found: Declaration, within: Type | None) -> dict[str, Type]:
    """The type arguments of a member's owner, which may be a trait above the type that it was selected from."""
    if within is not None and found.owner is not None and found.owner.type_parameters:
        for above in resolver.inference.supertypes(within):
            if definition_of(above) is found.owner:
                return dict(zip(found.owner.type_parameters, above.arguments, strict=True))
    return {}


def field_type(datatype: Datatype, name: str) -> Type | None:
    for constructor in datatype.definition.constructors:
        for field in constructor.fields:
            if field.name == name:
                return datatype.definition.instantiate(field.type, datatype.arguments)
    return None


LENGTH = re.compile(r"Length([0-9]{0,3})")
POSITION = re.compile(r"[0-9]{1,4}")


def _built_in_member(resolver: Resolver, receiver: Term, type: Type, name: str, span: Span) -> Meaning | None:
    def part(op: str, position: int, result: Type) -> Term:
        return resolver.op(op, (receiver, Constant(position, type=INT, span=span)), result, span)

    match type:
        case Datatype():
            if (held := field_type(type, name)) is not None:
                return resolver.keep(Destruct(receiver, name, type=held, span=span))
            for constructor in type.definition.constructors:
                if name == constructor.name + "?":
                    return IsConstructor(receiver, constructor, type=BOOL, span=span)
        case Array() if length := LENGTH.fullmatch(name):
            if bool(length[1]) == (type.dimensions > 1) and int(length[1] or 0) < type.dimensions:
                return part("Length", int(length[1] or 0), INT)
        case Product() if POSITION.fullmatch(name) and int(name) < len(type.arguments):
            return part("component", int(name), type.arguments[int(name)])
        case Collection("map" | "imap") if name in ("Keys", "Values", "Items"):
            key, value = type.arguments
            element = {"Keys": key, "Values": value, "Items": Product(arguments=type.arguments)}[name]
            result = Collection("set" if type.kind == "map" else "iset", arguments=(element,))
            return resolver.op(name, (receiver,), result, span)
        case BitVector() if name in ("RotateLeft", "RotateRight"):
            return BuiltIn(name, receiver)
        case Arrow() if name in ("requires", "reads"):
            return BuiltIn(name, receiver)
    if type is REAL and name == "Floor":
        return resolver.op(name, (receiver,), INT, span)
    if type is ORDINAL and name in ("IsNat", "IsLimit", "IsSucc", "Offset"):
        return resolver.unmodelled("an ordinal", span, receiver, type=NAT if name == "Offset" else BOOL)
    return None
