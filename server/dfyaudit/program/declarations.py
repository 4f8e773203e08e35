"""Resolved declarations. They compare by identity, and each part is resolved when it is first asked for."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

from dfyaudit.program.statements import Block
from dfyaudit.program.terms import Frame, Term, Variable
from dfyaudit.program.types import Type, substitute
from dfyaudit.syntax import tree
from dfyaudit.syntax.outline import Entry, Outline


class Source(Struct, frozen=True, eq=False):
    """One file of a program. `path` is only a name here."""

    path: str
    outline: Outline
    library: bool = False


class Declaration:
    name: str
    """Qualified by modules and the owning type, as in "Lists.Stack.Push". An anonymous constructor is "Stack._ctor"."""
    short_name: str
    key: str
    """Unique in the program and stable across edits: the name, with a suffix if it is declared twice."""
    source: Source
    entry: Entry
    owner: TypeDefinition | None
    copied: bool
    """Taken over from a refined module, and resolved again in the refining one."""
    in_abstract_module: bool
    enclosing_attributes: tuple[tree.Attribute, ...]
    """Those of the modules and the type around it."""

    uses: tuple[Declaration, ...]
    """All that its text mentions, in proofs, types and attributes too; what it overrides, and what overrides it."""
    unresolved: tuple[str, ...]
    """The names in its text that could not be resolved."""
    fingerprint: bytes
    """Changes whenever anything that could affect its meaning changes, and not when text merely moves."""

    def attribute(self, name: str) -> tree.Attribute | None:
        """Looked up by its `{:name}` spelling; an `@` attribute is found too, and given in that form."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return self.name


class Clause(Struct, frozen=True, eq=False):
    """A `requires` or `ensures`. An inherited one has another `home`, in whose text its spans are."""

    term: Term
    syntax: tree.Clause
    home: Routine


class Routine(Declaration):
    """A method, constructor, function, predicate, lemma or iterator."""

    kind: Literal["method", "constructor", "function", "predicate", "lemma", "iterator"]
    syntax: tree.RoutineDecl
    is_function: bool
    """A function or a predicate."""
    opaque: bool
    """Callers cannot see the body of this function: it is marked opaque, in any spelling."""
    overrides: Routine | None
    overridden_by: tuple[Routine, ...]

    type_parameters: tuple[str, ...]
    this: Variable | None
    parameters: tuple[Variable, ...]
    outs: tuple[Variable, ...]
    """A function has one, named "F(x, y)" if it has no name. In its `ensures`, `F(x, y)` itself is that variable."""

    requires: tuple[Clause, ...]
    ensures: tuple[Clause, ...]
    """Its own and inherited ones, all in terms of its own variables."""
    modifies: tuple[Frame, ...]
    reads: tuple[Frame, ...]
    body: Term | Block | None

    def resolve(self, expression: tree.Expr, *, results: bool = True) -> Term:
        """Resolve a condition as if it stood in an `ensures` here; without `results`, in a `requires`.

        Whatever is unknown or ill-typed in it becomes `Unresolved`.
        """
        raise NotImplementedError

    def resolve_value(self, expression: tree.Expr, expected: Type | None) -> Term:
        """Resolve an expression in the scope around this routine, in which its parameters are not visible."""
        raise NotImplementedError

    def visible_functions(self) -> list[tuple[str, Routine]]:
        """The functions and predicates that a clause here can call without a receiver, each with how to spell it."""
        raise NotImplementedError


class Field(Declaration):
    """A `var` of a class or trait, or a non-static `const` there that has no right-hand side."""

    type: Type
    ghost: bool
    mutable: bool


class Const(Declaration):
    type: Type
    this: Variable | None
    value: Term | None


class Constructor(Struct, frozen=True, eq=False):
    """A datatype's constructor. Unnamed fields are called "#0", "#1" and so on."""

    name: str
    datatype: TypeDefinition
    fields: tuple[Variable, ...]


class TypeDefinition(Declaration):
    kind: Literal["class", "trait", "datatype", "codatatype", "newtype", "type"]
    syntax: tree.TypeDecl
    type_parameters: tuple[str, ...]
    members: Mapping[str, Declaration]
    """By short name, with those inherited from traits; an override hides what it overrides."""
    fields: tuple[Field, ...]
    """Inherited ones too."""
    parents: tuple[Type, ...]
    constructors: tuple[Constructor, ...]
    base: Type
    """Of a subset type or newtype. Never cyclic: a cycle gives `UNDETERMINED`."""
    variable: Variable | None
    constraint: Term | None

    def instantiate(self, type: Type, arguments: tuple[Type, ...]) -> Type:
        """A type written inside this definition, as seen with these type arguments."""
        return substitute(type, dict(zip(self.type_parameters, arguments, strict=False)))
