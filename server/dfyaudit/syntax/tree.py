"""The typed syntax tree: what was written, with nothing resolved.

A node's span counts from the start of the declaration that holds it, so a parsed declaration can be reused wherever
its text moves. `outline.Entry` says where that text stands in the file.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import Literal, NamedTuple, TypeVar

from msgspec import Struct, structs

T = TypeVar("T")


class Span(NamedTuple):
    """Offsets in code points; the end is exclusive."""

    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]

    def shifted(self, offset: int) -> Span:
        return Span(self.start + offset, self.end + offset)


class Node(Struct, frozen=True, eq=False, kw_only=True):
    span: Span


def children(node: Node) -> list[Node]:
    return held_by(node, Node)


def held_by(record: Struct, kind: type[T]) -> list[T]:
    """The values of this kind that are its fields, or stand in a tuple there."""
    return [
        item
        for field in structs.astuple(record)
        for item in (field if type(field) is tuple else (field,))
        if isinstance(item, kind)
    ]


def walk(node: Node) -> Iterator[Node]:
    """The node and everything under it, parents first."""
    pending = [node]
    while pending:
        yield (current := pending.pop())
        pending += reversed(children(current))


class Expr(Node, frozen=True): ...


class Stmt(Node, frozen=True): ...


class Attribute(Node, frozen=True):
    """`{:verify false}`, or with `at` set `@Verify(false)`. The name is as written."""

    name: str
    arguments: tuple[Expr, ...] = ()
    at: bool = False


# Types


class TypeExpr(Node, frozen=True): ...


class NamedType(TypeExpr, frozen=True):
    """Built-in types too: `int`, `array2?<T>` (named "array2?"), `M.List<T>` (qualified by `M`)."""

    name: str
    arguments: tuple[TypeExpr, ...] = ()
    qualifier: NamedType | None = None


class TupleType(TypeExpr, frozen=True):
    """Never of one component, unless that is ghost: `(int)` is read as `int`."""

    components: tuple[TypeExpr, ...]


class ArrowType(TypeExpr, frozen=True):
    parameters: tuple[TypeExpr, ...]
    arrow: str
    result: TypeExpr


class TypeParameter(Node, frozen=True):
    name: str
    characteristics: tuple[str, ...] = ()
    bounds: tuple[TypeExpr, ...] = ()


# Variables and patterns


class Binder(Node, frozen=True):
    """A name being introduced. In a `case` it may instead be a constructor or a constant; `_` is a name too."""

    name: str
    type: TypeExpr | None = None


class Formal(Node, frozen=True):
    """A parameter. One of a datatype constructor, or a function's result, may have no name."""

    name: str | None
    type: TypeExpr
    default: Expr | None = None
    modifiers: frozenset[str] = frozenset()


class QuantifiedVariable(Node, frozen=True):
    """`x: T <- source {:trigger f(x)} | range`."""

    binder: Binder
    source: Expr | None = None
    range: Expr | None = None
    attributes: tuple[Attribute, ...] = ()


class ConstructorPattern(Node, frozen=True):
    """`Cons(x, _)`; without a name, a tuple."""

    name: str | None
    arguments: tuple[Pattern, ...]


class LiteralPattern(Node, frozen=True):
    value: Expr


class OrPattern(Node, frozen=True):
    choices: tuple[Pattern, ...]


Pattern = Binder | ConstructorPattern | LiteralPattern | OrPattern


# Expressions


class Constant(Expr, frozen=True):
    """A boolean, an integer, a real, or `null`."""

    value: bool | int | Fraction | None


class CharLiteral(Expr, frozen=True):
    value: str


class StringLiteral(Expr, frozen=True):
    value: str


class This(Expr, frozen=True): ...


class Wildcard(Expr, frozen=True):
    """`*`, as a guard, a right-hand side, a frame, a loop bound or a measure."""


class Name(Expr, frozen=True):
    name: str
    type_arguments: tuple[TypeExpr, ...] = ()


class Member(Expr, frozen=True):
    receiver: Expr
    name: str
    type_arguments: tuple[TypeExpr, ...] = ()


class Argument(Node, frozen=True):
    value: Expr
    name: str | None = None


class Call(Expr, frozen=True):
    """`f(x)`, `f@label(x)`, or with a `depth` the prefix call `f#[depth](x)`."""

    callee: Expr
    arguments: tuple[Argument, ...]
    label: str | None = None
    depth: Expr | None = None


class Parens(Expr, frozen=True):
    inner: Expr


class Unary(Expr, frozen=True):
    op: str
    operand: Expr


class Binary(Expr, frozen=True):
    """Operators as written. The span of a bulleted `&& a && b` takes in the first bullet."""

    op: str
    left: Expr
    right: Expr


class Chain(Expr, frozen=True):
    """Two or more comparisons in a row: `0 <= i < n`."""

    ops: tuple[str, ...]
    operands: tuple[Expr, ...]


class Size(Expr, frozen=True):
    operand: Expr


