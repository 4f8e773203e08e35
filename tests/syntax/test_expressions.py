from fractions import Fraction

import pytest

from dfyaudit.syntax import ParseError, parse_expression, tokens

GROUPINGS = {
    "a <==> b <==> c ==> d": "(a <==> b) <==> (c ==> d)",
    "a ==> b ==> c || d": "a ==> (b ==> (c || d))",
    "a <== b <== c": "(a <== b) <== c",
    "a && b == c && !d": "(a && (b == c)) && (!d)",
    "&& a && b ==> || c || d": "(&& a && b) ==> (|| c || d)",
    "a - b - c * d / e": "(a - b) - ((c * d) / e)",
    "a << 1 + b >> c < d": "((a << (1 + b)) >> c) < d",
    "a * b & c + d": "(a * (b & c)) + d",
    "a | b as bv8 == 0": "(a | (b as bv8)) == 0",
    "-a as real / 2.0": "((-a) as real) / 2.0",
    "!a in s": "(!a) in s",
    "a as int < b && c > d": "((a as int) < b) && (c > d)",
    "a as bv8 < b >> 1": "(a as bv8) < (b >> 1)",
    "a + if b then c else d + e": "a + (if b then c else (d + e))",
    "a && forall i :: b ==> c": "a && (forall i :: (b ==> c))",
    "exists i | i in s :: a && b": "exists i | (i in s) :: (a && b)",
    "|s| + |t| < |s + t|": "(|s| + |t|) < |(s + t)|",
    "|set x | x in s && x < |t| | + 1": "|(set x | ((x in s) && (x < |t|))) | + 1",
    "|s[a | b]|": "|s[(a | b)]|",
    "f(set x | x in s, 3)": "f((set x | (x in s)), 3)",
    "f(a < b, c > d)": "f((a < b), (c > d))",
    "f(a < b, c > |d|)": "f((a < b), (c > |d|))",
    "a <-1": "a <(-1)",
    "x => y => x + y": "x => (y => (x + y))",
    "(x, y) requires x reads y => x": "(x, y) requires x reads y => x",
    "var x := f(1); L(x); x + 1": "var x := f(1); (L(x); (x + 1))",
    "if a then L(); b else M(); c": "if a then (L(); b) else (M(); c)",
    "a + assert b; c + d": "a + (assert b; (c + d))",
    "match a case A => match b case B => 1 case C => 2": "match a case A => (match b case B => 1 case C => 2)",
    "match a { case A => 1 } + 2": "(match a { case A => 1 }) + 2",
}


@pytest.mark.parametrize(("text", "grouped"), GROUPINGS.items())
def test_grouping(text, grouped, bracket):
    assert bracket(text) == grouped


SHAPES = {
    "0 <= i < n": "Chain([<= <] [0 i n])",
    "a !! b": "Binary(!! a b)",
    "a !in b": "Binary(!in a b)",
    "!inside": "Unary(! inside)",
    "&& a": "a",
    "f<int, seq<T>>(x)": "Call(Name(f [int NamedType(seq [T])]) [x])",
    "x is M.List<int>": "Conversion(is x NamedType(List [int] M))",
    "f(x, by_ := 2)": "Call(f [x Argument(2 by_)])",
    "f@L(x)": "Call(f [x] L)",
    "P#[k](x)": "Call(P [x] k)",
    "f.requires(x)": "Call(Member(f requires) [x])",
    "t.0.1": "Member(Member(t 0) 1)",
    "d.(a := 1)": "DatatypeUpdate(d [Argument(1 a)])",
    "m[i, j]": "Index(m [i j])",
    "s[1..2]": "Slice(s 1 2)",
    "s[i := v]": "Update(s i v)",
    "s[1:2]": "Split(s [1 2])",
    "s[1:2:]": "Split(s [1 2] True)",
    "map[1 := 2]": "Display(map [1 2])",
    "multiset{1} + multiset(s)": "Binary(+ Display(multiset [1]) Builtin(multiset [s]))",
    "seq<int>(n, _ => 0)": "Builtin(seq [n Lambda([_] 0)])",
    "old@L(x)": "Builtin(old [x] L)",
    "unchanged(o`f, `g)": "Builtin(unchanged [FieldFrame(o f) FieldFrame(g)])",
    "(a)": "Parens(a)",
    "()": "TupleDisplay()",
    "(ghost a)": "TupleDisplay([a])",
    "(ghost var x := 1; x)": "Parens(Let([x] := [1] x))",
    "(x: int, y) => x": "Lambda([Binder(x int) y] x)",
    "set x: seq<int> | p": "Comprehension(set [QuantifiedVariable(Binder(x NamedType(seq [int])) p)])",
    "map x <- s :: k := v": "Comprehension(map [QuantifiedVariable(x s)] k v)",
    "forall x <- s | p, y {:trigger y} :: q": (
        "Quantifier(forall [QuantifiedVariable(x s p) QuantifiedVariable(y [Attribute(trigger [y])])] q)"
    ),
    "if x :| p then x else 0": "IfExpr(BindingGuard([x] p) x 0)",
    "var (a, C(b)) :- e; a": "Let([ConstructorPattern([a ConstructorPattern(C [b])])] :- [e] a)",
    ":- e; a": "Let(:- [e] a)",
    "match x case -1 | 2 => a": "MatchExpr(x [CaseExpr(OrPattern([LiteralPattern(-1) LiteralPattern(2)]) a)])",
    "reveal f(); a": "StmtExpr(KeywordStmt(reveal [Call(f)]) a)",
    "(a, b decreases to c, d)": "Exotic(decreases to [a b c d])",
    "a ==#[k] b": "Exotic(==# [k a b])",
    "least + to * older": "Binary(+ least Binary(* to older))",
    "x' + y?": "Binary(+ x' y?)",
}


