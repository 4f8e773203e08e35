"""Joins parsed files into one program: sorts their entries into modules, and declares what each module holds."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TypeVar

from dfyaudit.program.bearers import Lost
from dfyaudit.program.declarations import Declaration, Routine, Source
from dfyaudit.program.definitions import PlacedConst, PlacedField, PlacedType
from dfyaudit.program.fingerprints import Fingerprints
from dfyaudit.program.memory import forget
from dfyaudit.program.modules import UNKNOWN, Module, Unknown
from dfyaudit.program.placed import Place, Placed
from dfyaudit.program.routines import PlacedRoutine
from dfyaudit.syntax import tree
from dfyaudit.syntax.outline import Entry

T = TypeVar("T")


def link(sources: Sequence[Source]) -> Program:
    """Cheap enough for every keystroke: no name is resolved until it is asked for."""
    forget()
    return Program(sources)


class Program:
    def __init__(self, sources: Sequence[Source]) -> None:
        self.sources = tuple(sources)
        self.declarations: dict[str, Declaration] = {}
        """By key, with the copies that refinement makes."""
        self._placed: list[Placed] = []
        self._repeats = Counter[str]()
        self._modules = [root := Module("", None)]
        self._skeleton: list[str] = []
        self._lost_in: dict[tuple[Source, Entry | None], set[str]] = {}
        self._lost: list[Lost] = []
        for source in self.sources:
            self._locate_lost(source)
            self._gather(root, source, None)
        self._contents: dict[Module, list[Placed]] = {}
        for module in self._modules:
            for layer in reversed(module.lineage()):
                if layer not in self._contents:
                    self._populate(layer)

    def declared_in(self, source: Source) -> list[Declaration]:
        """In the order of the text, without copies."""
        return list(self._by_source.get(source, ()))

    @cached_property
    def fingerprints(self) -> Fingerprints:
        return Fingerprints(self._placed, self._skeleton, self._lost)

    @cached_property
    def overriders(self) -> dict[Routine, list[Routine]]:
        found: dict[Routine, list[Routine]] = {}
        for routine in self._placed:
            if isinstance(routine, PlacedRoutine):
                for overridden in routine.overridden:
                    found.setdefault(overridden, []).append(routine)
        return found

    @cached_property
    def _by_source(self) -> dict[Source, list[Placed]]:
        found: dict[Source, list[Placed]] = {}
        for declaration in sorted(self._placed, key=lambda declaration: declaration.entry.offset):
            if not declaration.copied:
                found.setdefault(declaration.source, []).append(declaration)
        return found

    def _locate_lost(self, source: Source) -> None:
        for problem in source.outline.problems:
            if problem.lost is not None:
                container, entries, at = None, source.outline.entries, problem.span.start
                while inner := next((entry for entry in entries if _encloses(entry, at)), None):
                    container, entries = inner, inner.members
                self._lost_in.setdefault((source, container), set()).add(problem.lost)

    def _gather(self, module: Module, source: Source, container: Entry | None) -> None:
        module.lost |= self._lost_in.get((source, container), set())
        for entry in container.members if container else source.outline.entries:
            match entry.decl:
                case tree.RoutineDecl() | tree.TypeDecl() | tree.ConstDecl() | tree.FieldDecl():
                    module.entries.append((source, entry))
                    continue
                case tree.ModuleDecl() as header:
                    self._gather(self._open(module, header), source, entry)
                case tree.ImportDecl() as found:
                    module.imports.append(found)
                case tree.ExportDecl() as exported:
                    module.exports.append(exported)
            self._skeleton.append(f"{module.name} {entry.text}")

    def _open(self, parent: Module, header: tree.ModuleDecl) -> Module:
        """`module A.B` declares `A` too, whose own header may come later or never."""
        names = header.name.split(".")
        for depth, name in enumerate(names, 1):
            found = parent.submodules.get(name)
            if not isinstance(found, Module) or (depth == len(names) and found.header is not None):
                self._modules.append(found := Module(f"{parent.name}.{name}" if parent.name else name, parent))
                _enter(parent.submodules, name, found)
            parent = found
        parent.header = header
        return parent

    def _populate(self, module: Module) -> None:
        inherited = self._contents[module.base] if module.base else []
        self._contents[module] = declared = self._declare(Place(self, module, None), module.entries, inherited)
        module.declarations = list(declared)
        for declaration in declared:
            if isinstance(declaration, PlacedType):
                _enter(module.types, declaration.short_name, declaration)
            elif isinstance(declaration, PlacedRoutine) and declaration.kind == "iterator":
                _enter(module.types, declaration.short_name, _class_of(declaration))
            else:
                _enter(module.values, declaration.short_name, declaration)
        for name in {name for layer in module.lineage() for name in layer.lost}:
            module.types[name] = module.values[name] = UNKNOWN
            self._lost.append(Lost(name, module, None))

    def _declare(self, place: Place, entries: Iterable[tuple[Source, Entry]], inherited: list[Placed]) -> list[Placed]:
        refined = {declaration.short_name: declaration for declaration in inherited}
        declared = [
            self._place(place, name, source, entry, refined.pop(name, None), False)
            for source, entry in entries
            for name in _declared_names(entry.decl)
        ]
        copies = [found for found in inherited if found.short_name in refined]
        return declared + [self._place(place, old.short_name, old.source, old.entry, old, True) for old in copies]

    def _place(
        self, place: Place, name: str, source: Source, entry: Entry, refines: Placed | None, copied: bool
    ) -> Placed:
        declaration = _kind(entry.decl, place.owner)(place, name, source, entry, refines, copied)
        if declaration.key in self.declarations:
            self._repeats[declaration.name] += 1
            declaration.key += f"#{self._repeats[declaration.name] + 1}"
        self.declarations[declaration.key] = declaration
        self._placed.append(declaration)
        if isinstance(declaration, PlacedType):
            members = [] if copied else [(source, member) for member in entry.members]
            inherited = refines.declared if isinstance(refines, PlacedType) else []
            declaration.declared = self._declare(Place(self, place.module, declaration), members, inherited)
            for member in declaration.declared:
                _enter(declaration.own_members, member.short_name, member)
            for layer in declaration.layers:
                for lost in self._lost_in.get((layer.source, layer.entry), ()):
                    declaration.own_members[lost] = UNKNOWN
                    self._lost.append(Lost(lost, place.module, declaration))
        return declaration


def _encloses(entry: Entry, offset: int) -> bool:
    return isinstance(entry.decl, tree.ModuleDecl | tree.TypeDecl) and entry.offset <= offset < entry.end


def _enter(table: dict[str, T | Unknown], name: str, meaning: T) -> None:
    table[name] = UNKNOWN if name in table else meaning


def _declared_names(syntax: tree.Decl) -> Iterable[str]:
    if isinstance(syntax, tree.FieldDecl):
        return [field.name for field in syntax.fields]
    return (syntax.name,) if isinstance(syntax, tree.RoutineDecl | tree.TypeDecl | tree.ConstDecl) else ()


def _kind(syntax: tree.Decl, owner: PlacedType | None) -> type[Placed]:
    match syntax:
        case tree.RoutineDecl():
            return PlacedRoutine
        case tree.TypeDecl():
            return PlacedType
        case tree.ConstDecl(value=value):
            of_object = owner is not None and owner.kind in ("class", "trait") and "static" not in syntax.modifiers
            return PlacedField if of_object and value is None else PlacedConst
    return PlacedField


def _class_of(iterator: PlacedRoutine) -> PlacedType:
    written, entry = iterator.syntax, iterator.entry
    header = tree.TypeDecl(
        "class", written.type_parameters, name=written.name, name_span=written.name_span, span=written.span
    )
    synthetic = Entry(entry.offset, entry.end, entry.text, header, entry.words, entry.selected)
    definition = PlacedType(iterator.place, written.name, iterator.source, synthetic, None, False)
    definition.iterator = iterator
    return definition
