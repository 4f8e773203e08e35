import shlex
from pathlib import Path

import pytest

from dfyaudit.verifier import DafnyUnavailable, diagnose, discovery, find_dafny
from dfyaudit.verifier.environment import environment, find_program, solver_folders

EXTENSION = "home/.vscode/extensions/dafny-lang.ide-vscode-3.5.0/out/resources/{}/github/dafny/"


class Memory:
    def __init__(self):
        self.values = {}
        self.get, self.set = self.values.get, self.values.__setitem__


@pytest.fixture(autouse=True)
def bare_machine(tmp_path, monkeypatch):
    monkeypatch.delenv("DAFNY", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("USERPROFILE", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)


def test_each_place_outranks_the_ones_after_it(fake_dafny, monkeypatch):
    with pytest.raises(DafnyUnavailable, match="dotnet tool install"):
        find_dafny()
    for version in ("4.9.1", "4.10.0"):
        Path(fake_dafny(version=version, at=EXTENSION.format(version) + "dafny")).with_name("Dafny.dll").touch()
    assert find_dafny().version == "4.10.0"
    fake_dafny(version="4.8.0", at="home/.dotnet/tools/dafny")
    assert find_dafny().version == "4.8.0"
    fake_dafny(version="4.7.0", at="bin/dafny")
    assert find_dafny().version == "4.7.0"
    monkeypatch.setenv("DAFNY", fake_dafny(version="4.6.0"))
    assert find_dafny().version == "4.6.0"
    assert find_dafny(fake_dafny(version="4.5.0", at="my tools/dafny")).version == "4.5.0"


@pytest.mark.parametrize("path", ["", ".", ":/nowhere", "bin"])
@pytest.mark.parametrize("command", [None, "dafny"])
def test_the_current_folder_is_never_searched(fake_dafny, monkeypatch, path, command):
    fake_dafny(at="dafny")
    fake_dafny(at="bin/dafny")
    monkeypatch.setenv("PATH", path)
    with pytest.raises(DafnyUnavailable, match="not found"):
        find_dafny(command)


def test_a_command_may_be_relative_a_folder_a_dll_or_have_arguments(fake_dafny, tmp_path):
    dotnet, program, dll = fake_dafny(at="bin/dotnet"), fake_dafny(at="my tools/dafny"), tmp_path / "my tools/Dafny.dll"
    dll.touch()
    assert find_dafny("my tools/dafny").command == find_dafny(str(dll.parent)).command == (program,)
    assert find_dafny(str(dll)).command == (dotnet, str(dll))
    assert find_dafny(shlex.join(["dotnet", "my tools/Dafny.dll"])).command == (dotnet, str(dll))


def test_an_argument_is_not_taken_for_a_file_of_the_current_folder(fake_dafny):
    dotnet = fake_dafny(at="bin/dotnet")
    fake_dafny(at="dafny")
    assert find_dafny("dotnet dafny").command == (dotnet, "dafny")


def test_a_named_dafny_is_not_replaced_but_a_broken_one_on_the_path_is(fake_dafny):
    broken = fake_dafny(version="You must install .NET", at="bin/dafny")
    fake_dafny(at="home/.dotnet/tools/dafny")
    assert find_dafny().origin == "the .NET tool folder"
    with pytest.raises(DafnyUnavailable, match=r"You must install \.NET"):
        find_dafny(broken)


def test_a_version_between_the_supported_ones_is_refused(fake_dafny):
    with pytest.raises(DafnyUnavailable, match=r"4\.4\.0.*too old"):
        find_dafny(fake_dafny(version="4.4.0"))


def test_a_warm_cache_starts_no_process_until_dafny_changes(fake_dafny, monkeypatch):
    cache, command = Memory(), fake_dafny()
    first = find_dafny(command, cache)
    with monkeypatch.context() as patch:
        patch.delattr(discovery, "run")
        assert find_dafny(command, cache) == first
    upgraded = find_dafny(fake_dafny(version="4.12.0"), cache)
    assert upgraded.version == "4.12.0"
    assert upgraded.identity != first.identity


def test_our_solver_is_on_dafny_s_path_after_the_user_s(fake_dafny):
    ours = find_program("z3", solver_folders())
    assert str(ours.parent) in environment()["PATH"]
    assert find_program("z3", solver_folders()) == ours != Path(fake_dafny(at="bin/z3"))
    assert find_program("z3", solver_folders()) != ours


def test_the_doctor_says_how_to_get_dafny():
    (check,) = diagnose()
    assert not check.ok
    assert "dotnet tool install" in check.advice


def test_the_doctor_sees_through_a_dafny_that_does_nothing(fake_dafny):
    assert [check.ok for check in diagnose(fake_dafny())] == [True, False, False]
