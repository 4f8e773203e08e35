"""Values as Dafny expressions."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from dfyaudit.evaluate.anatomy import components, stored, type_of
from dfyaudit.evaluate.machine import MAX_BITS
from dfyaudit.evaluate.values import Heap, Ref, Value, ordered
from dfyaudit.program.declarations import Field
from dfyaudit.program.types import BOOL, CHAR, REAL, Array, Arrow, Collection, Datatype, Product, Type, base, fields_of

_ESCAPES = {"\n": "\\n", "\r": "\\r", "\t": "\\t", "\0": "\\0", "\\": "\\\\"}
_MAX_PARTS = 2_000
_MAX_REPEATS = 100


def spell(
    value: Value, type: Type, heap: Heap | None = None, names: dict[Ref, str] | None = None, path: str = ""
) -> str:
    """An array is written as the sequence of its cells, and an object as `Class(field := value)`.

    An object in `names` is called by that name instead, and one that comes up again by its `path` from the value.
    """
    return _Speller(heap or {}, dict(names or {})).spell(value, type, path)


def member_name(owner: str, field: Field) -> str:
    return field.short_name if owner == "this" else f"{owner}.{field.short_name}"


class _Speller:
    def __init__(self, heap: Heap, names: dict[Ref, str]) -> None:
        self.heap, self.names, self.room = heap, names, _MAX_PARTS

    def spell(self, value: Value, type: Type, path: str = "") -> str:
        self.room -= 1
        if self.room < 0:
            return "…"
        if value is None:
            return "null"
        if isinstance(value, Ref):
            return self.names.get(value) or self._object(value, path)
        shape = base(type)
        if isinstance(shape, Collection) and shape.kind == "seq" and base(shape.element) == CHAR:
            return _string(value)
        parts = [self.spell(*part) for part in components(value, shape)]
        match shape:
            case Collection("seq"):
                return f"[{_listed(parts)}]"
            case Collection("map" | "imap" as kind):
                return f"{kind}[{', '.join(map('{} := {}'.format, parts, parts[len(value) :]))}]"
            case Collection("multiset"):
                counted = zip(parts, map(value.get, ordered(value)), strict=True)
                if value.total() > _MAX_REPEATS:
                    return "multiset{}" + "".join(f"[{part} := {_integer(count)}]" for part, count in counted)
                return f"multiset{{{', '.join(part for part, count in counted for _ in range(count))}}}"
            case Collection(kind):
                return f"{kind.removeprefix('set')}{{{_listed(parts)}}}"
            case Product():
                return f"({', '.join(parts)})"
            case Datatype():
                return f"{value.constructor.name}({', '.join(parts)})" if parts else str(value.constructor.name)
            case Arrow():
                return str(value.text or "a function")
        if shape == BOOL:
            return "true" if value else "false"
        if shape == CHAR:
            return _quoted(value, "'")
        return _real(Fraction(value)) if shape == REAL else _integer(value)

    def _object(self, ref: Ref, path: str) -> str:
        if isinstance(ref.type, Array):
            if len(ref.shape) == 1 and base(ref.type.element) == CHAR:
                return _string([cell for cell, _ in stored(ref, self.heap)])
            return _rows([self.spell(*cell) for cell in stored(ref, self.heap)], ref.shape)
        name, contents = str(ref.type).partition("<")[0].removesuffix("?"), self.heap.get(ref, {})
        self.names[ref] = path or f"{name}(…)"
        fields = sorted((field for field in fields_of(ref.type) if field in contents), key=lambda field: field.ghost)
        texts = [self.spell(contents[f], type_of(f, ref), path and member_name(path, f)) for f in fields]
        return f"{name}({', '.join(map('{0.short_name} := {1}'.format, fields, texts))})"


def _rows(cells: list[str], shape: tuple[int, ...]) -> str:
    if len(shape) > 1 and shape[0]:
        width = len(cells) // shape[0]
        cells = [_rows(cells[row * width : (row + 1) * width], shape[1:]) for row in range(shape[0])]
    return f"[{_listed(cells)}]"


def _listed(parts: list[str]) -> str:
    return ", ".join(parts[: parts.index("…") + 1] if "…" in parts else parts)


def _string(characters: Sequence[str]) -> str:
    return _quoted("".join(characters[:_MAX_PARTS]), '"') + " + …" * (len(characters) > _MAX_PARTS)


def _integer(value: Value) -> str:
    """Python refuses to write a very long number in decimal."""
    return hex(value) if isinstance(value, int) and value.bit_length() > MAX_BITS else str(value)


def _quoted(text: str, quote: str) -> str:
    def escaped(character: str) -> str:
        plain = "\\" + quote if character == quote else _ESCAPES.get(character, character)
        return plain if plain.isprintable() else f"\\U{{{ord(character):x}}}"

    return quote + "".join(map(escaped, text)) + quote


def _real(value: Fraction) -> str:
    if max(value.numerator.bit_length(), value.denominator.bit_length()) > MAX_BITS:
        return f"{hex(value.numerator)} as real / {hex(value.denominator)} as real"
    for digits in range(1, 60):
        if (scaled := abs(value) * 10**digits).denominator == 1:
            whole, fraction = divmod(int(scaled), 10**digits)
            return f"{'-' * (value < 0)}{whole}.{fraction:0{digits}}"
    return f"{value.numerator}.0 / {value.denominator}.0"
