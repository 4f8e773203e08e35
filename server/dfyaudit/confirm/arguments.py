"""The methods that state one thing about a routine. Each function here takes, last, the name to give them."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec import Struct

from dfyaudit.confirm.contract import Contract, all_of, angled
from dfyaudit.confirm.grounds import reached_from, reveals
from dfyaudit.confirm.scene import Scene
from dfyaudit.confirm.steps import Steps
from dfyaudit.evaluate.values import State
from dfyaudit.program import terms as t
from dfyaudit.program.declarations import Clause, Declaration, Routine
from dfyaudit.program.terms import Term
from dfyaudit.search.study import Trial
from dfyaudit.search.trivial import Trivial

_MUST_FAIL = "// The control: Dafny must not be able to prove this."
_Terms = list[tuple[Term, Routine]]
"""Each with the routine in whose text it is written."""


class Argument(Struct, frozen=True):
    routine: Routine
    """Beside which the declarations go."""
    declarations: list[str]
    proof: str
    control: str
    refutes: bool
    reached: list[Declaration]


def is_trivial(routine: Routine, program: Trivial, name: str) -> Argument:
    contract = Contract(routine)
    body = [f"{contract.listed(routine.outs)} := {', '.join(program.texts)};"] if routine.outs else []
    return _argument(contract, name, [], body, contract.ensures)


def always(routine: Routine, clause: Clause, name: str) -> Argument:
    contract = Contract(routine)
    return _whatever_the_body(contract, name, contract.text(clause))


def is_vacuous(routine: Routine, clause: Clause, culprit: Term, name: str) -> Argument:
    """A guard can never hold if the clause holds with `false` in place of what it guards."""
    contract = Contract(routine)
    conjunct = next(part for part in t.operands_of("&&", clause.term) if culprit in t.walk(part))
    implications = (part.operands for part in t.walk(conjunct) if isinstance(part, t.Op) and part.op == "==>")
    guarded = next((rest for premise, rest in implications if premise is culprit), None)
    if guarded is None:
        assert isinstance(culprit, t.Quantifier)
        guarded = culprit.body
    return _whatever_the_body(contract, name, contract.text(clause, conjunct.span, {guarded.span: "false"}))


def is_independent(routine: Routine, clause: Clause, name: str) -> Argument:
    """The clause has the value that it had before the body ran."""
    contract = Contract(routine)
    helper, call = contract.havoc(f"{name}_AnyBody")
    before, text = contract.unused("before"), contract.text(clause)
    body = [f"ghost var {before} := {text};", *call]
    return _argument(contract, name, [helper], body, [f"{before} <==> ({text})"])


def is_hollow(predicate: Routine, name: str) -> Argument:
    contract = Contract(predicate)
    call = f"{predicate.short_name}{angled(contract.type_parameters)}({contract.listed(predicate.parameters)})"
    return _argument(contract, name, [], [], [call], results=False)


def is_contradictory(routine: Routine, name: str) -> Argument:
    contract = Contract(routine)
    reached = reached_from(contract, contract.method(name, []))
    proof = contract.method(name, [*reveals(reached, routine), "assert false;"])
    control = f"{'static ' * bool(routine.owner)}lemma {name}_Control()\n  ensures false\n{{}}"
    return Argument(routine, [proof, f"{_MUST_FAIL}\n{control}"], name, f"{name}_Control", False, reached)


def accepts(trial: Trial, result: State, name: str) -> Argument:
    contract = Contract(trial.study.routine)
    return _at_witness(contract, trial, result, name, _terms(contract.routine.ensures), contract.ensures)


def rejects(trial: Trial, result: State, name: str) -> Argument:
    contract = Contract(trial.study.routine)
    clauses = contract.routine.ensures
    # The clauses after the broken one need not even be defined.
    count = next((n for n, clause in enumerate(clauses, 1) if clause is trial.broken_clause(result)), len(clauses))
    return _at_witness(
        contract, trial, result, name, _terms(clauses[:count]), [f"!({all_of(contract.ensures[:count])})"]
    )


def returns(trial: Trial, result: State, name: str) -> Argument:
    contract = Contract(function := trial.study.routine)
    arguments = tuple(map(t.var, function.parameters))
    call = t.Call(function, function.this and t.var(function.this), arguments, {}, type=function.outs[0].type)
    goal = f"{function.short_name}({contract.listed(function.parameters)}) == {contract.listed(function.outs)}"
    return _at_witness(contract, trial, result, name, [(call, function)], [goal])


def is_infeasible(trial: Trial, name: str) -> Argument:
    contract = Contract(trial.study.routine)
    return _at_witness(
        contract, trial, None, name, _terms(contract.routine.ensures), [f"!({all_of(contract.ensures)})"]
    )


def is_illegal(trial: Trial, name: str) -> Argument:
    contract = Contract(trial.study.routine)
    scene, steps = _entering(contract, trial)
    goal = f"!({all_of(contract.requires)})"
    return _argument(contract, name, [], steps.before, [goal], scene, results=False)


def _terms(clauses: Sequence[Clause]) -> _Terms:
    return [(clause.term, clause.home) for clause in clauses]


def _whatever_the_body(contract: Contract, name: str, goal: str) -> Argument:
    helper, call = contract.havoc(f"{name}_AnyBody")
    return _argument(contract, name, [helper], call, [goal])


def _entering(contract: Contract, trial: Trial) -> tuple[Scene, Steps]:
    scene = Scene(contract, trial)
    steps = Steps(contract, scene.literals, trial.study.evaluator, trial.old)
    for clause in contract.routine.requires:
        steps.follow(clause.term, clause.home, State(trial.entry.values, trial.old))
    return scene, steps


def _at_witness(
    contract: Contract, trial: Trial, result: State | None, name: str, terms: _Terms, goals: list[str]
) -> Argument:
    """That the input is legal and the goals hold of the result; without one, of any result."""
    scene, steps = _entering(contract, trial)
    if result:
        statements = scene.reaching(result, name)
        helpers, state = scene.helpers, State(trial.entry.values | result.values, dict(result.heap))
    else:
        helper, statements = contract.havoc(f"{name}_AnyBody")
        helpers, state = [helper], State(trial.entry.values, trial.old)
    for term, home in terms:
        steps.follow(term, home, state)
    legal = contract.unused("legal")
    checking = [f"ghost var {legal} := {all_of(contract.requires)};"] if contract.requires else []
    body = [*steps.before, *checking, *statements, *steps.after]
    return _argument(contract, name, helpers, body, [legal] * bool(checking) + goals, scene)


def _argument(
    contract: Contract,
    name: str,
    helpers: Sequence[str],
    body: list[str],
    goals: list[str],
    scene: Scene | None = None,
    *,
    results: bool = True,
) -> Argument:
    def method(name: str, opening: list[str], goals: list[str]) -> str:
        lines = [*opening, *body, *(f"assert {goal};" for goal in goals)]
        if scene:
            return contract.method(name, lines, requires=scene.requires, extra=scene.parameters, results=results)
        return contract.method(name, lines, results=results)

    reached = reached_from(contract, method(name, [], goals))
    opening = reveals(reached, contract.routine)
    control = f"{_MUST_FAIL}\n{method(f'{name}_Control', opening, [f'!({all_of(goals)})'])}"
    declarations = [method(name, opening, goals), control, *helpers]
    return Argument(contract.routine, declarations, name, f"{name}_Control", True, reached)
