"""The part that a result plays in its contract: an index, an optimum, a representation, a value under a flag."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cached_property

from dfyaudit.evaluate import Undefined, Unknown
from dfyaudit.evaluate.guards import free_in
from dfyaudit.evaluate.values import Ref, State, Value
from dfyaudit.program import statements as s
from dfyaudit.program import terms as t
from dfyaudit.program.declarations import Routine
from dfyaudit.program.terms import Term
from dfyaudit.program.types import BOOL, INT, REAL, STRING, Collection, Datatype, base
from dfyaudit.search.reading import conjuncts, equated, opened, reads_result, walk_through_calls
from dfyaudit.search.slots import Slot
from dfyaudit.search.study import Trial
from dfyaudit.syntax import tree

_ORDERINGS = ("<", "<=", ">", ">=")
_TOLERANCE_NAME = re.compile(r"eps|tol|err|delta|prec|accura", re.IGNORECASE)


class Roles:
    def __init__(self, routine: Routine) -> None:
        self.routine = routine

    @cached_property
    def parts(self) -> list[t.Part]:
        return walk_through_calls(conjuncts(self.routine.ensures))

    @cached_property
    def comparisons(self) -> list[tuple[str, Term, Term]]:
        """Each ordering in the contract, from either side."""
        found = [part for part in self.parts if isinstance(part, t.Op) and part.op in _ORDERINGS]
        return [
            (part.op, *pair)
            for part in found
            for pair in ((part.operands[0], part.operands[1]), (part.operands[1], part.operands[0]))
        ]

    def mentions(self, slot: Slot) -> bool:
        """Whether a clause names it directly, and not only inside a function."""
        name = re.split(r"[.\[]", slot.name.removesuffix("[..]"))[-1]
        parts = [part for clause in self.routine.ensures for part in t.walk(clause.term)]
        return any(isinstance(part, t.Read) and part.field.short_name == name for part in parts)

    def indexed_by(self, slot: Slot, trial: Trial, result: State) -> Iterator[range]:
        """The indices of each sequence or array in which the contract looks at the element that the slot points to."""
        for part in self.parts:
            match part:
                case t.Op("index", (subject, *indices)) if any(_is(slot, _unshifted(index)) for index in indices):
                    pass
                case t.Op("slice", (subject, low, high)) if _is(slot, low) and _within(slot, high):
                    pass
                case t.Op("<=", (_, t.Op("slice", (subject, low, _)))) if _is(slot, low):
                    pass
                case _:
                    continue
            with suppress(Unknown, Undefined):
                state = State(trial.entry.values | result.values, result.heap)
                value = trial.study.evaluator.value(subject, state, trial.old)
                yield range(max(value.shape) if isinstance(value, Ref) else len(value))

    def is_optimum(self, slot: Slot) -> bool:
        """The contract says that no other candidate has a better measure: `forall x :: F(x) <= F(r)`."""
        quantified = {v for part in self.parts if isinstance(part, t.Quantifier) for v in part.variables}
        return any(
            _within(slot, near)
            and not _is(slot, _unshifted(near))
            and _same_measure(near, far)
            and quantified & free_in(far)
            for _, near, far in self.comparisons
        )

    def is_witness_of(self, slot: Slot, same: list[Slot]) -> bool:
        """Another result, on which both agree, is a function of this one: `best == Sum(a, from, to)`."""
        equations = [
            pair for part in self.parts if isinstance(part, t.Op) and part.op == "==" for pair in equated(part)
        ]
        return any(
            isinstance(right, t.Call) and _within(slot, right) and any(_is(other, left) for other in same)
            for left, right in equations
        )

    def is_judged_by_property(self, slot: Slot) -> bool:
        """The contract asks for an element with some property, and does not rank the element itself."""
        if any(
            _is(slot, near) and not _is_literal(far) and base(near.type) in (INT, REAL) and not self._is_bound(far)
            for _, near, far in self.comparisons
        ):
            return False
        if any(
            _is(slot, near) and self._is_bound(far) and not isinstance(far, t.Var) for _, near, far in self.comparisons
        ):
            return False
        return any(
            isinstance(part, Term)
            and not _is(slot, part)
            and any(_is(slot, child) for child in t.children(part))
            and not (isinstance(part, t.Op) and part.op in ("==", "in", "!="))
            and not isinstance(part, t.IsConstructor | t.Match | t.Construct)
            for part in self.parts
        )

    def _is_bound(self, term: Term) -> bool:
        return not free_in(term) <= {*self.routine.parameters, *self.routine.outs, self.routine.this}

    def is_drawn(self, slot: Slot) -> bool:
        """The contract says more about it than its measure."""
        return sum(_within(slot, term) for term in opened(conjuncts(self.routine.ensures))) > 1

    def is_positional(self, slot: Slot) -> bool:
        """The contract ties an element's place to the same place in another sequence, or to a fixed one."""
        for part in self.parts:
            for left, right in equated(part) if isinstance(part, t.Op) and part.op == "==" else ():
                match left:
                    case t.Op("index", (subject, index)) if _is(slot, subject):
                        if not free_in(index) or free_in(index) & free_in(right):
                            return True
        return False

    def is_a_limit(self, slot: Slot) -> bool:
        """It says how much of some sequence is in use."""
        ends = [part.operands[2] for part in self.parts if isinstance(part, t.Op) and part.op == "slice"]
        ends += [
            p.operands[1] for p in self.parts if isinstance(p, t.Op) and p.op == "<" and self._is_bound(p.operands[0])
        ]
        return any(_is(slot, end) for end in ends)

    def is_guarded_by(self, slot: Slot, flag: Slot) -> bool:
        for part in self.parts:
            match part:
                case t.Op("==>" | "||", (premise, _)) | t.If(premise, _) if _within(flag, premise) and _within(
                    slot, part
                ):
                    return True
        return False

    def is_abstracted(self, slot: Slot) -> bool:
        """The contract fixes what a function makes of it, and the function yields a collection or decodes a text."""
        shape = base(slot.type)
        for call, _ in self._abstractions:
            if any(_is(slot, argument) for argument in (call.receiver, *call.arguments)):
                decodes = shape == STRING and base(call.type) == INT
                if decodes or (isinstance(shape, Datatype) and isinstance(base(call.type), Collection | Datatype)):
                    return True
        return False

    @cached_property
    def abstracts_state(self) -> bool:
        return any(
            call.function.reads and isinstance(base(call.type), Collection | Datatype) for call, _ in self._abstractions
        )

    @cached_property
    def _abstractions(self) -> list[tuple[t.Call, Term]]:
        equations = [pair for term in opened(conjuncts(self.routine.ensures)) for pair in equated(term)]
        return [
            (left, right)
            for left, right in equations
            if isinstance(left, t.Call) and left.type != BOOL and not reads_result(right, self.routine)
        ]

    def tolerances(self, trial: Trial) -> list[Value]:
        named = [v for p, v in trial.entry.values.items() if base(p.type) == REAL and _TOLERANCE_NAME.search(p.name)]
        literals = [part.value for part in self.parts if isinstance(part, t.Constant)]
        return named + [value for value in literals if isinstance(value, Fraction) and 0 < value <= Fraction(1, 100)]

    @cached_property
    def passes_on_failure(self) -> bool:
        routine = self.routine
        if any(getattr(node, "op", None) == ":-" for node in tree.walk(routine.syntax)):
            return True
        own = {shape.definition for out in routine.outs if isinstance(shape := base(out.type), Datatype)}
        callees = [part.method for part in t.walk(routine.body) if isinstance(part, s.Invoke)] if routine.body else []
        theirs = [base(out.type) for callee in callees if callee is not routine for out in callee.outs]
        return any(isinstance(shape, Datatype) and shape.definition in own for shape in theirs)