@pytest.mark.parametrize(("text", "expected"), SHAPES.items())
def test_shape(text, expected, shape):
    assert shape(parse_expression(text)) == expected


def test_a_slice_and_a_map_know_which_part_is_missing():
    upto, mapping = parse_expression("s[..n]"), parse_expression("map x | p :: v")
    assert (upto.low, upto.high.name) == (None, "n")
    assert (mapping.key, mapping.term.name) == (None, "v")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1_000", 1000),
        ("007", 7),
        ("0xF_f", 255),
        ("0.1", Fraction(1, 10)),
        ("1_0.5e-2", Fraction(21, 200)),
        ("2e3", Fraction(2000)),
        (".5", Fraction(1, 2)),
        ("5.", Fraction(5)),
        ("true", True),
        ("null", None),
        (r"'\''", "'"),
        ("'\"'", '"'),
        (r"'\U{1F600}'", "😀"),
        (r'"a\n\\n\u0041 // b"', "a\n\\nA // b"),
        ('@"a\\""\n"', 'a\\"\n'),
    ],
)
def test_literal(text, value):
    found = parse_expression(text).value
    assert (found, type(found)) == (value, type(value))


@pytest.mark.parametrize(
    ("text", "message", "culprit"),
    [
        ("", "expected an expression", ""),
        ("a +", "expected an expression after `+`", "+"),
        ("f(a", "this `(` is never closed", "("),
        ("f(a b)", "expected `,` or `)`, but found `b`", "b"),
        ("if a then b", "expected `else` after `b`", "b"),
        ("a b", "`b` cannot continue this expression", "b"),
        ("(a = b)", "`=` is not an operator; write `==` or `:=`", "="),
        ("a && b || c", "`&&` and `||` cannot be mixed without parentheses", "b || c"),
        ("&& a || b", "`&&` and `||` cannot be mixed without parentheses", "a || b"),
        ("a ==> b <== c", "`==>` and `<==` cannot be mixed without parentheses", "b <== c"),
        ("a & b | c", "`&` and `|` cannot be mixed without parentheses", "a & b | c"),
        ("a in b == c", "`in` and `==` cannot be chained like this; add parentheses or `&&`", "a in b == c"),
        ("forall in :: p", "expected a name, but `in` is a keyword", "in"),
        ("a ≤ b", "the character `≤` is not part of Dafny", "≤"),
        ("a\xa0b", "the character U+00A0 is not part of Dafny", "\xa0"),
        ('a + "b', "this string is never closed", '"b'),
        (r'"\d"', "this string has an escape that Dafny does not know", r'"\d"'),
    ],
)
def test_error(text, message, culprit):
    with pytest.raises(ParseError) as raised:
        parse_expression(text)
    assert (raised.value.message, raised.value.span.of(text), raised.value.limit) == (message, culprit, False)


def test_tokens_leave_out_comments_and_know_their_places():
    text = 'x\' /* a /* b */ */ <==> "//" // c\n1..2.5 §'
    found = tokens(text)
    assert [token.text for token in found] == ["x'", "<==>", '"//"', "1", "..", "2.5", "§"]
    assert all(token.span.of(text) == token.text for token in found)
