"""Terms as symbolic values.

Nothing about the program is ever asserted but the types of unknowns: definitions are substituted, not axiomatised.
So a definition that does not terminate cannot make a query inconsistent.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

from msgspec import structs

from dfyaudit.program import terms
from dfyaudit.program.declarations import Routine
from dfyaudit.program.terms import Pattern, Term, Variable
from dfyaudit.program.types import BOOL, Array, Datatype, Reference, Type, Undetermined, base
from dfyaudit.solve import binders, calls, frames
from dfyaudit.solve.answers import Unencodable
from dfyaudit.solve.constants import lift
from dfyaudit.solve.heap import Heap
from dfyaudit.solve.opaque import uninterpreted
from dfyaudit.solve.operators import operate
from dfyaudit.solve.scope import Scope
from dfyaudit.solve.script import Scalar, Script, both, closure, either, implies, negate
from dfyaudit.solve.sorts import Sorts
from dfyaudit.solve.symbolic import Built, Symbolic, Values


class Encoder:
    """The state of one query.

    `fuel` is how deep recursion is unfolded on unknown arguments; with None, no function is unfolded at all.
    """

    def __init__(self, routine: Routine, prefix: str, *, steps: int, fuel: int | None, bound: int | None) -> None:
        self.routine, self.fuel = routine, fuel
        self.script = Script(steps)
        self.values = Values(self.script, Sorts(self.script, prefix), bound)
        self.entry = Heap(self)
        self.reserve = steps // 2
        """When only this many steps are left, unfolding and expanding stop."""
        self.wishes: dict[Scalar, None] = {}
        """What a model should meet in order to be real: indices in range, no recursion deeper than was unfolded."""
        self.old: set[Scalar] = set()
        """References that are known not to be fresh."""
        self.classes: dict[Hashable, tuple[int, Array | Reference]] = {}
        self.applications: dict[Hashable, list[Sequence[Symbolic]]] = {}
        """The arguments to which each unknown function value was applied."""
        self.results: dict[Hashable, Symbolic] = {}
        """Of calls on known arguments."""
        self.recursive: dict[Routine, bool] = {}

    def value(self, term: Term, scope: Scope) -> Symbolic:
        if isinstance(term.type, Undetermined):
            raise Unencodable
        self.script.spend()
        try:
            return self._encode(term, scope)
        except Unencodable:
            return uninterpreted(self, term, scope, scope.declared(term))

    def truth(self, term: Term, scope: Scope) -> Scalar:
        value: Scalar = self.value_as(term, scope, BOOL)
        return self.script.named(value, "Bool")

    def value_as(self, term: Term, scope: Scope, type: Type) -> Symbolic:
        """The value of a term that stands where this type is expected, even if its own type is unknown or wrong."""
        own, sorts = scope.declared(term), self.values.sorts
        if own is type or (not isinstance(own, Undetermined) and sorts(own) == sorts(type)):
            return self.values.shared(self.value(term, scope), type)
        if isinstance(term, terms.Old) and term.label is None:
            return self.value_as(term.inner, structs.replace(scope, heap=self.entry), type)
        return uninterpreted(self, term, scope, type)

    def wish(self, scope: Scope, condition: Scalar) -> None:
        if condition is not True:
            self.wishes[closure(implies(both(*scope.path), condition))] = None

    @property
    def thrifty(self) -> bool:
        return self.script.steps < self.reserve

    def _encode(self, term: Term, scope: Scope) -> Symbolic:
        values = self.values
        match term:
            case terms.Var(variable) if variable in scope.values:
                return scope.values[variable]
            case terms.Op():
                return operate(self, term, scope)
            case terms.Constant(value):
                return lift(self, value, scope.declared(term), {})
            case terms.Call():
                return calls.call(self, term, scope)
            case terms.Quantifier():
                return binders.quantifier(self, term, scope)
            case terms.Old(inner, None):
                return self.value(inner, structs.replace(scope, heap=self.entry))
            case terms.If(condition, then, otherwise):
                test, type = self.truth(condition, scope), scope.declared(term)
                if isinstance(test, bool):
                    return self.value_as(then if test else otherwise, scope, type)
                first = self.value_as(then, scope.under(test), type)
                return values.choose(test, first, self.value_as(otherwise, scope.under(negate(test)), type), type)
            case terms.Read(receiver, field):
                return scope.heap.read(self.dereference(receiver, scope), scope.type(receiver), field)
            case terms.ConstRead():
                return calls.constant(self, term, scope)
            case terms.Construct(constructor, arguments):
                variant = constructor.datatype.constructors.index(constructor)
                fields = zip(arguments, values.sorts.variants(scope.type(term))[variant], strict=True)
                return Built(variant, tuple(self.value_as(argument, scope, type) for argument, type in fields))
            case terms.IsConstructor(subject, constructor):
                variant = constructor.datatype.constructors.index(constructor)
                values.sorts.variants(scope.type(subject))
                return values.is_variant(self.value(subject, scope), scope.type(subject), variant)
            case terms.Destruct() | terms.Rebuild():
                return self._by_field_name(term, scope)
            case terms.Match():
                return self._match(term, scope)
            case terms.Let(patterns, sources, body):
                bound: dict[Variable, Symbolic] = {}
                for pattern, source in zip(patterns, sources, strict=True):
                    type = scope.declared(pattern.variable if isinstance(pattern, terms.Bind) else source)
                    self.wish(scope, self._fits(pattern, self.value_as(source, scope, type), type, scope, bound))
                return self.value_as(body, scope.binding(bound), scope.declared(term))
            case terms.LetSuchThat():
                return binders.such_that(self, term, scope)
            case terms.Comprehension():
                return binders.comprehension(self, term, scope)
            case terms.Lambda():
                return calls.closure(self, term, scope)
            case terms.Apply():
                return calls.application(self, term, scope)
            case terms.Unchanged():
                return frames.unchanged(self, term, scope)
            case terms.Guarded(body=body):
                return self.value(body, scope)
        raise Unencodable

    def dereference(self, term: Term, scope: Scope) -> Scalar:
        type = scope.type(term)
        if not isinstance(type, Array | Reference):
            raise Unencodable
        reference: Scalar = self.value_as(term, scope, type)
        if type.nullable:
            self.wish(scope, negate(self.script.same(reference, 0)))
        return reference

    def _by_field_name(self, term: terms.Destruct | terms.Rebuild, scope: Scope) -> Symbolic:
        values, type = self.values, scope.type(term.subject)
        if not isinstance(type, Datatype):
            raise Unencodable
        subject, cases = self.value_as(term.subject, scope, type), []
        for variant, types in enumerate(values.sorts.variants(type)):
            names = [field.name for field in type.definition.constructors[variant].fields]
            wanted = [term.name] if isinstance(term, terms.Destruct) else term.names
            if not set(wanted) <= set(names) or (test := values.is_variant(subject, type, variant)) is False:
                continue
            if isinstance(term, terms.Destruct):
                cases.append((test, values.field(subject, type, variant, names.index(term.name))))
                continue
            changed = dict(zip(term.names, term.values, strict=True))
            fields = (
                self.value_as(changed[name], scope, types[k])
                if name in changed
                else values.field(subject, type, variant, k)
                for k, name in enumerate(names)
            )
            cases.append((test, Built(variant, tuple(fields))))
        self.wish(scope, either(*(test for test, _ in cases)))
        return values.first(cases, scope.declared(term))

    def _match(self, term: terms.Match, scope: Scope) -> Symbolic:
        type, result = scope.declared(term.subject), scope.declared(term)
        subject, cases = self.values.shared(self.value(term.subject, scope), type), []
        for case in term.cases:
            bound: dict[Variable, Symbolic] = {}
            test = self.script.named(self._fits(case.pattern, subject, type, scope, bound), "Bool")
            if test is not False:
                cases.append((test, self.value_as(case.value, scope.binding(bound).under(test), result)))
                if test is True:
                    break
                scope = scope.under(negate(test))
        return self.values.first(cases, result)

    def _fits(self, pattern: Pattern, value: Symbolic, type: Type, scope: Scope, bound: dict[Variable, Any]) -> Scalar:
        """Whether a value matches a pattern, whose variables are added to `bound`."""
        values = self.values
        match pattern:
            case terms.Bind(variable):
                bound[variable] = value
                return True
            case terms.Equals(literal):
                return values.equal(value, self.value_as(literal, scope, type), type)
            case terms.Either(choices):
                return either(*(self._fits(choice, value, type, scope, bound) for choice in choices))
            case terms.Shape(constructor, fields):
                variant = constructor.datatype.constructors.index(constructor) if constructor else 0
                types = values.sorts.variants(base(type))[variant]
                test = values.is_variant(value, type, variant)
                parts = (
                    self._fits(field, values.field(value, type, variant, k), types[k], scope, bound)
                    for k, field in enumerate(fields)
                )
                return test and both(test, *parts)
        raise Unencodable
