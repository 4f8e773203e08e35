"""Turns syntax into terms: the state that all the cases share, and the passes over one piece of text."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

from dfyaudit.program import binders, bodies, calls, containers, names, operators
from dfyaudit.program.declarations import Routine
from dfyaudit.program.inference import Hole, Inference, carrier, final, fresh_hole, has_holes, is_known, known
from dfyaudit.program.scopes import Mentions, Scope
from dfyaudit.program.terms import (
    ILL_TYPED,
    Constant,
    Frame,
    Op,
    Term,
    TypeTest,
    Unresolved,
    Var,
    Variable,
    is_within,
    walk,
)
from dfyaudit.program.types import BOOL, UNDETERMINED, Basic, BitVector, Type, base
from dfyaudit.syntax import tree
from dfyaudit.syntax.tree import Span

T = TypeVar("T")
SomeTerm = TypeVar("SomeTerm", bound=Term)
Names = Mapping[str, Variable | Term]
"""What is in scope, `this` included. A name stands for a term where a callee's text is read at a call."""

MOST_PASSES = 12
LARGEST_REPEATED = 2_000
TOO_DEEP = "nesting that is too deep"
TOO_HARD = "types that are too hard to infer"


class Resolver:
    """Dafny lets a later use decide an earlier one, as in `forall x :: x.f > 0 && x in s`.

    So the holes of variables outlive a pass, and the text is read again whenever one was filled too late.
    """

    def __init__(self, scope: Scope, visible: Names, routine: Routine | None = None) -> None:
        self.scope = scope
        self.names = dict(visible)
        self.routine = routine
        self.in_ensures = False
        self.inference = Inference()
        self.flow = self.inference.flow
        self.mentions = Mentions()
        self.jumps = bodies.Jumps()
        self.sites: tuple[tuple[object, Span], ...] = ()
        """The calls for which a callee's text is being read."""
        self._holes: dict[object, Hole] = {}
        self._doubts: list[tuple[Type, Callable[[Type], bool]]] = []
        self._typed: list[Term | Variable] = []
        self._instantiations: list[dict[str, Type]] = []

    def run(self, job: Callable[[Resolver], T], mentions: Mentions, failed: Callable[[str], T]) -> T:
        visible = self.names
        try:
            for _ in range(MOST_PASSES):
                self.names, self.mentions, self.jumps = dict(visible), Mentions(), bodies.Jumps()
                self._doubts, self._typed, self._instantiations = [], [], []
                self.inference.widened = False
                result = job(self)
                if not self._learned_late() and not self._abandon_holes():
                    self._finish()
                    mentions.include(self.mentions)
                    return result
            reason = TOO_HARD
        except RecursionError:
            reason = TOO_DEEP
        mentions.include(self.mentions)
        mentions.unresolved.add(reason)
        return failed(reason)

    def term(self, syntax: tree.Expr) -> Term:
        if (case := CASES.get(type(syntax))) is None:
            return Unresolved("an expression that cannot stand here", type=UNDETERMINED, span=syntax.span)
        term = case(self, syntax)
        if type(term.type) is not Basic:
            self._typed.append(term)
        return term

    def optional(self, syntax: tree.Expr | None) -> Term | None:
        return None if syntax is None else self.term(syntax)

    def value(self, meaning: names.Meaning, syntax: tree.Expr) -> Term:
        return calls.as_value(self, meaning, syntax)

    def checked(self, syntax: tree.Expr, expected: Type) -> Term:
        if isinstance(syntax, tree.Lambda):
            return self.fitted(self.keep(binders.function_value(self, syntax, expected)), expected)
        return self.fitted(self.term(syntax), expected)

    def condition(self, syntax: tree.Expr) -> Term:
        term = self.term(syntax)
        return term if term.type is BOOL or carrier(term.type) is BOOL else self.fitted(term, BOOL)

    def fitted(self, term: Term, expected: Type) -> Term:
        return term if self.flow(term.type, expected) else self.ill_typed(term.span, term, type=expected)

    def type(self, syntax: tree.TypeExpr) -> Type:
        return self.scope.type(syntax, fresh_hole, self.mentions)

    def frames(self, expressions: Iterable[tree.Expr]) -> tuple[Frame, ...]:
        return tuple(names.frame(self, expression) for expression in expressions)

    def attributes(self, attributes: Iterable[tree.Attribute]) -> None:
        """Their arguments count as uses, but need not be expressions that resolve."""
        for attribute in attributes:
            unresolved = set(self.mentions.unresolved)
            for argument in attribute.arguments:
                names.mention(self, argument)
            self.mentions.unresolved = unresolved

    def keep(self, term: SomeTerm) -> SomeTerm:
        """Every term that `term` does not itself return passes through here, to have its holes filled."""
        self._typed.append(term)
        return term

    def repeatable(self, term: Term) -> Term:
        """For a term that sugar mentions twice, which doubles the size of the whole at each level of nesting."""
        if type(term) is Var or is_within(term, LARGEST_REPEATED):
            return term
        return self.unmodelled("an expression that is too large", term.span, type=term.type)

    def keep_instantiation(self, instantiation: dict[str, Type]) -> None:
        self._instantiations.append(instantiation)

    def op(self, op: str, operands: tuple[Term, ...], type: Type, span: Span) -> Term:
        return self.keep(Op(op, operands, type=type, span=span))

    def read(self, variable: Variable, span: Span) -> Term:
        return self.keep(Var(variable, type=variable.type, span=span))

    def variable(self, name: str, type: Type, ghost: bool = False) -> Variable:
        self._typed.append(variable := Variable(name, type, ghost))
        return variable

    def binder(self, syntax: tree.Binder, ghost: bool = False) -> Variable:
        """The variable of a binder, not yet in scope."""
        if syntax.type is not None and not has_holes(declared := self.type(syntax.type)):
            return Variable(syntax.name, declared, ghost)
        if (hole := self._holes.get(key := (syntax, self.sites))) is None:
            hole = self._holes[key] = Hole(variable=True)
            if syntax.type is not None:
                hole.exact, hole.pinned = declared, True
        return self.variable(syntax.name, hole, ghost)

    def declare(self, variable: Variable) -> Variable:
        if variable.name != "_":
            self.names[variable.name] = variable
        return variable

    @contextmanager
    def nested(self) -> Iterator[None]:
        outer, self.names = self.names, dict(self.names)
        yield
        self.names = outer

    def borrowed(self, scope: Scope, visible: Names, site: tuple[object, Span], job: Callable[[], Term]) -> Term:
        """Read a callee's text, such as a default value, as if it stood at the call."""
        what, span = site
        if any(what is outer for outer, _ in self.sites) or len(self.sites) > 4:
            return self.unmodelled("a signature that depends on itself", span)
        saved = self.scope, self.names, self.sites, self.mentions
        self.scope, self.names, self.sites, self.mentions = scope, dict(visible), (*self.sites, site), Mentions()
        term = job()
        self.scope, self.names, self.sites, self.mentions = saved
        given = {part for value in visible.values() if isinstance(value, Term) for part in walk(value)}
        for part in walk(term):
            if part not in given:
                part.span = span
        return term

    def doubt(self, type: Type, harmless: Callable[[Type], bool] = lambda _: False) -> None:
        """Read the text again if this type turns out to be one that would have mattered."""
        if not is_known(type):
            self._doubts.append((type, harmless))

    def unmodelled(self, reason: str, span: Span, *parts: Term, type: Type = UNDETERMINED) -> Term:
        return self.keep(Unresolved(reason, parts, type=type, span=span))

    def unresolved(self, name: str, span: Span, *parts: Term) -> Term:
        self.mentions.unresolved.add(name)
        return self.unmodelled(f"the unresolved name {name}", span, *parts)

    def ill_typed(self, span: Span, *parts: Term, type: Type = UNDETERMINED) -> Term:
        """An operation that its operands do not have, or whose operands' types are themselves not known."""
        for part in parts:
            if carrier(part.type) is UNDETERMINED or not is_known(part.type):
                if isinstance(part, Unresolved):
                    return self.unmodelled(part.reason, span, *parts, type=type)
                if not isinstance(part, Constant):
                    return self.unmodelled("a value whose type is not known", span, *parts, type=type)
        return self.unmodelled(ILL_TYPED, span, *parts, type=type)

    def stuck(self, waiting: Term, span: Span, *parts: Term) -> Term:
        """An operation that cannot be told until the type of `waiting` is known."""
        self.doubt(waiting.type)
        return self.ill_typed(span, waiting, *parts, type=Hole())

    def _learned_late(self) -> bool:
        late = (is_known(type) and not harmless(carrier(type)) for type, harmless in self._doubts)
        return self.inference.widened or any(late)

    def _abandon_holes(self) -> bool:
        """Variables that nothing determines have no type, and the next pass makes what is done to them unknown."""
        abandoned = False
        for hole in self._holes.values():
            found = known(hole)
            untyped = isinstance(found, Hole) and found.root().literal is None
            if untyped or (hole.tainted and hole.exact is None and not hole.plain):
                hole.exact, hole.pinned, abandoned = UNDETERMINED, True, True
        return abandoned

    def _finish(self) -> None:
        for typed in self._typed:
            typed.type = final(typed.type)
            if type(typed) is TypeTest:
                typed.tested = final(typed.tested)
            elif type(typed) is Constant and type(typed.value) is int and typed.value < 0:
                below = base(typed.type)
                typed.value = typed.value % 2**below.width if isinstance(below, BitVector) else typed.value
        for instantiation in self._instantiations:
            instantiation.update({name: final(found) for name, found in instantiation.items()})


CASES: dict[type[tree.Expr], Callable[[Resolver, Any], Term]] = {
    tree.Name: calls.value,
    tree.Member: calls.value,
    tree.This: names.this,
    tree.Call: calls.call,
    tree.DatatypeUpdate: calls.rebuild,
    tree.Parens: lambda resolver, syntax: resolver.term(syntax.inner),
    **operators.CASES,
    **containers.CASES,
    **binders.CASES,
    tree.StmtExpr: bodies.in_expression,
}
