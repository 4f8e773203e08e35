"""Type inference: holes, and how they are filled.

Holes that must agree up to subset types share a *shape*. On top of that each has its own `exact` type: the join of the
values that flow into it or, if none does, what every use asks of it. So `x` is a `nat` in `forall x :: P(x)` when `P`
takes one, and an `int` in `forall x :: P(x) && x < |s|`, as in Dafny.
"""

from __future__ import annotations

from collections.abc import Callable

from msgspec import structs

from dfyaudit.program.types import (
    INT,
    NAT,
    OBJECT,
    ORDINAL,
    REAL,
    UNDETERMINED,
    Array,
    Arrow,
    Basic,
    BitVector,
    Collection,
    Constrained,
    Declared,
    Parameter,
    Reference,
    Type,
    base,
    lineage,
)


class Hole(Type, frozen=False, eq=False):  # type: ignore[misc]
    literal: Type | None = None
    """For a number: the type that it gets when nothing else decides."""
    plain: bool = False
    """Never a subset type."""
    variable: bool = False
    exact: Type | None = None
    assigned: bool = False
    pinned: bool = False
    tainted: bool = False
    """Passed to something unresolved, which might have narrowed it."""
    link: Hole | None = None
    shape: Type | None = None

    def root(self) -> Hole:
        root = self
        while root.link is not None:
            root = root.link
        if root is not self:
            self.link = root
        return root


class Null(Type, frozen=True):
    """The type of `null`, which fits any reference."""


NULL = Null()
LARGEST_TYPE = 1000
ARROWS = ("->", "-->", "~>")


