"""Symbolic values, and what can be done with one of any type: choose, compare, and turn it into an SMT term and back.

A collection is a bundle of Python functions that write formulas, so `(s + t)[i]` needs no axiom. It gets a handle only
when it is stored in something or passed to an uninterpreted function.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import Any

from msgspec import Struct

from dfyaudit.program.types import BOOL, INT, Collection, Type, base
from dfyaudit.solve.answers import Unencodable
from dfyaudit.solve.script import Scalar, Script, both, call, either, implies, open_variables, text
from dfyaudit.solve.sorts import Sorts, is_data

Symbolic = Any
"""A `Scalar`, or one of the records below. A datatype value or a function may also be the text of a term."""

_MOST_COMPARED = 6
_MOST_LISTED = 12


class Seq(Struct, frozen=True, eq=False):
    length: Scalar
    at: Callable[[Scalar], Symbolic]
    handle: str | None = None
    parts: tuple[Seq, ...] = ()
    """The two halves of a concatenation."""


class Table(Struct, frozen=True, eq=False):
    """A set; a map, with `get`; or a multiset, whose `get` counts. `support` lists at least all the keys, if known."""

    has: Callable[[Symbolic], Scalar]
    get: Callable[[Symbolic], Symbolic]
    support: Sequence[Symbolic] | None = None
    handle: str | None = None
    size: Scalar | None = None


class Built(Struct, frozen=True, cache_hash=True):
    """A tuple or datatype value whose constructor is known."""

    variant: int
    fields: tuple[Symbolic, ...]


class Choice(Struct, frozen=True, eq=False):
    """One of two tuples, datatype values or functions."""

    condition: str
    then: Symbolic
    otherwise: Symbolic


class Closure(Struct, frozen=True, eq=False):
    """A function whose definition is known. `apply` and `requires` take the caller's scope and the arguments."""

    apply: Callable[[Any, Sequence[Symbolic]], Symbolic]
    requires: Callable[[Any, Sequence[Symbolic]], Scalar]
    handle: Callable[[], Scalar]


