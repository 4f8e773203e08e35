"""What an open file remembers between rounds."""

from msgspec import structs

from dfyaudit.audit.editing import Document, analyse
from dfyaudit.lsp.buffer import Buffer
from dfyaudit.syntax.tree import Span

METHODS = "".join(f"method M{n}() returns (y: int) ensures Is(y, {n}) {{ y := {n}; }}\n" for n in range(80))


def test_a_finding_from_an_unfinished_round_outlasts_the_next_edit(tmp_path):
    buffer = Buffer((tmp_path / "a.dfy").as_uri(), 1, "predicate Is(a: int, b: int) { a == b }\n" + METHODS)

    def shown_after_round(**changes):
        wanted = structs.replace(buffer.next_round(), **changes)
        buffer.take_analysis(analyse(Document(buffer.path, {buffer.path: buffer.text}), wanted))
        return [finding.declaration for finding in buffer.findings().report.findings]

    assert shown_after_round(seconds=60) == []
    buffer.edit(2, buffer.text.replace("a == b", "true"))
    assert shown_after_round() == []
    at = buffer.text.index("M7(")
    assert shown_after_round(edited=Span(at, at), seconds=-1) == ["M7"]
    buffer.edit(3, buffer.text + "// typing")
    assert shown_after_round() == ["M7"]
