"""Dafny prints a program with only the parentheses it needs, so ours change the print only if we group differently."""

import random
import subprocess

from dfyaudit.syntax import ParseError, parse_expression

OPERATORS = ["<==>", "==>", "<==", "&&", "||", "==", "<", ">=", "in", "!!", "<<", ">>", "+", "-", "*", "%", "&", "|"]
FORMS = [
    "-{}",
    "!{}",
    "{} as int",
    "f({}, {})",
    "s[{}..]",
    "| ({}) |",
    "if {} then {} else {}",
    "forall i :: {}",
    "exists i | {} :: {}",
    "set i | {} :: {}",
    "map i | {} :: {}",
    "var i := ({}); {}",
    "assert ({}); {}",
    "i => {}",
    "match ({}) case A => {}",
]


def generate(rng, depth):
    if depth == 0:
        return rng.choice(["a", "b", "1"])
    form = rng.choice(FORMS) if rng.random() < 0.4 else f"{{}} {rng.choice(OPERATORS)} {{}}"
    return form.format(*(generate(rng, rng.randrange(depth)) for _ in range(form.count("{}"))))


def is_readable(text):
    try:
        parse_expression(text)
    except ParseError:
        return False
    return True


def printed(dafny, folder, expressions):
    source, output = folder / "in.dfy", folder / "out.dfy"
    source.write_text("\n".join(f"const c{number} := {text}" for number, text in enumerate(expressions)))
    output.unlink(missing_ok=True)
    run = subprocess.run([*dafny.command, "resolve", "--print", output, source], capture_output=True, text=True)
    assert output.exists(), run.stdout
    return ["".join(text.split()) for text in output.read_text().split("const c")[1:]]


def test_dafny_groups_expressions_as_we_do(dafny4, bracket, tmp_path):
    rng = random.Random(1)
    expressions = [text for text in (generate(rng, 4) for _ in range(1500)) if is_readable(text)]
    theirs = printed(dafny4, tmp_path, expressions)
    assert len(theirs) == len(expressions) > 1000
    assert printed(dafny4, tmp_path, map(bracket, expressions)) == theirs
