"""Declarations and their attributes."""

from __future__ import annotations

from functools import lru_cache
from typing import Literal, NamedTuple, cast

from msgspec.structs import replace

from dfyaudit.syntax import tree
from dfyaudit.syntax.build.lists import Items
from dfyaudit.syntax.build.literals import string
from dfyaudit.syntax.errors import ParseError
from dfyaudit.syntax.outline import Include
from dfyaudit.syntax.tree import Attribute, Decl, Expr, Formal, RoutineDecl, Span, TypeDecl, TypeExpr, TypeParameter

_Attributes = Items[Attribute]
_RoutineKind = Literal["method", "constructor", "function", "predicate", "lemma", "iterator"]
_TypeKind = Literal["class", "trait", "datatype", "codatatype", "newtype", "type"]
_Parameters = tuple[tuple[TypeParameter, ...], Items[Formal]]

_OLD_ROUTINE_KEYWORDS = {"colemma": "lemma greatest", "copredicate": "predicate greatest"}


class _Located(NamedTuple):
    text: str
    span: Span


def located(span: Span, *words: str | None) -> _Located:
    return _Located(" ".join(filter(None, words)), span)


def attribute(span: Span, name: str, arguments: Items[Expr]) -> Attribute:
    return Attribute(name, arguments or (), span=span)


def at_attribute(span: Span, name: str, arguments: Items[tree.Argument]) -> Attribute:
    return Attribute(name, tuple(argument.value for argument in arguments or ()), at=True, span=span)


def attributed(span: Span, attributes: tuple[Attribute, ...], decl: Decl) -> Decl:
    return replace(decl, attributes=attributes + decl.attributes, span=span)


def modified(span: Span, modifiers: tuple[str, ...], decl: Decl) -> Decl:
    if isinstance(decl, RoutineDecl):
        decl = replace(decl, signature_span=Span(span.start, decl.signature_span.end))
    words = {"least" if word == "inductive" else word for word in modifiers}
    return replace(decl, modifiers=decl.modifiers | words, span=span)


def terminated(span: Span, decl: Decl) -> Decl:
    return replace(decl, span=span)


# Modules


def include(span: Span, path: str) -> Include:
    # Dafny reads no escapes here, so that a Windows path means what it says.
    return Include(string(span, path).value if path.startswith("@") else path[1:-1], span)


def module(span: Span, attributes: _Attributes, name: _Located, refines: str | None, replaces: str | None) -> Decl:
    return tree.ModuleDecl(
        refines, replaces, name=name.text, name_span=name.span, attributes=attributes or (), span=span
    )


def import_(
    span: Span, opened: str | None, alias: _Located | None, op: str | None, target: _Located, export_sets: Items[str]
) -> Decl:
    if alias and "." in alias.text:
        raise ParseError(f"expected a name without dots before `{op}`", alias.span)
    own_name = target.text.rpartition(".")[2]
    name, name_span = alias or (own_name, Span(target.span.end - len(own_name), target.span.end))
    modifiers = frozenset([opened] if opened else [])
    return tree.ImportDecl(
        target.text, op == ":", export_sets or (), name=name, name_span=name_span, modifiers=modifiers, span=span
    )


def export(span: Span, name: _Located | None, dots: str | None, clauses: Items[tuple[str, list[str]]]) -> Decl:
    lists = [
        tuple(item for keyword, items in clauses or () if keyword == wanted for item in items)
        for wanted in ("provides", "reveals", "extends")
    ]
    text, name_span = name or ("", Span(span.start, span.start + len("export")))
    return tree.ExportDecl(*lists, name=text, name_span=name_span, span=span)


# Types


def type_declaration(
    span: Span, kind: _TypeKind, head: tuple[_Attributes, _Located, Items[str], Items[TypeParameter], Items[TypeExpr]]
) -> TypeDecl:
    attributes, name, _, type_parameters, parents = head
    return TypeDecl(
        kind,
        type_parameters or (),
        parents or (),
        name=name.text,
        name_span=name.span,
        attributes=attributes or (),
        span=span,
    )


