"""Layer 1: from what Dafny says of each declaration alone, to what its proof rests on."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import wait
from functools import partial

from msgspec import structs

from dfyaudit.audit.dependencies import Graph, Paths, paths_to, users_in
from dfyaudit.audit.flaws import Flaw, flaw_of
from dfyaudit.audit.outcomes import Inquiry, Run
from dfyaudit.audit.stack import with_deep_stack
from dfyaudit.audit.stages import WHOLE_FILE, Proof, Proofs
from dfyaudit.audit.trust import is_trusted, libraries_used
from dfyaudit.audit.unit import Unit, proof_key
from dfyaudit.program.declarations import Declaration
from dfyaudit.rules.judgement import Note, Place
from dfyaudit.search.reading import is_bodyless
from dfyaudit.syntax.tree import Span

_STEPS_SHOWN = 8
_MISSING = Proof("fail", "The spec file declares it, and the submission does not.", "Restore it from the spec file.")


def await_proofs(units: Sequence[Unit], inquiry: Inquiry) -> list[Proofs]:
    """Other threads can analyse while this one waits for Dafny."""
    if inquiry.running:
        wait([inquiry.running])
    run = with_deep_stack(inquiry.conclude)
    return [with_deep_stack(partial(_proofs, unit, inquiry, run)) for unit in units]


def _proofs(unit: Unit, inquiry: Inquiry, run: Run) -> Proofs:
    own = unit.proved_program.declared_in(unit.source)
    proofs = Proofs(program_digest=unit.program_digest, proof_context=unit.proof_context)
    if run.status == "finished":
        by_key = {proof_key(declaration): proof for declaration, proof in _verdicts(unit, inquiry, own)}
        notes = tuple(note for note in run.notes if note.place.key in (unit.source.path, WHOLE_FILE))
        proofs = structs.replace(proofs, by_key=by_key, notes=notes, answer="accepted")
    elif run.status == "rejected":
        proofs = _rejected(unit, inquiry, run, proofs)
    else:
        proof = Proof("not-run" if run.status == "unsupported" else "inconclusive", run.problem or "")
        proofs = structs.replace(proofs, by_key=dict.fromkeys(map(proof_key, own), proof), problem=run.problem)
    missing = dict.fromkeys(map(proof_key, unit.grading.missing if unit.grading else ()), _MISSING)
    return structs.replace(proofs, by_key=proofs.by_key | missing)


def _verdicts(unit: Unit, inquiry: Inquiry, own: list[Declaration]) -> Iterator[tuple[Declaration, Proof]]:
    graph = inquiry.dependencies.reached_from(own)
    trusted = {found for found in graph if is_trusted(unit, found)}
    flaws = {found: flaw for found in graph if not found.source.library and (flaw := flaw_of(unit, inquiry, found))}
    # What an extern's contract mentions must still be sound, but whatever a trusted proof uses is trusted too.
    users = users_in({found: [] if found in trusted and not is_bodyless(found) else graph[found] for found in graph})
    roots = [found for found, flaw in flaws.items() if flaw.for_users and found not in trusted]
    paths = paths_to(sorted(roots, key=lambda found: (flaws[found].verified != "fail", found.key)), users)
    trusts = _trusts(unit, trusted, users)

    for declaration in own:
        flaw = flaws.get(declaration)
        steps = [used for used in graph[declaration] if used in paths and paths[used][0] is not declaration]
        if flaw and flaw.for_itself:
            remedy = flaw.remedy.format("it") if flaw.for_users and declaration not in trusted else ""
            proof = Proof(flaw.verified, f"It {flaw.phrase}.", remedy)
        elif steps:
            nearest = paths[declaration][1] if declaration in paths else None
            proof = _conditional(declaration, nearest if nearest in steps else steps[0], paths, flaws)
        else:
            proof = Proof("pass", "Dafny proved it, and all that it depends on.")
        granted = tuple(sorted(trusts[declaration] - {declaration.name}))
        yield declaration, structs.replace(proof, trusts=granted, notes=inquiry.results[declaration.key].notes)


def _conditional(declaration: Declaration, step: Declaration, paths: Paths, flaws: dict[Declaration, Flaw]) -> Proof:
    root = paths[step][0]
    chain = [declaration.name]
    while step is not root and len(chain) < _STEPS_SHOWN:
        chain.append(step.name)
        step = paths[step][1]
    route = " -> ".join([*chain, *([] if step is root else ["..."]), root.name])
    evidence = f"Its proof rests on {root.name} ({route}). {root.name} {flaws[root].phrase}."
    return Proof("conditional", evidence, flaws[root].remedy.format(root.name))


def _trusts(unit: Unit, trusted: set[Declaration], users: Graph) -> dict[Declaration, set[str]]:
    granted: dict[str, list[Declaration]] = defaultdict(list)
    for declaration in users:
        for name in [declaration.name] if declaration in trusted else libraries_used(unit, declaration):
            granted[name].append(declaration)
    trusts: dict[Declaration, set[str]] = defaultdict(set)
    for name, roots in granted.items():
        for user in paths_to(roots, users):
            trusts[user].add(name)
    return trusts


def _rejected(unit: Unit, inquiry: Inquiry, run: Run, proofs: Proofs) -> Proofs:
    """Dafny verified nothing, because the program does not parse or resolve."""
    program = unit.proved_program
    own = program.declared_in(unit.source)
    graph = inquiry.dependencies.reached_from(own)
    held: dict[str, list[Note]] = defaultdict(list)
    for note in run.notes:
        held[note.place.key].append(note)
    faulty = {note.place.key for note in run.notes if note.severity == "error"}
    ill_formed = paths_to([found for found in graph if found.key in faulty], users_in(graph))

    by_key = {}
    for declaration in own:
        if declaration.key in faulty:
            proof = Proof("fail", "Dafny rejects its text.", "Mend the errors that Dafny reports for it.")
        else:
            evidence = "Dafny verifies nothing while another part of the program does not parse or resolve."
            proof = Proof("not-run", evidence, "Mend the errors that Dafny reports.")
        by_key[proof_key(declaration)] = structs.replace(
            proof, notes=tuple(held.pop(declaration.key, ())), ill_formed=declaration in ill_formed
        )
    notes = held.pop(unit.source.path, []) + held.pop(WHOLE_FILE, [])
    elsewhere = [note for others in held.values() for note in others if note.severity == "error"]
    if elsewhere:
        includes = unit.source.outline.includes
        place = Place(WHOLE_FILE, includes[0].span if includes else Span(0, 0))
        message = f"Dafny rejects another file of this program: {elsewhere[0].message}"
        related = tuple((note.place, note.message) for note in elsewhere[:_STEPS_SHOWN])
        notes.append(Note("verifier", "error", message, place, related=related))
    # Dafny may stop at the other file, and then it has given no answer for this one.
    answered = not elsewhere or any(note.place.key == unit.source.path for note in run.notes)
    return structs.replace(proofs, by_key=by_key, notes=tuple(notes), answer="rejected" if answered else None)
