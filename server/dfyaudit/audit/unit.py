"""A file, linked with all that it needs."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from cachetools import LRUCache
from msgspec import structs

from dfyaudit.audit import deadline
from dfyaudit.audit.grading import Grading, grade
from dfyaudit.audit.hidden_tests import redefined, test_sources
from dfyaudit.audit.options import UsageError
from dfyaudit.audit.setup import Setup, first_present
from dfyaudit.audit.storage import digest, text_digest
from dfyaudit.audit.switches import selects_only
from dfyaudit.program import Program, Source, link
from dfyaudit.program.declarations import Declaration
from dfyaudit.rules import Brief, Example, examples_for, judge, tests_in, unjudged
from dfyaudit.rules.judgement import Judgement
from dfyaudit.workspace import SettingsError, UnreadableFile
from dfyaudit.workspace.loading import Loaded, Loader

_loader = Loader()
_programs = LRUCache[tuple[str, ...], Program](maxsize=3)
_judgements = LRUCache[bytes, Judgement](maxsize=10_000)


class Unit:
    """Raises UnreadableFile and UsageError. Make and use it inside `with_deep_stack`."""

    def __init__(self, setup: Setup, overlays: Mapping[Path, str]) -> None:
        self.setup = setup
        self.watched = set(map(str, setup.watched))
        self._overlays = overlays
        self.read: list[Source] = []
        """Every file that was read for it."""
        self.loaded = self._load(setup.path, projects=setup.in_workspace)
        self.source = self.loaded.root
        self.sources = _in_order(self.loaded)
        """What Dafny reads: the program without hidden tests."""
        self.spec = self._load_spec() if setup.spec else None
        tests = first_present(setup.tests)
        self._tests = self._load(tests) if tests else None

    @cached_property
    def proved_program(self) -> Program:
        return _link(self.sources)

    @cached_property
    def program(self) -> Program:
        """With the tests from other files."""
        return _link((*self.sources, *self.test_sources))

    @cached_property
    def test_sources(self) -> tuple[Source, ...]:
        tests = self._tests if self.setup.tests else self.spec
        return test_sources(tests.sources, self.sources, self.source) if tests and not self.redefined else ()

    @cached_property
    def redefined(self) -> list[str]:
        tasks = (
            [entry.decl.name for source in self.spec.sources for entry in source.outline.entries] if self.spec else []
        )
        return redefined(self._tests.root, self.sources, tasks) if self._tests else []

    @cached_property
    def grading(self) -> Grading | None:
        if self.spec is None:
            return None
        return grade(self.proved_program, self.source, _link(self.spec.sources), self.spec.root)

    @cached_property
    def program_digest(self) -> str:
        return digest([(source.path, source.library, text_digest(source.outline.text)) for source in self.sources])

    @cached_property
    def proof_context(self) -> str:
        """All that a declaration's layer 1 depends on, apart from what its fingerprint covers."""
        settings = self.setup.settings
        standing = [(source.path, source.library, selects_only(source)) for source in self.sources]
        spec = self.spec and [text_digest(source.outline.text) for source in self.spec.sources]
        return digest(self.setup.flags, settings.time_limit, settings.trusted, standing, spec)

    def brief(self, declaration: Declaration) -> Brief:
        examples = self._examples.get(declaration.key)
        return Brief(examples, self._plain_brief.spec) if examples else self._plain_brief

    def judgement_key(self, declaration: Declaration) -> bytes:
        brief = self.brief(declaration)
        return (self._plain_fingerprint if brief is self._plain_brief else brief.fingerprint) + proof_key(declaration)

    def judged_under(self, key: bytes) -> Declaration | None:
        """The file's declaration that has this judgement key. No other's fingerprint is worked out."""
        found = self.program.declarations.get(key.rpartition(b"\0")[2].decode())
        return found if found and found.source is self.source and self.judgement_key(found) == key else None

    def judgement(self, declaration: Declaration, *, search: bool) -> Judgement:
        """Without `search`, it is settled only if layer 2 settles it or it has been searched before."""
        key = self.judgement_key(declaration)
        found = _judgements.get(key)
        if found is None or (search and not found.settled):
            judged = deadline.in_time(lambda: judge(declaration, self.brief(declaration), search=search))
            found = _judgements[key] = judged or _overdue(declaration, found)
        return found

    @cached_property
    def _plain_brief(self) -> Brief:
        return Brief(spec=self.grading.spec_predicates if self.grading else None)

    @cached_property
    def _plain_fingerprint(self) -> bytes:
        return self._plain_brief.fingerprint

    @cached_property
    def _examples(self) -> Mapping[str, tuple[Example, ...]]:
        if self.test_sources:
            return tests_in(self.program, self.test_sources[-1])
        return {} if self.setup.tests or self.spec else examples_for(self.program, self.source)

    def _load_spec(self) -> Loaded:
        path = first_present(self.setup.spec)
        if path is None:
            raise UnreadableFile(self.setup.spec[-1], "there is no spec file of this name")
        spec = self._load(path)
        unparsed = [problem.message for source in spec.sources for problem in source.outline.problems]
        if faults := [problem.message for problem in spec.problems] + unparsed:
            raise UnreadableFile(path, faults[0])
        return spec

    def _load(self, path: Path, *, projects: bool = False) -> Loaded:
        try:
            loaded = _loader.load(path, self._overlays, projects=projects)
        except SettingsError as error:
            raise UsageError(str(error)) from error
        self.watched |= loaded.watched
        self.read += loaded.sources
        return loaded


def proof_key(declaration: Declaration) -> bytes:
    return declaration.fingerprint + b"\0" + declaration.key.encode()


def _overdue(declaration: Declaration, earlier: Judgement | None) -> Judgement:
    reason = f"its audit was stopped after {deadline.DECLARATION_SECONDS:g} seconds"
    return structs.replace(unjudged(declaration, reason, earlier), overdue=True)


def _in_order(loaded: Loaded) -> tuple[Source, ...]:
    """The files of a project come in one order whichever is the root, so that they share one program."""
    return tuple(sorted(loaded.sources, key=lambda source: source.path)) if loaded.project else loaded.sources


def _link(sources: tuple[Source, ...]) -> Program:
    """The last few programs are kept, but not their earlier texts, which the collector would walk in vain."""
    paths = tuple(source.path for source in sources)
    if paths not in _programs or _programs[paths].sources != sources:
        _programs[paths] = link(sources)
    return _programs[paths]
