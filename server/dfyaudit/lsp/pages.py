"""Markdown pages that the editor can open with no network. They are files in the user's cache folder."""

from __future__ import annotations

from functools import cache
from hashlib import sha256

from dfyaudit.lsp import markdown
from dfyaudit.report import Finding, Witness
from dfyaudit.rules import catalog
from dfyaudit.workspace import cache_folder


@cache
def rule_page(code: str) -> str | None:
    """The URI of the rule's manual page."""
    rule = catalog().get(code)
    return _write(code, f"# {code}\n\n{rule.page}") if rule else None


def cheat_page(finding: Finding) -> str | None:
    """The URI of a page on how the declaration's contract can be cheated."""
    sections = [
        f"# Cheating on {markdown.code(finding.declaration or '')}",
        f"**{finding.code}:** {markdown.text(finding.message)}",
    ]
    if finding.witness:
        sections.append(markdown.block(_witness_table(finding.witness)))
    return _write("cheat", "\n\n".join(sections) + "\n")


def _witness_table(witness: Witness) -> str:
    rows = {"input": witness.inputs, "the body gives": witness.body, "also accepted": witness.accepted}
    return "\n".join(
        f"{label + ':':<16}{', '.join(f'{name} = {value}' for name, value in values.items())}"
        for label, values in rows.items()
        if values
    )


def _write(name: str, page: str) -> str | None:
    """None when the cache cannot be written. Servers of different versions share it, hence a folder for each text."""
    data = page.encode(errors="replace")
    # The VS Code client has files with this ending open as a preview.
    path = cache_folder() / "pages" / sha256(data).hexdigest()[:12] / f"{name}.dfyaudit.md"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    except OSError:
        return None
    return path.as_uri()
