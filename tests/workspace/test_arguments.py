import sys

import pytest

from dfyaudit.workspace import UnreadableFile, expand_paths


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def expanded(*arguments, **options):
    return [path.as_posix() for path in expand_paths(arguments, **options)]


def test_folders_are_sorted_and_no_file_comes_twice(write):
    for name in ["z.dfy", "-é [1]/b.dfy", "-é [1]/a.dfy", "notes.txt", ".git/c.dfy", "folder.dfy/d.dfy"]:
        write(name)
    assert expanded("z.dfy", ".") == ["z.dfy", "-é [1]/a.dfy", "-é [1]/b.dfy", "folder.dfy/d.dfy"]
    assert expanded("-é [1]") == ["-é [1]/a.dfy", "-é [1]/b.dfy"]


def test_a_project_stands_for_its_files(write):
    write("app/dfyconfig.toml", 'includes = ["*.dfy", "../lib/*.dfy"]\nexcludes = ["b.dfy"]')
    for name in ["app/a.dfy", "app/b.dfy", "lib/c.dfy"]:
        write(name)
    assert expanded("app/dfyconfig.toml") == ["app/a.dfy", "lib/c.dfy"]


def test_exclude_spares_a_file_that_is_named(write):
    write("dfyaudit.toml", 'exclude = ["vendor", "**/*.gen.dfy"]')
    for name in ["a.dfy", "b.gen.dfy", "vendor/c.dfy"]:
        write(name)
    assert expanded(".") == ["a.dfy"]
    assert expanded("vendor/c.dfy") == ["vendor/c.dfy"]
    assert len(expanded(".", exclude=False)) == 3


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")
def test_a_loop_of_links_ends_and_a_broken_link_is_kept_for_reporting(write, tmp_path):
    write("a.dfy")
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / "broken.dfy").symlink_to("gone")
    assert expanded(".") == ["a.dfy", "broken.dfy"]


def test_a_missing_argument():
    with pytest.raises(UnreadableFile, match="no such file"):
        expanded("gone")