class Inference:
    def __init__(self) -> None:
        self.widened = False
        """A variable's type grew after it was used, so that what was concluded from it no longer holds."""
        self.bounds: dict[str, tuple[Type, ...]] = {}
        """The traits that each type parameter extends."""
        self._losses = 0

    def flow(self, actual: Type, expected: Type) -> bool:
        """Whether a value may stand where another type is expected. Subset constraints are the verifier's affair."""
        if actual is expected:
            return True
        if type(expected) is Hole and not (expected.plain or expected.pinned):
            return self._assign(expected, actual)
        wanted, free = known(expected), _unassigned(actual)
        if free is not None:
            return self._demand(free, wanted)
        if type(actual) is Hole and actual.exact is NULL and is_reference(wanted):
            return self._assign(actual, wanted)
        return self._compare(known(actual), wanted, self._flow_arguments)

    def agree(self, left: Type, right: Type) -> bool:
        """Whether two types may be compared."""
        return left is right or self._compare(known(left), known(right), self._agree_arguments)

    def join(self, left: Type, right: Type) -> Type | None:
        """A type that holds the values of both."""
        first, second = known(left), known(right)
        if first is second:
            return left
        if type(first) is Hole:
            return self._join_open(first, second)
        if type(second) is Hole:
            joined = self._join_open(second, first)
            self._losses += joined is not first
            return joined
        if _head(first) != _head(second):
            return self._join_unlike(first, second)
        arguments = [self.join(*pair) for pair in zip(first.arguments, second.arguments, strict=True)]
        if None in arguments:
            self._losses += 1
            return Reference(None, nullable=True) if is_reference(first) else None
        if _looseness(second) > _looseness(first):
            self._losses += 1
            first = second
        return structs.replace(first, arguments=tuple(arguments)) if arguments else first

    def loosen(self, type: Type) -> None:
        """An index, or an operand beside a typed one, is not narrowed to a subset type by its other uses."""
        if (hole := _unassigned(type)) is not None and not known(hole).arguments:
            self.widened |= hole.exact is not None and plain(hole) is not known(hole)
            hole.plain, hole.exact = True, None

    def supertypes(self, type: Type) -> list[Type]:
        if isinstance(type, Parameter):
            return [found for bound in self.bounds.get(type.name, ()) for found in lineage(bound)]
        return lineage(type)

    def _assign(self, hole: Hole, actual: Type) -> bool:
        if is_huge(actual):
            return False
        if _occurs(hole, actual):
            return self.agree(hole, actual)
        if hole.exact is None:
            if not self.agree(hole, actual):
                return False
            hole.exact = actual
        elif type(free := known(actual)) is Hole and not free.plain and is_known(hole):
            return self._demand(free, known(hole))
        else:
            losses = self._losses
            if (joined := self.join(hole.exact, actual)) is None:
                return False
            hole.exact = joined
            self.widened |= hole.variable and self._losses != losses
        hole.assigned = True
        return True

    def _demand(self, hole: Hole, wanted: Type) -> bool:
        hole.tainted |= wanted is UNDETERMINED
        if not self.agree(hole, wanted):
            return False
        if hole.plain or wanted is UNDETERMINED or type(wanted) is Hole or _occurs(hole, wanted):
            return True
        if hole.exact is None:
            hole.exact = wanted
        elif is_reference(held := plain(hole)) and _head(held) != _head(other := plain(wanted)):
            if held == OBJECT or any(_head(above) == _head(held) for above in lineage(other)):
                hole.exact, self.widened = wanted, True
        else:
            losses = self._losses
            hole.exact = self.join(hole.exact, wanted) or hole.exact
            self.widened |= hole.variable and self._losses != losses
        return True

    def _compare(self, left: Type, right: Type, arguments: Callable[[Type, Type], bool]) -> bool:
        left, right = plain(left), plain(right)
        if left is right or left is UNDETERMINED or right is UNDETERMINED:
            return True
        if type(left) is Hole:
            return _share(left, right)
        if type(right) is Hole:
            return _share(right, left)
        if _head(left) == _head(right):
            return arguments(left, right)
        for above in self.supertypes(left):
            if _head(above) == _head(right):
                return arguments(above, right)
        for above in self.supertypes(right):
            if _head(above) == _head(left):
                return arguments(left, above)
        if _wraps_literals(left) != _wraps_literals(right):
            return self._compare(carrier(left), carrier(right), arguments)
        objects = all(any(map(is_reference, self.supertypes(side))) for side in (left, right))
        return objects and (_is_open_ended(left) or _is_open_ended(right))

    def _agree_arguments(self, left: Type, right: Type) -> bool:
        return all(map(self.agree, left.arguments, right.arguments))

    def _flow_arguments(self, actual: Type, expected: Type) -> bool:
        if isinstance(actual, Arrow):
            *taken, result = actual.arguments
            return all(map(self.flow, expected.arguments, taken)) and self.flow(result, expected.arguments[-1])
        return all(map(self._pin if is_reference(actual) else self.flow, actual.arguments, expected.arguments))

    def _pin(self, actual: Type, expected: Type) -> bool:
        """The arguments of a class or an array do not vary, so one use settles them."""
        if not self.agree(actual, expected):
            return False
        for hole, other in ((expected, actual), (actual, expected)):
            if type(hole) is Hole and not hole.pinned and not _occurs(hole, other):
                hole.exact, hole.pinned = other, True
                break
        return True

    def _join_open(self, hole: Hole, other: Type) -> Type | None:
        if other is UNDETERMINED or other is NULL:
            return other
        if not self.agree(hole, other):
            return None
        if type(other) is Hole:
            return hole if hole.plain else Hole(plain=True, link=hole.root())
        if hole.plain or hole.variable:
            return plain(other)
        hole.plain = True
        return other

    def _join_unlike(self, first: Type, second: Type) -> Type | None:
        joined = self._common_supertype(first, second)
        self._losses += joined is not None and (_head(joined), _looseness(joined)) != (_head(first), _looseness(first))
        return joined

    def _common_supertype(self, first: Type, second: Type) -> Type | None:
        if first is UNDETERMINED or second is UNDETERMINED:
            return UNDETERMINED
        left, right = plain(first), plain(second)
        if left is not first or right is not second:
            return self.join(left, right)
        if _wraps_literals(left) != _wraps_literals(right):
            return (left if _wraps_literals(left) else right) if self.agree(left, right) else None
        if left is NULL or right is NULL:
            other = right if left is NULL else left
            return structs.replace(other, nullable=True) if is_reference(other) else None
        shared = {_head(above): above for above in self.supertypes(right)}
        common = next((above for above in self.supertypes(left) if _head(above) in shared), None)
        if common is not None and not self.agree(common, shared[_head(common)]):
            return None
        if not (is_reference(left) and is_reference(right)):
            return common
        return structs.replace(common or OBJECT, nullable=bool(_looseness(left) or _looseness(right)))


def fresh_hole(_: int) -> Type:
    return Hole()


