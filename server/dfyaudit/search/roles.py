"""The part that a result plays in its contract: an index, an optimum, a representation, a value under a flag."""

from __future__ import annotations

import re
from fractions import Fraction
from functools import cached_property

from dfyaudit.program import statements as s
from dfyaudit.program import terms as t
from dfyaudit.program.declarations import Routine
from dfyaudit.program.terms import Term
from dfyaudit.program.types import BOOL, INT, STRING, Collection, Datatype, base
from dfyaudit.program.variables import free_in
from dfyaudit.search.reading import (
    alike,
    changes_state,
    conjuncts,
    equated,
    opened,
    reads_heap,
    reads_result,
    walk_through_calls,
)
from dfyaudit.search.slots import Slot, stands_for
from dfyaudit.syntax import tree

Pair = tuple[Term, Term]


class Contract:
    """A routine's `ensures`, seen through its predicates and `var`s."""

    def __init__(self, routine: Routine) -> None:
        self.routine = routine
        self._roles: dict[str, Role] = {}

    def role(self, slot: Slot) -> Role:
        return self._roles.setdefault(slot.name, Role(self, slot))

    @cached_property
    def parts(self) -> list[t.Part]:
        return walk_through_calls(conjuncts(self.routine.ensures))

    def operations(self, *ops: str) -> list[t.Op]:
        return [part for part in self.parts if isinstance(part, t.Op) and part.op in ops]

    @cached_property
    def orderings(self) -> list[Pair]:
        """The sides of each `<`, `<=`, `>` and `>=`, both ways round."""
        sides = [part.operands for part in self.operations("<", "<=", ">", ">=")]
        return [pair for left, right in sides for pair in ((left, right), (right, left))]

    def is_quantified(self, term: Term) -> bool:
        return not free_in(term) <= {*self.routine.parameters, *self.routine.outs, self.routine.this}

    def is_given(self, term: Term) -> bool:
        """It reads nothing that the body may rearrange, as a partition does around its pivot."""
        return not (changes_state(self.routine) and reads_heap(term))

    @cached_property
    def seeks_optimum(self) -> bool:
        """It ranks something, other than a bare index, against all the candidates."""
        return any(self.is_quantified(a) and not isinstance(a, t.Var) and free_in(b) for a, b in self.orderings)

    @cached_property
    def abstractions(self) -> list[t.Call]:
        """The calls, of functions other than predicates, whose value the contract fixes."""
        equations = [pair for term in opened(conjuncts(self.routine.ensures)) for pair in equated(term)]
        fixed = [left for left, right in equations if not reads_result(right, self.routine)]
        return [call for call in fixed if isinstance(call, t.Call) and call.type != BOOL]

    @cached_property
    def small_reals(self) -> list[Fraction]:
        literals = [part.value for part in self.parts if isinstance(part, t.Constant)]
        return [value for value in literals if isinstance(value, Fraction) and 0 < value <= Fraction(1, 100)]

    @cached_property
    def passes_on_failure(self) -> bool:
        routine = self.routine
        if any(getattr(node, "op", None) == ":-" for node in tree.walk(routine.syntax)):
            return True
        own = {shape.definition for out in routine.outs if isinstance(shape := base(out.type), Datatype)}
        callees = [part.method for part in t.walk(routine.body) if isinstance(part, s.Invoke)] if routine.body else []
        theirs = [base(out.type) for callee in callees if callee is not routine for out in callee.outs]
        return any(isinstance(shape, Datatype) and shape.definition in own for shape in theirs)


