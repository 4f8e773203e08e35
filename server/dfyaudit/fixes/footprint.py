"""The objects that a clause depends on, which a predicate made of it has to name in its `reads`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from dfyaudit.evaluate.guards import facts
from dfyaudit.program import terms as t
from dfyaudit.program.terms import Term, Variable
from dfyaudit.program.types import Abstract, Array, Datatype, Parameter, Reference, Type, base
from dfyaudit.program.variables import free_in, substituted
from dfyaudit.search.reading import holds_reference


class Unextractable(Exception):
    """No predicate that we could write would be well formed."""


def frames_of(part: t.Part) -> Iterator[str]:
    """What a `reads` clause has to list."""
    if isinstance(part, t.Old):
        return
    for child in t.children(part):
        yield from (_outside(part, frame) for frame in frames_of(child))
    match part:
        case t.Op("index" | "elements", (subject, *_)) if isinstance(base(subject.type), Array):
            yield _objects(subject)
        case t.Read(receiver, field) if field.mutable:
            yield _objects(receiver)
        case t.Unchanged(frames):
            yield from (_objects(frame.objects) for frame in frames)
        case t.Call(function, receiver, arguments):
            given = dict(zip(function.parameters, arguments, strict=True))
            given |= {function.this: receiver} if function.this and receiver else {}
            for frame in function.reads:
                objects = frame.objects and substituted(frame.objects, given)
                yield from (*(frames_of(objects) if objects else ()), _objects(objects))
        case t.Apply(function) if getattr(base(function.type), "arrow", "") == "~>":
            raise Unextractable


def _outside(part: t.Part, frame: str) -> str:
    """A frame as seen from outside the part, where a variable that ranges over a set gives way to that set."""
    inner = {variable for child in t.children(part) for variable in free_in(child)} - free_in(part)
    bound = next((variable for variable in inner if re.match(rf"{re.escape(variable.name)}(?![\w'])", frame)), None)
    if bound is None:
        return frame
    collection = _ranges(part).get(bound)
    if frame != bound.name or not isinstance(base(bound.type), Array | Reference):
        raise Unextractable
    if collection is None or getattr(base(collection.type), "kind", "") not in ("set", "seq"):
        raise Unextractable
    return _path(collection)


def _objects(term: Term | None) -> str:
    """An expression that covers these objects, and that is defined in any state."""
    match term:
        case t.Op("index", (row, _)) if getattr(base(row.type), "kind", "seq") == "seq":
            if getattr(base(row.type), "nullable", False):
                raise Unextractable
            return _path(row) + "[..]" * isinstance(base(row.type), Array)
    return _path(term)


def _path(term: Term | None) -> str:
    match term:
        case t.Var(variable):
            return variable.name
        case t.Read(receiver, field) if not getattr(base(receiver.type), "nullable", False):
            return f"{_path(receiver)}.{field.short_name}"
    raise Unextractable


def depends_on_allocation(part: t.Part) -> bool:
    """Dafny lets no predicate range over all the objects that there are."""
    if isinstance(part, t.Quantifier | t.Comprehension):
        return any(may_hold_reference(variable.type) for variable in set(part.variables).difference(_ranges(part)))
    return isinstance(part, t.Op) and part.op == "allocated"


def _ranges(part: t.Part) -> dict[Variable, Term]:
    """The collections that a quantifier or a comprehension says its variables are in."""
    match part:
        case t.Quantifier(kind, _, range, body):
            known = [*(facts(range) if range else ()), *facts(body, kind == "exists")]
        case t.Comprehension(_, range):
            known = facts(range)
        case _:
            return {}
    pairs = (term.operands for term, holds in known if holds and isinstance(term, t.Op) and term.op == "in")
    return {member.variable: collection for member, collection in pairs if isinstance(member, t.Var)}


def may_hold_reference(type: Type) -> bool:
    shape = base(type)
    fields = [f.type for c in shape.definition.constructors for f in c.fields] if isinstance(shape, Datatype) else []
    return (
        isinstance(shape, Array | Reference | Parameter | Abstract)
        or any(map(may_hold_reference, shape.arguments))
        or any(map(holds_reference, fields))
    )
