"""The methods that state one thing about a routine. Each function here takes, last, the name to give them."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec import Struct, structs

from dfyaudit.confirm.contract import Contract, Method, all_of, angled, not_all
from dfyaudit.confirm.grounds import reached_from, reveals
from dfyaudit.confirm.scene import Scene
from dfyaudit.confirm.steps import Steps
from dfyaudit.confirm.triggers import Triggers
from dfyaudit.evaluate.values import State
from dfyaudit.program import terms as t
from dfyaudit.program.declarations import Clause, Declaration, Routine
from dfyaudit.program.terms import Term
from dfyaudit.search.study import Trial
from dfyaudit.search.trivial import Trivial
from dfyaudit.syntax.tree import Span

_MUST_FAIL = "// The control: Dafny must not be able to prove this."
_FOR_DEFINEDNESS = "/* only to make the next clause well-defined */"
_PARTIAL = ("index", "slice", "update", "/", "%", "as")


class Argument(Struct, frozen=True):
    routine: Routine
    """Beside which the declarations go."""
    declarations: list[str]
    reached: list[Declaration]
    """The user's declarations that they lead to."""
    proofs: tuple[str, ...]
    control: str
    refutes: bool = True


def is_trivial(routine: Routine, program: Trivial, name: str) -> Argument:
    contract = Contract(routine)
    body = [f"{contract.listed(routine.outs)} := {', '.join(program.texts)};"] if routine.outs else []
    return _argument(contract, Method(name, contract.requires, body, ensures=contract.ensures))


def always(routine: Routine, clause: Clause, name: str) -> Argument:
    return _whatever_the_body(routine, clause, clause.syntax.expressions[0].span, {}, name)


def is_vacuous(routine: Routine, clause: Clause, culprit: Term, name: str) -> Argument:
    """A guard can never hold if the clause holds with `false` in place of what it guards."""
    conjunct = next(part for part in t.operands_of("&&", clause.term) if culprit in t.walk(part))
    implications = (part.operands for part in t.walk(conjunct) if isinstance(part, t.Op) and part.op == "==>")
    guarded = next((rest for premise, rest in implications if premise is culprit), None)
    if guarded is None:
        assert isinstance(culprit, t.Quantifier)
        guarded = culprit.body
    return _whatever_the_body(routine, clause, conjunct.span, {guarded.span: "false"}, name)


def is_independent(routine: Routine, clause: Clause, name: str) -> Argument:
    """The clause has the value that it had before the body ran."""
    contract = Contract(routine)
    helper, call = contract.havoc(name)
    before, text = contract.unused("before"), contract.text(clause)
    body = [f"ghost var {before} := {text};", *call]
    return _argument(contract, Method(name, contract.requires, body, asserts=[f"{before} <==> ({text})"]), [helper])


def is_hollow(predicate: Routine, name: str) -> Argument:
    contract = Contract(predicate)
    call = f"{predicate.short_name}{angled(contract.type_parameters)}({contract.listed(predicate.parameters)})"
    return _argument(contract, Method(name, contract.requires, asserts=[call], results=False))


def is_contradictory(routine: Routine, name: str) -> Argument:
    contract = Contract(routine)
    triggers = Triggers(contract, name)
    requires = [contract.text(clause, edits=triggers.edits(clause)) for clause in routine.requires]
    proof = Method(name, requires, triggers.statements, ensures=["false"], results=False)
    argument = _argument(contract, proof, triggers.helpers)
    # The opposite of this goal always holds. What must fail is `false` without the routine's inputs.
    control = f"{_MUST_FAIL}\n{contract.lemma(argument.control, ['assert false;'])}"
    return structs.replace(argument, declarations=[argument.declarations[0], control, *triggers.helpers], refutes=False)


def accepts(trial: Trial, result: State, name: str) -> Argument:
    witness = _Witness(trial, result, name)
    witness.follow(trial.study.routine.ensures)
    return witness.legal_and(witness.contract.ensures)


def rejects(trial: Trial, result: State | None, name: str) -> Argument:
    """Without a result, it rejects every one."""
    witness, clauses = _Witness(trial, result, name), trial.study.routine.ensures
    # The clauses after the broken one need not even be defined.
    broken = result and trial.broken_clause(result)
    count = clauses.index(broken) + 1 if broken else len(clauses)
    witness.follow(clauses[:count])
    argument = witness.legal_and([not_all(witness.contract.ensures[:count])])
    # That every result meets the clauses does not show that the types allow any.
    return argument if result else structs.replace(argument, refutes=False)


