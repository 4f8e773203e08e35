"""What an `ensures` may mention in a module with export sets: each set that has the routine must have that too."""

from __future__ import annotations

from dfyaudit.program import terms as t
from dfyaudit.program.declarations import Declaration, Routine, TypeDefinition
from dfyaudit.program.modules import View
from dfyaudit.program.types import definition_of


def is_exportable(term: t.Term, routine: Routine) -> bool:
    views = (view for view in routine.scope.module.export_sets if _provides(view, routine))
    return all(_can_show(view, part, routine) for view in views for part in t.walk(term))


def _can_show(view: View, part: t.Part, routine: Routine) -> bool:
    match part:
        case t.Call(named) | t.Read(_, named) | t.ConstRead(_, named):
            return _provides(view, named)
        case t.Construct(constructor):
            return _provides(view, constructor.datatype) and not _seals(view, constructor.datatype)
        case t.Op("==" | "!=", operands) if not any(isinstance(each, t.Constant) for each in operands):
            return True
    return not any(_is_sealed(view, child, routine) for child in t.children(part))


def _provides(view: View, declaration: Declaration) -> bool:
    module, home = view.module, declaration.scope.module
    if home is module:
        return view.provides(declaration.name.removeprefix(f"{module.name}."))
    imports = map(view.find_type, module.module_names())
    return any(isinstance(imported, View) and imported.module is home for imported in imports)


def _is_sealed(view: View, part: t.Part, routine: Routine) -> bool:
    """Whether importers cannot look inside its type. A synonym is gone from the type, so the signature is read too."""
    definitions = [definition_of(part.type)] if isinstance(part, t.Term) else []
    if isinstance(part, t.Var):
        formals = (each for each in (*routine.formals, *routine.syntax.results) if each.name == part.variable.name)
        written = (view.module.types.get(formal.type.span.of(routine.entry.text)) for formal in formals)
        definitions += (each for each in written if isinstance(each, TypeDefinition))
    return any(definition and _seals(view, definition) for definition in definitions)


def _seals(view: View, definition: TypeDefinition) -> bool:
    return definition.scope.module is view.module and not view.reveals(definition.short_name)
