"""Statements that give variables their values: `var`, `:=`, `:|`, `:-`, calls and `new`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec import Struct, structs

from dfyaudit.program.binders import such_that
from dfyaudit.program.calls import abandon, apply, arguments_of, call_function
from dfyaudit.program.declarations import Routine
from dfyaudit.program.inference import Hole, carrier, fresh_hole, is_known
from dfyaudit.program.names import REVEAL, Callee, meaning, member, owner_instantiation
from dfyaudit.program.operators import integer
from dfyaudit.program.patterns import MISFIT, pattern
from dfyaudit.program.scopes import Mentions
from dfyaudit.program.statements import (
    Arm,
    Assign,
    Block,
    Branch,
    Check,
    Choose,
    Destructure,
    Havoc,
    Invoke,
    NewArray,
    NewObject,
    Return,
    Statement,
    Unmodelled,
)
from dfyaudit.program.terms import ILL_TYPED, Constant, Op, Read, Term, Unresolved, Var, Variable
from dfyaudit.program.types import (
    BOOL,
    INT,
    NAT,
    UNDETERMINED,
    Array,
    Arrow,
    Reference,
    Type,
    definition_of,
    substitute,
)
from dfyaudit.syntax import tree
from dfyaudit.syntax.tree import Span

if TYPE_CHECKING:
    from dfyaudit.program.resolver import Resolver

PREFIX_LEMMA = "a prefix lemma"


class Results(Struct):
    """What a right-hand side gives: its values, or the outs of the one method that it calls."""

    types: list[Type]
    values: tuple[Term, ...] = ()
    callee: Callee | None = None
    obstacle: Term | None = None
    """Something unresolved that may be a method, and so may do anything."""


def declaration(resolver: Resolver, syntax: tree.VarStmt) -> list[Statement]:
    binders = [found for found in syntax.patterns if isinstance(found, tree.Binder)]
    span = syntax.span
    if len(binders) < len(syntax.patterns):
        values = [resolver.term(value) for value in syntax.values]
        simple = syntax.op == ":=" and len(values) == len(syntax.patterns) == 1
        matched = [pattern(resolver, part, values[0].type if simple else UNDETERMINED) for part in syntax.patterns]
        if simple and matched[0]:
            return [Destructure(matched[0], values[0], span=span)]
        return [Unmodelled(MISFIT, span=span)]
    if syntax.op == ":|":
        variables, condition = such_that(resolver, binders, syntax.values[0], syntax.ghost)
        return [Choose(variables, condition, syntax.keyword == "assume", span=span)]
    variables = tuple(resolver.binder(binder, syntax.ghost) for binder in binders)
    targets = [resolver.read(variable, binder.span) for variable, binder in zip(variables, binders, strict=True)]
    if syntax.op is None:
        havocs = tuple(resolver.keep(Havoc(False, type=target.type, span=span)) for target in targets)
        statements: list[Statement] = [Assign(tuple(targets), havocs, span=span)]
    else:
        statements = _update(resolver, targets, syntax)
    for variable in variables:
        resolver.declare(variable)
    return statements


def assignment(resolver: Resolver, syntax: tree.Assignment) -> list[Statement]:
    targets = [_target(resolver, target) for target in syntax.targets]
    if syntax.op != ":|":
        return _update(resolver, targets, syntax)
    variables = tuple(target.variable for target in targets if isinstance(target, Var))
    condition = resolver.condition(syntax.values[0])
    if len(variables) < len(targets):
        return [Unmodelled("a choice that assigns to the heap", span=syntax.span)]
    return [Choose(variables, condition, syntax.keyword == "assume", span=syntax.span)]


def call_statement(resolver: Resolver, syntax: tree.CallStmt) -> list[Statement]:
    results = _results(resolver, [syntax.call], [])
    if isinstance(results.obstacle, Unresolved) and results.obstacle.reason in (REVEAL, PREFIX_LEMMA):
        return []
    return [_store(resolver, [], results, syntax.span)]


def assign(resolver: Resolver, targets: Sequence[Term], values: Sequence[tree.Expr], span: Span) -> Statement:
    return _store(resolver, targets, _results(resolver, values, targets), span)


def _target(resolver: Resolver, syntax: tree.Expr) -> Term:
    if isinstance(syntax, tree.Name) and syntax.name == "_":
        return resolver.read(resolver.variable("_", Hole()), syntax.span)
    return resolver.term(syntax)


def _update(resolver: Resolver, targets: list[Term], syntax: tree.VarStmt | tree.Assignment) -> list[Statement]:
    if syntax.op == ":=":
        return [assign(resolver, targets, syntax.values, syntax.span)]
    span, results = syntax.span, _results(resolver, syntax.values, [])
    if results.obstacle is not None or not results.types:
        return [_store(resolver, targets, results, span)]
    outcome = resolver.variable("outcome#", results.types[0])
    extracts = len(targets) == len(results.types)
    statements: list[Statement] = []
    extracted = _held(resolver, targets[0], statements) if extracts else None
    statements.append(_store(resolver, [resolver.read(outcome, span), *targets[extracts:]], results, span))
    failed = resolver.read(resolver.variable("failed#", BOOL), span)
    statements.append(_ask(resolver, failed, outcome, "IsFailure"))
    if syntax.keyword is not None:
        statements.append(Check(syntax.keyword, Op("!", (failed,), type=BOOL, span=span), span=span))
    elif resolver.routine and resolver.routine.outs:
        first_out = resolver.read(resolver.routine.outs[0], span)
        leave = (_ask(resolver, first_out, outcome, "PropagateFailure"), Return(span=span))
        arm = Arm((), failed, Block(leave, span=span), span=span)
        statements.append(Branch((arm,), Block((), span=span), span=span))
    else:
        statements.append(Unmodelled("a failure that cannot be returned", span=span))
    if extracted:
        statements.append(_ask(resolver, extracted, outcome, "Extract"))
    return statements


def _held(resolver: Resolver, target: Term, statements: list[Statement]) -> Term:
    """The field or cell that the target means now, whatever is assigned between here and its own turn."""

    def hold(part: Term) -> Term:
        held = resolver.read(resolver.variable("target#", part.type), part.span)
        statements.append(Assign((held,), (part,), span=target.span))
        return held

    match target:
        case Read(receiver):
            return resolver.keep(structs.replace(target, receiver=hold(receiver)))
        case Op("index", operands):
            return resolver.keep(structs.replace(target, operands=tuple(map(hold, operands))))
    return target


def _ask(resolver: Resolver, target: Term, outcome: Variable, name: str) -> Statement:
    """`target := outcome.name()`, whether that is a function or a method."""
    span = target.span
    found = member(resolver, resolver.read(outcome, span), name, span)
    if not isinstance(found, Callee):
        results = Results([], obstacle=found if isinstance(found, Term) else resolver.ill_typed(span))
    elif found.routine.is_function:
        value = call_function(resolver, found, (), span)
        results = Results([value.type], (value,))
    else:
        results = _invocation(resolver, found, (), span)
    return _store(resolver, [target], results, span)


def _results(resolver: Resolver, values: Sequence[tree.Expr], targets: Sequence[Term]) -> Results:
    terms, obstacle = [], None
    for position, syntax in enumerate(values):
        expected = targets[position].type if position < len(targets) else None
        if isinstance(syntax, tree.Call):
            meant = meaning(resolver, syntax.callee)
            if len(values) == 1 and isinstance(meant, Callee) and not meant.routine.is_function:
                results = _invocation(resolver, meant, syntax.arguments, syntax.span)
                if syntax.depth is not None:
                    results.obstacle = resolver.unmodelled(PREFIX_LEMMA, syntax.span, resolver.term(syntax.depth))
                elif syntax.label and not results.types:
                    return Results([])  # A lemma about the state at a label only proves.
                elif syntax.label:
                    results.obstacle = resolver.unmodelled("a call at a label", syntax.span)
                return results
            term = resolver.keep(apply(resolver, meant, syntax))
            if len(values) == 1 and isinstance(meant, Unresolved):
                return Results([], obstacle=term)
        else:
            term = _right_hand_side(resolver, syntax, expected)
            if isinstance(syntax, tree.NewObject) and isinstance(term, Unresolved):
                obstacle = term
        terms.append(term)
    return Results([term.type for term in terms], tuple(terms), obstacle=obstacle)


def _invocation(resolver: Resolver, callee: Callee, given: Sequence[tree.Argument], span: Span) -> Results:
    arguments = arguments_of(resolver, callee, given, span)
    if isinstance(arguments, Term):
        return Results([], obstacle=arguments)
    return Results([substitute(out.type, callee.instantiation) for out in callee.routine.outs], arguments, callee)


def _store(resolver: Resolver, targets: Sequence[Term], results: Results, span: Span) -> Statement:
    obstacle = results.obstacle
    if len(targets) != len(results.types):
        if obstacle is None or is_known(obstacle.type):
            for target in targets:
                if isinstance(target.type, Hole) and target.type.exact is None:
                    resolver.flow(UNDETERMINED, target.type)
        obstacle = obstacle or resolver.unmodelled("results that do not match their targets", span)
    fits = [resolver.flow(type, target.type) for type, target in zip(results.types, targets, strict=False)]
    if isinstance(obstacle, Unresolved):
        return Unmodelled(obstacle.reason, span=span)
    for target in targets:
        if not _is_assignable(target):
            return Unmodelled(target.reason if isinstance(target, Unresolved) else "an unassignable target", span=span)
    if not all(fits):
        return Unmodelled(ILL_TYPED, span=span)
    if (callee := results.callee) is None:
        return Assign(tuple(targets), results.values, span=span)
    return Invoke(tuple(targets), callee.routine, callee.receiver, results.values, callee.instantiation, span=span)


def _is_assignable(target: Term) -> bool:
    if isinstance(target, Op):
        return target.op == "index" and isinstance(carrier(target.operands[0].type), Array)
    return isinstance(target, Var | Read)


def _right_hand_side(resolver: Resolver, syntax: tree.Expr, expected: Type | None) -> Term:
    match syntax:
        case tree.Wildcard():
            return resolver.keep(Havoc(type=expected or Hole(), span=syntax.span))
        case tree.NewObject():
            return resolver.keep(_new_object(resolver, syntax))
        case tree.NewArray():
            return resolver.keep(_new_array(resolver, syntax))
        case tree.Lambda() if expected is not None:
            return resolver.checked(syntax, expected)
    return resolver.term(syntax)


def _new_object(resolver: Resolver, syntax: tree.NewObject) -> Term:
    written, name, given, span = syntax.type, "_ctor", syntax.arguments, syntax.span
    if given is not None and isinstance(written, tree.NamedType) and written.qualifier is not None:
        named = resolver.scope.type_or_module(written.qualifier, fresh_hole, Mentions())
        if isinstance(named, Type) and (owner := definition_of(carrier(named))) and written.name in owner.members:
            written, name = written.qualifier, written.name
    type = carrier(resolver.type(written))
    definition = definition_of(type)
    if not isinstance(type, Reference):
        return abandon(resolver, "a new object of an unknown class", given or (), span)
    if definition is not None and definition.iterator is not None:
        return Unresolved("an iterator", abandon(resolver, "", given or (), span).parts, type=type, span=span)
    if given is None:
        return NewObject(None, (), {}, type=type, span=span)
    constructor = definition and definition.members.get(name)
    if not isinstance(constructor, Routine) or constructor.is_function:
        resolver.mentions.unresolved.add(name)
        return abandon(resolver, "a constructor that is not declared", given, span)
    resolver.mentions.uses.add(constructor)
    instantiation = owner_instantiation(resolver, constructor, type)
    instantiation.update((parameter, Hole()) for parameter in constructor.type_parameters)
    arguments = arguments_of(resolver, Callee(constructor, None, instantiation), given, span)
    if isinstance(arguments, Term):
        return arguments
    resolver.keep_instantiation(instantiation)
    return NewObject(constructor, arguments, instantiation, type=type, span=span)


def _new_array(resolver: Resolver, syntax: tree.NewArray) -> Term:
    element = resolver.type(syntax.element) if syntax.element else Hole()
    sizes = tuple(integer(resolver, resolver.term(size)) for size in syntax.sizes)
    items = None if syntax.items is None else tuple(resolver.checked(item, element) for item in syntax.items)
    sizes = sizes or (Constant(len(items or ()), type=INT, span=syntax.span),)
    function = Arrow("~>", arguments=(*[NAT] * len(sizes), element))
    initializer = resolver.checked(syntax.initializer, function) if syntax.initializer else None
    return NewArray(sizes, initializer, items, type=Array(len(sizes), arguments=(element,)), span=syntax.span)
