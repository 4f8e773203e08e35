import pytest

from dfyaudit.syntax import parse

SHAPES = {
    "a[i], o.f := 1, *;": "Assignment([Index(a [i]) Member(o f)] := [1 Wildcard()])",
    "x := f(1); g(x);": "Assignment([x] := [Call(f [1])]) CallStmt(Call(g [x]))",
    "x :| assume {:axiom} p;": "Assignment([x] :| [p] assume [Attribute(axiom)])",
    ":- expect f();": "Assignment(:- [Call(f)] expect)",
    "L() by { }": "CallStmt(Call(L) Block())",
    "ghost var x: int, y;": "VarStmt([Binder(x int) y] True)",
    "var x :- assert e;": "VarStmt([x] :- [e] assert)",
    "var (a, b) := p;": "VarStmt([ConstructorPattern([a b])] := [p])",
    "o := new C<T>.Init(1);": "Assignment([o] := [NewObject(NamedType(Init NamedType(C [T])) [1])])",
    "a := new int[n](i => i);": "Assignment([a] := [NewArray(int [n] Lambda([i] i))])",
    "a := new [][1];": "Assignment([a] := [NewArray([1])])",
    "assert {:only} L: p by { }": "CheckStmt(assert p [Attribute(only)] L Block())",
    "expect p, why;": "CheckStmt(expect p why)",
    "return; yield 1; new;": "KeywordStmt(return) KeywordStmt(yield [1]) KeywordStmt(new)",
    "hide *; hide(x);": "KeywordStmt(hide [Wildcard()]) CallStmt(Call(hide [x]))",
    "modify o`f { }": "KeywordStmt(modify [FieldFrame(o f)] Block())",
    "break break continue; break L;": "JumpStmt(continue 3) JumpStmt(break L 1)",
    "label L: while * { }": "LabeledStmt(L WhileStmt(Wildcard() Block()))",
    "label L: var x;": "LabeledStmt(L) VarStmt([x])",
    "if (*) { } else if {1} == s { }": "IfStmt(Wildcard() Block() IfStmt(Binary(== Display(set [1]) s) Block()))",
    "if x: T :| p { }": "IfStmt(BindingGuard([Binder(x T)] p) Block())",
    "if case p => case (q) => f();": "IfCaseStmt([Alternative(p) Alternative(Parens(q) [CallStmt(Call(f))])])",
    "while a | b == 0 invariant f(a); { }": (
        "WhileStmt(Binary(== Binary(| a b) 0) [Clause(invariant [Call(f [a])])] Block())"
    ),
    "while p f();": "WhileStmt(p) CallStmt(Call(f))",
    "while decreases n { case p => }": "WhileCaseStmt([Clause(decreases [n])] [Alternative(p)])",
    "for i := from downto to { }": "ForStmt(i from downto to Block())",
    "forall (i | p) ensures q { }": "ForallStmt([QuantifiedVariable(i p)] [Clause(ensures [q])] Block())",
    "match x { case A(_) => case y => } f();": (
        "MatchStmt(x [CaseStmt(ConstructorPattern(A [_])) CaseStmt(y)]) CallStmt(Call(f))"
    ),
    "calc < { f(a); <= { L(); } calc { } !b; }": (
        "CalcStmt([Call(f [a]) Unary(! b)] [Block([CallStmt(Call(L))]) CalcStmt()])"
    ),
    "calc { a; !b; }": "CalcStmt([a Unary(! b)])",
    "opaque ensures p { }": "Block([Clause(ensures [p])])",
    "...; if ... { }": "Skeleton() Skeleton([Block()])",
}


@pytest.mark.parametrize(("text", "expected"), SHAPES.items())
def test_shape(text, expected, shape):
    outline = parse(f"method M() {{ {text} }}")
    assert outline.problems == ()
    assert " ".join(map(shape, outline.entries[0].decl.body.statements)) == expected
