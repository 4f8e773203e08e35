"""What the user can do from a place in the text: code lenses, quick-fixes, and the commands behind them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from lsprotocol import types

from dfyaudit.fixes import Fix
from dfyaudit.lsp import verdicts
from dfyaudit.lsp.buffer import Audited
from dfyaudit.lsp.editor import Editor
from dfyaudit.lsp.positions import Positions
from dfyaudit.report import DeclarationReport, FileReport, Finding

AUDIT_FILE = "dfyaudit.auditFile"
AUDIT_WORKSPACE = "dfyaudit.auditWorkspace"
EXPLAIN = "dfyaudit.explain"
SHOW_CHEAT = "dfyaudit.showCheat"

_KEYWORD = r"\b(?:method|constructor|function|predicate|iterator)(?: +\{:[^}\n]*\})*"


def lenses(audited: Audited, positions: Positions) -> Iterator[types.CodeLens]:
    def lens(place: types.Range, title: str, *, cheat: bool) -> types.CodeLens:
        command, arguments = (SHOW_CHEAT, [audited.uri, place.start.line]) if cheat else (AUDIT_FILE, [audited.uri])
        return types.CodeLens(place, types.Command(title, command=command, arguments=arguments))

    cheats = verdicts.cheats(audited.report)
    for declaration in filter(verdicts.has_contract, audited.report.declarations):
        yield lens(positions.range(declaration), verdicts.in_brief(declaration), cheat=declaration.name in cheats)

    # A lens takes a line, so the text would jump under the cursor if it went whenever a statement is half typed.
    read = {declaration.line - 1 for declaration in audited.report.declarations}
    for name in audited.lost:
        headers = re.finditer(rf"{_KEYWORD} +{re.escape(name.rpartition('.')[2])}\b", audited.lines.text)
        places = (positions.between(*header.span()) for header in headers)
        if place := next((place for place in places if place.start.line not in read), None):
            yield lens(place, "Not audited: it does not parse", cheat=False)


def quick_fixes(
    editor: Editor, audited: Audited, findings: list[Finding], fixes: list[Fix]
) -> Iterator[types.CodeAction]:
    for fix in fixes:
        if change := _workspace_edit(editor, audited, fix):
            yield types.CodeAction(
                fix.title,
                kind=types.CodeActionKind.QuickFix,
                diagnostics=[editor.diagnostic(audited, finding) for finding in findings if finding.code in fix.codes],
                is_preferred=fix.preferred,
                edit=change,
            )


def _workspace_edit(editor: Editor, audited: Audited, fix: Fix) -> types.WorkspaceEdit | None:
    """None if it needs a new file, and the editor cannot make one."""
    path = fix.edits[0].path
    uri, lines = editor.file(path) if path else (audited.uri, audited.lines)
    edits = [types.TextEdit(editor.positions(lines).between(*edit.span), edit.text) for edit in fix.edits]
    # With a version, the editor refuses the edit once the text has moved on.
    document = types.OptionalVersionedTextDocumentIdentifier(uri, None if path else audited.version)
    change = types.TextDocumentEdit(document, edits)
    if path and not Path(path).exists():
        creation = types.WorkspaceEdit(document_changes=[types.CreateFile(uri), change])
        return creation if editor.can_create_files() else None
    if editor.supports("workspace.workspace_edit.document_changes"):
        return types.WorkspaceEdit(document_changes=[change])
    return types.WorkspaceEdit(changes={uri: edits})


def explanations(audited: Audited, findings: list[Finding], line: int) -> Iterator[types.CodeAction]:
    """The actions that teach rather than edit."""
    declaration = declaration_at(audited.report, line)
    commands = []
    if declaration and verdicts.cheats(audited.report).get(declaration.name) in findings:
        commands.append(
            types.Command("Show the cheating implementation", command=SHOW_CHEAT, arguments=[audited.uri, line])
        )
    for code in dict.fromkeys(finding.code for finding in findings):
        commands.append(types.Command(f"Explain {code}", command=EXPLAIN, arguments=[code]))
    return (types.CodeAction(command.title, types.CodeActionKind.QuickFix, command=command) for command in commands)


def declaration_at(report: FileReport, line: int) -> DeclarationReport | None:
    """The last one that starts on or before the editor's line."""
    started = [each for each in report.declarations if each.signature.line <= line + 1]
    return max(started, key=lambda each: each.line, default=None)
