"""Statements: blocks, branches, loops and jumps. Proofs are resolved for what they mention, and then dropped."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from dfyaudit.program import assignments
from dfyaudit.program.binders import quantified, such_that
from dfyaudit.program.inference import carrier, is_integral, is_known
from dfyaudit.program.names import mention
from dfyaudit.program.patterns import MISFIT, pattern
from dfyaudit.program.statements import (
    Arm,
    Assign,
    Block,
    Branch,
    Check,
    Choose,
    For,
    Forall,
    Havoc,
    Invoke,
    Jump,
    Labeled,
    Loop,
    Return,
    Statement,
    Switch,
    Unmodelled,
    When,
)
from dfyaudit.program.terms import ILL_TYPED, Guarded, Part, Term, Unresolved, Variable, conjunction, walk
from dfyaudit.program.types import BOOL
from dfyaudit.syntax import tree
from dfyaudit.syntax.tree import Span

if TYPE_CHECKING:
    from dfyaudit.program.resolver import Resolver


class Jumps:
    """Where `break` and `continue` can go from the statement being read."""

    def __init__(self) -> None:
        self.loops: list[str] = []
        self.labels: dict[str, str] = {}
        self.facts: set[str] = set()
        """The labels of assertions, which `reveal` can name."""

    @contextmanager
    def loop(self, syntax: tree.Stmt) -> Iterator[str]:
        self.loops.append(_loop_label(syntax))
        yield self.loops[-1]
        self.loops.pop()


def block(resolver: Resolver, syntax: tree.Block) -> Block:
    clauses(resolver, syntax.clauses)
    return _sequence(resolver, syntax.statements, syntax.span)


def statement(resolver: Resolver, syntax: tree.Stmt) -> list[Statement]:
    return CASES[type(syntax)](resolver, syntax)


def in_expression(resolver: Resolver, syntax: tree.StmtExpr) -> Term:
    before, body = statement(resolver, syntax.statement), resolver.term(syntax.body)
    for check in reversed(before):
        if isinstance(check, Check):
            body = Guarded(check.keyword, check.condition, body, type=body.type, span=syntax.span)
    return body


def clauses(resolver: Resolver, written: Iterable[tree.Clause]) -> tuple[Term, ...]:
    """Resolve them all, and return the invariants."""
    invariants = []
    for clause in written:
        if clause.keyword in ("reads", "modifies", "decreases"):
            resolver.frames(clause.expressions)
        elif clause.keyword == "invariant":
            invariants.append(resolver.condition(clause.expressions[0]))
        else:
            resolver.condition(clause.expressions[0])
        resolver.attributes(clause.attributes)
    return tuple(invariants)


def _sequence(resolver: Resolver, written: Iterable[tree.Stmt], span: Span) -> Block:
    with resolver.nested():
        return Block(tuple(found for syntax in written for found in statement(resolver, syntax)), span=span)


def _proved(case: Callable[[Resolver, Any], list[Statement]]) -> Callable[[Resolver, Any], list[Statement]]:
    """A kind of statement that may have attributes and a `by` block."""

    def resolve(resolver: Resolver, syntax: Any) -> list[Statement]:
        statements = case(resolver, syntax)
        resolver.attributes(getattr(syntax, "attributes", ()))
        return statements if syntax.proof is None else [*_dropped(block(resolver, syntax.proof)), *statements]

    return resolve


def _dropped(proof: Block) -> list[Statement]:
    """What is left of a proof: nothing, unless it uses an assumption or an axiom, which a run then cannot check."""
    if not any(map(_assumes, walk(proof))):
        return []
    return [Check("assume", Unresolved("an assumption inside a proof", type=BOOL, span=proof.span), span=proof.span)]


def _assumes(part: Part) -> bool:
    match part:
        case Check("assume") | Guarded("assume") | Choose(assumed=True) | Unmodelled():
            return True
        case Invoke(_, lemma) if lemma.body_home.syntax.body is None:
            return any(clause.keyword == "ensures" for clause in lemma.written_clauses)
    return False


def _check(resolver: Resolver, syntax: tree.CheckStmt) -> list[Statement]:
    if syntax.label is not None:
        resolver.jumps.facts.add(syntax.label)
    if syntax.message is not None:
        resolver.term(syntax.message)
    return [Check(syntax.keyword, resolver.condition(syntax.condition), span=syntax.span)]


def _keyword(resolver: Resolver, syntax: tree.KeywordStmt) -> list[Statement]:
    span, routine = syntax.span, resolver.routine
    statements: list[Statement] = []
    if syntax.keyword in ("return", "yield"):
        if syntax.operands:
            outs = [resolver.read(out, span) for out in routine.outs] if routine else []
            statements.append(assignments.assign(resolver, outs, syntax.operands, span))
        statements.append(Return(span=span) if syntax.keyword == "return" else Unmodelled("an iterator", span=span))
    elif syntax.keyword in ("reveal", "hide"):
        for operand in syntax.operands:
            if not _names_fact(resolver, operand):
                mention(resolver, operand)
    else:
        resolver.frames(syntax.operands)
        if syntax.keyword == "modify":
            statements.append(Unmodelled("a modify statement", span=span))
    if syntax.body is not None:
        block(resolver, syntax.body)
    return statements


def _names_fact(resolver: Resolver, operand: tree.Expr) -> bool:
    if isinstance(operand, tree.Name):
        written = resolver.routine.written_clauses if resolver.routine else ()
        return operand.name in resolver.jumps.facts or any(clause.label == operand.name for clause in written)
    return False


def _jump(resolver: Resolver, syntax: tree.JumpStmt) -> list[Statement]:
    loops = resolver.jumps.loops
    if syntax.label is not None:
        label = resolver.jumps.labels.get(syntax.label)
    else:
        label = loops[-syntax.depth] if syntax.depth <= len(loops) else None
    if label is None or (syntax.keyword == "continue" and label not in loops):
        return [Unmodelled(f"a {syntax.keyword} with nowhere to go", span=syntax.span)]
    return [Jump(syntax.keyword, label, span=syntax.span)]


def _labeled(resolver: Resolver, syntax: tree.LabeledStmt) -> list[Statement]:
    inner = syntax.statement
    while isinstance(inner, tree.LabeledStmt):
        inner = inner.statement
    loop = isinstance(inner, tree.WhileStmt | tree.WhileCaseStmt | tree.ForStmt)
    outer = resolver.jumps.labels
    resolver.jumps.labels = {**outer, syntax.label: _loop_label(inner) if inner and loop else syntax.label}
    body = statement(resolver, syntax.statement) if syntax.statement else []
    resolver.jumps.labels = outer
    whole = body[0] if len(body) == 1 else Block(tuple(body), span=syntax.span)
    return [Labeled(syntax.label, whole, span=syntax.span)]


def _loop_label(syntax: tree.Stmt) -> str:
    return f"loop#{syntax.span.start}"


def _arm(resolver: Resolver, guard: tree.Expr, body: Iterable[tree.Stmt], span: Span) -> Arm:
    variables: tuple[Variable, ...] = ()
    with resolver.nested():
        if isinstance(guard, tree.BindingGuard):
            variables, condition = such_that(resolver, guard.binders, guard.condition)
        elif isinstance(guard, tree.Wildcard):
            condition = Havoc(type=BOOL, span=guard.span)
        else:
            condition = resolver.condition(guard)
        return Arm(variables, condition, _sequence(resolver, body, span), span=span)


def _arms(resolver: Resolver, alternatives: Iterable[tree.Alternative]) -> tuple[Arm, ...]:
    return tuple(_arm(resolver, found.guard, found.body, found.span) for found in alternatives)


def _if(resolver: Resolver, syntax: tree.IfStmt) -> list[Statement]:
    arm = _arm(resolver, syntax.guard, syntax.then.statements, syntax.then.span)
    if isinstance(syntax.otherwise, tree.Block):
        otherwise = block(resolver, syntax.otherwise)
    else:
        otherwise = _sequence(resolver, [syntax.otherwise] if syntax.otherwise else [], syntax.span)
    return [Branch((arm,), otherwise, span=syntax.span)]


def _while(resolver: Resolver, syntax: tree.WhileStmt | tree.WhileCaseStmt) -> list[Statement]:
    invariants = clauses(resolver, syntax.clauses)
    with resolver.jumps.loop(syntax) as label:
        if isinstance(syntax, tree.WhileCaseStmt):
            return [Loop(label, _arms(resolver, syntax.alternatives), invariants, span=syntax.span)]
        arm = _arm(resolver, syntax.guard, syntax.body.statements if syntax.body else (), (syntax.body or syntax).span)
    return [Loop(label, (arm,), invariants, span=syntax.span) if syntax.body else _bodyless("loop", syntax)]


def _for(resolver: Resolver, syntax: tree.ForStmt) -> list[Statement]:
    variable = resolver.binder(syntax.binder)
    first = resolver.checked(syntax.first, variable.type)
    last = None if isinstance(syntax.last, tree.Wildcard) else resolver.checked(syntax.last, variable.type)
    with resolver.nested(), resolver.jumps.loop(syntax) as label:
        resolver.declare(variable)
        invariants = clauses(resolver, syntax.clauses)
        if syntax.body is None:
            return [_bodyless("loop", syntax)]
        body = block(resolver, syntax.body)
    if is_known(counter := carrier(variable.type)) and not is_integral(counter):
        return [Unmodelled(ILL_TYPED, span=syntax.span)]
    return [For(label, variable, first, last, syntax.direction == "to", invariants, body, span=syntax.span)]


def _bodyless(what: str, syntax: tree.Stmt) -> Statement:
    return Unmodelled(f"a {what} without a body", span=syntax.span)


def _forall(resolver: Resolver, syntax: tree.ForallStmt) -> list[Statement]:
    with resolver.nested():
        variables, range = quantified(resolver, syntax.variables)
        clauses(resolver, syntax.clauses)
        if syntax.body is None:
            return [_bodyless("forall statement", syntax)]
        body = block(resolver, syntax.body)
    parts = list(walk(body))
    changes = any(isinstance(part, Assign | Unmodelled) or _calls_method(part) for part in parts)
    if syntax.clauses or not changes:
        return _dropped(body)
    conditions = [range] if range else []
    while True:
        match body.statements:
            case [Assign([target], [value])]:
                return [Forall(variables, conjunction(conditions), target, value, span=syntax.span)]
            case [Block() as body]:
                pass
            case [Branch([Arm([], guard, body)], Block([]))] if not isinstance(guard, Havoc):
                conditions.append(guard)
            case _:
                return [Unmodelled("this form of forall statement", span=syntax.span)]


def _calls_method(part: object) -> bool:
    return isinstance(part, Invoke) and part.method.kind != "lemma"


def _match(resolver: Resolver, syntax: tree.MatchStmt) -> list[Statement]:
    subject, cases = resolver.term(syntax.subject), []
    for case in syntax.cases:
        with resolver.nested():
            matched = pattern(resolver, case.pattern, subject.type, case=True)
            body = _sequence(resolver, case.body, case.span)
        if matched is not None:
            cases.append(When(matched, body, span=case.span))
    if len(cases) < len(syntax.cases):
        return [Unmodelled(MISFIT, span=syntax.span)]
    return [Switch(subject, tuple(cases), span=syntax.span)]


def _calc(resolver: Resolver, syntax: tree.CalcStmt) -> list[Statement]:
    lines = [resolver.term(line) for line in syntax.lines]
    for line in lines[1:]:
        resolver.inference.agree(lines[0].type, line.type)
    return _dropped(_sequence(resolver, syntax.hints, syntax.span))


def _skeleton(resolver: Resolver, syntax: tree.Skeleton) -> list[Statement]:
    for part in syntax.parts:
        if isinstance(part, tree.Stmt):
            statement(resolver, part)
        elif isinstance(part, tree.Expr):
            resolver.term(part)
        elif isinstance(part, tree.Clause):
            clauses(resolver, [part])
    return [Unmodelled("a refinement's ...", span=syntax.span)]


CASES: dict[type[tree.Stmt], Callable[[Resolver, Any], list[Statement]]] = {
    tree.Block: lambda resolver, syntax: [block(resolver, syntax)],
    tree.VarStmt: _proved(assignments.declaration),
    tree.Assignment: _proved(assignments.assignment),
    tree.CallStmt: _proved(assignments.call_statement),
    tree.CheckStmt: _proved(_check),
    tree.KeywordStmt: _keyword,
    tree.JumpStmt: _jump,
    tree.LabeledStmt: _labeled,
    tree.IfStmt: _if,
    tree.IfCaseStmt: lambda resolver, syntax: [Branch(_arms(resolver, syntax.alternatives), None, span=syntax.span)],
    tree.WhileStmt: _while,
    tree.WhileCaseStmt: _while,
    tree.ForStmt: _for,
    tree.ForallStmt: _forall,
    tree.MatchStmt: _match,
    tree.CalcStmt: _calc,
    tree.Skeleton: _skeleton,
}
