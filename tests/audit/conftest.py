"""A stand-in for Dafny, so that what we conclude from its answers is tested on any machine."""

import textwrap

import pytest

from dfyaudit import Options, audit_paths
from dfyaudit.program import Source, link
from dfyaudit.syntax import parse
from dfyaudit.verifier import Dafny, Message, Place, Verification


class StandIn:
    """Fails `assert false`, gives up on `assert SLOW`, rejects `ILL`, and proves all else."""

    def __init__(self):
        self.requests = []
        self.verified = []
        self.answer = None

    def __call__(self, dafny, request, cancel=None):
        self.requests.append(request)
        if self.answer:
            return self.answer(cancel)
        rejections = [
            Message(Place(path, text.index("ILL"), text.index("ILL") + 3), "error", "ill-formed")
            for path, text in request.texts.items()
            if "ILL" in text
        ]
        if rejections:
            return Verification("rejected", tuple(rejections))
        outcomes, messages = {}, []
        program = link([Source(path, parse(text)) for path, text in request.texts.items()])
        for written in program.declarations.values():
            path, start, text = written.source.path, written.entry.offset, written.entry.text
            if (
                written.copied
                or path not in request.roots
                or not (request.only is None or written.name in request.only)
            ):
                continue
            self.verified.append(written.name)
            outcomes[written.name] = "inconclusive" if "assert SLOW" in text else "correct"
            if (at := text.find("assert false")) >= 0:
                outcomes[written.name] = "failed"
                messages.append(Message(Place(path, start + at, start + at + 6), "error", "assertion might not hold"))
        return Verification("finished", tuple(messages), outcomes)


@pytest.fixture
def stand_in(monkeypatch):
    stand_in = StandIn()
    dafny = Dafny(command=("dafny",), version="4.11.0", origin="a test", identity="stand-in")
    monkeypatch.setattr("dfyaudit.audit.runs.verify", stand_in)
    monkeypatch.setattr("dfyaudit.audit.batch.find_dafny", lambda *_: dafny)
    monkeypatch.setattr("dfyaudit.audit.editing.find_dafny", lambda *_: dafny)
    return stand_in


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    return write


class View:
    """A file's report, for looking things up."""

    def __init__(self, report):
        self.report = report
        self.verified = {found.name: found.verified for found in report.declarations}
        self.codes = [finding.code for finding in report.findings]

    def __getitem__(self, name):
        return next(found for found in self.report.declarations if found.name == name)

    def found(self, code):
        return [finding for finding in self.report.findings if finding.code == code]


@pytest.fixture
def view():
    return View


@pytest.fixture
def check(write):
    def check(text, name="main.dfy", **options):
        (report,) = audit_paths([write(name, text)], Options(**options)).files
        assert report.problem is None
        return View(report)

    return check
