"""What Dafny takes for granted about the names in a contract, and so has to prove before a claim can count."""

from __future__ import annotations

from dfyaudit.confirm.contract import Contract
from dfyaudit.program.declarations import Const, Declaration, Routine, TypeDefinition
from dfyaudit.program.types import Type, base
from dfyaudit.rules.unproved import assumptions_in
from dfyaudit.search.reading import is_to_be_implemented
from dfyaudit.syntax import tokens


def reached_from(contract: Contract, text: str) -> list[Declaration]:
    """All that the text names of what the routine uses, and all that those use in turn."""
    words = {token.text for token in tokens(text)}
    routine = contract.routine
    mentioned = (*routine.uses, *([routine] if routine.is_function else []))
    reached = [used for used in dict.fromkeys(mentioned) if used.short_name in words]
    return _closure(reached)


def obligations(reached: list[Declaration]) -> list[Declaration] | None:
    """None if one of them rests on an assumption, which no proof could discharge."""
    believed = _closure([declaration for declaration in reached if _gives_an_axiom(declaration)])
    if any(any(assumptions_in(found)) or _is_only_promised(found) for found in believed):
        return None
    written = (found.body_home if isinstance(found, Routine) else found for found in believed)
    return [found for found in written if isinstance(found, Routine) or _gives_an_axiom(found)]


def reveals(reached: list[Declaration], routine: Routine) -> list[str]:
    opaque = [found for found in reached if isinstance(found, Routine) and found.opaque and found.body]
    spellings = {function: name for name, function in routine.visible_functions()} if opaque else {}
    members = {found: f"{found.owner.short_name}.{found.short_name}" for found in opaque if found.owner}
    return [f"reveal {name}();" for found in opaque if (name := spellings.get(found) or members.get(found))]


def _is_only_promised(declaration: Declaration) -> bool:
    """An extern is trusted in layer 1, but its `ensures` could still make anything provable."""
    if not isinstance(declaration, Routine) or declaration.body is not None:
        return False
    return bool(declaration.ensures) and not is_to_be_implemented(declaration)


def _gives_an_axiom(declaration: Declaration) -> bool:
    """A function that only abbreviates its body cannot make a false claim provable."""
    match declaration:
        case Routine(is_function=True):
            recursive = declaration in _closure(list(declaration.uses))
            return bool(declaration.ensures) or recursive or _is_narrow(declaration.outs[0].type)
        case Const():
            return declaration.value is not None and _is_narrow(declaration.type)
        case TypeDefinition():
            return declaration.constraint is not None
    return isinstance(declaration, Routine)


def _is_narrow(type: Type) -> bool:
    return type != base(type) or any(map(_is_narrow, type.arguments))


def _closure(declarations: list[Declaration]) -> list[Declaration]:
    found, seen = list(declarations), set(declarations)
    for declaration in found:
        found += (new := [used for used in declaration.uses if used not in seen])
        seen.update(new)
    return found