def returns(trial: Trial, result: State, name: str) -> Argument:
    witness, function = _Witness(trial, result, name), trial.study.routine
    receiver, listed = t.var(function.this) if function.this else None, witness.contract.listed
    call = t.Call(function, receiver, tuple(map(t.var, function.parameters)), {}, type=function.outs[0].type)
    witness.steps.follow(call, function, witness.state)
    return witness.legal_and([f"{function.short_name}({listed(function.parameters)}) == {listed(function.outs)}"])


def is_illegal(trial: Trial, name: str) -> Argument:
    contract = Contract(trial.study.routine)
    scene, steps = _entering(contract, trial)
    goal = not_all(contract.requires)
    return _argument(
        contract, Method(name, scene.requires, steps.before, asserts=[goal], extra=scene.parameters, results=False)
    )


class _Witness:
    """An input and a result for it; without a result, whatever a body could do."""

    def __init__(self, trial: Trial, result: State | None, name: str) -> None:
        self.name, self.contract = name, Contract(trial.study.routine)
        self.scene, self.steps = _entering(self.contract, trial)
        if result:
            self.statements, self.helpers = self.scene.reaching(result, name), self.scene.helpers
            # A copy of the heap, even of an unchanged one, puts the steps after the statements.
            self.state = State(trial.entry.values | result.values, dict(result.heap))
        else:
            helper, self.statements = self.contract.havoc(name)
            self.helpers, self.state = [helper], State(trial.entry.values, trial.old)

    def follow(self, clauses: Sequence[Clause]) -> None:
        for clause in clauses:
            self.steps.follow(clause.term, clause.home, self.state)

    def legal_and(self, goals: list[str]) -> Argument:
        contract, scene = self.contract, self.scene
        legal = [contract.unused("legal")] * bool(contract.requires)
        entry = [f"ghost var {name} := {all_of(contract.requires)};" for name in legal]
        body = [*self.steps.before, *entry, *self.statements, *self.steps.after]
        proof = Method(self.name, scene.requires, body, asserts=[*legal, *goals], extra=scene.parameters)
        if not scene.typings:
            return _argument(contract, proof, self.helpers)
        # Among the preconditions, a value that its type excludes would make everything provable.
        typing = f"{self.name}_Types"
        argument = _argument(contract, proof, [*self.helpers, contract.lemma(typing, scene.typings)])
        return structs.replace(argument, proofs=(*argument.proofs, typing))


def _entering(contract: Contract, trial: Trial) -> tuple[Scene, Steps]:
    scene = Scene(contract, trial)
    steps = Steps(contract, scene.literals, trial.study.evaluator, trial.old)
    for clause in contract.routine.requires:
        steps.follow(clause.term, clause.home, State(trial.entry.values, trial.old))
    return scene, steps


def _whatever_the_body(routine: Routine, clause: Clause, span: Span, edits: dict[Span, str], name: str) -> Argument:
    contract = Contract(routine)
    (helper, call), triggers = contract.havoc(name), Triggers(contract, name)
    goals = [contract.text(clause, span, triggers.edits(clause) | edits)]
    earlier = contract.ensures[: routine.ensures.index(clause)]
    if earlier and any(map(_may_be_undefined, t.walk(clause.term))):
        # From a clause of its own, an assumption reaches the check for well-formedness, and not the proof.
        goals.insert(0, f"{_FOR_DEFINEDNESS} (assume {{:axiom}} {all_of(earlier)}; true)")
    proof = Method(name, contract.requires, [*call, *triggers.statements], ensures=goals)
    return _argument(contract, proof, [helper, *triggers.helpers])


def _may_be_undefined(part: t.Part) -> bool:
    match part:
        case t.Op(op):
            return op in _PARTIAL
        case t.Call(function):
            return bool(function.requires)
    return isinstance(part, t.Destruct | t.Read)


def _argument(contract: Contract, proof: Method, helpers: Sequence[str] = ()) -> Argument:
    reached = reached_from(contract, contract.spelled(proof))
    proof = structs.replace(proof, body=[*reveals(reached, contract.routine), *proof.body])
    control = structs.replace(
        proof,
        name=f"{proof.name}_Control",
        asserts=[not_all(proof.asserts)] if proof.asserts else [],
        ensures=[] if proof.asserts else [not_all(proof.ensures)],
    )
    declarations = [contract.spelled(proof), f"{_MUST_FAIL}\n{contract.spelled(control)}", *helpers]
    return Argument(contract.routine, declarations, reached, (proof.name,), control.name)
