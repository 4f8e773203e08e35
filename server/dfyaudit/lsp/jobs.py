"""What the workers run, beside the stages of `audit.editing` that they run as they are."""

from __future__ import annotations

import time
from collections.abc import Sequence
from pathlib import Path

from dfyaudit.audit import editing
from dfyaudit.audit.editing import Document, Proofs
from dfyaudit.lsp.worker import cancellation
from dfyaudit.report import FileReport
from dfyaudit.rules.judgement import Judgement
from dfyaudit.workspace.arguments import expand_paths
from dfyaudit.workspace.files import read_text

_SLICE_SECONDS = 0.1


def search(document: Document, keys: Sequence[bytes]) -> dict[bytes, Judgement | None]:
    """Settle the first declaration, and as many more as fit in a moment. None stands for one that is gone."""
    deadline = time.monotonic() + _SLICE_SECONDS
    settled: dict[bytes, Judgement | None] = {}
    for key in keys:
        settled[key] = editing.settle(document, [key]).get(key)
        if time.monotonic() > deadline:
            break
    return settled


def prove(document: Document) -> Proofs:
    return editing.prove(document, cancellation())


def dafny_files(folders: Sequence[str]) -> list[str]:
    return [str(path) for path in expand_paths(folders)]


def audit(document: Document) -> tuple[str, FileReport, frozenset[str]]:
    """All three layers for a file that is not open: its text, its report and the paths that the report rests on."""
    text = read_text(Path(document.path))
    document = Document(document.path, {**document.overlays, document.path: text}, document.options)
    analysis = editing.analyse(document)
    judgements = editing.settle(document, editing.unsettled(analysis, {}))
    return text, editing.assemble(analysis, judgements, prove(document)), analysis.dependencies | {document.path}
