"""A digest of each declaration and of all that could affect its meaning, worked out without resolving anything.

A declaration is taken to depend on everything that bears a name which it mentions. That is more than it uses, but it
also covers what would come to shadow those names.
"""

from __future__ import annotations

from collections.abc import Iterable
from hashlib import blake2b
from typing import TYPE_CHECKING

from dfyaudit.program.declarations import Field, Routine
from dfyaudit.program.definitions import PlacedType

if TYPE_CHECKING:
    from dfyaudit.program.placed import Placed

    Node = Placed | str
    """A name stands between those that mention it and those that bear it, which keeps the graph linear in size."""

FAILURE_MEMBERS = ("IsFailure", "PropagateFailure", "Extract")


class Fingerprints:
    def __init__(self, declarations: Iterable[Placed], skeleton: list[str], lost: dict[str, list[str]]) -> None:
        """`skeleton` is the text of modules, imports and exports; `lost` says where each unreadable name stood."""
        self._skeleton = blake2b("\0".join(sorted(skeleton)).encode(errors="replace"), digest_size=16).digest()
        self._lost = lost
        self._bearers: dict[str, list[Placed]] = {name: [] for name in lost}
        for declaration in declarations:
            for name in _names(declaration):
                self._bearers.setdefault(name, []).append(declaration)
        self._names = frozenset(self._bearers)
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
                    text = "\0".join(sorted(map(self._text, component))).encode(errors="replace")
                    digest = blake2b(b"".join((self._skeleton, text, *sorted(below))), digest_size=16).digest()
                    digests.update(dict.fromkeys(component, digest))

    def _text(self, node: Node) -> str:
        if isinstance(node, str):
            return " ".join((node, *self._lost.get(node, ())))
        return f"{node.key} {node.source.library} {node.entry.text}"

    def _successors(self, node: Node) -> list[Node]:
        if isinstance(node, str):
            return list(self._bearers[node])
        entry, owner, name = node.entry, node.owner, node.short_name
        names = set(entry.words & self._names)
        if ":-" in entry.text:
            names.update(self._names.intersection(FAILURE_MEMBERS))
        if "reveal_" in entry.text:
            names.update(self._names.intersection(word.removeprefix("reveal_") for word in entry.words))
        inherits = owner is not None and (owner.kind == "trait" or any(header.parents for header in owner.headers))
        if inherits or name in self._lost:
            names.add(name)
        elif entry.text.count(name) == 1:
            names.discard(name)
        found: list[Node] = []
        for mentioned in names:
            bearers = self._bearers[mentioned]
            found.append(bearers[0] if len(bearers) == 1 and mentioned not in self._lost else mentioned)
        if owner is not None:
            found.append(owner)
        if node.refines is not None:
            found += node.layers
        if isinstance(node, PlacedType):
            found += [member for member in node.declared if _shapes_objects(member)]
            found += self._lost.keys() & node.own_members.keys() & {"_ctor", "Valid"}
        return found


def _names(declaration: Placed) -> Iterable[str]:
    name = declaration.short_name
    if isinstance(declaration, Routine):
        return (name, name + "?") if declaration.kind == "iterator" else (name,)
    if not isinstance(declaration, PlacedType):
        return (name,)
    names = {name, name + "?"}
    for constructor in declaration.header.constructors:
        names.update((constructor.name, constructor.name + "?"), (field.name or name for field in constructor.fields))
    return names


def _shapes_objects(member: Placed) -> bool:
    """Whether a member bears on which values of its type there are."""
    constructs = isinstance(member, Routine) and member.kind == "constructor"
    return constructs or isinstance(member, Field) or member.short_name == "Valid"
