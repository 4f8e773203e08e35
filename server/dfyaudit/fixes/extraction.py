"""Moves inline clauses into a predicate of their own, which has to be well formed without the routine around it."""

from __future__ import annotations

import re
from collections.abc import Sequence

from dfyaudit.fixes.fix import Edit, Fix
from dfyaudit.fixes.footprint import Unextractable, depends_on_allocation, frames_of, may_hold_reference
from dfyaudit.fixes.layout import Layout
from dfyaudit.fixes.wording import joined, unused
from dfyaudit.program import terms as t
from dfyaudit.program.declarations import Clause, Routine
from dfyaudit.program.terms import Term, Variable
from dfyaudit.program.types import BOOL, base
from dfyaudit.program.variables import free_in
from dfyaudit.search.reading import calls, changes_state, is_opaque, reads_heap

_TOTAL_OPERATIONS = {"&&", "||", "==>", "<==>", "!", "==", "!=", "<", "<=", ">", ">=", "in", "!!", "neg", "display"}
_TOTAL_OPERATIONS |= {"size", "multiset", "Keys", "Values", "Items", "Floor", "component", "Length", "elements"}


def extraction(routine: Routine, inline: Sequence[Clause], layout: Layout, *, ghost: bool) -> Fix | None:
    """`ghost` is whether the file's version of Dafny has `ghost predicate`."""
    # Callers look for `fresh` in the contract itself, and it says nothing of values.
    clauses = [c for c in inline if not (isinstance(c.term, t.Op) and c.term.op == "fresh")]
    if not clauses or routine.scope.module.exports or routine.refines or routine.overrides:
        return None
    try:
        predicate = _Predicate(routine, clauses, layout)
        lines = predicate.lines(ghost)
    except Unextractable:
        return None
    call = f"{predicate.name}({', '.join(variable.name for variable in predicate.variables)})"
    edits: list[Edit] = [layout.declaration_above(routine, lines)]
    edits += layout.ensures(routine, [call], [clause.syntax for clause in clauses], moved=True)
    what = "the clause" if len(clauses) == 1 else f"the {len(clauses)} clauses"
    return Fix(f"Extract {what} into a predicate {predicate.name}", tuple(edits), ("unbound-ensures",))


class _Predicate:
    def __init__(self, routine: Routine, clauses: list[Clause], layout: Layout) -> None:
        self.routine, self.clauses, self.layout = routine, clauses, layout
        self.requires = self._needed_requires()
        self.terms = [clause.term for clause in clauses] + [self._on_entry(clause) for clause in self.requires]
        parts = [part for term in self.terms for part in t.walk(term)]
        free = set[Variable]().union(*map(free_in, self.terms))
        self.variables = [variable for variable in (*routine.parameters, *routine.outs) if variable in free]
        self.twostate = any(map(_is_twostate, parts))
        if (
            any(map(is_opaque, self.terms))
            or any(map(depends_on_allocation, parts))
            or any(call.function is routine for term in self.terms for call in calls(term))
            or any(clause.syntax.attributes for clause in clauses)
            or any("(" in variable.name for variable in self.variables)
            or (self.twostate and routine.kind == "constructor")
        ):
            raise Unextractable
        stem = routine.owner.short_name if routine.owner and routine.short_name == "_ctor" else routine.short_name
        taken = {*re.findall(r"[\w'?]+", layout.text), *(name for name, _ in routine.visible_functions())}
        self.name = unused(taken, f"{stem.lstrip('_')}{'_spec' if '_' in stem else 'Spec'}")

    def lines(self, ghost: bool) -> list[str]:
        routine, step = self.routine, self.layout.step(self.routine)
        modifiers = "static " * (routine.static and routine.owner is not None)
        modifiers += "twostate " if self.twostate else "ghost " * ghost
        frames = ", ".join(dict.fromkeys(frame for term in self.terms for frame in frames_of(term)))
        requires = [f"old({self._text(c)})" if self._may_change(c) else self._text(c) for c in self.requires]
        claims = [self._text(clause) for clause in self.clauses]
        claims = claims if len(claims) == 1 else [f"&& {joined('&&', claim)}" for claim in claims]
        remarks = [self.layout.remark(routine, clause.syntax) for clause in self.clauses]
        return [
            f"{modifiers}predicate {self.name}{self._signature()}",
            *(f"{step}requires {condition}" for condition in requires),
            *([f"{step}reads {frames}"] if frames else []),
            "{",
            *(step + claim + remark for claim, remark in zip(claims, remarks, strict=True)),
            "}",
        ]

    def _signature(self) -> str:
        routine, text = self.routine, self.routine.entry.text
        formals = dict(
            zip((*routine.parameters, *routine.outs), (*routine.formals, *routine.syntax.results), strict=False)
        )
        parameters = ", ".join(
            "new " * (self.twostate and v in routine.outs and may_hold_reference(v.type))
            + f"{v.name}: {formals[v].type.span.of(text)}"
            for v in self.variables
        )
        words = set(re.findall(r"[\w']+", parameters))
        generic = [found for found in routine.syntax.type_parameters if found.name in words]
        elsewhere = {
            word for clause in self.clauses + self.requires for word in re.findall(r"[\w']+", self._text(clause))
        }
        if any(found.name in elsewhere - words for found in routine.syntax.type_parameters):
            raise Unextractable
        # Dafny warns of `(==)` on what is ghost.
        spelled = ", ".join(re.sub(r"\(\s*==\s*\)|==\s*,\s*|,\s*==", "", found.span.of(text)) for found in generic)
        return f"<{spelled}>({parameters})" if generic else f"({parameters})"

    def _needed_requires(self) -> list[Clause]:
        """None if the clauses are defined everywhere; otherwise all that bear on their variables, or on none."""
        if all(_is_total(part) for clause in self.clauses for part in t.walk(clause.term)):
            return []
        variables = set[Variable]().union(*(free_in(clause.term) for clause in self.clauses))
        for _ in self.routine.requires:
            variables = variables.union(*(free for c in self.routine.requires if (free := free_in(c.term)) & variables))
        return [clause for clause in self.routine.requires if free_in(clause.term) <= variables]

    def _may_change(self, clause: Clause) -> bool:
        return bool(self.routine.modifies) and changes_state(self.routine) and reads_heap(clause.term)

    def _on_entry(self, clause: Clause) -> Term:
        return t.Old(clause.term, type=BOOL) if self._may_change(clause) else clause.term

    def _text(self, clause: Clause) -> str:
        return clause.syntax.expressions[0].span.of(self.routine.entry.text)


def _is_total(part: t.Part) -> bool:
    match part:
        case t.Op("/" | "%", (_, t.Constant(divisor))):
            return divisor != 0
        case t.Op("+" | "-" | "*"):
            return part.type == base(part.type) or str(part.type) == "nat"
        case t.Op(op, operands):
            return op in _TOTAL_OPERATIONS and not any(getattr(each.type, "nullable", False) for each in operands)
        case t.Read(receiver):
            return not getattr(receiver.type, "nullable", False)
    return isinstance(part, t.Constant | t.Var | t.Quantifier | t.If | t.Old | t.IsConstructor)


def _is_twostate(part: t.Part) -> bool:
    match part:
        case t.Op("fresh") | t.Old() | t.Unchanged():
            return True
    return isinstance(part, t.Call) and part.function.is_twostate
