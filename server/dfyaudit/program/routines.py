"""Methods, functions, lemmas and iterators, resolved on demand, with the clauses that they inherit."""

# Cached properties stand in for the attributes that `declarations` lists.
# mypy: disable-error-code="override"

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any, cast

from msgspec import Struct

from dfyaudit.program import bodies
from dfyaudit.program.declarations import Clause, Routine, TypeDefinition, find_attribute
from dfyaudit.program.modules import View
from dfyaudit.program.names import AUTOCONTRACTS, Callee, meaning
from dfyaudit.program.placed import Placed, unknown
from dfyaudit.program.resolver import Names, Resolver
from dfyaudit.program.scopes import Mentions, Scope
from dfyaudit.program.statements import Block, Unmodelled
from dfyaudit.program.terms import NOWHERE, Frame, Term, Unresolved, Variable, logic
from dfyaudit.program.types import BOOL, ORDINAL, UNDETERMINED, Parameter, Type, definition_of, lineage
from dfyaudit.syntax import tree


class Signature(Struct, frozen=True):
    type_parameters: tuple[str, ...]
    parameters: tuple[Variable, ...]
    outs: tuple[Variable, ...]


class PlacedRoutine(Placed, Routine):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.syntax = cast("tree.RoutineDecl", self.entry.decl)
        self.kind = self.syntax.kind
        self.is_function = self.kind in ("function", "predicate")
        self.is_twostate = "twostate" in self.syntax.modifiers
        self.is_extreme = not self.syntax.modifiers.isdisjoint(("least", "greatest"))

    @cached_property
    def _layers(self) -> list[PlacedRoutine]:
        return [layer for layer in self.layers if isinstance(layer, PlacedRoutine)]

    @cached_property
    def _header(self) -> tree.RoutineDecl:
        written = (layer.syntax for layer in self._layers if layer.syntax.parameters is not None)
        return next(written, self.syntax)

    @cached_property
    def opaque(self) -> bool:
        marked = any("opaque" in layer.syntax.modifiers for layer in self._layers)
        return self.is_function and (marked or _is_on(self.attribute("opaque")))

    @cached_property
    def overridden(self) -> list[PlacedRoutine]:
        """The members of this name in the traits above the owner, nearest first."""
        above = (trait.own_members.get(self.short_name) for trait in (self.owner.ancestors if self.owner else ()))
        return [member for member in above if isinstance(member, PlacedRoutine)]

    @cached_property
    def overrides(self) -> Routine | None:
        return self.overridden[0] if self.overridden else None

    @cached_property
    def overridden_by(self) -> tuple[Routine, ...]:
        return tuple(self.place.program.overriders.get(self, ())) if self.owner and self.owner.kind == "trait" else ()

    @cached_property
    def scope(self) -> Scope:
        outer = self.owner.scope.type_parameters if self.owner else {}
        # Parameters are told apart by name, so one that shadows the owner's is primed.
        names = [found.name for found in self._header.type_parameters]
        own = {name: Parameter(f"{name}'" if name in outer else name) for name in names}
        return Scope(self.place.module, self.owner, {**outer, **own})

    @cached_property
    def bounds(self) -> dict[str, tuple[Type, ...]]:
        return {**super().bounds, **self.own_bounds(self._header.type_parameters)}

    @cached_property
    def formals(self) -> tuple[tree.Formal, ...]:
        return self._header.parameters or ()

    @cached_property
    def _signature(self) -> Signature:
        declared = [self.scope.type_parameters[found.name] for found in self._header.type_parameters]
        own = list(declared)

        def omitted(position: int) -> Type:
            """A routine that declares no type parameters gets as many as its signature leaves out."""
            if not declared and position == len(own):
                own.append(Parameter(f"_T{position}"))
            return own[position] if position < len(own) else UNDETERMINED

        def variable(formal: tree.Formal, unnamed: str = "_") -> Variable:
            return Variable(formal.name or unnamed, self.type_of(formal.type, omitted), "ghost" in formal.modifiers)

        parameters = tuple(map(variable, self.formals))
        applied = f"{self.short_name}({', '.join(parameter.name for parameter in parameters)})"
        outs = tuple(variable(formal, applied) for formal in self._header.results)
        if self.is_function and not outs:
            outs = (Variable(applied, BOOL if self.kind == "predicate" else UNDETERMINED),)
        return Signature(tuple(map(str, own)), parameters, outs)

    @cached_property
    def type_parameters(self) -> tuple[str, ...]:
        return self._signature.type_parameters

    @cached_property
    def parameters(self) -> tuple[Variable, ...]:
        return self._signature.parameters

    @cached_property
    def inputs(self) -> tuple[Variable, ...]:
        return (self.this, *self.parameters) if self.this else self.parameters

    @cached_property
    def outs(self) -> tuple[Variable, ...]:
        return self._signature.outs

    @cached_property
    def visible(self) -> Names:
        return {**super().visible, **dict(self._implicit_names()), **{found.name: found for found in self.parameters}}

    @cached_property
    def _with_outs(self) -> Names:
        return {**self.visible, **{out.name: out for out in self.outs}}

    def _implicit_names(self) -> Iterator[tuple[str, Term]]:
        if self.kind == "iterator":
            own = self.place.module.types[self.short_name]
            yield "this", unknown("an iterator", own.type if isinstance(own, TypeDefinition) else UNDETERMINED)
            state = ("_new", "_reads", "_modifies", "Valid", *(out.name + "s" for out in self.outs))
            yield from ((name, unknown("an iterator")) for name in state)
        if self.is_extreme:
            yield "_k", unknown("a prefix predicate", ORDINAL)

    @cached_property
    def _has_autocontracts(self) -> bool:
        own = self.attribute("autocontracts")
        wanted = self.owner is not None and _is_on(self.owner.attribute("autocontracts"))
        return wanted and not self.static and (own is None or _is_on(own))

    def resolver(self, visible: Names) -> Resolver:
        resolver = super().resolver(visible)
        resolver.routine = self
        return resolver

    @cached_property
    def written_clauses(self) -> tuple[tree.Clause, ...]:
        return tuple(clause for layer in self._layers for clause in layer.syntax.clauses)

    @cached_property
    def requires(self) -> tuple[Clause, ...]:
        clauses = self._conditions("requires", self)
        if self._has_autocontracts and self.kind != "constructor" and self.short_name != "Valid":
            return (self._unwritten("requires", AUTOCONTRACTS), *clauses)
        attributes = (*self.enclosing_attributes, *self.syntax.attributes)
        if self.is_function and _is_on(find_attribute(attributes, "autoReq")):
            return (self._unwritten("requires", "what {:autoReq} adds"), *clauses)
        return (self._unwritten("requires", self._missing_base), *clauses) if self._missing_base else clauses

    @cached_property
    def ensures(self) -> tuple[Clause, ...]:
        clauses = self._conditions("ensures", self)
        for overridden in self.overridden:
            if clauses:
                break
            if len(overridden.parameters) == len(self.parameters) and len(overridden.outs) == len(self.outs):
                clauses = self._conditions("ensures", overridden)
        if self._has_autocontracts and self.kind in ("method", "constructor"):
            return (*clauses, self._unwritten("ensures", AUTOCONTRACTS))
        if not clauses and self.owner is not None and self.owner.has_unknown_parent:
            return (self._unwritten("ensures", "a trait that cannot be resolved"),)
        return (*clauses, self._unwritten("ensures", self._missing_base)) if self._missing_base else clauses

    @cached_property
    def _missing_base(self) -> str | None:
        module = self.place.module
        if module.missing_base:
            return f"the unresolved name {module.missing_base}"
        lost = any(self.short_name in base.lost for base in module.lineage()[1:])
        orphan = self._header.parameters is None
        return "a refined declaration that cannot be read" if lost or orphan else None

    def _unwritten(self, keyword: str, reason: str) -> Clause:
        """Stands for clauses that this routine has, or may have, and that we cannot know."""
        span = self.syntax.name_span
        syntax = tree.Clause(keyword, (tree.Exotic(reason, (), span=span),), span=span)
        return Clause(Unresolved(reason, type=BOOL, span=span), syntax, self._layers[-1])

    def _conditions(self, keyword: str, author: PlacedRoutine) -> tuple[Clause, ...]:
        """The clauses that `author` states, which is this routine or one that it overrides."""
        return tuple(
            Clause(self._condition(clause.expressions[0], keyword == "ensures", author, self.mentions), clause, layer)
            for layer in author._layers
            for clause in layer.syntax.clauses
            if clause.keyword == keyword
        )

    def _condition(self, syntax: tree.Expr, results: bool, author: PlacedRoutine, mentions: Mentions) -> Term:
        resolver = self.resolver(self._with_outs if results else self.visible)
        resolver.in_ensures = results and self.is_function
        if author is not self:
            pairs = zip((*author.parameters, *author.outs), (*self.parameters, *self.outs), strict=True)
            resolver.names = {**super().visible, **{theirs.name: own for theirs, own in pairs}}
            resolver.scope = author.scope.instantiated(self._as_seen_from(author))
        return resolver.run(lambda _: resolver.condition(syntax), mentions, partial(unknown, type=BOOL))

    def _as_seen_from(self, overridden: PlacedRoutine) -> dict[str, Type]:
        found = dict[str, Type](zip(overridden.type_parameters, map(Parameter, self.type_parameters), strict=False))
        for above in lineage(self.owner.type) if self.owner else ():
            if (trait := overridden.owner) is not None and trait is definition_of(above):
                found.update(zip(trait.type_parameters, above.arguments, strict=True))
        return found

    @cached_property
    def modifies(self) -> tuple[Frame, ...]:
        implicit = self._has_autocontracts and self.kind == "method"
        return (*self._frames("modifies"), *([Frame(unknown(AUTOCONTRACTS))] if implicit else []))

    @cached_property
    def reads(self) -> tuple[Frame, ...]:
        return (*self._frames("reads"), *([Frame(None)] if self._has_autocontracts and self.is_function else []))

    def _frames(self, keyword: str) -> tuple[Frame, ...]:
        clauses = (clause for clause in self.written_clauses if clause.keyword == keyword)
        written = [found for clause in clauses for found in clause.expressions]
        if not written:
            return ()
        resolver = self.resolver(self.visible)
        return resolver.run(lambda _: resolver.frames(written), self.mentions, lambda reason: (Frame(unknown(reason)),))

    @cached_property
    def _bodies(self) -> list[PlacedRoutine]:
        return [layer for layer in self._layers if layer.syntax.body is not None]

    @cached_property
    def body_home(self) -> Routine:
        return (self._bodies or self._layers)[-1]

    @cached_property
    def body(self) -> Term | Block | None:
        written = self.body_home.syntax.body
        if isinstance(written, tree.Expr):
            term = self.term_of(written, self.outs[0].type if self.outs else UNDETERMINED, self.visible)
            extended = self._has_autocontracts and self.short_name == "Valid" and term.type == BOOL
            return logic("&&", term, unknown(AUTOCONTRACTS, BOOL)) if extended else term
        if written is None:
            return None
        if self.kind == "iterator" or len(self._bodies) > 1:
            blocks = [layer.syntax.body for layer in self._bodies if isinstance(layer.syntax.body, tree.Block)]
            self._block(tree.Block(tuple(found for part in blocks for found in part.statements), span=written.span))
            return _unmodelled("an iterator" if self.kind == "iterator" else "a body that refines another")
        return self._block(written)

    def _block(self, written: tree.Block) -> Block:
        resolver = self.resolver(self._with_outs)
        return resolver.run(lambda _: bodies.block(resolver, written), self.mentions, _unmodelled)

    def resolve_rest(self) -> None:
        _ = self.bounds, self.outs, self.requires, self.ensures, self.modifies, self.reads, self.body
        for clause in self.written_clauses:
            if clause.keyword not in ("requires", "ensures", "modifies", "reads"):
                self.scan(partial(bodies.clauses, written=[clause]), self._with_outs)
            elif clause.attributes:
                self.scan(partial(Resolver.attributes, attributes=clause.attributes), self._with_outs)
        for formal, parameter in zip(self.formals, self.parameters, strict=True):
            if formal.default is not None:
                self.term_of(formal.default, parameter.type, self.visible)
        for layer in self._layers:
            if layer.syntax.by_method is not None:
                self._block(layer.syntax.by_method)
        self.mentions.uses.update(self.overridden, self.overridden_by)
        # Dafny proves a body where it is written, and not again in the modules that refine it.
        self.mentions.uses.update(layer for layer in self._bodies if layer is not self)
        if self._has_autocontracts and self.owner and (valid := self.owner.members.get("Valid")):
            self.mentions.uses.add(valid)

    def resolve(self, expression: tree.Expr, *, results: bool = True) -> Term:
        return self._condition(expression, results, self, Mentions())

    def resolve_value(self, expression: tree.Expr, expected: Type | None) -> Term:
        resolver = self.resolver({})
        job = partial(resolver.checked, expression, expected) if expected else partial(resolver.term, expression)
        return resolver.run(lambda _: job(), Mentions(), unknown)

    def visible_functions(self) -> list[tuple[str, Routine]]:
        resolver, found = self.resolver(self._with_outs), dict[Routine, str]()
        for first, *rest in self._spellings():
            syntax: tree.Expr = tree.Name(first, span=NOWHERE)
            for name in rest:
                syntax = tree.Member(syntax, name, span=NOWHERE)
            if isinstance(meant := meaning(resolver, syntax), Callee) and meant.routine.is_function:
                found.setdefault(meant.routine, ".".join((first, *rest)))
        return [(spelling, function) for function, spelling in found.items()]

    def _spellings(self) -> Iterator[tuple[str, ...]]:
        module = self.place.module
        yield from ((name,) for name in (self.owner.members if self.owner else ()))
        views: list[tuple[tuple[str, ...], object]] = [((), view) for view in (View(module), *module.opened)]
        views += [((name,), module.nested(name)) for name in module.module_names()]
        for prefix, view in views:
            for found in view.module.declarations if isinstance(view, View) else ():
                if isinstance(found, Routine) and found.is_function:
                    yield *prefix, found.short_name
                elif isinstance(found, TypeDefinition):
                    yield from ((*prefix, found.short_name, name) for name, own in found.members.items() if own.static)


def _is_on(attribute: tree.Attribute | None) -> bool:
    match attribute:
        case None | tree.Attribute(arguments=[tree.Constant(False)]):
            return False
    return True


def _unmodelled(reason: str) -> Block:
    return Block((Unmodelled(reason),))