def stands_for(part: t.Part | None, slot: Slot) -> bool:
    match part:
        case t.Var(variable):
            return variable is slot.key or (slot.key is None and slot.name == f"{variable.name}[..]")
        case t.Read(t.Var(owner), field):
            path = field.short_name if owner.name == "this" else f"{owner.name}.{field.short_name}"
            return slot.name.removesuffix("[..]") == path
        case t.Op("elements", (inner,)):
            return stands_for(inner, slot)
    return False


def _is(slot: Slot, part: t.Part | None) -> bool:
    """Whether the term stands for the slot, or for what a tuple, option or conversion around it holds."""
    match part:
        case t.Op("as" | "component", (inner, *_)):
            return _is(slot, inner)
        case t.Destruct(inner) if isinstance(shape := base(inner.type), Datatype):
            return len(shape.definition.constructors) > 1 and _is(slot, inner)
    return stands_for(part, slot)


def _within(slot: Slot, term: t.Part) -> bool:
    return any(_is(slot, part) for part in t.walk(term))


def _unshifted(term: Term) -> Term:
    match term:
        case t.Op("+" | "-", (inner, t.Constant())):
            return inner
    return term


def _is_literal(term: Term) -> bool:
    return not free_in(term)


def _same_measure(a: Term, b: Term) -> bool:
    match a, b:
        case t.Call(first), t.Call(second):
            return first is second
        case t.Op(first_op), t.Op(second_op):
            return first_op == second_op or {first_op, second_op} == {"size", "-"}
    return type(a) is type(b) and not isinstance(a, t.Var)
