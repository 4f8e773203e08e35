"""Functions, constants and lambdas."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf
from typing import TYPE_CHECKING

from msgspec import structs

from dfyaudit.program import terms
from dfyaudit.program.declarations import Routine
from dfyaudit.program.terms import Term
from dfyaudit.program.types import BOOL, NAT, Arrow, Constrained, Type, definition_of, substitute
from dfyaudit.solve.answers import Unencodable
from dfyaudit.solve.frames import each_object
from dfyaudit.solve.membership import has_type
from dfyaudit.solve.opaque import is_pure, sees_beyond_frame, uninterpreted
from dfyaudit.solve.scope import Scope
from dfyaudit.solve.script import Scalar, both, implies, negate, open_variables
from dfyaudit.solve.symbolic import Built, Choice, Closure, Seq, Symbolic

if TYPE_CHECKING:
    from dfyaudit.solve.encoder import Encoder

_DEEPEST = 40
_FUEL_UNDER_QUANTIFIER = 2


def call(encoder: Encoder, term: terms.Call, scope: Scope) -> Symbolic:
    """A function's body where its precondition holds, and an unknown value elsewhere."""
    function = term.function
    types = {name: substitute(type, scope.types) for name, type in term.instantiation.items()}
    given = list(zip(function.parameters, term.arguments, strict=True))
    if function.this is not None:
        if term.receiver is None:
            raise Unencodable
        given.append((function.this, term.receiver))
    arguments = {p: encoder.value_as(argument, scope, substitute(p.type, types)) for p, argument in given}
    inner = structs.replace(scope, values=arguments, types=types, pure=is_pure(encoder, function, types))
    result = scope.declared(term)
    if encoder.fuel is None or not isinstance(function.body, Term) or function.overridden_by:
        return _unknown_result(encoder, function, inner, result)

    known = (function, scope.heap, *types.values(), *arguments.values())
    if known in encoder.results:
        return encoder.results[known]
    fuel = min(encoder.fuel, _FUEL_UNDER_QUANTIFIER) if encoder.script.depth else encoder.fuel
    if recursive := _is_recursive(encoder, function):
        inner = _deeper(inner, fuel)
    if encoder.thrifty or (recursive and (inner.guesses > fuel or inner.depth > _DEEPEST)):
        encoder.wish(scope, False)
        return _unknown_result(encoder, function, inner, result)

    legal = both(*(_in_range(encoder, value, inner.declared(p), inner) for p, value in arguments.items()))
    # Within a recursion, a precondition follows from that of the outermost call.
    for clause in () if scope.depth else function.requires:
        if legal is not False:
            legal = encoder.script.named(both(legal, encoder.truth(clause.term, inner.under(legal))), "Bool")
    encoder.wish(scope, legal)
    if legal is False:
        return _unknown_result(encoder, function, inner, result)
    value = encoder.value_as(function.body, structs.replace(inner, path=(*inner.path, legal)), result)
    if legal is not True and encoder.values.bound is None:
        value = encoder.values.choose(legal, value, _unknown_result(encoder, function, inner, result), result)
    if isinstance(value, int):
        encoder.results[known] = value
    return value


def constant(encoder: Encoder, term: terms.ConstRead, scope: Scope) -> Symbolic:
    const = term.const
    if const.value is None or (const.owner is not None and const.owner.type_parameters and term.receiver is None):
        raise Unencodable
    inner = structs.replace(scope, values={}, types={})
    if const.this is not None and term.receiver is not None:
        owner = scope.type(term.receiver)
        if const.owner is None or (const.owner.type_parameters and definition_of(owner) is not const.owner):
            raise Unencodable
        types = dict(zip(const.owner.type_parameters, owner.arguments, strict=False))
        inner = structs.replace(scope, values={const.this: encoder.value(term.receiver, scope)}, types=types)
    return encoder.value_as(const.value, inner, scope.declared(term))


def closure(encoder: Encoder, term: terms.Lambda, scope: Scope) -> Closure:
    def entered(caller: Scope, arguments: Sequence[Symbolic]) -> Scope:
        values = scope.values | dict(zip(term.parameters, arguments, strict=True))
        return structs.replace(caller, values=values, types=scope.types, pure=False)

    def apply(caller: Scope, arguments: Sequence[Symbolic]) -> Symbolic:
        return encoder.value_as(term.body, entered(caller, arguments), _arrow(scope.type(term)).arguments[-1])

    def requires(caller: Scope, arguments: Sequence[Symbolic]) -> Scalar:
        if isinstance(term.body, terms.Call) and term.body.function.requires:
            raise Unencodable
        return term.requires is None or encoder.truth(term.requires, entered(caller, arguments))

    return Closure(apply, requires, lambda: uninterpreted(encoder, term, scope, scope.declared(term)))


