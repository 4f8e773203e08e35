import pytest

from dfyaudit.syntax import parse_expression, tree

COMPOUND = (
    tree.Binary
    | tree.Unary
    | tree.Chain
    | tree.Conversion
    | tree.IfExpr
    | tree.MatchExpr
    | tree.Quantifier
    | tree.Comprehension
    | tree.Lambda
    | tree.Let
    | tree.StmtExpr
)


@pytest.fixture(scope="session")
def bracket():
    """Shows how an expression was read, with parentheses around each compound part of it."""

    def bracketed(text):
        root = parse_expression(text)
        spans = [node.span for node in tree.walk(root) if node is not root and isinstance(node, COMPOUND)]
        marks = [mark for start, end in spans for mark in ((start, "("), (end, ")"))]
        for offset, mark in sorted(marks, key=lambda mark: (-mark[0], mark[1])):
            text = text[:offset] + mark + text[offset:]
        return text

    return bracketed


@pytest.fixture(scope="session")
def shape():
    """Shows a tree on one line: each node's kind and those of its fields that are set, with names bare."""

    def shown(value):
        match value:
            case tree.Name(name, ()) | tree.NamedType(name, (), None) | tree.Binder(name, None):
                return name
            case tree.Constant(constant):
                return str(constant)
            case tree.Argument(inner, None):
                return shown(inner)
            case tree.Node():
                fields = (getattr(value, field) for field in value.__struct_fields__ if not field.endswith("span"))
                return f"{type(value).__name__}({' '.join(shown(field) for field in fields if field)})"
            case tuple():
                return f"[{' '.join(map(shown, value))}]"
            case frozenset():
                return "+".join(sorted(value))
        return str(value)

    return shown
