"""Resolved declarations. They compare by identity, and each part is resolved when it is first asked for.

The resolver speaks of these classes, so the code that calls it is in subclasses: see `routines` and `definitions`.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Literal

from msgspec import Struct, structs

from dfyaudit.program.statements import Block
from dfyaudit.program.terms import Frame, Term, Variable
from dfyaudit.program.types import Type, substitute
from dfyaudit.syntax import tree
from dfyaudit.syntax.outline import Entry, Outline

if TYPE_CHECKING:
    from dfyaudit.program.scopes import Scope


class Source(Struct, frozen=True, eq=False, weakref=True):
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
    refines: Declaration | None
    """The declaration of the refined module that this one copies or adds to."""
    layers: tuple[Declaration, ...]
    """Those in whose text it is written, most abstract first. Without refinement, only itself."""
    static: bool
    """It has no `this`."""
    scope: Scope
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
        if self.refines is None and not self.entry.decl.attributes:
            return None
        written = [found for layer in self.layers for found in layer.entry.decl.attributes]
        return find_attribute(written, name)

    def __repr__(self) -> str:
        return self.name


def find_attribute(attributes: Iterable[tree.Attribute], name: str) -> tree.Attribute | None:
    """The last one of that name, as `Declaration.attribute` finds it."""
    at_name = {"only": "verifyonly", "autoReq": "autorequires"}.get(name) or name.replace("_", "").lower()
    for found in reversed(list(attributes)):
        if found.name.lower() == at_name if found.at else found.name == name:
            return structs.replace(found, name=name, at=False) if found.at else found
    return None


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
    is_twostate: bool
    is_extreme: bool
    """A `least` or `greatest` predicate or lemma."""
    opaque: bool
    """Callers cannot see the body of this function: it is marked opaque, in any spelling."""
    overrides: Routine | None
    overridden_by: tuple[Routine, ...]

    type_parameters: tuple[str, ...]
    bounds: dict[str, tuple[Type, ...]]
    """The traits that the type parameters in scope extend."""
    this: Variable | None
    parameters: tuple[Variable, ...]
    inputs: tuple[Variable, ...]
    """`this`, if there is one, and the parameters."""
    formals: tuple[tree.Formal, ...]
    """The parameters as written, here or in the refined module."""
    outs: tuple[Variable, ...]
    """A function has one, named "F(x, y)" if it has no name. In its `ensures`, `F(x, y)` itself is that variable."""

    requires: tuple[Clause, ...]
    ensures: tuple[Clause, ...]
    """Its own and inherited ones, all in terms of its own variables."""
    modifies: tuple[Frame, ...]
    reads: tuple[Frame, ...]
    written_clauses: tuple[tree.Clause, ...]
    """Those of all its layers."""
    body: Term | Block | None
    body_home: Routine
    """The layer in whose text the body's spans are."""

    @abstractmethod
    def resolve(self, expression: tree.Expr, *, results: bool = True) -> Term:
        """Resolve a condition as if it stood in an `ensures` here; without `results`, in a `requires`.

        Whatever is unknown or ill-typed in it becomes `Unresolved`.
        """

    @abstractmethod
    def resolve_value(self, expression: tree.Expr, expected: Type | None) -> Term:
        """Resolve an expression in the scope around this routine, in which its parameters are not visible."""

    @abstractmethod
    def visible_functions(self) -> list[tuple[str, Routine]]:
        """The functions and predicates that a clause here can call without a receiver, each with how to spell it."""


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
    formals: tuple[tree.Formal, ...] = ()


class TypeDefinition(Declaration):
    kind: Literal["class", "trait", "datatype", "codatatype", "newtype", "type"]
    syntax: tree.TypeDecl
    header: tree.TypeDecl
    """The layer that defines it: `syntax`, unless that is a refinement's `...`."""
    type: Type
    """What its name means, applied to its own type parameters."""
    iterator: Routine | None
    """Set for the class that an iterator declares, which is not itself among the program's declarations."""
    type_parameters: tuple[str, ...]
    members: Mapping[str, Declaration]
    """By short name, with those inherited from traits; an override hides what it overrides."""
    unknown_members: frozenset[str]
    """Names that are taken, and left out of `members`: declared twice, or lost to a syntax error."""
    fields: tuple[Field, ...]
    """Inherited ones too."""
    parents: tuple[Type, ...]
    descendants: tuple[TypeDefinition, ...]
    """The types that extend it, at any remove."""
    constructors: tuple[Constructor, ...]
    base: Type
    """Of a subset type or newtype. Never cyclic: a cycle gives `UNDETERMINED`."""
    variable: Variable | None
    constraint: Term | None

    @abstractmethod
    def hides(self, name: str) -> bool:
        """Whether, inside this type, the name is or may be a member's."""

    def instantiate(self, type: Type, arguments: tuple[Type, ...]) -> Type:
        """A type written inside this definition, as seen with these type arguments."""
        return substitute(type, dict(zip(self.type_parameters, arguments, strict=False)))
