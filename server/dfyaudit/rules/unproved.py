"""What a declaration's own text takes on trust. Syntax alone decides it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from dfyaudit.program.declarations import Declaration, Routine, find_attribute
from dfyaudit.search.examples import is_test
from dfyaudit.search.reading import is_bodyless, is_to_be_implemented
from dfyaudit.syntax import tree
from dfyaudit.syntax.tree import Span


class Assumption(NamedTuple):
    span: Span
    what: str
    consequence: str
    declared: bool = False
    """It is open about what it is, as an axiom is."""
    expected: bool = False
    """It is normal where it stands, though callers still inherit it."""


def switched_off(declaration: Declaration) -> bool:
    return _off_switch(declaration) is not None


def is_foreign(routine: Routine) -> bool:
    """Whether its body is written in another language. A lemma's never is, whatever its attributes say."""
    extern = routine.attribute("extern") or find_attribute(routine.enclosing_attributes, "extern")
    return bool(extern) and routine.kind != "lemma" and is_bodyless(routine)


def assumptions_in(declaration: Declaration) -> Iterator[Assumption]:
    yield from _in_attributes(declaration)
    if isinstance(declaration, Routine) and is_bodyless(declaration):
        yield from _without_body(declaration)
    if any(word in declaration.entry.text for word in _TELLTALES):
        testing = isinstance(declaration, Routine) and is_test(declaration)
        for node in tree.walk(declaration.entry.decl):
            yield from _in_node(node, testing)


_TELLTALES = ("assume", "expect", "while", "for", "decreases", "only")
_SWITCHES = {
    "only": "switches verification off for the file's other declarations",
    "selective_checking": "turns assertions into assumptions, up to a {:start_checking_here}",
}


def _off_switch(declaration: Declaration) -> tree.Attribute | None:
    """Dafny ignores the attribute on a module or a class, and verifies the members all the same."""
    attribute = declaration.attribute("verify")
    return attribute if attribute and _says_false(attribute) else None


def _in_attributes(declaration: Declaration) -> Iterator[Assumption]:
    if verify := _off_switch(declaration):
        yield Assumption(verify.span, "{:verify false}", "switches verification off, so nothing here is proved")
    for switch, consequence in _SWITCHES.items():
        if (attribute := declaration.attribute(switch)) and not _says_false(attribute):
            yield Assumption(attribute.span, f"{{:{switch}}}", consequence)


def _without_body(routine: Routine) -> Iterator[Assumption]:
    if routine.ensures and not is_to_be_implemented(routine) and not is_foreign(routine):
        axiom = routine.attribute("axiom") is not None
        article = "an" if routine.kind == "iterator" else "a"
        what = "an axiom" if axiom else f"{article} {routine.kind} without a body"
        yield Assumption(routine.syntax.name_span, what, "has its ensures believed without proof", declared=axiom)


def _in_node(node: tree.Node, testing: bool) -> Iterator[Assumption]:
    match node:
        case tree.CheckStmt(keyword="assume") | tree.Assignment(keyword="assume") | tree.VarStmt(keyword="assume"):
            yield Assumption(node.span, "an assume", "is believed without proof")
        case tree.CheckStmt(keyword="expect") | tree.Assignment(keyword="expect") | tree.VarStmt(keyword="expect"):
            yield Assumption(
                node.span, "an expect", "is only checked when the program runs, and the proof assumes it", True, testing
            )
        case tree.CheckStmt(attributes=attributes) if any(attribute.name == "only" for attribute in attributes):
            yield Assumption(node.span, "an assert {:only}", "turns the other assertions here into assumptions")
        case tree.WhileStmt(body=None) | tree.ForStmt(body=None):
            yield Assumption(_head(node), "a loop without a body", "has its invariants believed without proof")
        case tree.ForallStmt(body=None):
            yield Assumption(_head(node), "a forall statement without a body", "has its ensures believed without proof")
        case tree.Clause("decreases", expressions) if any(isinstance(each, tree.Wildcard) for each in expressions):
            yield Assumption(
                node.span,
                "decreases *",
                "leaves termination unproved, and code that never ends meets any ensures",
                True,
                testing,
            )


def _head(node: tree.WhileStmt | tree.ForStmt | tree.ForallStmt) -> Span:
    keyword = {tree.WhileStmt: "while", tree.ForStmt: "for", tree.ForallStmt: "forall"}[type(node)]
    return Span(node.span.start, node.span.start + len(keyword))


def _says_false(attribute: tree.Attribute) -> bool:
    arguments = list(attribute.arguments[:1])
    while arguments and isinstance(arguments[0], tree.Parens):
        arguments = [arguments[0].inner]
    return any(isinstance(argument, tree.Constant) and argument.value is False for argument in arguments)
