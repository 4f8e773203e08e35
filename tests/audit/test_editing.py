"""The stages one at a time."""

import pickle
import threading
from concurrent.futures import CancelledError

import pytest

from dfyaudit import audit_paths
from dfyaudit.audit.editing import Document, Round, analyse, assemble, declaration_texts, prove, settle, unsettled
from dfyaudit.syntax.tree import Span
from dfyaudit.verifier import Verification

TEXT = """\
predicate Above(r: int, n: int) { r > n + %d }
method First(n: int) returns (r: int) ensures Above(r, n) { r := n + 9000; }
method Second(n: int) returns (r: int) ensures r >= n - %d { assert false; }
"""


def sent(value):
    return pickle.loads(pickle.dumps(value))


def editing(path, text):
    return sent(Document(str(path), {str(path): text}))


def test_the_stages_add_up_to_the_command_lines_report(stand_in, write):
    path = write("main.dfy", TEXT % (101, 101))
    document = editing(path, path.read_text())
    analysis = sent(analyse(document))
    assert assemble(analysis, {}, None).declarations[1].captured == "unknown"
    judgements = sent(settle(document, unsettled(analysis, {})))
    assert not unsettled(analysis, judgements)
    assert assemble(analysis, judgements, sent(prove(document))) == audit_paths([path]).files[0]


def test_the_edited_declaration_is_searched_first(tmp_path):
    text = TEXT % (102, 102)
    analysis = analyse(editing(tmp_path / "main.dfy", text))
    in_order = unsettled(analysis, {})
    assert len(in_order) >= 2
    assert unsettled(analysis, {}, Span(len(text), len(text))) == in_order[::-1]


def test_a_round_that_has_no_time_judges_only_what_was_edited(tmp_path):
    text = "method First() returns (r: int) { r := 1; }\nmethod Second() returns (r: int) ensures true { r := 2; }"
    document, at = editing(tmp_path / "main.dfy", text), text.index("true")
    first = sent(analyse(document, Round(edited=Span(at, at + 4), seconds=-1)))
    assert not first.complete
    assert [finding.declaration for finding in assemble(first, {}, None).findings] == ["Second"]

    rest = sent(analyse(document, Round(known=frozenset(first.judgements))))
    assert rest.complete
    assert len(rest.judgements) == 1
    assert assemble(rest, first.judgements, None) == assemble(analyse(document), {}, None)


def test_an_edit_resets_just_what_it_touches(stand_in, tmp_path, view):
    path = tmp_path / "main.dfy"
    proofs = prove(editing(path, TEXT % (103, 103)))
    file = view(assemble(analyse(editing(path, "\n\n" + TEXT % (104, 103))), {}, proofs))
    assert file.verified == {"Above": "not-run", "First": "not-run", "Second": "fail"}
    assert [finding.line for finding in file.found("verifier")] == [5]
    file = view(assemble(analyse(editing(path, TEXT % (103, 104))), {}, proofs))
    assert file.verified == {"Above": "pass", "First": "pass", "Second": "not-run"}
    assert not file.found("verifier")


def test_adding_only_resets_the_whole_file(stand_in, tmp_path, view):
    path = tmp_path / "main.dfy"
    proofs = prove(editing(path, "lemma A() {}\nlemma B() {}"))
    assert view(assemble(analyse(editing(path, "lemma {:only} A() {}\nlemma B() {}")), {}, proofs))["B"].layer is None


def test_an_unsaved_include_counts(stand_in, write, view):
    library = write("library.dfy", "lemma L() {}")
    main = write("main.dfy", 'include "library.dfy"\nlemma Use() { L(); }')
    proofs = prove(Document(str(main)))
    edited = Document(str(main), {str(library): "lemma L() { assert false; }"})
    analysis = analyse(edited)
    assert {str(library), str(main.parent / "dfyaudit.toml")} <= analysis.dependencies
    assert view(assemble(analysis, {}, proofs)).verified == {"Use": "not-run"}
    assert view(assemble(analysis, {}, prove(edited))).verified == {"Use": "conditional"}


def test_saving_unchanged_text_starts_no_dafny(stand_in, tmp_path):
    document = editing(tmp_path / "main.dfy", TEXT % (1, 1))
    assert prove(document) == prove(document)
    assert len(stand_in.requests) == 1


def test_an_untitled_buffer(stand_in):
    document = editing("Untitled-1", "lemma A() {}")
    report = assemble(analyse(document), {}, prove(document))
    assert (report.path, report.declarations[0].verified) == ("Untitled-1", "pass")


def test_a_file_that_is_gone(tmp_path):
    assert "gone.dfy" in assemble(analyse(Document(str(tmp_path / "gone.dfy"))), {}, None).problem


def test_cancelling(stand_in, tmp_path):
    stand_in.answer = lambda cancel: cancel.wait() and Verification("cancelled")
    cancel = threading.Event()
    threading.Timer(0.05, cancel.set).start()
    with pytest.raises(CancelledError):
        prove(editing(tmp_path / "main.dfy", "lemma A() {}"), cancel)


def test_a_round_leaves_out_what_was_quiet_and_the_next_makes_up_for_it(tmp_path):
    text = """predicate P(n: int) { %s }
        method Quiet() returns (r: int) ensures P(r) { r := 1; }
        method Loud() returns (r: int) { }"""
    before = analyse(editing(tmp_path / "main.dfy", text % "n == 1"))
    document = editing(tmp_path / "main.dfy", text % "true")
    first = sent(analyse(document, sent(Round(quiet=frozenset(declaration_texts(before, {}, None).quiet)))))
    assert not first.complete
    assert [finding.declaration for finding in assemble(first, {}, None).findings] == ["Loud"]

    rest = analyse(document, Round(known=frozenset(first.judgements)))
    assert [finding.declaration for finding in assemble(rest, first.judgements, None).findings] == ["Quiet", "Loud"]
