"""Generated closed expressions get the same value from the evaluator, from the encoding and from Dafny."""

import re
import subprocess
from random import Random

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from dfyaudit.evaluate import Evaluator
from dfyaudit.evaluate.spelling import spell
from dfyaudit.program.terms import Constant, logic, var
from dfyaudit.solve import Impossible, Model, Prover
from solve.asking import COMPILABLE, postcondition, routine

LITERALS = {
    "int": ["0", "1", "2", "3", "7", "(-1)", "(-7)", "12345678901234567890"],
    "bool": ["true", "false"],
    "real": ["0.0", "0.1", "2.5", "(-2.5)"],
    "char": ["'a'", "'b'", "'Z'"],
    "bv8": ["(0 as bv8)", "(1 as bv8)", "(129 as bv8)", "(255 as bv8)"],
    "string": ['"a"', '"ab"', '"ba"'],
    "seq<int>": ["[1][1..]", "[1]", "[2, 1, 2]"],
    "seq<string>": ['["a"]', '["ab", "", "ab"]'],
    "set<int>": ["({1} - {1})", "{1}", "{3, 2, 1}"],
    "set<string>": ['{"a"}', '{"ab", "a"}'],
    "multiset<int>": ["multiset{1}", "multiset{2, 1, 2}"],
    "map<int, int>": ["map[1 := 2]", "map[1 := 0, 2 := 0, 1 := 3]"],
    "(int, string)": ['(1, "a")'],
    "Option<int>": ["Option<int>.None", "Some(1)"],
    "List<int>": ["List<int>.Nil", "Cons(1, Nil)"],
}
FORMS = {
    "int": """
        `int` + `int`; `int` - `int`; `int` * `int`; -`int`; `int` / 3; `int` / -3; `int` % 3; `int` % -3
        var d := `int`\\ if d == 0 then 0 else `int` / d + `int` % d; `real`.Floor; `char` as int; `bv8` as int
        |`seq<int>`|; |`set<int>`|; |`set<string>`|; |`multiset<int>`|; |`map<int, int>`|; `multiset<int>`[`int`]
        (`seq<int>` + [5])[0]; `map<int, int>`[1 := `int`][1]; `(int, string)`.0; Sum(`seq<int>`); Length(`List<int>`)
        match `Option<int>` case None => 0 case Some(v) => v + 1; ((v: int) => v * 2)(`int`)
    """,
    "bool": """
        `bool` && `bool`; `bool` || `bool`; `bool` ==> `bool`; `bool` <== `bool`; `bool` <==> `bool`; !`bool`
        `int` < `int` <= `int`; `real` >= `real`; `char` < `char`; `bv8` > `bv8`; `string` <= `string`
        `seq<int>` < `seq<int>`; `set<int>` <= `set<int>`; `set<int>` > `set<int>`; `set<int>` !! `set<int>`
        `multiset<int>` < `multiset<int>`; `multiset<int>` !! `multiset<int>`; `int` in `seq<int>`
        `string` in `seq<string>`; `string` !in `set<string>`; `int` in `map<int, int>`; `Option<int>`.Some?
        forall v | v in `seq<int>` :: v > `int`; exists v | v in `set<int>` :: v == `int`; Sorted(`seq<int>`)
        exists v: int, w: int :: 0 <= v < 4 && v < w < 4 && v + w == `int`
    """,
    "real": "`real` + `real`; `real` - `real`; `real` * `real`; `real` / 4.0; -`real`; `int` as real",
    "char": "(`int` % 26 + 97) as char; (`string` + \"c\")[0]; ('b' + 'b' - 'a')",
    "bv8": """
        `bv8` + `bv8`; `bv8` - `bv8`; `bv8` * `bv8`; `bv8` / (`bv8` | 1); `bv8` % (`bv8` | 1); `bv8` & `bv8`
        `bv8` ^ `bv8`; !`bv8`; -`bv8`; `bv8` << 3; `bv8` >> (`int` % 9)
        var b := `bv8`\\ b.RotateLeft(3); var b := `bv8`\\ b.RotateRight(1)
        (`int` % 256) as bv8; (`bv8` as bv16 * 3 % 256) as bv8
    """,
    "string": '`string` + `string`; [`char`]; `(int, string)`.1; (`seq<string>` + [""])[0]',
    "seq<int>": """
        [`int`, `int`]; `seq<int>` + `seq<int>`; (`seq<int>` + [5])[1..]; (`seq<int>` + [5, 6])[..2]
        (`seq<int>` + [5])[0 := `int`]; seq(`int` % 4, v => v * v)
    """,
    "seq<string>": "[`string`, `string`]; `seq<string>` + `seq<string>`",
    "set<int>": """
        {`int`, `int`}; `set<int>` + `set<int>`; `set<int>` * `set<int>`; `set<int>` - `set<int>`
        `map<int, int>`.Keys; `map<int, int>`.Values; set v | v in `seq<int>` :: v % 2; set v: int | 0 <= v < `int` % 4
    """,
    "set<string>": "{`string`, `string`}; `set<string>` - `set<string>`; set v | v in `seq<string>`",
    "multiset<int>": """
        multiset{`int`, `int`}; multiset(`seq<int>`); multiset(`set<int>`); `multiset<int>` + `multiset<int>`
        `multiset<int>` - `multiset<int>`; `multiset<int>` * `multiset<int>`; `multiset<int>`[`int` := `int` % 3]
    """,
    "map<int, int>": """
        map[`int` := `int`, `int` := `int`]; `map<int, int>`[`int` := `int`]; `map<int, int>` + `map<int, int>`
        `map<int, int>` - `set<int>`; map v | v in `set<int>` :: v + 1
    """,
    "(int, string)": "(`int`, `string`)",
    "Option<int>": "Some(`int`); Some(0).(value := `int`)",
    "List<int>": "Cons(`int`, `List<int>`); Cons(0, `List<int>`).tail",
}
"""A word in back quotes stands for an expression of that type, and a backslash for a semicolon.

Only variables are rotated: Dafny 4.11's Python backend drops the parentheses around a rotation's operand.
"""


