"""Follows a body from its start to each exit, as a proof would: past a loop or a call, only what it states is known."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import count

from msgspec import Struct

from dfyaudit.fixes.statements import assignments, claims_of, invocation, last_values, promises, targets_of
from dfyaudit.fixes.wording import bare, conjuncts, joined, negated, substituted, written
from dfyaudit.program.declarations import Routine
from dfyaudit.syntax import tree

_MOST_PATHS, _MOST_FACTS, _MOST_STATEMENTS = 8, 24, 200
LONGEST = 400
"""In characters, for a fact or a value."""
_DECLARING = tree.VarStmt | tree.ForStmt
_NAME = re.compile(r"(?<![\w'.])[^\W\d][\w']*")


class Path(Struct):
    """A variable that is not in `values` stands for an unknown, as does any name that ends in `'` and digits."""

    values: dict[str, str] = {}
    conditions: list[str] = []
    facts: list[str] = []

    def copy(self) -> Path:
        return Path(dict(self.values), list(self.conditions), list(self.facts))

    def now(self, text: str) -> str:
        return substituted(text, self.values)

    def learn(self, facts: Iterable[str]) -> None:
        known = (fact for fact in map(self.now, facts) if len(fact) <= LONGEST)
        self.facts = list(dict.fromkeys([*self.facts, *known]))[-_MOST_FACTS:]

    def substitute(self, meanings: dict[str, str]) -> None:
        self.values = {name: substituted(value, meanings) for name, value in self.values.items()}
        self.conditions = [substituted(condition, meanings) for condition in self.conditions]
        self.facts = [substituted(fact, meanings) for fact in self.facts]


class Walk:
    """`exits` is empty if the body is missing, shadows a name, or has too many statements to be worth following."""

    def __init__(self, routine: Routine) -> None:
        self._routine, self._text, self._numbers = routine, routine.entry.text, count(1)
        body = routine.syntax.body
        statements = list(_statements(body)) if isinstance(body, tree.Block) else []
        declaring = (each for each in statements if isinstance(each, _DECLARING))
        self.locals = {name for each in declaring for name in targets_of(each, routine)}
        self._variables = self.locals | {out.name for out in routine.outs}
        self.exits: list[Path] = []
        signature = {variable.name for variable in (*routine.parameters, *routine.outs)}
        if 0 < len(statements) <= _MOST_STATEMENTS and not self._shadows(statements[0], signature):
            self.exits += self._after(statements[0], Path(), _MOST_PATHS)

    def is_unknown(self, name: str) -> bool:
        return name in self.locals or bool(re.search(r"'\d+$", name))

    def fresh(self, name: str) -> str:
        return f"{name}'{next(self._numbers)}"

    def _shadows(self, node: tree.Node, visible: set[str]) -> bool:
        """Whether it declares a name that means something already. What it declares joins `visible`."""
        declared = set(targets_of(node, self._routine)) - {"_"} if isinstance(node, _DECLARING) else set()
        inner = visible | declared
        if visible & declared or any(self._shadows(child, inner) for child in _inner(node)):
            return True
        if isinstance(node, tree.VarStmt):
            visible |= declared
        return False

    def _after(self, node: tree.Node | None, path: Path, room: int) -> list[Path]:
        """The paths that go on past the statement, at most `room` of them."""
        match node:
            case tree.Block(statements):
                paths = [path]
                for statement in statements:
                    share = max(room // max(len(paths), 1), 1)
                    paths = [after for before in paths for after in self._after(statement, before, share)]
                return paths
            case tree.IfStmt(guard) if not isinstance(bare(guard), tree.Wildcard | tree.BindingGuard):
                return self._branches(node, path, room)
            case tree.CheckStmt(_, tree.Constant(False)):
                return []
            case tree.KeywordStmt("return"):
                self._assign(node, path)
                self.exits.append(path)
                return []
            case tree.Assignment() | tree.VarStmt() | tree.CallStmt() | tree.CheckStmt():
                self._assign(node, path)
            case tree.Node():
                self._skip(node, path)
                if isinstance(node, tree.WhileStmt | tree.ForStmt):
                    self._leave(node, path)
        return [path]

    def _branches(self, node: tree.IfStmt, path: Path, room: int) -> list[Path]:
        guard, paths = path.now(written(bare(node.guard), self._text)), []
        acts = any(isinstance(each, tree.Assignment | tree.KeywordStmt) for each in _statements(node))
        if acts and (room < 2 or len(self.exits) >= _MOST_PATHS):
            self._skip(node, path)
            return [path]
        sides = [(guard, node.then, 1 + room // 4), (negated(guard), node.otherwise, room - 1 - room // 4)]
        for condition, block, share in sides:
            branch = path.copy()
            branch.conditions.append(condition)
            paths += self._after(block, branch, share)
        if acts:
            return paths
        # A case distinction in a proof makes no path of its own.
        learned = [(branch.conditions[-1], fact) for branch in paths for fact in branch.facts if fact not in path.facts]
        path.facts += (joined("==>", *pair) for pair in learned)
        return [path]

    def _assign(self, node: tree.Node, path: Path) -> None:
        routine, called = self._routine, invocation(node, self._routine)
        targets, values = targets_of(node, routine), {} if called else dict(assignments(node, routine))
        # Held in the path under numbers, these follow the renaming of the unknowns that they mention.
        held = [*values.values(), *(called[1] if called else ())]
        path.values |= {str(place): path.now(text) for place, text in enumerate(held)}
        self._forget([target for target in targets if target not in values or target not in self._variables], path)
        self._disturb(self._written_by(node), path)
        now = [path.values.pop(str(place)) for place in range(len(held))]
        for target, value in zip(values, now, strict=False):
            if target in self._variables:
                path.values[target] = value if len(value) <= LONGEST else self.fresh(target)
        if called:
            path.facts += (fact for fact in promises(called[0], [*now, *targets]) if "old(" not in fact)
        path.learn(claims_of(node, routine))

    def _skip(self, node: tree.Node, path: Path) -> None:
        """Past a statement that may have done anything to what it assigns, and may have returned."""
        inner = list(_statements(node))
        self._forget([target for each in inner for target in targets_of(each, self._routine)], path)
        self._disturb({name for each in inner for name in self._written_by(each)}, path)
        if any(isinstance(each, tree.KeywordStmt) and each.keyword == "return" for each in inner):
            self.exits.append(Path(conditions=[*path.conditions, self.fresh("left")]))
            path.conditions.append(self.fresh("stayed"))

    def _leave(self, loop: tree.WhileStmt | tree.ForStmt, path: Path) -> None:
        inner = list(_statements(loop))
        if any(isinstance(each, tree.JumpStmt) and each.keyword == "break" for each in inner):
            return
        invariants = [claim for clause in loop.clauses for claim in claims_of(clause, self._routine)]
        counters = dict(last_values(loop, self._text))
        if isinstance(loop, tree.WhileStmt):
            changed = {target for each in inner for target in targets_of(each, self._routine)} & self._variables
            bounded = {
                name: last
                for name, last in counters.items()
                if name in changed and any(_bounds(claim, name, last) for claim in invariants)
            }
            counters = bounded if len(conjuncts(loop.guard)) == 1 else {}
            if not counters and not isinstance(bare(loop.guard), tree.Wildcard):
                invariants.append(negated(written(loop.guard, self._text)))
        path.values |= {name: path.now(last) for name, last in counters.items()}
        path.learn(invariants)

    def _forget(self, targets: Iterable[str], path: Path) -> None:
        """From here on these variables stand for new unknowns."""
        names = [name for name in dict.fromkeys(targets) if name in self._variables]
        for name in names:
            path.values.pop(name, None)
        path.substitute({name: self.fresh(name) for name in names})

    def _written_by(self, node: tree.Node) -> set[str]:
        """The names of the fields that it changes, and of the objects whose contents it does."""
        called = invocation(node, self._routine)
        places = [target for target in targets_of(node, self._routine) if target not in self._variables]
        names = {root[0] for place in places if (root := _NAME.match(place.removeprefix("this.")))}
        if called[0].modifies if called else isinstance(node, tree.CallStmt):
            names.update(_NAME.findall(node.span.of(self._text)))
        return names

    def _disturb(self, names: set[str], path: Path) -> None:
        """Drop what was known of their contents."""
        roots = {root for name in names for root in _NAME.findall(path.values.get(name, name))}
        if roots:
            reading = re.compile(rf"(?<![\w'])({'|'.join(map(re.escape, roots))})(?![\w']|\.Length)")
            path.facts = [fact for fact in path.facts if not reading.search(fact)]
            path.conditions = [self.fresh("was") if reading.search(c) else c for c in path.conditions]
            stale = [name for name, value in path.values.items() if value not in roots and reading.search(value)]
            path.values |= {name: self.fresh("was") for name in stale}


def _bounds(invariant: str, counter: str, last: str) -> bool:
    """Whether the invariant keeps the counter from going past its last value."""
    counter, last, squeezed = (text.replace(" ", "") for text in (counter, last, invariant))
    counter, last = re.escape(counter), re.escape(last)
    return bool(re.search(rf"\b{counter}(<=?\w+)*(<=|>=){last}|{last}<=(\w+<=?)*{counter}\b", squeezed))


def _statements(node: tree.Node) -> Iterable[tree.Stmt]:
    """It and those inside it, without a look at expressions."""
    if isinstance(node, tree.Stmt):
        yield node
    for child in _inner(node):
        yield from _statements(child)


def _inner(node: tree.Node) -> list[tree.Node]:
    return [child for child in tree.children(node) if not isinstance(child, tree.Expr | tree.Clause)]
