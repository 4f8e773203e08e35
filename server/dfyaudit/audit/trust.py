"""What a proof may use although Dafny has not proved it."""

from __future__ import annotations

from dfyaudit.audit.unit import Unit
from dfyaudit.program.declarations import Declaration, Routine
from dfyaudit.program.types import (
    Abstract,
    Arrow,
    Constrained,
    Datatype,
    Parameter,
    Product,
    Reference,
    Type,
    Undetermined,
)
from dfyaudit.rules import is_infeasible
from dfyaudit.rules.unproved import is_foreign
from dfyaudit.search.reading import is_bodyless
from dfyaudit.syntax.tree import Wildcard


def is_trusted(unit: Unit, declaration: Declaration) -> bool:
    """Libraries, names in the `trusted` setting, and externs. In a submission, only what the spec file grants."""
    if declaration.source.library or is_trusted_by_name(unit, declaration):
        return True
    return (
        isinstance(declaration, Routine)
        and _may_be_trusted(unit, declaration)
        and is_foreign(declaration)
        and not is_infeasible(declaration)
    )


def is_trusted_by_name(unit: Unit, declaration: Declaration) -> bool:
    settings = unit.setup.settings
    return bool(settings.trusted) and settings.trusts(declaration.name) and _may_be_trusted(unit, declaration)


def assumes_nothing(declaration: Declaration) -> bool:
    """Whether a proof that uses this bodyless declaration holds whatever body it is given."""
    if not (isinstance(declaration, Routine) and is_bodyless(declaration)):
        return False
    if declaration.owner and declaration.owner.kind == "trait" and "static" not in declaration.syntax.modifiers:
        # A call reaches one of its overrides, and those are among its dependencies.
        return declaration.owner.attribute("extern") is None
    return declaration.is_function and not declaration.ensures and all(_has_values(o.type) for o in declaration.outs)


def libraries_used(unit: Unit, declaration: Declaration) -> list[str]:
    """We never read Dafny's standard library, so its names are those that Dafny resolves and we do not."""
    enabled = any(flag.removesuffix("=true") == "--standard-libraries" for flag in unit.setup.flags)
    return ["Dafny's standard library"] if enabled and declaration.unresolved else []


def _may_be_trusted(unit: Unit, declaration: Declaration) -> bool:
    return unit.grading is None or declaration.key in unit.grading.given


def _has_values(type: Type, around: frozenset[Type] = frozenset()) -> bool:
    """True only if that is certain: a function into an empty type proves anything."""
    match type:
        case Reference(nullable=nullable):
            return nullable
        case Datatype(definition=definition) if type not in around and len(around) < 8:
            return any(
                all(_has_values(definition.instantiate(f.type, type.arguments), around | {type}) for f in c.fields)
                for c in definition.constructors
            )
        case Constrained(definition=definition):
            # Dafny checks a witness, written or guessed, unless it is `witness *`.
            return not isinstance(definition.syntax.witness, Wildcard) and _has_values(type.base, around)
        case Abstract() | Datatype() | Parameter() | Undetermined():
            return False
        case Product() | Arrow():
            return all(_has_values(argument, around) for argument in type.arguments)
    return True
