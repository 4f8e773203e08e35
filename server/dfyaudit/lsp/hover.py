"""Hover: on a declaration its layers, on a clause its worth, on a spec predicate the contracts that bind to it."""

from __future__ import annotations

import re

from lsprotocol import types

from dfyaudit.lsp import markdown, verdicts
from dfyaudit.lsp.positions import Positions
from dfyaudit.report import DeclarationReport, FileReport, Located

_NAME = re.compile(r"[\w'?]+")
_MOST_BINDERS = 12


def hover(report: FileReport, positions: Positions, at: types.Position) -> types.Hover | None:
    offset = positions.offset(at)
    sections = []
    place: Located | None = None
    for declaration in report.declarations:
        if clause := next((each for each in declaration.clauses if positions.touches(each, offset, offset)), None):
            sections.append(f"**This clause:** {markdown.text(clause.explanation)}")
            place = clause
            break
        if any(positions.touches(part, offset, offset) for part in (declaration, declaration.signature)):
            sections.append(_declaration(declaration))
            place = declaration.signature
            break
    if binders := _binders(report, _name_at(positions, offset)):
        sections.append(binders)
    if not sections:
        return None
    contents = types.MarkupContent(types.MarkupKind.Markdown, "\n\n".join(sections))
    return types.Hover(contents, positions.range(place) if place else None)


def _declaration(declaration: DeclarationReport) -> str:
    title = f"**{verdicts.headline(declaration)}**"
    if declaration.bound == "inline" and declaration.captured == "pinned":
        title += ": fully pinned, written inline"
    elif not verdicts.has_contract(declaration):
        title += ": only layer 1 applies"
    rows = [
        f"- **{verdict}**{': ' if why else ''}{markdown.text(why)}" for verdict, why in verdicts.layers(declaration)
    ]
    sections = [title, "\n".join(rows)]
    if declaration.trusts:
        sections.append("**Trusted without proof:** " + ", ".join(map(markdown.code, declaration.trusts)))
    if declaration.evidence.next_step:
        sections.append(f"**Next:** {markdown.text(declaration.evidence.next_step)}")
    return "\n\n".join(sections)


def _binders(report: FileReport, name: str) -> str | None:
    binders = [
        markdown.code(declaration.name)
        for declaration in report.declarations
        if any(bound.rpartition(".")[2] == name for bound in declaration.binds)
    ]
    if not binders:
        return None
    more = f" and {len(binders) - _MOST_BINDERS} more" if len(binders) > _MOST_BINDERS else ""
    return f"**Contracts in this file that bind to** {markdown.code(name)}: {', '.join(binders[:_MOST_BINDERS])}{more}"


def _name_at(positions: Positions, offset: int) -> str:
    line, column = positions.lines.position(offset)
    return next(
        (name[0] for name in _NAME.finditer(positions.lines.line(line)) if name.start() <= column < name.end()), ""
    )
