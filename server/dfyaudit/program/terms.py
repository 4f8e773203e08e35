"""Resolved expressions: names point at what they mean, every term has its type, and sugar is gone.

A term's span is that of the syntax it came from, within the text of the declaration where it was written. Terms and
variables compare by identity, and are not changed once their declaration has been resolved.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from msgspec import Struct, structs

from dfyaudit.program.types import BOOL, Instantiation, Type
from dfyaudit.syntax.tree import Span, held_by

if TYPE_CHECKING:
    from dfyaudit.program.declarations import Const, Constructor, Field, Routine

NOWHERE = Span(0, 0)
ILL_TYPED = "types that do not fit"


class Variable(Struct, eq=False):
    """A parameter, an out-parameter, a local, a bound variable, or `this`."""

    name: str
    type: Type
    ghost: bool = False


class Part(Struct, eq=False, kw_only=True):
    """A term, a statement, a pattern or a piece of one."""

    span: Span = NOWHERE


class Term(Part, kw_only=True):
    type: Type


class Constant(Term):
    """A literal. A character is a `str` of length one, a string a tuple of them, and `null` is None."""

    value: bool | int | Fraction | str | tuple[str, ...] | None


class Var(Term):
    variable: Variable


class Op(Term):
    """A built-in operation. What it does depends on the base types of its operands.

    `&&` `||` `==>` `<==>` `!`      Booleans only. `a <== b` is `b ==> a`, and `a < b < c` is `a < b && b < c`.
    `==` `!=` `<` `<=` `>` `>=`     Also prefixes, subsets and the rank of datatypes.
    `in` `!!`                       `x !in s` is `!(x in s)`.
    `+` `-` `*` `/` `%` `neg`       Also on collections and characters.
    `&` `|` `^` `~` `<<` `>>` `RotateLeft` `RotateRight`
    `display`                       A collection or tuple, as the term's type says; a map's keys and values alternate.
    `size`                          `|s|`
    `index`                         A sequence, map, multiset or array, then the indices.
    `slice`                         A sequence and both bounds; those left out are filled in with 0 and the size.
    `elements`                      `a[..]` of an array; `a[i..j]` is a slice of that.
    `update`                        `s[i := v]`
    `multiset` `seq`                `multiset(s)` and `seq(n, f)`
    `Keys` `Values` `Items` `Floor`
    `Length` `component`            An array or tuple, then a constant: which dimension or component.
    `as`                            Conversion to the term's type.
    `fresh` `allocated`
    """

    op: str
    operands: tuple[Term, ...]


class Call(Term):
    """A function applied to all its parameters in order: names are sorted out and defaults filled in.

    `instantiation` covers the type parameters of the function and of its owner. A function used as a value becomes a
    `Lambda` around a call. `F@label(x)` is `Unresolved`.
    """

    function: Routine
    receiver: Term | None
    arguments: tuple[Term, ...]
    instantiation: Instantiation


class Apply(Term):
    """A function value applied; with `precondition` set, `f.requires(x)`."""

    function: Term
    arguments: tuple[Term, ...]
    precondition: bool = False


class Construct(Term):
    constructor: Constructor
    arguments: tuple[Term, ...]


class Destruct(Term):
    """`d.name`, which several constructors may share."""

    subject: Term
    name: str


class IsConstructor(Term):
    subject: Term
    constructor: Constructor


class Rebuild(Term):
    """`d.(name := value)`"""

    subject: Term
    names: tuple[str, ...]
    values: tuple[Term, ...]


class Read(Term):
    """A field of an object: a `var`, or a `const` that has no right-hand side."""

    receiver: Term
    field: Field


class ConstRead(Term):
    """A `const` that is static or has a right-hand side."""

    receiver: Term | None
    const: Const


class TypeTest(Term):
    subject: Term
    tested: Type


class If(Term):
    condition: Term
    then: Term
    otherwise: Term


class Pattern(Part): ...


class Bind(Pattern):
    """A variable; `_` too."""

    variable: Variable


class Equals(Pattern):
    value: Term


class Shape(Pattern):
    """A constructor and its fields; without a constructor, a tuple."""

    constructor: Constructor | None
    fields: tuple[Pattern, ...]


class Either(Pattern):
    choices: tuple[Pattern, ...]


class Case(Part):
    pattern: Pattern
    value: Term


class Match(Term):
    subject: Term
    cases: tuple[Case, ...]


class Let(Term):
    """The values are all computed before any pattern binds. `:-` is spelled out with this and `If`."""

    patterns: tuple[Pattern, ...]
    values: tuple[Term, ...]
    body: Term


class LetSuchThat(Term):
    """`var x :| condition; body`. An `if x :| condition` is an `If` on an `exists` around this."""

    variables: tuple[Variable, ...]
    condition: Term
    body: Term


class Quantifier(Term):
    """`range` joins every `| range` and `x <- source`, and is None when none was written."""

    kind: Literal["forall", "exists"]
    variables: tuple[Variable, ...]
    range: Term | None
    body: Term


class Comprehension(Term):
    """A set of `element`s, or a map from `element` to `value`, as the term's type says."""

    variables: tuple[Variable, ...]
    range: Term
    element: Term
    value: Term | None


