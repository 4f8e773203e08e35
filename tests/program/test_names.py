import pytest

from dfyaudit.program import Source, link
from dfyaudit.syntax import parse, parse_expression
from program.programs import declarations, spelled, unknowns

LIBRARY = """
module Lib { const k := 1 function F(): int datatype D = Make | Other }
module Twin { function F(): int }
module Outer.Inner { function F(): int }
module Guarded { export provides G export Full reveals * function F(): int function G(): int }
module Option { datatype Option = None { static function F(): int } }
"""


@pytest.mark.parametrize(
    ("context", "expression", "expected"),
    [
        ("import Lib", "Lib.F()", "Lib.F()"),
        ("import Lib", "F()", "?"),
        ("", "Lib.F()", "?"),
        ("import L = Lib", "L.k", "Lib.k()"),
        ("import Lib", "Lib.Make", "Lib.D.Make()"),
        ("import Lib", "Lib.D.Make", "Lib.D.Make()"),
        ("import opened Lib", "F()", "Lib.F()"),
        ("import opened Lib import opened Again = Lib", "F()", "Lib.F()"),
        ("import opened Lib import opened Twin", "F()", "?"),
        ("import opened Lib import opened Twin function F(): int", "F()", "User.F()"),
        ("import opened Lib function Make(): int", "Make()", "User.Make()"),
        ("import opened Lib datatype E = F", "F()", "User.E.F()"),
        ("import opened Lib datatype E = Make", "Make", "?"),
        ("import Outer.Inner", "Inner.F()", "Outer.Inner.F()"),
        ("import Outer", "Outer.Inner.F()", "Outer.Inner.F()"),
        ("import opened Guarded import opened Twin", "F()", "Twin.F()"),
        ("import opened Guarded`Full", "F()", "Guarded.F()"),
        ("import opened Option", "Option.F()", "Option.Option.F()"),
        ("import A : Lib", "A.F()", "Lib.F()"),
        ("import opened Sub module Sub { function F(): int }", "F()", "User.Sub.F()"),
        ("function F(): int function F(): int", "F()", "?"),
        ("const p := 1", "p", "p"),
        ("const c := 1", "var c := 2; c", "Let(Bind(c), 2, c)"),
    ],
)
def test_lookup(context, expression, expected):
    user = declarations(LIBRARY, f"abstract module User {{ {context} method M(p: int) }}")["User.M"]
    term = user.resolve(parse_expression(f"({expression}) == ({expression})"))
    assert spelled(term) == ("?" if expected == "?" else f"==({expected}, {expected})")


def test_a_member_hides_the_module_and_gets_its_receiver():
    found = declarations("""
        function F(): int
        class C { var n: int const fixed: int const two := 2 function F(): int static function S(): int
                  function G(): int reads this { F() + S() + this.S() + n + fixed + two } }""")
    assert spelled(found["C.G"].body) == "+(+(+(+(+(C.F(this), C.S()), C.S()), C.n(this)), C.fixed(this)), C.two(this))"
    assert [(field.short_name, field.mutable) for field in found["C"].fields] == [("n", True), ("fixed", False)]


def test_a_datatype_sees_its_own_fields():
    found = declarations("datatype T = Leaf | Node(n: int) { function F(): int { if Leaf? then 0 else n } }")
    assert spelled(found["T.F"].body) == "If(IsConstructor(this), 0, n(this))"


@pytest.mark.parametrize(
    ("text", "user"),
    [
        ("predicate P() { true }\nclass C {\n  predicate P() { 1 + }\n  method M() ensures P()\n}", "C.M"),
        (
            "module A { predicate P() }\nmodule B {\n  import opened A\n  predicate P() { 1 + }\n"
            "  method M() ensures P()\n}",
            "B.M",
        ),
        ("predicate P() { true }\nclass C extends Missing { method M() ensures P() }", "C.M"),
    ],
)
def test_a_name_that_may_be_taken_does_not_resolve_further_out(text, user):
    routine = declarations(text, broken=True)[user]
    assert routine.unresolved == ("P",)
    assert set(unknowns(routine)) == {"the unresolved name P"}


def test_named_and_default_arguments_are_put_in_order():
    found = declarations("""
        function F(a: int, b: int := c + a, c: int := 5): int
        function G(x: int): int { F(c := 2, a := x) + F(1) }""")
    assert spelled(found["G"].body) == "+(F(x, +(2, x), 2), F(1, +(5, 1), 5))"
    default = found["G"].body.operands[1].arguments[2]
    assert default.span.of(found["G"].entry.text) == "F(1)"


def test_a_function_in_its_own_ensures_is_its_result():
    function = declarations("function F(x: int): int ensures F(x) > F(x - 1)")["F"]
    assert spelled(function.ensures[0].term) == ">(F(x), F(-(x, 1)))"
    assert function.ensures[0].term.operands[0].variable is function.outs[0]


def test_a_function_value_keeps_its_precondition():
    found = declarations("function F(x: int): int requires x > 0 const f := F")
    assert spelled(found["f"].value) == "Lambda(>(x, 0), F(x))"


def test_results_are_not_in_scope_in_a_requires():
    routine = declarations("method M() returns (r: bool)")["M"]
    assert [spelled(routine.resolve(parse_expression("r"), results=seen)) for seen in (True, False)] == ["r", "?"]


def test_visible_functions_come_with_their_spelling():
    found = declarations(
        LIBRARY,
        """module User { import Twin import opened Lib predicate Shadowed()
           class C { predicate Valid() method M(Shadowed: int) } class Else { predicate Valid() } }""",
    )
    spellings = {spelling: function.name for spelling, function in found["User.C.M"].visible_functions()}
    assert spellings == {"Valid": "User.C.Valid", "F": "Lib.F", "Twin.F": "Twin.F"}


def test_declarations_are_listed_by_file_in_the_order_of_the_text():
    first = Source("a.dfy", parse("module A { method M() } method N() method N() class C { var x: int, y: int }"))
    second = Source("b.dfy", parse("module B refines A { }"))
    program = link([first, second])
    assert [found.key for found in program.declared_in(first)] == ["A.M", "N", "N#2", "C", "C.x", "C.y"]
    assert program.declared_in(second) == []
    assert program.declarations["B.M"].copied


def test_attributes_are_found_in_either_spelling():
    found = declarations("@Verify(false) method A() @VerifyOnly method B() function {:opaque} F(): int")
    assert found["A"].attribute("verify").arguments[0].value is False
    assert found["B"].attribute("only").name == "only"
    assert found["A"].attribute("only") is None
    assert found["F"].opaque