class Values:
    """With a `bound`, no unknown collection has more elements than that: good for models, no use for proofs."""

    def __init__(self, script: Script, sorts: Sorts, bound: int | None) -> None:
        self.script, self.sorts, self.bound = script, sorts, bound
        self.exact = True
        """False once something was left uninterpreted that a bound might have interpreted."""
        self.sized = False
        """Whether the query has an unknown collection or array."""
        self._passed: dict[Hashable, list[Scalar]] = {}
        self._handles: set[str] = set()

    def unknown(self, key: Hashable, type: Type, arguments: Sequence[tuple[Symbolic, Type]] = ()) -> Symbolic:
        """An uninterpreted function, applied."""
        terms = [self.term(value, type) for value, type in arguments]
        for position, (term, (_, argument_type)) in enumerate(zip(terms, arguments, strict=True)):
            self._compare_with_earlier((key, position), term, argument_type)
        sorts = [self.sorts(type) for _, type in arguments]
        return self.view(self.script.symbol(key, self.sorts(type), terms, sorts), type)

    def view(self, term: str, type: Type) -> Symbolic:
        """The value that an SMT term stands for."""
        if not isinstance(collection := base(type), Collection):
            return term
        self.sized = True
        script, key_type, handle = self.script, collection.element, (term, type)
        if collection.kind == "seq":
            length = script.confine(self._unknown_part("length", INT, term, type), 0, self.bound)
            return Seq(length, lambda index: self._unknown_part("at", key_type, term, type, index), term)
        if self.bound is not None:
            return self._listed(term, collection, min(self.bound, _MOST_LISTED))
        self.exact = False  # Without a list of its keys, a table cannot be read back from a model.
        if collection.kind == "multiset":
            return counted(script, lambda key: script.at_least(0, self._lookup("count", INT, handle, key)), None, term)
        return Table(
            lambda key: self._lookup("has", BOOL, handle, key),
            lambda key: self._lookup("get", value_type(collection), handle, key) if is_map(collection) else 1,
            handle=term,
        )

    def _unknown_part(self, name: str, type: Type, handle: str, owner: Type, *indices: Scalar) -> Symbolic:
        sorts = [self.sorts(owner), *["Int"] * len(indices)]
        return self.view(self.script.symbol(name, self.sorts(type), [handle, *indices], sorts), type)

    def term(self, value: Symbolic, type: Type) -> Scalar:
        """The SMT term for a value."""
        if isinstance(value, str | int):
            return value
        self.script.spend()
        match value:
            case Built(variant, fields):
                terms = map(self.term, fields, self.sorts.variants(type)[variant])
                return self.script.named(call(f"{self.sorts(type)}c{variant}", *terms), self.sorts(type))
            case Choice(condition, then, otherwise):
                sides = self.term(then, type), self.term(otherwise, type)
                return self.script.choose(condition, *sides, self.sorts(type))
            case Closure():
                return value.handle()
        if value.handle is not None:
            return str(value.handle)
        handle = self.script.dependent(self._description(value, type), self.sorts(type))
        if handle not in self._handles:
            self._handles.add(handle)
            self.script.assume(self._alike(self.view(handle, type), value, type))
        return handle

    def shared(self, value: Symbolic, type: Type) -> Symbolic:
        """The same value, fit to be used many times."""
        return self.script.named(value, self.sorts(type)) if isinstance(value, str) else value

    def choose(self, condition: Scalar, then: Symbolic, otherwise: Symbolic, type: Type) -> Symbolic:
        if not isinstance(condition, str) or then is otherwise:
            return then if condition else otherwise
        script = self.script
        script.spend()
        if isinstance(then, str | int) and isinstance(otherwise, str | int):
            return script.choose(condition, then, otherwise, self.sorts(type))
        condition = script.named(condition, "Bool")
        if not isinstance(collection := base(type), Collection):
            if isinstance(then, Built) and isinstance(otherwise, Built) and then.variant == otherwise.variant:
                fields = zip(then.fields, otherwise.fields, self.sorts.variants(type)[then.variant], strict=True)
                return Built(then.variant, tuple(self.choose(condition, *field) for field in fields))
            return Choice(condition, then, otherwise)
        handle = None
        if then.handle and otherwise.handle:
            handle = text(script.choose(condition, then.handle, otherwise.handle, self.sorts(type)))
        if isinstance(then, Seq):

            def at(index: Scalar) -> Symbolic:
                if then.length == 0 or otherwise.length == 0:
                    return (otherwise if then.length == 0 else then).at(index)
                return self.choose(condition, then.at(index), otherwise.at(index), collection.element)

            return Seq(script.choose(condition, then.length, otherwise.length), at, handle)
        return Table(
            lambda key: script.choose(condition, then.has(key), otherwise.has(key), "Bool"),
            lambda key: self.choose(condition, then.get(key), otherwise.get(key), value_type(collection)),
            joint_support(then, otherwise),
            handle,
        )

    def first(self, cases: Sequence[tuple[Scalar, Symbolic]], type: Type) -> Symbolic:
        """The value of the first case that holds, or else of the last case."""
        if not cases:
            return self.unknown("undefined", type)
        result = cases[-1][1]
        for condition, value in reversed(cases[:-1]):
            result = self.choose(condition, value, result, type)
        return result

    def is_variant(self, value: Symbolic, type: Type, variant: int) -> Scalar:
        match value:
            case Built():
                return value.variant == variant
            case Choice(condition, then, otherwise):
                self.script.spend()
                tests = self.is_variant(then, type, variant), self.is_variant(otherwise, type, variant)
                return self.script.choose(condition, *tests, "Bool")
        return len(self.sorts.variants(type)) == 1 or call(f"(_ is {self.sorts(type)}c{variant})", value)

    def field(self, value: Symbolic, type: Type, variant: int, position: int) -> Symbolic:
        field_type = self.sorts.variants(type)[variant][position]
        match value:
            case Built():
                return value.fields[position] if value.variant == variant else self.unknown("undefined", field_type)
            case Choice(condition, then, otherwise):
                fitting = [side for side in (then, otherwise) if self.is_variant(side, type, variant) is not False]
                return self.first([(condition, self.field(s, type, variant, position)) for s in fitting], field_type)
        selected = call(f"{self.sorts(type)}c{variant}f{position}", value)
        return self.view(self.script.named(selected, self.sorts(field_type)), field_type)

    def each_field(self, values: Sequence[Symbolic], type: Type, body: Callable[..., Scalar]) -> Scalar:
        """That the values have one constructor, and `body` holds of each field's values and type."""
        cases = []
        for variant, types in enumerate(self.sorts.variants(type)):
            if (fits := both(*(self.is_variant(value, type, variant) for value in values))) is not False:
                fields = ([self.field(value, type, variant, k) for value in values] for k in range(len(types)))
                cases.append(both(fits, *(body(*field, t) for field, t in zip(fields, types, strict=True))))
        return self.script.named(either(*cases), "Bool")

    def each_key(self, support: Sequence[Symbolic] | None, type: Type, body: Callable[[Symbolic], Scalar]) -> Scalar:
        """That something holds for all values of a type, given that it can only fail within `support`."""
        if support is None:
            return self.script.forall([self.sorts(type)], lambda key: body(self.view(key, type)))
        self.script.spend(len(support))
        return self.script.named(both(*map(body, support)), "Bool")

    def equal(self, left: Symbolic, right: Symbolic, type: Type) -> Scalar:
        if left is right:
            return True
        type = base(type)
        if not (is_data(type) or isinstance(type, Collection)):
            return self.script.same(self.term(left, type), self.term(right, type))
        self.script.spend()
        one, other = (getattr(value, "handle", value) for value in (left, right))
        if isinstance(one, str) and isinstance(other, str):
            same = self.script.same(one, other)
            if same is True or not self._needs_extensionality(type):
                return same
            if not open_variables(same):
                self._extensionality(same, left, right, type)
                return same
        return self._alike(left, right, type)

    def _alike(self, left: Symbolic, right: Symbolic, type: Type) -> Scalar:
        """Equality, spelled out part by part."""
        script = self.script
        if not isinstance(collection := base(type), Collection):
            return self.each_field((left, right), type, self.equal)
        if isinstance(left, Seq):
            if (lengths := script.same(left.length, right.length)) is False:
                return False
            length = min(left.length, right.length, key=lambda term: (script.range(term)[1], text(term)))
            elements = script.each_index(length, lambda i: self.equal(left.at(i), right.at(i), collection.element))
            return script.named(both(lengths, elements), "Bool")

        def agree(key: Symbolic) -> Scalar:
            if collection.kind == "multiset":
                return script.same(left.get(key), right.get(key))
            present = left.has(key)
            values = self.equal(left.get(key), right.get(key), value_type(collection))
            return both(script.same(present, right.has(key)), implies(present, values))

        alike = self.each_key(joint_support(left, right), collection.element, agree)
        if left.size is not None and right.size is not None:
            script.assume(implies(alike, script.same(left.size, right.size)))
        return alike

    def _needs_extensionality(self, type: Type) -> bool:
        """Z3 does not know that handles with the same contents are equal. Recursive datatypes have to go without."""
        type = base(type)
        return isinstance(type, Collection) or (self.sorts.holds(type, Collection) and not self.sorts.recursive(type))

    def _extensionality(self, same: Scalar, left: Symbolic, right: Symbolic, type: Type) -> None:
        self.script.assume(implies(self._alike(left, right, type), same))

    def _compare_with_earlier(self, place: Hashable, term: Scalar, type: Type) -> None:
        """Let a function be seen to give the same result on collections that have the same contents."""
        if isinstance(term, str) and "?" not in term and self._needs_extensionality(type):
            earlier = self._passed.setdefault((place, self.sorts(type)), [])
            if term not in earlier and len(earlier) < _MOST_COMPARED:
                others = earlier.copy()
                earlier.append(term)
                for other in others:
                    views = self.view(term, type), self.view(text(other), type)
                    self._extensionality(self.script.same(term, other), *views, type)

    def _description(self, value: Seq | Table, type: Type) -> str:
        """Text that determines a collection's contents."""
        collection = as_collection(type)
        sort = "Int" if isinstance(value, Seq) else self.sorts(collection.element)
        marker = self.script.symbol("any key", sort)

        def describe(key: str) -> str:
            if isinstance(value, Seq):
                return call("seq", value.length, self.term(value.at(key), collection.element))
            member = self.view(key, collection.element)
            return call("table", value.has(member), self.term(value.get(member), value_type(collection)))

        (variable,), description = self.script.bind([sort], describe)
        return text(description).replace(variable, marker)

    def _lookup(self, name: str, type: Type, table: tuple[str, Type], key: Symbolic) -> Symbolic:
        handle, owner = table
        key_type = as_collection(owner).element
        term = self.term(key, key_type)
        self._compare_with_earlier("key", term, key_type)
        sorts = self.sorts(owner), self.sorts(key_type)
        return self.view(self.script.symbol(name, self.sorts(type), (handle, term), sorts), type)

    def _listed(self, handle: str, type: Collection, bound: int) -> Table:
        size = self.script.confine(self._unknown_part("length", INT, handle, type), 0, bound)
        is_set = type.kind in ("set", "iset")
        entries = []
        for slot in range(bound):
            value = 1 if is_set else self._unknown_part("value", value_type(type), handle, type, slot)
            key = self._unknown_part("at", type.element, handle, type, slot)
            if type.kind == "multiset":
                value = self.script.at_least(1, value)
            entries.append((self.script.less(slot, size), key, value))
        listed = self.table(entries, type)
        return Table(listed.has, listed.get, listed.support, handle)

    def table(self, entries: Sequence[tuple[Scalar, Symbolic, Symbolic]], type: Collection) -> Table:
        """The table of those keys and values whose conditions hold. The first entry for a key counts."""

        def matches(key: Symbolic) -> list[tuple[Scalar, Symbolic]]:
            self.script.spend(len(entries) // 4)
            tests = ((both(present, self.equal(key, k, type.element)), value) for present, k, value in entries)
            return [case for case in tests if case[0] is not False]

        def get(key: Symbolic) -> Symbolic:
            if type.kind == "multiset":
                return self.first([*matches(key), (True, 0)], INT)
            return self.first(matches(key), value_type(type)) if is_map(type) else 1

        return Table(
            lambda key: self.script.named(either(*(test for test, _ in matches(key))), "Bool"),
            get,
            [key for present, key, _ in entries if present is not False],
        )

    def sequence(self, items: Sequence[Symbolic], element: Type) -> Seq:
        def at(index: Scalar) -> Symbolic:
            if isinstance(index, str):
                return self.first([(self.script.same(index, k), item) for k, item in enumerate(items)], element)
            return items[index] if 0 <= index < len(items) else self.unknown("undefined", element, [(index, INT)])

        return Seq(len(items), at)


def counted(
    script: Script,
    count: Callable[[Symbolic], Scalar],
    support: Sequence[Symbolic] | None,
    handle: str | None = None,
    size: Scalar | None = None,
) -> Table:
    """A multiset."""
    return Table(lambda key: script.less(0, count(key)), count, support, handle, size)


def joint_support(left: Table, right: Table) -> list[Symbolic] | None:
    if left.support is None or right.support is None:
        return None
    return list(dict.fromkeys([*left.support, *right.support]))


def as_collection(type: Type) -> Collection:
    if not isinstance(found := base(type), Collection):
        raise Unencodable
    return found


def is_map(type: Collection) -> bool:
    return type.kind in ("map", "imap")


def value_type(type: Collection) -> Type:
    """The type of what a table's `get` gives."""
    return type.arguments[1] if is_map(type) else INT
