"""What a declaration says, in a form that can be compared between two programs.

Layout, comments, parentheses, the names of bound variables, the order of clauses and proof hints make no difference.
What a name resolves to does.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping

from msgspec import Struct, structs

from dfyaudit.program.declarations import Clause, Const, Constructor, Declaration, Field, Routine, TypeDefinition
from dfyaudit.program.terms import Guarded, Term, Unresolved, Variable, operands_of
from dfyaudit.syntax import tree

# A declaration that the submission proves no longer needs these.
_STUB_MARKS = ("axiom", "Axiom")


def aspects(declaration: Declaration) -> dict[str, Hashable]:
    """By what a message calls them. A method's body is not among them."""
    written = declaration.entry.decl
    attributes = [found for found in written.attributes if found.name not in _STUB_MARKS]
    common: dict[str, Hashable] = {
        "modifiers": written.modifiers,
        "attributes": frozenset(map(_spelling, attributes)),
        "surroundings": (declaration.in_abstract_module, frozenset(map(_spelling, declaration.enclosing_attributes))),
    }
    match declaration:
        case Routine():
            return _routine(declaration) | common
        case Const():
            return {"definition": _shape((declaration.type, declaration.value), declaration)} | common
        case Field():
            return {"definition": _shape((declaration.type, declaration.mutable), declaration)} | common
        case TypeDefinition():
            return _type(declaration) | common
    return common


def _routine(routine: Routine) -> dict[str, Hashable]:
    syntax, variables = routine.syntax, (routine.this, *routine.parameters, *routine.outs)
    formals = [(formal.name, formal.modifiers, _spelling(formal.default)) for formal in routine.formals]
    results = () if routine.is_function else tuple((formal.name, formal.modifiers) for formal in syntax.results)

    def conjuncts(clauses: Iterable[Clause]) -> Hashable:
        return frozenset(
            (_shape(conjunct, clause.home, variables), _spelling(clause.syntax.attributes))
            for clause in clauses
            for conjunct in operands_of("&&", clause.term)
        )

    def written(*keywords: str) -> list[tree.Clause]:
        return [clause for clause in routine.written_clauses if clause.keyword in keywords]

    measures = [measure for clause in written("decreases") for measure in clause.expressions]
    kind = "function" if routine.is_function else routine.kind
    types = _shape(tuple(variable and variable.type for variable in variables), routine)
    return {
        "signature": (kind, _spelling(syntax.type_parameters), tuple(formals), results, types),
        "`requires`": (conjuncts(routine.requires), frozenset(map(_spelling, written("yield requires")))),
        "`ensures`": (conjuncts(routine.ensures), frozenset(map(_spelling, written("yield ensures")))),
        "`modifies`": frozenset(_shape(frame, routine, variables) for frame in routine.modifies),
        "`reads`": frozenset(_shape(frame, routine, variables) for frame in routine.reads),
        "`decreases`": any(isinstance(measure, tree.Wildcard) for measure in measures),
        "definition": _shape(routine.body, routine.body_home, variables) if routine.is_function else None,
    }


def _type(definition: TypeDefinition) -> dict[str, Hashable]:
    syntax = definition.syntax
    constructors = tuple((found.name, *((f.name, f.type) for f in found.fields)) for found in definition.constructors)
    meaning = (definition.parents, constructors, definition.base, definition.constraint)
    return {
        "signature": (definition.kind, _spelling(syntax.type_parameters)),
        "definition": (_shape(meaning, definition, (definition.variable,)), isinstance(syntax.witness, tree.Wildcard)),
        # A field of an empty type would leave no object for the contracts to be about.
        "fields": frozenset(field.name for field in definition.fields),
    }


def _shape(meaning: object, home: Declaration, variables: tuple[Variable | None, ...] = ()) -> Hashable:
    numbers = {variable: number for number, variable in enumerate(variables) if variable}
    bound: dict[Variable, int] = {}

    def visit(part: object) -> Hashable:
        match part:
            case Variable() if part in numbers:
                return "parameter", numbers[part]
            case Variable():
                return "bound", bound.setdefault(part, len(bound)), visit(part.type)
            case Declaration():
                return part.name
            case Constructor():
                return part.datatype.name, part.name
            case Guarded(keyword="assert"):
                return visit(part.body)
            case Unresolved():
                return _spelling(_syntax_of(part, home)), visit(part.parts)
            case Struct():
                return type(part), *(visit(field) for name, field in structs.asdict(part).items() if name != "span")
            case Mapping():
                return visit(tuple(sorted(part.items())))
            case tuple():
                return tuple(map(visit, part))
        return type(part), part

    return visit(meaning)


def _syntax_of(term: Term, home: Declaration) -> tree.Node:
    """The smallest piece of syntax around a term."""
    node: tree.Node = home.entry.decl
    while inner := [c for c in tree.children(node) if c.span.start <= term.span.start < term.span.end <= c.span.end]:
        node = inner[0]
    return node


def _spelling(syntax: object) -> Hashable:
    """For what is not resolved: the syntax, wherever it stands."""
    match syntax:
        case tree.Parens():
            return _spelling(syntax.inner)
        case tree.Span():
            return None
        case tree.Node():
            return type(syntax), *map(_spelling, structs.astuple(syntax))
        case tuple():
            return tuple(map(_spelling, syntax))
    return type(syntax), syntax