class Role:
    def __init__(self, contract: Contract, slot: Slot) -> None:
        self.contract, self.slot = contract, slot
        self._within: dict[t.Part, bool] = {}

    def is_(self, part: t.Part | None) -> bool:
        """Whether the term stands for the slot, or for what a tuple, option or conversion around it holds."""
        match part:
            case t.Op("as" | "component", (inner, *_)) | t.Op("+" | "-", (inner, t.Constant())):
                return self.is_(inner)
            case t.Destruct(inner) if isinstance(shape := base(inner.type), Datatype):
                return len(shape.definition.constructors) > 1 and self.is_(inner)
        return stands_for(part, self.slot)

    def is_in(self, part: t.Part) -> bool:
        if part not in self._within:
            self._within[part] = self.is_(part) or any(map(self.is_in, t.children(part)))
        return self._within[part]

    @cached_property
    def indexes(self) -> list[Term]:
        """The sequences and arrays in which the contract looks at what stands at this position."""
        found = []
        for part in self.contract.operations("index", "slice", "<="):
            match part:
                case t.Op("index", (subject, *indices)) if any(map(self.is_, indices)):
                    found.append(subject)
                case t.Op("slice", (subject, low, high)) if self.is_(low) and self.is_in(high):
                    found.append(subject)
                case t.Op("<=", (_, t.Op("slice", (subject, low, _)))) if self.is_(low):
                    found.append(subject)
        return found

    @cached_property
    def ranked_elements(self) -> list[Term]:
        """Each `s[r]` of an input that the contract compares with other elements: only equal ones are alike."""
        return [
            near
            for near, far in self.contract.orderings
            if isinstance(near, t.Op) and near.op == "index" and self.is_(near.operands[1])
            if self.contract.is_quantified(far) and not self.is_in(far)
            if self.contract.is_given(near)
        ]

    @cached_property
    def measures(self) -> list[Term]:
        """Each `F(r)` that no other candidate may beat, as in `forall x :: F(x) <= F(r)`. They make it an optimum."""
        return [
            near
            for near, far in self.contract.orderings
            if self.contract.is_quantified(far) and not self.contract.is_quantified(near)
            if self.is_in(near) and not self.is_(near) and not self.is_in(far) and _same_measure(near, far)
        ]

    @cached_property
    def is_ranked(self) -> bool:
        """The contract compares the value itself with all the elements of something."""
        members = [part.operands[0] for part in self.contract.operations("in")]
        return any(
            _is_op(far, "index") or any(alike(far, member) for member in members)
            for near, far in self.contract.orderings
            if self.is_(near) and self.contract.is_quantified(far)
        )

    @cached_property
    def margins(self) -> list[Term]:
        """How far it may be from its target: the `m` of `Abs(r - x) <= m`, or of `x - m <= r <= x + m`."""
        bounds = [(near, far) for near, far in self.contract.orderings if self.is_in(near) and not self.is_in(far)]
        distances = [far for near, far in bounds if any(_is_op(part, "-") for part in t.walk(near))]
        below = [far for _, far in bounds if isinstance(far, t.Op) and far.op == "-"]
        above = [far for _, far in bounds if isinstance(far, t.Op) and far.op == "+"]
        around = [low.operands[1] for low in below if any(alike(low.operands, high.operands) for high in above)]
        return [margin for margin in (*distances, *around) if isinstance(margin, t.Var | t.Constant)]

    def explains(self, other: Role) -> bool:
        """The other result is a function of this one: `best == Sum(a, from, to)`."""
        equations = [pair for part in self.contract.operations("==") for pair in equated(part)]
        return any(isinstance(right, t.Call) and self.is_in(right) and other.is_(left) for left, right in equations)

    @cached_property
    def is_judged_by_property(self) -> bool:
        """The contract asks for an element with some property, and does not rank the element itself."""
        ranks = [far for near, far in self.contract.orderings if self.is_(near) and free_in(far)]
        if not all(isinstance(far, t.Var) and self.contract.is_quantified(far) for far in ranks):
            return False
        users = [part for part in self.contract.parts if not self.is_(part) and any(map(self.is_, t.children(part)))]
        return any(isinstance(user, t.Call | t.Apply | t.Destruct | t.Read) or _looks_inside(user) for user in users)

    @cached_property
    def is_positional(self) -> bool:
        """The contract ties an element's place to the same place in another sequence, or to a fixed one."""
        for left, right in (pair for part in self.contract.operations("==") for pair in equated(part)):
            match left:
                case t.Op("index", (subject, index)) if self.is_(subject):
                    if not free_in(index) or free_in(index) & free_in(right):
                        return True
        return False

    @cached_property
    def is_a_limit(self) -> bool:
        """It says how much of some sequence is in use."""
        ends = [part.operands[2] for part in self.contract.operations("slice")]
        ends += [op.operands[1] for op in self.contract.operations("<") if self.contract.is_quantified(op.operands[0])]
        return any(map(self.is_, ends))

    def is_guarded_by(self, flag: Role) -> bool:
        """Some case of the contract speaks of both."""
        choices = [part for part in self.contract.parts if isinstance(part, t.If)] + self.contract.operations(
            "==>", "||"
        )
        return any(flag.is_in(choice) and self.is_in(choice) for choice in choices)

    @cached_property
    def is_abstracted(self) -> bool:
        """The contract fixes what a function makes of it: the collection it holds, or the number it spells."""
        shape = base(self.slot.type)
        calls = [call for call in self.contract.abstractions if any(map(self.is_, (call.receiver, *call.arguments)))]
        if shape == STRING:
            return any(base(call.type) == INT for call in calls)
        return isinstance(shape, Datatype) and any(map(_collects, calls))

    @cached_property
    def is_behind_abstraction(self) -> bool:
        """The contract fixes the collection that the state stands for, and does not name this field itself."""
        if not any(call.function.reads and _collects(call) for call in self.contract.abstractions):
            return False
        name = re.split(r"[.\[]", self.slot.name.removesuffix("[..]"))[-1]
        parts = [part for clause in self.contract.routine.ensures for part in t.walk(clause.term)]
        return not any(isinstance(part, t.Read) and part.field.short_name == name for part in parts)


def _collects(call: t.Call) -> bool:
    return isinstance(base(call.type), Collection | Datatype)


def _is_op(part: t.Part, op: str) -> bool:
    return isinstance(part, t.Op) and part.op == op


def _looks_inside(user: t.Part) -> bool:
    return isinstance(user, t.Op) and user.op not in ("==", "!=", "in", "display")


def _same_measure(a: Term, b: Term) -> bool:
    match a, b:
        case t.Call(first), t.Call(second):
            return first is second
        case t.Op(first_op), t.Op(second_op):
            return first_op == second_op or {first_op, second_op} == {"size", "-"}
    return type(a) is type(b) and not isinstance(a, t.Var)
