"""What an `ensures` may mention in a module with export sets: each set that has the routine must have that too."""

from __future__ import annotations

from dfyaudit.program import terms as t
from dfyaudit.program.declarations import Declaration, Routine
from dfyaudit.program.modules import View
from dfyaudit.program.types import definition_of
from dfyaudit.syntax import tokens, tree


def is_exportable(term: t.Term, routine: Routine) -> bool:
    sets = (_ExportSet(view, routine) for view in routine.scope.module.export_sets)
    return all(all(map(each.can_show, t.walk(term))) for each in sets if each.provides(routine))


class _ExportSet:
    """A type that it does not reveal is sealed: its values can only be passed on or compared, as that very type."""

    def __init__(self, view: View, routine: Routine) -> None:
        self._view, self._routine = view, routine
        self._sealed = {name for name in view.module.types if not view.reveals(name)}

    def provides(self, declaration: Declaration) -> bool:
        view, home = self._view, declaration.scope.module
        if home is not view.module:
            imports = map(view.find_type, view.module.module_names())
            return any(isinstance(imported, View) and imported.module is home for imported in imports)
        if declaration.short_name == "_ctor" and declaration.owner:
            return view.reveals(declaration.owner.short_name)
        return view.provides(declaration.name.removeprefix(f"{home.name}."))

    def can_show(self, part: t.Part) -> bool:
        match part:
            case t.Call(function, _, arguments):
                expected = [self._written_seal(formal.type, function) for formal in function.formals]
                return self.provides(function) and list(map(self._seal, arguments)) == expected
            case t.Read(_, named) | t.ConstRead(_, named):
                return self.provides(named)
            case t.Construct(constructor):
                return self.provides(constructor.datatype) and self._sealed.isdisjoint(constructor.datatype.entry.words)
            case t.Op("==" | "!=", (left, right)):
                return self._seal(left) == self._seal(right)
        return isinstance(part, t.Old) or not any(map(self._seal, t.children(part)))

    def _seal(self, part: t.Part) -> tuple[str, ...]:
        """Empty unless a sealed type is involved. Synonyms are gone from resolved types, so the text is read."""
        routine = self._routine
        match part:
            case t.Old(inner):
                return self._seal(inner)
            case t.Var(variable):
                formals = (each for each in (*routine.formals, *routine.syntax.results) if each.name == variable.name)
                return next((self._written_seal(formal.type, routine) for formal in formals), ())
            case t.Call(function) if function.syntax.results:
                return self._written_seal(function.syntax.results[0].type, function)
            case t.Read(_, named) | t.ConstRead(_, named):
                return () if self._sealed.isdisjoint(named.entry.words) else (named.name,)
            case t.Destruct(subject, name) if datatype := definition_of(subject.type):
                return () if self._sealed.isdisjoint(datatype.entry.words) else (datatype.name, name)
        return ()

    def _written_seal(self, type: tree.TypeExpr, routine: Routine) -> tuple[str, ...]:
        words = tuple(token.text for token in tokens(type.span.of(routine.entry.text)))
        return () if self._sealed.isdisjoint(words) else words
