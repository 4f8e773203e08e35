"""A routine's signature and contract as text, from which methods are written that can stand beside it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from msgspec import Struct

from dfyaudit.program import terms as t
from dfyaudit.program.declarations import Clause, Routine
from dfyaudit.program.terms import Variable
from dfyaudit.syntax.tree import Span

_LIMIT = "{:resource_limit 4000000}"


class Inexpressible(Exception):
    """No method can be written that says this faithfully."""


class Method(Struct, frozen=True):
    """One that has the routine's parameters. Its goals are either `asserts`, which end the body, or `ensures`."""

    name: str
    requires: Sequence[str]
    body: Sequence[str] = ()
    asserts: Sequence[str] = ()
    ensures: Sequence[str] = ()
    extra: Sequence[str] = ()
    """More parameters."""
    results: bool = True
    """It has the routine's out-parameters and frame as well."""


class Contract:
    """Whatever the routine's kind, it is restated as a method; only a constructor stays one. Raises `Inexpressible`."""

    def __init__(self, routine: Routine) -> None:
        layers = [layer for layer in routine.layers if isinstance(layer, Routine)]
        header = next((layer for layer in layers if layer.syntax.parameters is not None), routine)
        implicit = routine.owner is not None and routine.owner.attribute("autocontracts") is not None
        if implicit or routine.kind == "iterator" or routine.is_twostate:
            raise Inexpressible
        self.routine = routine
        self.static = "static " if routine.owner else ""
        """The modifier of a helper that has no `this`."""
        syntax, text = header.syntax, header.entry.text
        self.type_parameters = [found.name for found in syntax.type_parameters]
        self._generics = angled(found.span.of(text) for found in syntax.type_parameters)
        self.names = {variable: variable.name for variable in (*routine.parameters, *routine.outs)}
        if routine.is_function and not (syntax.results and syntax.results[0].name):
            self.names[routine.outs[0]] = self.unused("result")
        types = [formal.type.span.of(text) for formal in (*routine.formals, *syntax.results)]
        if routine.is_function and not syntax.results:
            types.append("bool")
        self._formals = {v: f"{name}: {type}" for (v, name), type in zip(self.names.items(), types, strict=True)}
        self.requires = [self.text(clause) for clause in routine.requires]
        self.ensures = [self.text(clause) for clause in routine.ensures]
        self._modifies = [
            frame.span.of(layer.entry.text)
            for layer in layers
            for clause in layer.syntax.clauses
            if clause.keyword == "modifies"
            for frame in clause.expressions
        ]

    def unused(self, name: str) -> str:
        """The name, primed until it hides nothing that the contract could mean."""
        owner = self.routine.owner
        while any(name in layer.entry.words for layer in self.routine.layers) or (owner and owner.hides(name)):
            name += "'"
        return name

    def text(self, clause: Clause, span: Span | None = None, edits: dict[Span, str] | None = None) -> str:
        """The clause, or a part of it, with a function's own call replaced by the name of its result."""
        if _names_of(clause.home) != _names_of(self.routine):
            raise Inexpressible
        start, end = span or clause.syntax.expressions[0].span
        results = (
            part for part in t.walk(clause.term) if isinstance(part, t.Var) and part.variable in self.routine.outs
        )
        edits = {part.span: self.names[part.variable] for part in results if self.routine.is_function} | (edits or {})
        source, pieces = clause.home.entry.text, []
        for place in sorted(edits, key=lambda place: (place.start, -place.end)):
            if start <= place.start < place.end <= end:
                pieces += [source[start : place.start], edits[place]]
                start = place.end
        return "".join([*pieces, source[start:end]])

    def spelled(self, method: Method) -> str:
        building = method.results and self.routine.kind == "constructor"
        keyword = "constructor" if building else self._method_keyword
        signature = self._signature(method.name, method.extra, results=method.results)
        clauses = _clauses(requires=method.requires, modifies=self._modifies * method.results, ensures=method.ensures)
        body = _block([*method.body, *(f"assert {goal};" for goal in method.asserts)])
        return f"{keyword} {_LIMIT} {signature}{clauses}{body}"

    def lemma(self, name: str, body: Sequence[str]) -> str:
        """One that knows nothing of the routine's inputs."""
        return f"{self.static}lemma {_LIMIT} {name}{self._generics}(){_block(body)}"

    def havoc(self, name: str) -> tuple[str, list[str]]:
        """A method that may do all that the routine may and promises nothing, and the statements that call it."""
        routine, name = self.routine, f"{name}_AnyBody"
        building = routine.kind == "constructor"
        # A frame may be defined only under the precondition.
        clauses = _clauses(requires=self.requires * bool(self._modifies), modifies=["this"] * building + self._modifies)
        # The classes that extend a trait would have to supply a missing body.
        body = _block(["assume {:axiom} false;"]) if routine.owner and routine.owner.kind == "trait" else ""
        call = f"{name}{angled(self.type_parameters)}({self.listed(routine.parameters)});"
        statement = f"{self.listed(routine.outs)} := {call}" if routine.outs else call
        return f"{self._method_keyword} {self._signature(name)}{clauses}{body}", ["new;"] * building + [statement]

    def allocator(self, name: str, type: str) -> tuple[str, str]:
        """A method that yields a new object without going through a constructor, and the call of it."""
        declaration = f"{self.static}method {{:axiom}} {name}{self._generics}() returns (o: {type})\n  ensures fresh(o)"
        return declaration, f"{name}{angled(self.type_parameters)}()"

    def listed(self, variables: Iterable[Variable]) -> str:
        return ", ".join(self.names[variable] for variable in variables)

    @property
    def _method_keyword(self) -> str:
        return f"{self.static * self.routine.static}method"

    def _signature(self, name: str, extra: Sequence[str] = (), *, results: bool = True) -> str:
        ins = ", ".join([*(self._formals[each] for each in self.routine.parameters), *extra])
        outs = ", ".join(self._formals[each] for each in self.routine.outs)
        return f"{name}{self._generics}({ins})" + (f" returns ({outs})" if outs and results else "")


def all_of(conditions: Sequence[str]) -> str:
    return conditions[0] if len(conditions) == 1 else " && ".join(f"({each})" for each in conditions) or "true"


def not_all(conditions: Sequence[str]) -> str:
    return f"!({all_of(conditions)})"


def angled(types: Iterable[str]) -> str:
    return f"<{listed}>" if (listed := ", ".join(types)) else ""


def _clauses(**groups: Sequence[str]) -> str:
    return "".join(f"\n  {keyword} {text}" for keyword, texts in groups.items() for text in texts)


def _block(statements: Sequence[str]) -> str:
    return "".join(["\n{", *(f"\n  {statement}" for statement in statements), "\n}"])


def _names_of(routine: Routine) -> list[str]:
    return [variable.name for variable in (*routine.parameters, *routine.outs)]