def refinement(span: Span, head: TypeDecl) -> TypeDecl:
    return replace(head, refining=True, span=span)


def synonym(span: Span, head: TypeDecl, dots: str | None, base: TypeExpr, witness: Expr | None) -> TypeDecl:
    return replace(head, base=base, witness=witness, refining=bool(dots), span=span)


def subset(
    span: Span, head: TypeDecl, dots: str | None, variable: tree.Binder, constraint: Expr, witness: Expr | None
) -> TypeDecl:
    base, refining = variable.type, bool(dots)
    return replace(
        head, base=base, variable=variable, constraint=constraint, witness=witness, refining=refining, span=span
    )


def datatype(span: Span, head: TypeDecl, dots: str | None, constructors: list[tree.ConstructorDecl]) -> TypeDecl:
    return replace(head, constructors=tuple(constructors), refining=bool(dots), span=span)


def constructor(
    span: Span, ghost: str | None, attributes: _Attributes, name: str, fields: Items[Formal]
) -> tree.ConstructorDecl:
    return tree.ConstructorDecl(name, fields or (), bool(ghost), span=span)


# Members


def field(span: Span, attributes: _Attributes, fields: tuple[tree.Binder, ...]) -> Decl:
    name, start = fields[0].name, fields[0].span.start
    name_span = Span(start, start + len(name))
    return tree.FieldDecl(fields, name=name, name_span=name_span, attributes=attributes or (), span=span)


def const(span: Span, attributes: _Attributes, name: _Located, type_: TypeExpr | None, value: Expr | None) -> Decl:
    return tree.ConstDecl(type_, value, name=name.text, name_span=name.span, attributes=attributes or (), span=span)


def formal(
    span: Span, attributes: _Attributes, modifiers: Items[str], name: str | None, type_: TypeExpr, default: Expr | None
) -> Formal:
    return Formal(name, type_, default, _modifiers(*modifiers or ()), span=span)


def nameless_formal(span: Span, attributes: _Attributes, modifiers: Items[str], type_: TypeExpr) -> Formal:
    return formal(span, attributes, modifiers, None, type_, None)


def named_result(span: Span, attributes: _Attributes, name: str, type_: TypeExpr) -> Formal:
    return Formal(name, type_, span=span)


def nameless_result(span: Span, type_: TypeExpr) -> tuple[Formal]:
    return (Formal(None, type_, span=span),)


def parameters(
    span: Span, type_parameters: Items[TypeParameter], ordinal: str | None, formals: Items[Formal]
) -> _Parameters:
    return type_parameters or (), formals or ()


def refined_parameters(span: Span) -> _Parameters:
    return (), None


def signature(
    span: Span,
    keyword: _Located,
    attributes: _Attributes,
    name: _Located | None,
    inputs: _Parameters,
    results: Items[Formal] = None,
) -> RoutineDecl:
    kind, *modifiers = _OLD_ROUTINE_KEYWORDS.get(keyword.text, keyword.text).split()
    if name is None and kind != "constructor":
        raise ParseError(f"this {kind} needs a name", keyword.span)
    text, name_span = name or ("_ctor", keyword.span)
    return RoutineDecl(
        cast("_RoutineKind", kind),
        *inputs,
        results=results or (),
        signature_span=span,
        clauses=(),
        body=None,
        name=text,
        name_span=name_span,
        modifiers=_modifiers(*modifiers),
        attributes=attributes or (),
        span=span,
    )


def routine(
    span: Span,
    head: RoutineDecl,
    clauses: Items[tree.Clause],
    body: tree.Block | Expr | None,
    by_method: tree.Block | None = None,
) -> RoutineDecl:
    return replace(head, clauses=clauses or (), body=body, by_method=by_method, span=span)


@lru_cache(maxsize=64)
def _modifiers(*words: str) -> frozenset[str]:
    """Shared, because even an empty set is larger than the node that holds it."""
    return frozenset(words)