class Conversion(Expr, frozen=True):
    op: Literal["as", "is"]
    operand: Expr
    type: TypeExpr


class Index(Expr, frozen=True):
    collection: Expr
    indices: tuple[Expr, ...]


class Slice(Expr, frozen=True):
    collection: Expr
    low: Expr | None
    high: Expr | None


class Split(Expr, frozen=True):
    """`s[2:3]`, and with `rest` set `s[2:3:]`."""

    collection: Expr
    lengths: tuple[Expr, ...]
    rest: bool


class Update(Expr, frozen=True):
    collection: Expr
    index: Expr
    value: Expr


class DatatypeUpdate(Expr, frozen=True):
    receiver: Expr
    updates: tuple[Argument, ...]


class Display(Expr, frozen=True):
    """For a map, keys and values alternate in `items`."""

    kind: Literal["seq", "set", "iset", "multiset", "map", "imap"]
    items: tuple[Expr, ...]


class TupleDisplay(Expr, frozen=True):
    components: tuple[Argument, ...]


class Builtin(Expr, frozen=True):
    """`old`, `fresh`, `unchanged`, `allocated`, `assigned`, `multiset` or `seq`, applied to arguments."""

    name: str
    arguments: tuple[Expr, ...]
    label: str | None = None


class FieldFrame(Expr, frozen=True):
    """``o`f``, or `` `f`` for a field of `this`."""

    receiver: Expr | None
    field: str


class BindingGuard(Expr, frozen=True):
    """`x :| P(x)`, as the guard of an `if`."""

    binders: tuple[Binder, ...]
    condition: Expr


class IfExpr(Expr, frozen=True):
    guard: Expr
    then: Expr
    otherwise: Expr


class CaseExpr(Node, frozen=True):
    pattern: Pattern
    value: Expr


class MatchExpr(Expr, frozen=True):
    subject: Expr
    cases: tuple[CaseExpr, ...]


class Quantifier(Expr, frozen=True):
    kind: Literal["forall", "exists"]
    variables: tuple[QuantifiedVariable, ...]
    body: Expr


class Comprehension(Expr, frozen=True):
    """`set x | P :: term` or `map x | P :: key := term`; the parts left out are None."""

    kind: Literal["set", "iset", "map", "imap"]
    variables: tuple[QuantifiedVariable, ...]
    key: Expr | None
    term: Expr | None


class Lambda(Expr, frozen=True):
    parameters: tuple[Binder, ...]
    clauses: tuple[Clause, ...]
    body: Expr


class Let(Expr, frozen=True):
    """`:- e; body` has no patterns."""

    patterns: tuple[Pattern, ...]
    op: Literal[":=", ":|", ":-"]
    values: tuple[Expr, ...]
    body: Expr


class StmtExpr(Expr, frozen=True):
    """An `assert`, `assume`, `expect`, `reveal`, `calc`, `forall` or lemma call in front of an expression."""

    statement: Stmt
    body: Expr


class Exotic(Expr, frozen=True):
    """A form whose meaning the audit never needs, such as `decreases to` or `==#[k]`."""

    construct: str
    parts: tuple[Expr, ...]


class NewObject(Expr, frozen=True):
    """In `new C.Init(x)` the constructor's name is the last part of `type`."""

    type: TypeExpr
    arguments: tuple[Argument, ...] | None


class NewArray(Expr, frozen=True):
    element: TypeExpr | None
    sizes: tuple[Expr, ...]
    initializer: Expr | None = None
    items: tuple[Expr, ...] | None = None


class Clause(Node, frozen=True):
    """`requires`, `ensures`, `invariant`, `reads`, `modifies`, `decreases`, `yield requires` or `yield ensures`.

    The span runs from the keyword to the last expression, or to the semicolon if there is one.
    """

    keyword: str
    expressions: tuple[Expr, ...]
    attributes: tuple[Attribute, ...] = ()
    label: str | None = None


# Statements


class Block(Stmt, frozen=True):
    """Only an `opaque` block has clauses."""

    statements: tuple[Stmt, ...]
    clauses: tuple[Clause, ...] = ()


class Assignment(Stmt, frozen=True):
    """`x, y := a, b`, `x :| assume P`, `x :- expect E`; the last may have no targets."""

    targets: tuple[Expr, ...]
    op: Literal[":=", ":|", ":-"]
    values: tuple[Expr, ...]
    keyword: Literal["assume", "assert", "expect"] | None = None
    attributes: tuple[Attribute, ...] = ()
    proof: Block | None = None


class VarStmt(Stmt, frozen=True):
    """`var …`, with the same parts as an assignment; `op` is None when there is no initial value."""

    patterns: tuple[Pattern, ...]
    op: Literal[":=", ":|", ":-"] | None
    values: tuple[Expr, ...]
    keyword: Literal["assume", "assert", "expect"] | None = None
    attributes: tuple[Attribute, ...] = ()
    proof: Block | None = None
    ghost: bool = False


class CallStmt(Stmt, frozen=True):
    call: Expr
    proof: Block | None = None


