"""A submission, compared with the spec file that set its task."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from msgspec import Struct

from dfyaudit.audit.dependencies import Dependencies
from dfyaudit.audit.shapes import aspects
from dfyaudit.audit.stages import WHOLE_FILE
from dfyaudit.program import Program, Source
from dfyaudit.program.declarations import Declaration, Routine
from dfyaudit.program.statements import Block, Check
from dfyaudit.program.terms import Call, Constant, Guarded, Term, walk
from dfyaudit.rules import is_test
from dfyaudit.rules.judgement import Note, Place
from dfyaudit.rules.unproved import is_foreign
from dfyaudit.syntax.tree import Span


class Grading(Struct, frozen=True):
    """Declarations are named by their keys in the submission."""

    given: frozenset[str]
    """The spec file has them, and the submission has kept them as they are."""
    modified: frozenset[str]
    helpers: frozenset[str]
    missing: tuple[Routine, ...]
    spec_predicates: frozenset[str]
    notes: tuple[Note, ...]


def grade(submission: Program, root: Source, spec: Program, spec_root: Source) -> Grading:
    # Of what the spec file includes, a submission need keep only what the spec file uses.
    required = Dependencies(spec).reached_from(spec.declared_in(spec_root))
    uninterpreted = set(_used_in_specifications(spec))
    tasks = {
        found for found in spec.declared_in(spec_root) if isinstance(found, Routine) and _is_task(found, uninterpreted)
    }
    unread = {problem.lost for source in submission.sources for problem in source.outline.problems}
    given, modified, missing, notes = set(), set(), [], []
    for key, original in spec.declarations.items():
        submitted = submission.declarations.get(key)
        # Only the submission's own file is reported on, so an answer that is merely included would escape the audit.
        if submitted is None or (original in tasks and submitted.source is not root):
            if original not in required or (isinstance(original, Routine) and is_test(original)):
                continue
            if isinstance(original, Routine) and original.source is spec_root and not original.copied:
                missing.append(original)
            if original.short_name not in unread:
                message = f"{original.name} is in the spec file, and is gone from the submission's own file"
                notes.append(Note("spec-modified", "error", message, Place(WHOLE_FILE, Span(0, 0))))
        elif changed := _differences(original, submitted, may_define=original not in uninterpreted):
            modified.add(key)
            message = f"{submitted.name} differs from the spec file in its {' and '.join(changed)}"
            place = Place(key, submitted.entry.decl.name_span)
            notes.append(Note("spec-modified", "error", message, place))
        else:
            given.add(key)

    # When the spec file has only definitions and lemmas about them, every method of the submission is an answer.
    sets_tasks = any(task.kind != "lemma" or _is_stub(task) for task in tasks)
    added = {found.key for found in submission.declared_in(root)} - spec.declarations.keys()
    notes += _own_externs(submission.declarations[key] for key in sorted(added))
    functions = [found for found in spec.declarations.values() if isinstance(found, Routine) and found.is_function]
    return Grading(
        given=frozenset(given),
        modified=frozenset(modified),
        helpers=frozenset(added if sets_tasks else ()),
        missing=tuple(missing),
        spec_predicates=frozenset(found.name for found in functions if found.key in given),
        notes=tuple(notes),
    )


def _own_externs(added: Iterable[Declaration]) -> Iterator[Note]:
    """Elsewhere an extern is trusted in silence."""
    for found in added:
        if isinstance(found, Routine) and found.ensures and is_foreign(found):
            message = f"{found.short_name} is an extern that the spec file lacks, so its ensures is not believed"
            yield Note("unproved-assumption", "warning", message, Place(found.key, found.syntax.name_span))


def _differences(original: Declaration, submitted: Declaration, *, may_define: bool) -> list[str]:
    if type(original) is not type(submitted):
        return ["kind"]
    before, after = aspects(original), aspects(submitted)
    if isinstance(original, Routine) and _is_stub(original) and (may_define or original.ensures):
        del before["definition"]
    changed = [aspect for aspect in before if before[aspect] != after[aspect]]
    if submitted.attribute("axiom") and not original.attribute("axiom") and "attributes" not in changed:
        changed.append("attributes")
    return changed


def _is_task(routine: Routine, uninterpreted: set[Routine]) -> bool:
    """Whether the submission is to implement it or prove it."""
    if is_test(routine) or (routine.body is None and (routine.attribute("extern") or routine.attribute("axiom"))):
        return False
    if routine.is_function:
        return _is_stub(routine) and (bool(routine.ensures) or routine not in uninterpreted)
    return True


def _is_stub(routine: Routine) -> bool:
    match routine.body:
        case None | Guarded("assume", Constant(False)) | Block((Check("assume", Constant(False)), *_)):
            return True
    return False


def _used_in_specifications(spec: Program) -> Iterator[Routine]:
    """If such a function has neither a body nor an `ensures`, whoever defines it chooses what the task means."""
    for declaration in spec.declarations.values():
        if not isinstance(declaration, Routine):
            yield from (used for used in declaration.uses if isinstance(used, Routine))
            continue
        terms = [clause.term for clause in (*declaration.requires, *declaration.ensures)]
        terms += [declaration.body] if isinstance(declaration.body, Term) else []
        yield from (part.function for term in terms for part in walk(term) if isinstance(part, Call))
