import os
import subprocess
import sys

import pytest

from program.programs import declarations


@pytest.mark.parametrize(
    "user",
    [
        "method M() { assert true by { assert Used(); } }",
        "method M() { calc { true; { assert Used(); } true; } }",
        "method M() { forall x: int ensures Used() { } }",
        "method M() { while true decreases Used() { } }",
        "method M() { print Used(); }",
        "method M() { reveal Used(); }",
        "method M() { reveal_Used(); }",
        "method M() { expect true, Used(); }",
        "method M() { match Missing case _ => assert Used(); }",
        "method M() { Missing(Used()); }",
        "method M() ensures forall x: int {:trigger Used()} :: true",
        "method M(b: bool := Used())",
        "method {:hint Used()} M()",
        "function M(): bool { true } by method { return Used(); }",
        "function M(): bool { assert true by { assert Used(); } true }",
        "iterator M() yield ensures Used() { }",
        "type M = b: bool | b witness Used()",
        "datatype M = Make(b: bool := Used())",
        "const M := Used",
    ],
)
def test_uses_reach_into_every_corner(user):
    found = declarations(f"predicate Used() {user}")
    assert found["Used"] in found["M"].uses


def test_uses_take_in_types_members_and_overrides():
    found = declarations("""
        type Pos = x: int | x > 0 witness 1
        type Many = seq<Pos>
        trait T { method Run() }
        class C extends T { var all: Many constructor () method Run() { } }
        method M() { var c := new C(); var n := |c.all|; }""")
    uses = {key: [used.key for used in declaration.uses] for key, declaration in found.items()}
    assert uses["M"] == ["C", "C._ctor", "C.all"]
    assert (uses["C.all"], uses["Many"]) == (["C", "Many"], ["Pos"])
    assert (uses["T.Run"], uses["C.Run"]) == (["C.Run", "T"], ["C", "T.Run"])


PROGRAM = """
module Lib { predicate Small(n: int) { n < 10 } }
module Big { predicate Other(n: int) { n < 99 } }
module App {
  import opened Lib
  datatype Try = Ok | No { predicate IsFailure() { No? } function PropagateFailure(): Try { this } }
  class Counter { var count: nat constructor () { count := 0; } predicate Valid() { true } method Run() { } }
  class Engine { method Run() { print 1; } }
  trait Job { method Start() }
  class Print extends Job { method Start() { print 2; } }
  predicate Even(n: nat) { n == 0 || Odd(n - 1) }
  predicate Odd(n: nat) { n != 0 && Even(n - 1) && Small(n) }
  method Parity() ensures Even(2)
  method Attempt() returns (r: Try) { :- No; }
  method Count(c: Counter)
}
"""


def fingerprints(text):
    return {key: found.fingerprint for key, found in declarations(text, broken=True).items()}


def changed(old, new):
    before, after = fingerprints(PROGRAM), fingerprints(PROGRAM.replace(old, new))
    return {key.removeprefix("App.") for key in before.keys() & after.keys() if before[key] != after[key]}


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("  method Parity", "\n\n  // moved\n  method Parity", set()),
        ("  method Parity", "  method Unrelated() { }\n  method Parity", set()),
        ("  method Parity", "  method Unrelated() { 1 + }\n  method Parity", set()),
        ("print 1", "print 3", {"Engine.Run"}),
        ("print 2", "print 3", {"Print.Start", "Job.Start"}),
        ("n < 10", "n < 11", {"Lib.Small", "Odd", "Even", "Parity"}),
        ("  method Parity", "  predicate Small(n: int)\n  method Parity", {"Odd", "Even", "Parity"}),
        ("  method Parity", "  predicate Small(n: int) { 1 + }\n  method Parity", {"Odd", "Even", "Parity"}),
        ("predicate Other", "predicate Small", set()),
        ("class Engine {", "class Engine { var n: int", {"Engine", "Engine.Run"}),
        ("{ No? }", "{ Ok? }", {"Try.IsFailure", "Attempt"}),
    ],
)
def test_an_edit_changes_the_fingerprints_that_depend_on_it(old, new, expected):
    assert changed(old, new) == expected


@pytest.mark.parametrize(
    ("old", "new"), [("count: nat", "count: int"), ("count := 0", "count := 1"), ("{ true }", "{ false }")]
)
def test_what_shapes_an_object_bears_on_those_who_take_one(old, new):
    assert "Count" in changed(old, new)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("class T { const all: seq<T> }", "class T { const all: seq<T> const first := all[..1] }"),
        ("trait T { }", "trait T { } class C extends T { }"),
        ("trait T { } class C extends T { }", "trait T { } class C extends T { var n: int }"),
        (
            "trait T {} trait U extends T {} type V = U",
            "trait T {} trait U extends T {} type V = U class C extends V {}",
        ),
    ],
)
def test_constants_and_implementations_bear_on_those_who_take_an_object(before, after):
    assert len({fingerprints(f"{types} method Take(it: T)")["Take"] for types in (before, after)}) == 2


REACHES = """
module Deep { class Cell { var held: int function 70(): int { 1 } } const limit := 1 }
module Middle { import Deep function Made(): Deep.Cell trait Job { method Run() } }
module Top {
  import Middle
  function Held(): int { Middle.Made() . /* the field */ held }
  function Digits(): int { Middle.Made().70() }
  function Qualified(): int { Middle.Deep.limit }
  method Framed() modifies Middle.Made()`held
  class Work extends Middle.Job { method Run() { } }
}
abstract module Rough { function Step(): int method Go() ensures Step() > 0 const twice := 2 * Step() }
module Fine refines Rough { function Step(): int { 1 } method Go... { } }
"""


def test_an_edit_to_anything_that_a_declaration_uses_changes_its_fingerprint():
    before = declarations(REACHES)
    assert not any(found.unresolved for found in before.values())
    for user in before.values():
        for used in user.uses:
            name = used.entry.offset + used.entry.decl.name_span.start
            edited = fingerprints(f"{REACHES[:name]} {REACHES[name:]}")
            assert edited[user.key] != user.fingerprint, (user, used)


def test_imports_bear_on_everything():
    assert "Parity" in changed("opened Lib", "opened Big")


def test_fingerprints_are_the_same_in_every_process():
    script = (
        "import sys; from dfyaudit.program import Source, link; from dfyaudit.syntax import parse;"
        "found = link([Source('', parse(sys.stdin.read()))]).declarations.values();"
        "print(*[declaration.fingerprint.hex() for declaration in reversed(found)])"
    )
    environment = {**os.environ, "PYTHONHASHSEED": "7"}
    run = subprocess.run([sys.executable, "-c", script], input=PROGRAM, capture_output=True, text=True, env=environment)
    assert run.stdout.split()[::-1] == [fingerprint.hex() for fingerprint in fingerprints(PROGRAM).values()]
