"""A digest of each declaration and of all that could affect its meaning, worked out without resolving anything.

A declaration is taken to depend on everything that a name in it could mean. That is more than it uses, but it also
covers what would come to shadow those names.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from typing import TYPE_CHECKING

from dfyaudit.program.bearers import Bearers, Lost, Mention, extending
from dfyaudit.program.declarations import Routine
from dfyaudit.program.definitions import PlacedType
from dfyaudit.program.placed import Placed
from dfyaudit.syntax.outline import Entry

if TYPE_CHECKING:
    Node = Placed | Lost | Mention
    """A mention stands between those that make it and its many bearers, which keeps the graph linear in size."""

FAILURE_MEMBERS = ("IsFailure", "PropagateFailure", "Extract")


class Fingerprints:
    def __init__(self, declarations: Iterable[Placed], skeleton: list[str], lost: list[Lost]) -> None:
        """`skeleton` is the text of modules, imports and exports."""
        self._skeleton = blake2b("\0".join(sorted(skeleton)).encode(errors="replace"), digest_size=16).digest()
        self._lost = frozenset(lost)
        self._bearers = Bearers(declarations, lost)
        self._digests: dict[Node, bytes] = {}

    def of(self, declaration: Placed) -> bytes:
        if declaration not in self._digests:
            self._digest_from(declaration)
        return blake2b(self._digests[declaration] + declaration.key.encode(errors="replace"), digest_size=16).digest()

    def _digest_from(self, start: Node) -> None:
        """Path-based strongly connected components, without recursion: call chains can be thousands long."""
        digests = self._digests
        edges = {start: self._successors(start)}
        position, open_nodes, boundaries, path = {start: 0}, [start], [0], [(start, iter(edges[start]))]
        while path:
            node, successors = path[-1]
            for successor in successors:
                if successor in digests:
                    continue
                if successor not in position:
                    position[successor] = len(open_nodes)
                    boundaries.append(len(open_nodes))
                    open_nodes.append(successor)
                    edges[successor] = self._successors(successor)
                    path.append((successor, iter(edges[successor])))
                    break
                while boundaries[-1] > position[successor]:
                    boundaries.pop()
            else:
                path.pop()
                if boundaries[-1] == position[node]:
                    component = open_nodes[boundaries.pop() :]
                    del open_nodes[-len(component) :]
                    below = {digests[other] for member in component for other in edges[member] if other in digests}
                    text = "\0".join(sorted(map(_text, component))).encode(errors="replace")
                    digest = blake2b(b"".join((self._skeleton, text, *sorted(below))), digest_size=16).digest()
                    digests.update(dict.fromkeys(component, digest))

    def _successors(self, node: Node) -> Sequence[Node]:
        if not isinstance(node, Placed):
            return self._bearers.of(node) if isinstance(node, Mention) else ()
        found: list[Node] = []
        for mention in self._mentions(node):
            bearers = self._bearers.of(mention)
            found += bearers if len(bearers) < 2 else [mention]
        if node.owner is not None:
            found.append(node.owner)
        if node.refines is not None:
            found += node.layers
        if isinstance(node, PlacedType):
            found += [member for member in node.declared if _shapes_objects(member)]
            found += self._lost.intersection(Lost(name, node.place.module, node) for name in ("_ctor", "Valid"))
        return found

    def _mentions(self, declaration: Placed) -> Iterator[Mention]:
        owner, name, module = declaration.owner, declaration.short_name, declaration.place.module
        reach = self._bearers.reach(module)
        # Outside a type, a member can only be named after a dot.
        in_type = owner is not None or isinstance(declaration, PlacedType)
        # What it takes over from a refined module is resolved again here.
        for layer in declaration.layers:
            words, selected = _words_in(layer.entry)
            for word in words & self._bearers.names:
                if word != name or layer.entry.text.count(name) > 1:
                    yield Mention(word, reach, in_type or word in selected)
        # An input that is of a trait is made from the classes that extend it.
        if isinstance(declaration, PlacedType) and extending(name) in self._bearers.names:
            yield Mention(extending(name), None, False)
        if owner is not None and (owner.kind == "trait" or any(header.parents for header in owner.headers)):
            # An override may stand in any module that imports its trait.
            yield Mention(name, None, True)
        elif self._lost and Lost(name, module, owner) in self._lost:
            yield Mention(name, reach, in_type)


def _words_in(entry: Entry) -> tuple[frozenset[str], frozenset[str]]:
    """Its words and the selected ones, with those that Dafny reads into it."""
    implied = [*FAILURE_MEMBERS] if ":-" in entry.text else []
    if "reveal_" in entry.text:
        implied += [word.removeprefix("reveal_") for word in entry.words if word.startswith("reveal_")]
    return (entry.words.union(implied), entry.selected.union(implied)) if implied else (entry.words, entry.selected)


def _text(node: Node) -> str:
    if isinstance(node, Placed):
        return f"{node.key} {node.source.library} {node.entry.text}"
    return node.name if isinstance(node, Mention) else f"{node.name} {(node.owner or node.module).name}"


def _shapes_objects(member: Placed) -> bool:
    """Whether a member bears on which values of its type there are."""
    if isinstance(member, Routine):
        return member.kind == "constructor" or member.short_name == "Valid"
    return not member.static  # A constant too: `{:autocontracts}` writes it into `Valid()`.
