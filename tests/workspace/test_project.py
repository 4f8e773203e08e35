import pytest

from dfyaudit.workspace import SettingsError, find_project


def files(project):
    return [file.relative_to(project.path.parent).as_posix() for file in project.files()]


def test_a_file_belongs_to_the_nearest_project_that_includes_it(write):
    outer = write("dfyconfig.toml")
    inner = write("sub/dfyconfig.toml", 'includes = ["src/*.dfy"]')
    assert find_project(write("sub/src/a.dfy")).path == inner
    assert find_project(write("sub/src/deep/a.dfy")).path == outer


def test_an_excluded_file_has_no_project(write):
    write("dfyconfig.toml", 'excludes = ["old", "**/*_test.dfy"]')
    assert find_project(write("old/deep/a.dfy")) is None
    assert find_project(write("src/a_test.dfy")) is None
    assert files(find_project(write("older/a.dfy"))) == ["older/a.dfy"]


def test_only_stars_are_special_in_a_pattern(write):
    write("[é] {a,b}/dfyconfig.toml", 'includes = ["[x]*.dfy"]')
    write("[é] {a,b}/x1.dfy")
    assert files(find_project(write("[é] {a,b}/[x]1.dfy"))) == ["[x]1.dfy"]


def test_a_base_is_read_from_its_own_folder_and_can_be_overridden(write):
    write(
        "base/shared.toml",
        'includes = ["*.dfy"]\nexcludes = ["../a.dfy"]\n[options]\nfunction-syntax = 3\nunicode-char = false',
    )
    write("base/b.dfy")
    write("dfyconfig.toml", 'base = "base/shared.toml"\nincludes = ["a.dfy"]\n[options]\nfunction-syntax = "4"')
    project = find_project(write("a.dfy"))
    assert files(project) == ["a.dfy", "base/b.dfy"]
    assert project.options == ("--function-syntax=4", "--unicode-char=false")


@pytest.mark.parametrize(
    "name",
    [
        *("solver-path", "solver-option", "solver-plugin", "plugin", "boogie"),
        *("print", "log-format", "solver-log", "verification-coverage-report"),
        *("prelude", "filter-symbol", "filter-position", "no-verify", "find-project"),
    ],
)
def test_options_that_run_write_or_skip_are_not_passed_on(write, name):
    write("dfyconfig.toml", f'[options]\n{name} = "x"')
    project = find_project(write("a.dfy"))
    assert project.options == ()


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ('[options]\nfunction-syntax = "4 --plugin=x"', "`function-syntax` cannot be"),
        ('[options]\nunicode-char = "@flags.txt"', "`unicode-char` cannot be"),
        ('[options]\nerror-limit = "1\\n"', "`error-limit` cannot be"),
        ("[options]\nlibrary = [1]", "list of paths"),
        ('base = "dfyconfig.toml"', "does not end"),
        ('base = "gone.toml"', "cannot read"),
        ('include = ["a.dfy"]', "unknown setting `include`"),
        ('includes = ["a\\u0000/*.dfy"]', "dfyconfig.toml"),
        ("includes = [", "dfyconfig.toml"),
    ],
)
def test_a_bad_project_names_its_fault(write, text, fault):
    write("dfyconfig.toml", text)
    with pytest.raises(SettingsError, match=fault):
        find_project(write("a.dfy"))
