"""Built-in operations on booleans, numbers and references. Those on collections are in `collections`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dfyaudit.program.terms import Constant, Op
from dfyaudit.program.types import CHAR, INT, REAL, Array, BitVector, Collection, Product, Type, Undetermined
from dfyaudit.solve import collections
from dfyaudit.solve.answers import Unencodable
from dfyaudit.solve.frames import each_object
from dfyaudit.solve.membership import has_type
from dfyaudit.solve.scope import Scope
from dfyaudit.solve.script import Scalar, both, call, implies, negate
from dfyaudit.solve.sorts import is_bits, is_reference
from dfyaudit.solve.symbolic import Built, Symbolic

if TYPE_CHECKING:
    from dfyaudit.solve.encoder import Encoder

_WIDEST_PRODUCT = 64
_BIT_OPERATIONS = {
    "+": "bvadd", "-": "bvsub", "*": "bvmul", "/": "bvudiv", "%": "bvurem", "neg": "bvneg",
    "&": "bvand", "|": "bvor", "^": "bvxor", "~": "bvnot",
    "<": "bvult", "<=": "bvule", ">": "bvugt", ">=": "bvuge",
}  # fmt: skip
_SHIFTS = {"<<": "bvshl", ">>": "bvlshr", "RotateLeft": "ext_rotate_left", "RotateRight": "ext_rotate_right"}


def operate(encoder: Encoder, term: Op, scope: Scope) -> Symbolic:
    op, operands = term.op, term.operands
    if op in ("&&", "||", "==>", "<==>", "!"):
        return _logic(encoder, term, scope)
    if op == "display" and isinstance(product := scope.type(term), Product):
        return Built(0, tuple(encoder.value_as(o, scope, t) for o, t in zip(operands, product.arguments, strict=True)))
    if op in ("display", "seq"):
        return collections.build(encoder, term, scope)
    if op == "in":
        return collections.membership(encoder, term, scope)
    type = scope.type(operands[0])
    if op in ("==", "!="):
        if isinstance(type, Undetermined) and isinstance(type := scope.type(operands[1]), Undetermined):
            raise Unencodable
        left, right = (encoder.value_as(operand, scope, type) for operand in operands)
        equal = encoder.values.equal(left, right, type)
        return equal if op == "==" else negate(equal)
    if op == "fresh":
        return _fresh(encoder, term, scope)
    if op == "as":
        return _convert(encoder, term, scope)
    match type, operands:
        case Collection(), _:
            return collections.operate(encoder, term, scope)
        case Array(), _:
            return _array(encoder, term, type, scope)
        case Product(), (subject, Constant(int(position))) if op == "component":
            return encoder.values.field(encoder.value(subject, scope), type, 0, position)
        case BitVector(), _ if is_bits(type) and op in _SHIFTS:
            return _shift(encoder, term, type, scope)
    values = [encoder.value_as(operand, scope, type) for operand in operands]
    if type in (INT, CHAR):
        return _integer(encoder, op, values, scope)
    if type == REAL and op == "*":
        return encoder.script.multiply(values[0], values[1], "Real")
    if type == REAL and op in ("+", "-", "/", "neg", "<", "<=", ">", ">=", "Floor"):
        if op == "/":
            encoder.wish(scope, call("distinct", values[1], "0.0"))
        return call({"neg": "-", "Floor": "to_int"}.get(op, op), *values)
    if is_bits(type) and op in _BIT_OPERATIONS:
        if op in ("*", "/", "%") and type.width > _WIDEST_PRODUCT:
            raise Unencodable
        if op in ("/", "%"):
            encoder.wish(scope, call("distinct", values[1], f"(_ bv0 {type.width})"))
        return call(_BIT_OPERATIONS[op], *values)
    raise Unencodable


def _logic(encoder: Encoder, term: Op, scope: Scope) -> Scalar:
    left = encoder.truth(term.operands[0], scope)
    if term.op == "!":
        return negate(left)
    if term.op == "<==>":
        return encoder.script.same(left, encoder.truth(term.operands[1], scope))
    if (goes_on := negate(left) if term.op == "||" else left) is False:
        return term.op != "&&"
    right = encoder.truth(term.operands[1], scope.under(goes_on))
    return both(left, right) if term.op == "&&" else implies(goes_on, right)


def _integer(encoder: Encoder, op: str, operands: list[Scalar], scope: Scope) -> Scalar:
    script, left, right = encoder.script, operands[0], operands[-1]
    match op:
        case "+":
            return script.add(left, right)
        case "-" | "neg":
            return script.subtract(left if op == "-" else 0, right)
        case "<":
            return script.less(left, right)
        case ">":
            return script.less(right, left)
        case "<=":
            return script.no_more(left, right)
        case ">=":
            return script.no_more(right, left)
        case "*":
            return script.multiply(left, right, "Int")
        case "/" | "%":
            encoder.wish(scope, negate(script.same(right, 0)))
            if isinstance(left, int) and isinstance(right, int) and right:
                remainder = left % abs(right)
                return remainder if op == "%" else (left - remainder) // right
            return call("div" if op == "/" else "mod", left, right)
    raise Unencodable


def _shift(encoder: Encoder, term: Op, type: BitVector, scope: Scope) -> Scalar:
    bits, amount = (encoder.value(operand, scope) for operand in term.operands)
    its = scope.type(term.operands[1])
    if its == INT:
        encoder.wish(scope, encoder.script.within(amount, type.width + 1))
    elif is_bits(its) and type.width >> its.width == 0:
        encoder.wish(scope, call("bvule", amount, f"(_ bv{type.width} {its.width})"))
    return call(_SHIFTS[term.op], bits, _converted(amount, its, type))


def _convert(encoder: Encoder, term: Op, scope: Scope) -> Symbolic:
    source, target = scope.type(term.operands[0]), scope.type(term)
    value = encoder.values.shared(encoder.value(term.operands[0], scope), source)
    if source == target or (is_reference(source) and is_reference(target)):
        result = value
    else:
        result = _converted(value, source, target)
        encoder.wish(scope, encoder.script.same(_converted(result, target, source), value))
    encoder.wish(scope, has_type(encoder, result, scope.declared(term), scope.heap))
    return result


def _converted(value: Scalar, source: Type, target: Type) -> Scalar:
    if not all(type in (INT, CHAR, REAL) or is_bits(type) for type in (source, target)):
        raise Unencodable
    match source, target:
        case BitVector(before), BitVector(after):
            return call(f"(_ zero_extend {after - before})" if after > before else f"(_ extract {after - 1} 0)", value)
        case BitVector(), _:
            return _converted(call("bv2nat", value), INT, target)
        case _, BitVector(width):
            return call(f"(_ int2bv {width})", _converted(value, source, INT))
    return value if (source == REAL) == (target == REAL) else call("to_real" if target == REAL else "to_int", value)


def _fresh(encoder: Encoder, term: Op, scope: Scope) -> Scalar:
    (objects,) = term.operands
    if scope.heap is encoder.entry:
        raise Unencodable
    type = scope.type(objects)
    if is_reference(type):
        return scope.heap.is_fresh(encoder.value(objects, scope))
    if isinstance(type, Collection) and getattr(type.element, "nullable", False):
        raise Unencodable
    return each_object(encoder, objects, scope, lambda reference, _: scope.heap.is_fresh(reference))


def _array(encoder: Encoder, term: Op, type: Array, scope: Scope) -> Symbolic:
    array, heap = encoder.dereference(term.operands[0], scope), scope.heap
    match term.op, term.operands[1:]:
        case "Length", (Constant(int(dimension)),):
            return heap.length(array, type, dimension)
        case "elements", ():
            return heap.elements(array, type)
        case "index", positions if len(positions) == type.dimensions:
            indices = [collections.index(encoder, position, scope) for position in positions]
            inside = (encoder.script.within(index, heap.length(array, type, d)) for d, index in enumerate(indices))
            encoder.wish(scope, both(*inside))
            return heap.element(array, type, indices)
    raise Unencodable
