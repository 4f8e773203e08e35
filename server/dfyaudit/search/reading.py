"""Questions about a contract that its text alone answers."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from msgspec import structs

from dfyaudit.program import statements as s
from dfyaudit.program import terms as t
from dfyaudit.program.declarations import Clause, Declaration, Routine
from dfyaudit.program.terms import Term, Variable
from dfyaudit.program.types import Array, Collection, Reference, Type, base
from dfyaudit.program.variables import free_in, let_body, unfolded

_MAX_UNFOLDINGS = 24


def has_results(routine: Routine) -> bool:
    return bool(routine.outs) or changes_state(routine)


def changes_state(routine: Routine) -> bool:
    frames = [frame.objects for frame in routine.modifies]
    return routine.kind == "constructor" or not all(isinstance(f, t.Op) and not f.operands for f in frames)


def is_bodyless(declaration: Declaration) -> bool:
    """Whether neither it nor what it refines has a body."""
    return isinstance(declaration, Routine) and declaration.body_home.syntax.body is None


def is_to_be_implemented(routine: Routine) -> bool:
    """Whether it has no body because classes or refining modules are to give it one."""
    in_trait = routine.this is not None and routine.owner is not None and routine.owner.kind == "trait"
    return is_bodyless(routine) and (in_trait or routine.in_abstract_module)


def conjuncts(clauses: Iterable[Clause]) -> list[Term]:
    return [part for clause in clauses for part in t.operands_of("&&", clause.term)]


def opened(terms: Iterable[Term]) -> list[Term]:
    """The conjuncts of the terms, where a call of a predicate gives way to those of its body."""
    found, pending, allowance = [], [*terms][::-1], _MAX_UNFOLDINGS
    while pending:
        match term := pending.pop():
            case t.Op("&&", operands):
                pending += operands[::-1]
            case t.Call(function) if allowance and not is_recursive(function) and (body := unfolded(term)):
                allowance -= 1
                pending.append(body)
            case _:
                found.append(term)
    return found


def walk_through_calls(terms: Iterable[Term]) -> list[t.Part]:
    """Every part of the terms, and of the functions that they call, with arguments and `var`s put in."""
    parts: list[t.Part] = list(terms)
    seen, allowance = set(parts), 2 * _MAX_UNFOLDINGS
    for part in parts:
        inner = t.children(part)
        if allowance and isinstance(part, t.Let):
            inner, allowance = [let_body(part)], allowance - 1
        elif allowance and isinstance(part, t.Call) and not is_recursive(part.function) and (body := unfolded(part)):
            inner, allowance = [*inner, body], allowance - 1
        parts += (child for child in inner if child not in seen)
        seen.update(inner)
    return parts


def is_recursive(function: Routine) -> bool:
    return function.body is not None and function in function.uses


def straightened(block: s.Block) -> Iterator[s.Statement]:
    """The statements of a block and of the blocks directly in it."""
    for statement in block.statements:
        yield from straightened(statement) if isinstance(statement, s.Block) else [statement]


def calls(term: Term) -> list[t.Call]:
    return [part for part in t.walk(term) if isinstance(part, t.Call)]


def reads_result(term: Term, routine: Routine) -> bool:
    """Whether anything that the body does could change the term's value."""
    return not heeded(term).isdisjoint(routine.outs) or is_opaque(term) or (changes_state(routine) and reads_heap(term))


def heeded(term: Term) -> frozenset[Variable]:
    """The term's variables, less those that only go to parameters which their function never mentions."""

    def without_ignored(part: Term) -> Term | None:
        if not isinstance(part, t.Call) or not isinstance(body := part.function.body, Term) or is_opaque(body):
            return None
        pairs = zip(part.function.parameters, part.arguments, strict=True)
        kept = [part.receiver, *(a for p, a in pairs if p in free_in(body) or part.function.overridden_by)]
        return t.Op("display", tuple(t.rewrite(each, without_ignored) for each in kept if each), type=part.type)

    return free_in(t.rewrite(term, without_ignored)) if calls(term) else free_in(term)


def reads_heap(part: t.Part) -> bool:
    """In the state after the body: what stands inside `old` does not count."""
    match part:
        case t.Old(_, None):
            return False
        case t.Read() | t.Unchanged() | t.ConstRead(t.Term()) | t.Apply() | t.Op("fresh" | "allocated" | "elements"):
            return True
        case t.Op("index", (subject, *_)) if isinstance(base(subject.type), Array):
            return True
        case t.Call(function, receiver) if function.reads or (receiver and holds_reference(receiver.type)):
            return True
    return any(map(reads_heap, t.children(part)))


def is_opaque(term: Term) -> bool:
    """Whether part of it could not be resolved, and so may mean anything."""
    return any(isinstance(part, t.Unresolved) for part in t.walk(term))


def holds_reference(type: Type) -> bool:
    return isinstance(shape := base(type), Array | Reference) or any(map(holds_reference, shape.arguments))


def definitions(conditions: Iterable[Term], unknowns: Iterable[Variable]) -> Iterator[tuple[Variable, Term]]:
    """The unknowns that the conditions equate with something known, or defined before them."""
    waiting, equations = set(unknowns), [pair for term in conditions for pair in equated(term)]
    for _ in range(len(waiting)):
        for left, right in equations:
            if isinstance(left, t.Var) and left.variable in waiting and waiting.isdisjoint(free_in(right)):
                waiting.remove(left.variable)
                yield left.variable, right


def equated(term: Term) -> list[tuple[Term, Term]]:
    """The two sides of an equation, both ways round. `b` and `!b` are equations too."""
    match term:
        case t.Op("==", (t.Op("display") as left, t.Op("display") as right)) if _pair_off(left, right):
            pairs = zip(left.operands, right.operands, strict=True)
            return [pair for a, b in pairs for pair in equated(t.logic("==", a, b))]
        case t.Op("==" | "<==>", (left, right)):
            return [(left, right), (right, left)]
        case t.Op("!", (inner,)):
            return [(inner, t.truth(False))]
    return [(term, t.truth(True))]


def _pair_off(left: t.Op, right: t.Op) -> bool:
    """Whether two displays are equal just when their elements are, place by place."""
    unordered = isinstance(shape := base(left.type), Collection) and shape.kind != "seq"
    return not unordered and len(left.operands) == len(right.operands)


def alike(a: object, b: object, renamed: dict[Variable, Variable] | None = None) -> bool:
    """Whether two terms are the same but for their places and the names of the variables they bind."""
    renamed = {} if renamed is None else renamed
    if isinstance(a, t.Var) and isinstance(b, t.Var):
        return renamed.get(a.variable, a.variable) is b.variable
    if isinstance(a, Variable) and isinstance(b, Variable):
        return renamed.setdefault(a, b) is b and a.type == b.type
    if isinstance(a, t.Part) and isinstance(b, t.Part):
        if type(a) is not type(b) or isinstance(a, t.Unresolved):
            return False
        fields = zip(a.__struct_fields__, structs.astuple(a), structs.astuple(b), strict=True)
        return all(name == "span" or alike(x, y, renamed) for name, x, y in fields)
    if isinstance(a, tuple) and isinstance(b, tuple):
        return len(a) == len(b) and all(alike(x, y, renamed) for x, y in zip(a, b, strict=True))
    return a == b