class CheckStmt(Stmt, frozen=True):
    keyword: Literal["assert", "assume", "expect"]
    condition: Expr
    attributes: tuple[Attribute, ...] = ()
    label: str | None = None
    message: Expr | None = None
    proof: Block | None = None


class KeywordStmt(Stmt, frozen=True):
    """`return`, `yield`, `print`, `reveal`, `hide` or `modify` with its operands, or a constructor's `new;`."""

    keyword: str
    operands: tuple[Expr, ...] = ()
    body: Block | None = None


class JumpStmt(Stmt, frozen=True):
    """`break break continue` is a `continue` of depth 3."""

    keyword: Literal["break", "continue"]
    label: str | None = None
    depth: int = 1


class LabeledStmt(Stmt, frozen=True):
    label: str
    statement: Stmt | None


class IfStmt(Stmt, frozen=True):
    guard: Expr
    then: Block
    otherwise: Stmt | None


class Alternative(Node, frozen=True):
    guard: Expr
    body: tuple[Stmt, ...]


class IfCaseStmt(Stmt, frozen=True):
    alternatives: tuple[Alternative, ...]


class WhileStmt(Stmt, frozen=True):
    guard: Expr
    clauses: tuple[Clause, ...]
    body: Block | None


class WhileCaseStmt(Stmt, frozen=True):
    clauses: tuple[Clause, ...]
    alternatives: tuple[Alternative, ...]


class ForStmt(Stmt, frozen=True):
    binder: Binder
    first: Expr
    direction: Literal["to", "downto"]
    last: Expr
    clauses: tuple[Clause, ...]
    body: Block | None


class ForallStmt(Stmt, frozen=True):
    variables: tuple[QuantifiedVariable, ...]
    clauses: tuple[Clause, ...]
    body: Block | None


class CaseStmt(Node, frozen=True):
    pattern: Pattern
    body: tuple[Stmt, ...]


class MatchStmt(Stmt, frozen=True):
    subject: Expr
    cases: tuple[CaseStmt, ...]


class CalcStmt(Stmt, frozen=True):
    lines: tuple[Expr, ...]
    hints: tuple[Stmt, ...]


class Skeleton(Stmt, frozen=True):
    """A statement of a refinement with `...` in it."""

    parts: tuple[Node, ...] = ()


# Declarations


class Decl(Node, frozen=True, kw_only=True):
    """`modifiers` holds words such as ghost, static, opaque, abstract, twostate, least, greatest and opened."""

    name: str
    name_span: Span
    modifiers: frozenset[str] = frozenset()
    attributes: tuple[Attribute, ...] = ()


class RoutineDecl(Decl, frozen=True):
    """Anything with a contract. An anonymous constructor is named "_ctor", and its `name_span` is the keyword's.

    A function has one result, named or not; a predicate has one only if it spells it out. `function method` has the
    modifier "method". `parameters` is None for the `...` of a refinement. The signature runs from the first modifier
    or keyword to the end of the results.
    """

    kind: Literal["method", "constructor", "function", "predicate", "lemma", "iterator"]
    type_parameters: tuple[TypeParameter, ...]
    parameters: tuple[Formal, ...] | None
    results: tuple[Formal, ...]
    signature_span: Span
    clauses: tuple[Clause, ...]
    body: Block | Expr | None
    by_method: Block | None = None


class FieldDecl(Decl, frozen=True):
    """`var a: int, b: int`, named after its first field."""

    fields: tuple[Binder, ...]


class ConstDecl(Decl, frozen=True):
    type: TypeExpr | None
    value: Expr | None


class ConstructorDecl(Node, frozen=True):
    name: str
    fields: tuple[Formal, ...]
    ghost: bool = False


class TypeDecl(Decl, frozen=True):
    """The header of a type; its members are entries of their own.

    A subset type or constrained newtype has a `variable` (whose type is `base`, if written) and a `constraint`. An
    abstract type is a "type" with no `base`. `refining` is set by `...`.
    """

    kind: Literal["class", "trait", "datatype", "codatatype", "newtype", "type"]
    type_parameters: tuple[TypeParameter, ...] = ()
    parents: tuple[TypeExpr, ...] = ()
    constructors: tuple[ConstructorDecl, ...] = ()
    base: TypeExpr | None = None
    variable: Binder | None = None
    constraint: Expr | None = None
    witness: Expr | None = None
    refining: bool = False


class ModuleDecl(Decl, frozen=True):
    """The header of a module. In `module A.B`, the name is "A.B"."""

    refines: str | None = None
    replaces: str | None = None


class ImportDecl(Decl, frozen=True):
    """`import name = target`, or if `abstract`, `import name : target`. `import A.B` is named "B"."""

    target: str
    abstract: bool = False
    export_sets: tuple[str, ...] = ()


class ExportDecl(Decl, frozen=True):
    """The default export set is named "". Lists hold dotted names, or "*"."""

    provides: tuple[str, ...] = ()
    reveals: tuple[str, ...] = ()
    extends: tuple[str, ...] = ()
