"""Links snippets of Dafny, and spells what came of them."""

from msgspec import structs

from dfyaudit.program import Source, link
from dfyaudit.program.declarations import Const, Routine, TypeDefinition
from dfyaudit.program.statements import Unmodelled
from dfyaudit.program.terms import (
    Call,
    Constant,
    ConstRead,
    Construct,
    Destruct,
    Op,
    Read,
    Unresolved,
    Var,
    Variable,
    children,
    walk,
)
from dfyaudit.syntax import parse


def declarations(*texts, broken=False):
    sources = [Source(f"{number}.dfy", parse(text)) for number, text in enumerate(texts)]
    assert broken or not [problem for source in sources for problem in source.outline.problems]
    return link(sources).declarations


def parts(declaration):
    match declaration:
        case Routine():
            clauses = [clause.term for clause in declaration.requires + declaration.ensures]
            roots = [*clauses, *declaration.modifies, *declaration.reads, declaration.body]
        case Const():
            roots = [declaration.value]
        case TypeDefinition():
            roots = [declaration.constraint]
        case _:
            roots = []
    return [part for root in roots if root is not None for part in walk(root)]


def unknowns(declaration):
    return [part.reason for part in parts(declaration) if isinstance(part, Unresolved | Unmodelled)]


def variables(part):
    for field in structs.astuple(part):
        yield from (item for item in (field if type(field) is tuple else [field]) if isinstance(item, Variable))


def variable_types(declaration):
    return {variable.name: str(variable.type) for part in parts(declaration) for variable in variables(part)}


def spelled(part):
    inner = ", ".join(map(spelled, children(part)))
    match part:
        case Constant():
            return repr(part.value)
        case Var():
            return part.variable.name
        case Unresolved():
            return "?"
        case Op():
            head = part.op
        case Call():
            head = part.function.name
        case Construct():
            head = f"{part.constructor.datatype.name}.{part.constructor.name}"
        case Read():
            head = part.field.name
        case ConstRead():
            head = part.const.name
        case Destruct():
            head = part.name
        case _:
            head = type(part).__name__
            inner = inner or ", ".join(variable.name for variable in variables(part))
    return f"{head}({inner})"