def known(type_: Type) -> Type:
    """What is known of a type's outermost part: a `Hole` only if nothing is."""
    while type(type_) is Hole:
        if type_.exact is None:
            shape = (type_ if type_.link is None else type_.root()).shape
            return type_ if shape is None else shape
        type_ = type_.exact
    return type_


def is_known(type_: Type) -> bool:
    found = known(type_)
    return type(found) is not Hole and found is not NULL


def plain(type_: Type) -> Type:
    """Like `known`, seeing through subset types but not newtypes: the type of an operation's result."""
    type_ = known(type_)
    while type(type_) is Constrained and type_.definition.kind != "newtype":
        type_ = known(type_.base)
    return INT if type_ is NAT else type_


def carrier(type_: Type) -> Type:
    """Like `known`, seeing through newtypes too: the type that says which operators there are."""
    type_ = known(type_)
    while type(type_) is Constrained:
        type_ = known(type_.base)
    return INT if type_ is NAT else type_


def final(type_: Type) -> Type:
    type_ = known(type_)
    if type(type_) is Hole:
        return type_.root().literal or UNDETERMINED
    if not type_.arguments:
        return Reference(None, nullable=True) if type_ is NULL else type_
    return structs.replace(type_, arguments=tuple(map(final, type_.arguments)))


def has_holes(type: Type) -> bool:
    return isinstance(type, Hole) or any(map(has_holes, type.arguments))


def is_huge(type_: Type) -> bool:
    """Variables and synonyms share their parts, so a type can be exponentially larger than its text."""
    parts = list(known(type_).arguments)
    for part in parts:
        if len(parts) > LARGEST_TYPE:
            return True
        parts += known(part).arguments
    return False


def is_reference(type_: Type) -> bool:
    return isinstance(type_, Reference | Array | Null)


def is_integral(type_: Type) -> bool:
    return type_ is INT or type_ is ORDINAL or type(type_) is BitVector


def _unassigned(type_: Type) -> Hole | None:
    """The hole behind this type, if no value has given it one."""
    while type(type_) is Hole:
        if type_.exact is None or not (type_.assigned or type_.pinned):
            return type_
        type_ = type_.exact
    return None


def _share(hole: Hole, other: Type) -> bool:
    root = hole.root()
    if type(other) is Hole:
        if (second := other.root()) is not root:
            if root.literal and second.literal and root.literal is not second.literal:
                return False
            second.literal = second.literal or root.literal
            root.link = second
        return True
    if root.literal:
        below = base(other)
        if not (below is root.literal or below is UNDETERMINED or (root.literal is INT and is_integral(below))):
            return False
    if other.arguments and _has_shape(root, other):
        return False
    root.shape = None if other is NULL else other
    return True


def _occurs(hole: Hole, type_: Type) -> bool:
    while type(type_) is Hole:
        if type_ is hole:
            return True
        if (inner := type_.exact or type_.root().shape) is None:
            return False
        type_ = inner
    return bool(type_.arguments) and any(_occurs(hole, argument) for argument in type_.arguments)


def _has_shape(root: Hole, type_: Type) -> bool:
    found = known(type_)
    if type(found) is Hole:
        return found.root() is root
    return any(_has_shape(root, argument) for argument in found.arguments)


def _head(type_: Type) -> object:
    """What two types must have in common for their arguments to be worth comparing."""
    match type_:
        case Basic() | BitVector() | Parameter():
            return type_
        case Collection():
            return type_.kind
        case Reference() | Declared():
            return type_.definition
        case Array():
            return type_.dimensions
    return type(type_), len(type_.arguments)


def _looseness(type_: Type) -> int:
    if isinstance(type_, Reference | Array):
        return type_.nullable
    return ARROWS.index(type_.arrow) if isinstance(type_, Arrow) else 0


def _wraps_literals(type_: Type) -> bool:
    """A newtype of something other than numbers takes its base's literals and displays, which have no holes."""
    return isinstance(type_, Constrained) and not (is_integral(below := carrier(type_)) or below is REAL)


def _is_open_ended(type_: Type) -> bool:
    """Whether a reference of this type may be of a class that it does not name."""
    return type_ is NULL or (
        isinstance(type_, Reference) and (type_.definition is None or type_.definition.kind == "trait")
    )
