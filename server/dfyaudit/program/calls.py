"""Applications: of functions, constructors and function values, with named and default arguments sorted out."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from msgspec import Struct

from dfyaudit.program.declarations import Routine
from dfyaudit.program.inference import Hole, carrier, is_known, plain
from dfyaudit.program.names import BuiltIn, Callee, Maker, Meaning, field_type, meaning, member
from dfyaudit.program.terms import (
    Apply,
    Call,
    Construct,
    Lambda,
    Op,
    Rebuild,
    Term,
    Unresolved,
    Var,
    Variable,
    conjunction,
)
from dfyaudit.program.types import (
    BOOL,
    INT,
    OBJECT,
    UNDETERMINED,
    Arrow,
    Collection,
    Datatype,
    Instantiation,
    Product,
    Type,
    substitute,
)
from dfyaudit.syntax import tree
from dfyaudit.syntax.tree import Span

if TYPE_CHECKING:
    from dfyaudit.program.resolver import Resolver
    from dfyaudit.program.scopes import Scope


def value(resolver: Resolver, syntax: tree.Name | tree.Member) -> Term:
    if type(syntax) is tree.Name and type(variable := resolver.names.get(syntax.name)) is Variable:
        return Var(variable, type=variable.type, span=syntax.span)
    return as_value(resolver, meaning(resolver, syntax), syntax)


def as_value(resolver: Resolver, meant: Meaning, syntax: tree.Expr) -> Term:
    match meant:
        case Term():
            return meant
        case Maker():
            return _construct(resolver, meant, (), syntax.span)
        case Callee() if meant.routine.is_function:
            return _function_value(resolver, meant, syntax.span)
        case BuiltIn("requires" | "reads", receiver) if isinstance(arrow := carrier(receiver.type), Arrow):
            types = arrow.arguments[:-1]
            parameters = tuple(resolver.variable(f"x{position}", type) for position, type in enumerate(types))
            arguments = tuple(resolver.read(parameter, syntax.span) for parameter in parameters)
            body = _apply_built_in(resolver, meant, arguments, syntax.span)
            type = Arrow("~>", arguments=(*types, body.type))
            return resolver.keep(Lambda(parameters, None, body, type=type, span=syntax.span))
    return resolver.unmodelled("a name that is not a value", syntax.span)


def call(resolver: Resolver, syntax: tree.Call) -> Term:
    return apply(resolver, meaning(resolver, syntax.callee), syntax)


def apply(resolver: Resolver, meant: Meaning, syntax: tree.Call) -> Term:
    span = syntax.span
    if isinstance(meant, Maker):
        return _construct(resolver, meant, syntax.arguments, span)
    if isinstance(meant, Callee) and meant.routine.is_function:
        term = call_function(resolver, meant, syntax.arguments, span)
        if syntax.depth is not None:
            return resolver.unmodelled("a prefix predicate", span, term, resolver.term(syntax.depth), type=term.type)
        return resolver.unmodelled("a call at a label", span, term, type=term.type) if syntax.label else term
    if isinstance(meant, Callee):
        return abandon(resolver, f"a call of {meant.routine.short_name} inside an expression", syntax.arguments, span)
    function = meant.receiver if isinstance(meant, BuiltIn) else as_value(resolver, meant, syntax.callee)
    arrow = carrier(function.type)
    if not is_known(arrow):
        return resolver.stuck(function, span, *(resolver.term(argument.value) for argument in syntax.arguments))
    types = arrow.arguments[:-1] if isinstance(arrow, Arrow) else (INT,) if isinstance(meant, BuiltIn) else None
    if types is None or len(types) != len(syntax.arguments) or any(argument.name for argument in syntax.arguments):
        reason = function.reason if isinstance(function, Unresolved) else "a call that does not fit what is called"
        return abandon(resolver, reason, syntax.arguments, span, function)
    arguments = tuple(resolver.checked(given.value, type) for given, type in zip(syntax.arguments, types, strict=True))
    if isinstance(meant, BuiltIn):
        return _apply_built_in(resolver, meant, arguments, span)
    return resolver.keep(Apply(function, arguments, type=arrow.arguments[-1], span=span))


def call_function(resolver: Resolver, callee: Callee, given: Sequence[tree.Argument], span: Span) -> Term:
    function = callee.routine
    type = substitute(function.outs[0].type, callee.instantiation)
    arguments = arguments_of(resolver, callee, given, span)
    if isinstance(arguments, Term):
        return resolver.unmodelled(arguments.reason, span, *arguments.parts, type=type)
    if resolver.in_ensures and (own := resolver.routine) and _is_own_result(own, callee, arguments):
        resolver.mentions.uses.discard(own)
        return resolver.read(own.outs[0], span)
    return resolver.keep(Call(function, callee.receiver, arguments, callee.instantiation, type=type, span=span))


def arguments_of(
    resolver: Resolver, callee: Callee, given: Sequence[tree.Argument], span: Span
) -> tuple[Term, ...] | Unresolved:
    routine = callee.routine
    target = Target(routine.short_name, routine.formals, routine.parameters, routine.scope, callee.instantiation)
    return _bind(resolver, target, callee.receiver, given, span)


def abandon(resolver: Resolver, reason: str, given: Sequence[tree.Argument], span: Span, *parts: Term) -> Unresolved:
    arguments = (resolver.checked(argument.value, UNDETERMINED) for argument in given)
    return Unresolved(reason, (*parts, *arguments), type=UNDETERMINED, span=span)


def rebuild(resolver: Resolver, syntax: tree.DatatypeUpdate) -> Term:
    subject = resolver.term(syntax.receiver)
    datatype = plain(subject.type)
    names = tuple(update.name or "" for update in syntax.updates)
    components = {str(at): type for at, type in enumerate(datatype.arguments) if isinstance(datatype, Product)}
    types = [field_type(datatype, name) if isinstance(datatype, Datatype) else components.get(name) for name in names]
    values = tuple(
        resolver.checked(update.value, type or Hole()) for update, type in zip(syntax.updates, types, strict=True)
    )
    if not is_known(datatype):
        return resolver.stuck(subject, syntax.span, *values)
    if None in types:
        return resolver.unmodelled("an update that is not of a datatype's field", syntax.span, subject, *values)
    if not components:
        return Rebuild(subject, names, values, type=datatype, span=syntax.span)
    subject, given = resolver.repeatable(subject), dict(zip(names, values, strict=True))
    items = (
        given.get(name) or resolver.value(member(resolver, subject, name, syntax.span), syntax) for name in components
    )
    return Op("display", tuple(items), type=datatype, span=syntax.span)


class Target(Struct):
    """What arguments are bound to: the parameters of a routine or the fields of a constructor."""

    name: str
    formals: tuple[tree.Formal, ...]
    parameters: tuple[Variable, ...]
    scope: Scope
    instantiation: Instantiation


def _bind(
    resolver: Resolver, target: Target, receiver: Term | None, given: Sequence[tree.Argument], span: Span
) -> tuple[Term, ...] | Unresolved:
    written = _by_position(target.formals, given)
    if written is None:
        return abandon(resolver, f"arguments that do not fit {target.name}", given, span)
    types = [substitute(parameter.type, target.instantiation) for parameter in target.parameters]
    terms: dict[int, Term] = {}
    # A lambda comes last, since the other arguments often tell the types of its parameters.
    for position in sorted(written, key=lambda position: isinstance(written[position], tree.Lambda)):
        terms[position] = resolver.checked(written[position], types[position])
    defaults = {at: formal.default for at, formal in enumerate(target.formals) if formal.default and at not in terms}
    while defaults:
        waiting = {target.parameters[at].name for at in defaults}
        position = next((at for at in defaults if not _mentions(defaults[at], waiting)), -1)
        if position < 0:
            return Unresolved("default values that depend on each other", type=UNDETERMINED, span=span)
        visible = {target.parameters[at].name: resolver.repeatable(term) for at, term in terms.items()}
        default = defaults.pop(position)
        job = partial(resolver.checked, default, types[position])
        scope = target.scope.instantiated(target.instantiation)
        terms[position] = resolver.borrowed(scope, _with_this(visible, receiver), (default, span), job)
    return tuple(terms[position] for position in range(len(types)))


def _by_position(formals: tuple[tree.Formal, ...], given: Sequence[tree.Argument]) -> dict[int, tree.Expr] | None:
    written: dict[int, tree.Expr] = {}
    for position, argument in enumerate(given):
        if argument.name is not None:
            position = next((at for at, formal in enumerate(formals) if argument.name in (formal.name, str(at))), -1)
        if position in written or not 0 <= position < len(formals):
            return None
        written[position] = argument.value
    if len(written) < len(formals) and any(at not in written and not f.default for at, f in enumerate(formals)):
        return None
    return written


def _mentions(expression: tree.Expr, names: set[str]) -> bool:
    return any(isinstance(node, tree.Name) and node.name in names for node in tree.walk(expression))


def _with_this(visible: dict[str, Term], receiver: Term | None) -> dict[str, Term]:
    return visible if receiver is None else {**visible, "this": receiver}


def _construct(resolver: Resolver, maker: Maker, given: Sequence[tree.Argument], span: Span) -> Term:
    constructor, datatype = maker.constructor, maker.constructor.datatype
    instantiation = dict(zip(datatype.type_parameters, maker.type.arguments, strict=True))
    target = Target(constructor.name, constructor.formals, constructor.fields, datatype.scope, instantiation)
    arguments = _bind(resolver, target, None, given, span)
    if isinstance(arguments, Term):
        return resolver.unmodelled(arguments.reason, span, *arguments.parts, type=maker.type)
    return resolver.keep(Construct(constructor, arguments, type=maker.type, span=span))


def _is_own_result(routine: Routine, callee: Callee, arguments: tuple[Term, ...]) -> bool:
    if callee.routine is not routine:
        return False
    pairs = [*zip(arguments, routine.parameters, strict=True), (callee.receiver, routine.this)]
    return all(own is None or (isinstance(term, Var) and term.variable is own) for term, own in pairs)


def _function_value(resolver: Resolver, callee: Callee, span: Span) -> Term:
    function, instantiation = callee.routine, callee.instantiation
    parameters = tuple(resolver.variable(own.name, substitute(own.type, instantiation)) for own in function.parameters)
    arguments = tuple(resolver.read(parameter, span) for parameter in parameters)
    result = substitute(function.outs[0].type, instantiation)
    body = resolver.keep(Call(function, callee.receiver, arguments, instantiation, type=result, span=span))
    clauses = function.written_clauses
    conditions = [clause.expressions[0] for clause in clauses if clause.keyword == "requires"]
    requires = None
    if conditions:
        visible = _with_this({own.name: term for own, term in zip(parameters, arguments, strict=True)}, callee.receiver)
        requires = resolver.borrowed(
            function.scope.instantiated(instantiation),
            visible,
            (function, span),
            lambda: conjunction([resolver.condition(condition) for condition in conditions]),
        )
    arrow = "~>" if any(clause.keyword == "reads" for clause in clauses) else "-->" if conditions else "->"
    type = Arrow(arrow, arguments=(*(parameter.type for parameter in parameters), result))
    return resolver.keep(Lambda(parameters, requires, body, type=type, span=span))


def _apply_built_in(resolver: Resolver, built_in: BuiltIn, arguments: tuple[Term, ...], span: Span) -> Term:
    if built_in.name == "requires":
        return Apply(built_in.receiver, arguments, precondition=True, type=BOOL, span=span)
    if built_in.name == "reads":
        objects: Type = Collection("set", arguments=(OBJECT,))
        return resolver.unmodelled("the frame of a function value", span, built_in.receiver, *arguments, type=objects)
    return resolver.op(built_in.name, (built_in.receiver, *arguments), carrier(built_in.receiver.type), span)