def expression(random, type, depth, leaves):
    """Its literals are added to `leaves`, and written as the parameters p0, p1 and so on."""
    if depth == 0:
        leaves.append((type, random.choice(LITERALS[type])))
        return f"p{len(leaves) - 1}"
    forms = [form.strip() for form in re.split("[;\n]", FORMS[type]) if form.strip()]
    forms.append(f"if `bool` then `{type}` else `{type}`")
    if type == "bool":
        forms += [f"`{other}` == `{other}`" for other in LITERALS]
    form = random.choice(forms).replace("\\", ";")
    return f"({re.sub('`(.*?)`', lambda hole: expression(random, hole[1], random.randrange(depth), leaves), form)})"


def case_from(seed):
    """A type and a closed expression; then the same with parameters for literals, and what those are."""
    random, leaves = Random(seed), []
    type = random.choice(["bool", "int"] * 4 + [*LITERALS])
    open_form = expression(random, type, 3, leaves)
    closed = re.sub(r"\bp(\d+)\b", lambda name: f"({leaves[int(name[1])][1]})", open_form)
    return type, closed, open_form, leaves


def evaluated(type, closed):
    method = routine(f"method M() returns (r: {type}) ensures r == {closed}")
    return method, Evaluator().value(postcondition(method).operands[1], steps=100_000)


# Hypothesis favours the first of many choices, which would leave most forms untried, so it only draws the seed.
@settings(max_examples=150, derandomize=True, deadline=None, phases=[Phase.generate])
@given(st.integers().map(case_from))
def test_the_encoding_agrees_with_the_evaluator(case):
    type, closed, open_form, parameters = case
    method, value = evaluated(type, closed)
    expected = logic("==", var(method.outs[0]), Constant(value, type=method.outs[0].type))
    prover = Prover(method)
    assert prover.find(postcondition(method), logic("!", expected), effort=5) == Impossible()
    assert isinstance(prover.find(postcondition(method), expected, effort=5), Model)

    # With unknowns for the literals a proof may be lost, but the true value must never be ruled out.
    signature = ", ".join(f"p{k}: {its_type}" for k, (its_type, _) in enumerate(parameters))
    givens = "".join(f" ensures p{k} == {literal}" for k, (_, literal) in enumerate(parameters))
    text = spell(value, method.outs[0].type)
    method = routine(f"method M({signature}) returns (r: {type}) {givens} ensures r == {open_form} ensures r == {text}")
    assert Prover(method).find(postcondition(method)) != Impossible()


def test_the_evaluator_agrees_with_dafny(dafny4, tmp_path):
    methods = []
    for type, closed, *_ in map(case_from, range(400)):
        method, value = evaluated(type, closed)
        comparison = f'var r: {type} := {closed}; print r == {spell(value, method.outs[0].type)}, "\\n";'
        methods.append(f"method Case{len(methods)}() {{ {comparison} }}")
    calls = " ".join(f"Case{number}();" for number in range(len(methods)))
    program = tmp_path / "cases.dfy"
    program.write_text("\n".join([COMPILABLE, *methods, f"method Main() {{ {calls} }}"]))
    command = [*dafny4.command, "run", "--no-verify", "--allow-warnings", "--target", "py", program.name]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    answers = re.findall("^(?:true|false)$", run.stdout, re.MULTILINE)
    assert len(answers) == len(methods), run.stdout + run.stderr
    assert [method for method, answer in zip(methods, answers, strict=True) if answer != "true"] == []
