"""What one statement says or does, as text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from dfyaudit.fixes.wording import bare, conjuncts, free_names, joined, parsed, stated, substituted, unused, written
from dfyaudit.program.declarations import Routine
from dfyaudit.syntax import tree

_LAST_VALUES = {"<": "{}", "!=": "{}", ">": "{}", "<=": "{} + 1", ">=": "{} - 1"}


def targets_of(node: tree.Node, routine: Routine) -> list[str]:
    """What it declares or assigns to."""
    match node:
        case tree.Assignment(targets):
            return [written(target, routine.entry.text) for target in targets]
        case tree.VarStmt(patterns):
            return [part.name for each in patterns for part in tree.walk(each) if isinstance(part, tree.Binder)]
        case tree.ForStmt(binder):
            return [binder.name]
        case tree.KeywordStmt("return", (_, *_)):
            return [out.name for out in routine.outs]
    return []


def assignments(node: tree.Node, routine: Routine) -> list[tuple[str, str]]:
    """The targets that get the value of an expression, each with that."""
    targets, text = targets_of(node, routine), routine.entry.text
    match node:
        case tree.VarStmt((tree.ConstructorPattern(None, parts),), ":=", (whole,)) if len(parts) == len(targets):
            given = whole.components if isinstance(whole, tree.TupleDisplay) else ()
            if len(given) == len(targets) and not any(each.name for each in given):
                return [(target, written(each.value, text)) for target, each in zip(targets, given, strict=True)]
            return [
                (target, substituted(f"x .{place}", {"x": written(whole, text)}).replace(" .", "."))
                for place, target in enumerate(targets)
            ]
        case tree.VarStmt((tree.ConstructorPattern(), *_)):
            return []
        case tree.Assignment(_, ":=", values) | tree.VarStmt(_, ":=", values) | tree.KeywordStmt("return", values):
            pairs = zip(targets, values, strict=True) if len(targets) == len(values) else ()
            made = tree.NewObject | tree.NewArray | tree.Wildcard
            return [(target, written(value, text)) for target, value in pairs if not isinstance(value, made)]
    return []


def claims_of(node: tree.Node, routine: Routine) -> list[str]:
    """The conjuncts of an invariant, of an assertion or of the condition of a choice, or what a new array holds."""
    text = routine.entry.text
    match node:
        case tree.Assignment(_, ":=", (tree.NewArray() as made,)) | tree.VarStmt(_, ":=", (tree.NewArray() as made,)):
            return _contents(targets_of(node, routine)[0], made, text)
        case (
            tree.Clause("invariant", (claim, *_))
            | tree.CheckStmt("assert", claim)
            | tree.VarStmt(_, ":|", (claim,))
            | tree.Assignment(_, ":|", (claim,))
        ):
            return [written(part, text) for part in conjuncts(claim)]
    return []


def _contents(array: str, made: tree.NewArray, text: str) -> list[str]:
    if len(made.sizes) != 1 or array in free_names(size := written(made.sizes[0], text)):
        return []
    length = joined("==", f"{array}.Length", size)
    match made.initializer:
        case tree.Lambda((index,), _, element) if array not in free_names(value := written(element, text)):
            i = index.name if index.name != "_" else unused({array, *free_names(value)}, *"ijk")
            return [length, f"forall {i} :: 0 <= {i} < {array}.Length ==> {joined('==', f'{array}[{i}]', value)}"]
    return [length]


def invocation(node: tree.Node, routine: Routine) -> tuple[Routine, list[str]] | None:
    """The method or lemma that it calls, with the arguments."""
    match node:
        case (
            tree.CallStmt(tree.Call() as call)
            | tree.Assignment(_, ":=", (tree.Call() as call,))
            | tree.VarStmt(_, ":=", (tree.Call() as call,))
        ):
            name = written(call.callee, routine.entry.text)
            for callee in routine.uses:
                if isinstance(callee, Routine) and callee.short_name == name and not callee.is_function:
                    return callee, [written(argument.value, routine.entry.text) for argument in call.arguments]
    return None


def promises(callee: Routine, actuals: Sequence[str]) -> list[str]:
    """Its `ensures`, for these arguments and then these targets."""
    values = dict(zip((v.name for v in (*callee.parameters, *callee.outs)), actuals, strict=False))
    return [substituted(promise, values) for promise in stated(callee)]


def last_values(loop: tree.Node, text: str) -> Iterator[tuple[str, str]]:
    """What may be the loop's counter, with the value at which it would end the loop."""
    match loop:
        case tree.ForStmt(binder, _, _, last) if not isinstance(last, tree.Wildcard):
            yield binder.name, written(last, text)
        case tree.WhileStmt(guard):
            for part in conjuncts(guard):
                if isinstance(part, tree.Binary) and part.op in _LAST_VALUES:
                    yield written(part.left, text), _LAST_VALUES[part.op].format(written(part.right, text))


def pointwise(target: str, value: str, binders: tuple[str, ...] = (), ranges: tuple[str, ...] = ()) -> Iterator[str]:
    """That the target has this value. A `seq(n, i => …)` is spelled out by its length and its elements."""
    head = f"forall {', '.join(binders)} :: {' && '.join(ranges)} ==> " if binders else ""
    match bare(parsed(value)):
        case tree.Constant(bool(truth)):
            yield head + "!" * (not truth) + target
        case tree.Builtin("seq", (size, tree.Lambda((index,), _, element))):
            length, i = size.span.of(value), index.name
            yield head + joined("==", f"|{target}|", length)
            within = f"0 <= {joined('<', i, length)}"
            yield from pointwise(f"{target}[{i}]", element.span.of(value), (*binders, i), (*ranges, within))
        case _:
            yield head + joined("==", target, value)