def application(encoder: Encoder, term: terms.Apply, scope: Scope) -> Symbolic:
    type = _arrow(scope.type(term.function))
    given = zip(term.arguments, type.arguments[:-1], strict=True)
    arguments = [encoder.value_as(argument, scope, parameter) for argument, parameter in given]
    return apply(encoder, encoder.value(term.function, scope), type, arguments, scope, precondition=term.precondition)


def apply(
    encoder: Encoder,
    function: Symbolic,
    type: Arrow,
    arguments: Sequence[Symbolic],
    scope: Scope,
    *,
    precondition: bool = False,
) -> Symbolic:
    result = BOOL if precondition else type.arguments[-1]
    match function:
        case Closure():
            return (function.requires if precondition else function.apply)(scope, arguments)
        case Choice(condition, then, otherwise):
            encoder.script.spend()
            sides = (apply(encoder, f, type, arguments, scope, precondition=precondition) for f in (then, otherwise))
            return encoder.values.choose(condition, next(sides), next(sides), result)
    if precondition and type.arrow == "->":
        return True
    typed = [(function, type), *zip(arguments, type.arguments, strict=False)]
    value = encoder.values.unknown(("apply", precondition, scope.heap if type.arrow == "~>" else None), result, typed)
    # A bound variable ranges over every function of this sort, whatever its result's type.
    applicable = not open_variables(function) or has_type(encoder, function, type, scope.heap)
    encoder.script.assume(implies(applicable, has_type(encoder, value, result, None)))
    if all(isinstance(argument, int | str) and not open_variables(argument) for argument in arguments):
        encoder.applications.setdefault(function, []).append(arguments)
    else:
        encoder.values.exact = False
    return value


def _deeper(inner: Scope, fuel: int) -> Scope:
    """A recursive call costs fuel, unless it is surely reached or a known argument has shrunk."""
    sizes = tuple(map(_size, inner.values.values()))
    if inner.depth:
        free = not inner.branched or any(now < before < inf for now, before in zip(sizes, inner.sizes, strict=False))
    else:
        free = min(sizes, default=0) < inf and (fuel > 0 or max(sizes, default=0) < inf)
    guesses = inner.guesses if free else inner.guesses + 1
    return structs.replace(inner, depth=inner.depth + 1, guesses=guesses, sizes=sizes, branched=False)


def _size(value: Symbolic) -> float:
    match value:
        case int():
            return abs(value)
        case Seq(int(length)):
            return length
        case Built():
            height, level = 0, {value}
            while level := {field for built in level for field in built.fields if isinstance(field, Built)}:
                height += 1
            return height
    return inf


def _arrow(type: Type) -> Arrow:
    if not isinstance(type, Arrow):
        raise Unencodable
    return type


def _in_range(encoder: Encoder, value: Symbolic, type: Type, scope: Scope) -> Scalar:
    if type != NAT and not isinstance(type, Constrained):
        return True
    typed = has_type(encoder, value, type, scope.exit)
    return typed in encoder.script.assumed or typed


def _unknown_result(encoder: Encoder, function: Routine, inner: Scope, result: Type) -> Symbolic:
    """It is the same as on entry when nothing that the function reads can have changed."""
    arguments = [(value, inner.declared(parameter)) for parameter, value in inner.values.items()]

    def read_in(heap: object) -> Symbolic:
        value = encoder.values.unknown((function, heap, *sorted(inner.types.items())), result, arguments)
        encoder.script.assume(has_type(encoder, value, result, None))
        return value

    untouched = _reads_nothing_changed(encoder, function, inner)
    if isinstance(untouched, bool):
        return read_in(encoder.entry if untouched else inner.heap)
    return encoder.values.choose(untouched, read_in(encoder.entry), read_in(inner.heap), result)


def _reads_nothing_changed(encoder: Encoder, function: Routine, inner: Scope) -> Scalar:
    if inner.pure or inner.heap is encoder.entry:
        return True
    if sees_beyond_frame(encoder, function, inner.types) or inner.depth > 2 * _DEEPEST:
        return False
    # A frame may call the function that it belongs to.
    aside = structs.replace(inner, path=(False,), depth=2 * _DEEPEST + 1)

    def untouched(frame: terms.Frame) -> Scalar:
        return each_object(encoder, frame.objects, aside, lambda one, _: negate(inner.heap.differs(one, frame.field)))

    try:
        return both(*map(untouched, function.reads))
    except Unencodable:
        return False


def _is_recursive(encoder: Encoder, function: Routine) -> bool:
    if function not in encoder.recursive:
        reached = _callees(function)
        for callee in reached:
            if callee is function:
                break
            reached.extend(found for found in _callees(callee) if found not in reached)
        encoder.recursive[function] = function in reached
    return encoder.recursive[function]


def _callees(function: Routine) -> list[Routine]:
    roots = [function.body, *(clause.term for clause in function.requires)]
    parts = (part for root in roots if isinstance(root, Term) for part in terms.walk(root))
    return list(dict.fromkeys(part.function for part in parts if isinstance(part, terms.Call)))
