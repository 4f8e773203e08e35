"""A second run does less, and says the same."""

import random

import pytest

from dfyaudit import Options, audit_paths

THREE = """
    lemma Leaf() { %s }
    lemma User() { Leaf(); }
    lemma Apart() { assert false; }
"""


def test_an_unchanged_project_is_not_even_parsed(stand_in, write, tmp_path, monkeypatch):
    write("dfyconfig.toml", "")
    write("a.dfy", "lemma A() { B(); }")
    write("b.dfy", "lemma B() {}")
    first = audit_paths([tmp_path])
    monkeypatch.setattr("dfyaudit.audit.pipeline.audit_files", None)
    assert audit_paths([tmp_path]) == first
    assert len(stand_in.requests) == 1


def test_a_file_that_joins_the_project_is_noticed(stand_in, check, write):
    write("dfyconfig.toml", "")
    text = "trait T { lemma L() }\nlemma Use(t: T) { t.L(); }"
    assert check(text)["Use"].verified == "pass"
    write("late.dfy", "class C extends T { lemma L() { assert false; } }")
    assert check(text)["Use"].verified == "conditional"


def test_only_what_changed_is_verified_again(stand_in, check):
    check(THREE % "")
    stand_in.verified.clear()
    file = check("// A new line.\n" + THREE % "assert false;")
    assert stand_in.verified == ["Leaf", "User"]
    assert file.verified == {"Leaf": "fail", "User": "conditional", "Apart": "fail"}
    assert [finding.line for finding in file.found("verifier")] == [3, 5]


def test_dafnys_results_outlast_a_change_to_the_other_layers(stand_in, check, write):
    check(THREE % "")
    write("dfyaudit.toml", 'inline-binds = true\ntrusted = ["Leaf"]')
    assert check(THREE % "", examples=write("tests.dfy", ""))["User"].trusts == ("Leaf",)
    assert len(stand_in.requests) == 1


def test_removing_only_verifies_what_it_had_switched_off(stand_in, check):
    check("lemma {:only} A() {}\nlemma B() {}")
    stand_in.verified.clear()
    check("lemma A() {}\nlemma B() {}")
    assert stand_in.verified == ["A", "B"]


@pytest.mark.parametrize("cache", [True, False])
def test_files_joined_by_includes_prove_nothing_twice(stand_in, write, tmp_path, cache):
    write("a.dfy", 'include "z.dfy"\nlemma A() { Z(); }')
    write("b.dfy", 'include "z.dfy"\nlemma B() { Z(); }')
    write("z.dfy", "lemma Z() {}")
    audit_paths([tmp_path], Options(cache=cache))
    assert sorted(stand_in.verified) == ["A", "B", "Z"]


def test_an_interrupted_run_resumes(stand_in, write, tmp_path):
    for name in "ABC":
        write(f"{name}.dfy", f"lemma {name}() {{}}")

    def interrupt(report):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        audit_paths([tmp_path], on_file=interrupt)
    assert len(audit_paths([tmp_path]).files) == 3
    assert stand_in.verified == ["A", "B", "C"]


def test_a_spoilt_cache_is_only_slower(stand_in, check, cache_folder):
    first = check(THREE % "").report
    for file in cache_folder.rglob("*.db*"):
        file.write_bytes(b"spoilt" * 1000)
    assert check(THREE % "").report == first


def test_without_a_cache_nothing_is_kept(stand_in, check):
    check(THREE % "", cache=False)
    check(THREE % "")
    assert len(stand_in.requests) == 2


FILES = {
    "base.dfy": "function Step(): int {{ {step} }}\nlemma Fact() ensures Step() > 0 {{ {proof} }}\n",
    "main.dfy": """{head}include "base.dfy"
type Level = n: int | n >= {lowest}
method Callee(n: Level) returns (r: int) ensures r {promise} {{ r := n + Step(); }}
method Caller(n: Level) returns (r: int) ensures r > 0 {{ Fact(); r := Callee(n); }}
lemma {only} Apart(c: char) ensures c as int < 0x10000 {{}}
""",
    "dfyconfig.toml": 'includes = ["main.dfy"]\n[options]\nunicode-char = {unicode}\n',
}
CHOICES = {
    "step": ["1", "0"],
    "proof": ["", "assert false;", "assume {:axiom} false;"],
    "lowest": ["0", "-5"],
    "promise": ["> 0", "> -9"],
    "unicode": ["false", "true"],
    "only": ["", "{:only}"],
    "head": ["", "// Moved.\n\n"],
}


def edit_at_random(write, tmp_path, edits):
    chance = random.Random(4)
    state = {part: choices[0] for part, choices in CHOICES.items()}
    for part in [None, *edits]:
        if part:
            state[part] = chance.choice([choice for choice in CHOICES[part] if choice != state[part]])
        for name, text in FILES.items():
            write(name, text.format(**state))
        warm = audit_paths([tmp_path / "main.dfy"])
        assert warm.files[0].problem is None
        assert part is None or warm == audit_paths([tmp_path / "main.dfy"], Options(cache=False))


def test_random_edits_agree_with_a_cold_run(stand_in, write, tmp_path):
    edit_at_random(write, tmp_path, random.Random(1).choices(list(CHOICES), k=40))


def test_edits_agree_with_a_cold_run_of_the_real_dafny(dafny4, write, tmp_path):
    edit_at_random(write, tmp_path, ["promise", "lowest", "step", "unicode"])
