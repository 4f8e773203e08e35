import os
import zipfile
from pathlib import Path

import pytest

from dfyaudit.workspace import UnreadableFile, sources
from dfyaudit.workspace.loading import MAX_INCLUDE_DEPTH, Loader


def names(loaded):
    return [Path(source.path).name for source in loaded.sources]


def libraries(loaded):
    return [Path(source.path).name for source in loaded.sources if source.library]


def test_each_file_comes_once_after_those_it_includes(write):
    write("base.dfy")
    write("sub/left.dfy", 'include "../base.dfy"')
    write("é right.dfy", 'include "./base.dfy"')
    loaded = Loader().load(write("main.dfy", 'include "sub/left.dfy"\ninclude "é right.dfy"'))
    assert names(loaded) == ["base.dfy", "left.dfy", "é right.dfy", "main.dfy"]
    assert loaded.root is loaded.sources[-1]
    assert not loaded.problems


def test_a_cycle_is_no_fault(write):
    write("b.dfy", 'include "a.dfy"\ninclude "b.dfy"')
    loaded = Loader().load(write("a.dfy", 'include "b.dfy"'))
    assert (names(loaded), loaded.problems) == (["b.dfy", "a.dfy"], ())


def test_a_missing_include_is_reported_at_its_directive_and_watched(write, tmp_path):
    loaded = Loader().load(write("a.dfy", '// first\ninclude "gone.dfy"\nmethod M() {}'))
    (problem,) = loaded.problems
    assert problem.span.of(loaded.root.outline.text) == 'include "gone.dfy"'
    assert str(tmp_path / "gone.dfy") in loaded.watched


def test_a_missing_root_raises(tmp_path):
    with pytest.raises(UnreadableFile):
        Loader().load(tmp_path / "a.dfy")


def test_the_depth_limit(write):
    chain = [write(f"{n}.dfy", f'include "{n + 1}.dfy"') for n in range(MAX_INCLUDE_DEPTH + 5)]
    (problem,) = Loader().load(chain[0]).problems
    assert "nested more than" in problem.message


def test_an_overlay_hides_the_disk_only_while_it_is_given(write, tmp_path):
    loader, root, included = Loader(), tmp_path / "unsaved.dfy", write("b.dfy", "// saved")
    overlays = {root: 'include "b.dfy"'}
    assert loader.load(root, overlays | {included: "// typed"}).sources[0].outline.text == "// typed"
    assert loader.load(root, overlays).sources[0].outline.text == "// saved"


def test_an_unchanged_file_is_neither_read_nor_parsed_again(write, monkeypatch):
    loader, path = Loader(), write("a.dfy", "method M() {}")
    os.utime(path, (0, 0))
    first = loader.load(path).root
    monkeypatch.delattr(sources, "read_text")
    monkeypatch.delattr(sources, "parse")
    assert loader.load(path).root is first


def test_a_quick_edit_of_the_same_size_is_seen(write):
    loader = Loader()
    for digit in "0123456789":
        assert loader.load(write("a.dfy", f"// {digit}")).root.outline.text == f"// {digit}"


def test_old_files_are_forgotten(write, monkeypatch):
    monkeypatch.setattr(sources, "REMEMBERED_CHARACTERS", 10)
    loader, paths = Loader(), [write(f"{n}.dfy", "// a comment") for n in range(2)]
    first = loader.load(paths[0]).root
    loader.load(paths[1])
    assert loader.load(paths[0]).root is not first


def test_a_project_joins_its_files(write):
    write("dfyconfig.toml", "[options]\nfunction-syntax = 3")
    write("sub/b.dfy")
    root = write("a.dfy")
    loaded = Loader().load(root)
    assert (names(loaded), loaded.options) == (["a.dfy", "b.dfy"], ("--function-syntax=3",))
    alone = Loader().load(root, projects=False)
    assert (names(alone), alone.options) == (["a.dfy"], ())


@pytest.mark.parametrize("library", ["../lib/list.dfy", "../lib", "../lib/dfyconfig.toml"])
def test_a_library_takes_in_what_it_includes(write, library):
    write("app/dfyconfig.toml", f'[options]\nlibrary = ["{library}"]')
    write("lib/dfyconfig.toml", '[options]\nlibrary = ["dfyconfig.toml"]')
    write("lib/list.dfy", 'include "../core.dfy"')
    write("core.dfy")
    assert libraries(Loader().load(write("app/a.dfy", 'include "../core.dfy"'))) == ["core.dfy", "list.dfy"]


def test_a_project_cannot_call_its_own_files_a_library(write):
    write("dfyconfig.toml", '[options]\nlibrary = ["a.dfy", "b.dfy"]')
    write("b.dfy")
    assert libraries(Loader().load(write("a.dfy"))) == []


def test_a_built_library_gives_its_text(write, tmp_path):
    write("dfyconfig.toml", '[options]\nlibrary = ["lib.doo", "broken.doo"]')
    write("broken.doo", "no archive")
    with zipfile.ZipFile(tmp_path / "lib.doo", "w") as archive:
        archive.writestr("program", "module Lib {}")
    loaded = Loader().load(write("a.dfy"))
    assert [source.outline.text for source in loaded.sources if source.library] == ["module Lib {}"]
    (problem,) = loaded.problems
    assert "broken.doo: it is not a Dafny library" in problem.message