class Lambda(Term):
    parameters: tuple[Variable, ...]
    requires: Term | None
    body: Term


class Old(Term):
    inner: Term
    label: str | None = None


class Frame(Part):
    """An object or a collection of objects, perhaps narrowed to one field. `reads *` has no objects."""

    objects: Term | None
    field: Field | None = None


class Unchanged(Term):
    frames: tuple[Frame, ...]


class Guarded(Term):
    """`assert condition; body`, likewise `assume` and `expect`. Other statements in expressions leave no term."""

    keyword: Literal["assert", "assume", "expect"]
    condition: Term
    body: Term


class Unresolved(Term):
    """A name that cannot be resolved, or a construct that is not modelled. It may mean anything at all.

    `reason` completes "unknown because of …". `parts` holds what could be resolved inside it.
    """

    reason: str
    parts: tuple[Term, ...] = ()


def truth(value: bool) -> Term:
    return Constant(value, type=BOOL)


def logic(op: str, *operands: Term) -> Term:
    """An operation whose result is a boolean."""
    return Op(op, operands, type=BOOL)


def var(variable: Variable) -> Term:
    return Var(variable, type=variable.type)


def conjunction(terms: list[Term] | tuple[Term, ...]) -> Term:
    joined = terms[0] if terms else truth(True)
    for term in terms[1:]:
        joined = logic("&&", joined, term)
    return joined


def operands_of(op: str, term: Term) -> list[Term]:
    """The conjuncts or disjuncts of a term, however they are grouped."""
    found, pending = [], [term]
    while pending:
        if isinstance(current := pending.pop(), Op) and current.op == op:
            pending += reversed(current.operands)
        else:
            found.append(current)
    return found


def children(part: Part) -> list[Part]:
    return held_by(part, Part)


def walk(part: Part) -> Iterator[Part]:
    """The part and everything under it, parents first. A subterm that is shared comes once."""
    pending, seen = [part], set()
    while pending:
        if (current := pending.pop()) not in seen:
            seen.add(current)
            yield current
            pending += reversed(children(current))


def is_within(part: Part, size: int) -> bool:
    """Whether it has at most so many parts. One that is shared counts each time, as it does for whoever recurses."""
    parts = [part]
    for found in parts:
        parts += children(found)
        if len(parts) > size:
            return False
    return True


P = TypeVar("P", bound=Part)


def rewrite(part: P, replacement: Callable[[Term], Term | None]) -> P:
    """A copy in which each outermost term that has a replacement is replaced."""

    def visit(field: Any) -> Any:
        if isinstance(field, Term) and (replaced := replacement(field)) is not None:
            return replaced
        if isinstance(field, Part):
            return structs.replace(field, **{name: visit(getattr(field, name)) for name in field.__struct_fields__})
        return tuple(map(visit, field)) if type(field) is tuple else field

    copy: P = visit(part)
    return copy
