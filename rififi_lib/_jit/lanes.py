"""A few neighbouring values of an array as one value, which a kernel keeps in vector registers.

The compiler vectorises long plain loops by itself, but not loops of 8 or 32 steps. With lanes, `+`, `-`, `*`,
`&`, `|`, `abs`, `min` and `max` work on every value at once, and `a <= b` gives an integer with a bit for
each of up to 64. Arithmetic is for floats, `&` and `|` for integers. `min(a)` and `max(a)` reduce integer
lanes to one value. LLVM maps all this to whatever vector width the processor has. Nothing checks bounds.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from numba import extending, types

from .memory import intrinsic
from .threads import inlined

BIT = ir.IntType(1)
INTEGER = ir.IntType(32)


class Lanes(types.Type):
    def __init__(self, dtype: Any, width: int) -> None:
        self.dtype, self.width = dtype, width
        super().__init__(f"Lanes({dtype}, {width})")


@extending.register_model(Lanes)
class _Model(extending.models.PrimitiveModel):
    def __init__(self, models: Any, lanes: Lanes) -> None:
        super().__init__(models, lanes, ir.VectorType(models[lanes.dtype].get_value_type(), lanes.width))


@inlined
def lesser(a: Any, b: Any) -> Any:
    """`min` in one instruction, because it has no rule for NaN: `a` wins only if it is less."""
    return a if a < b else b


@inlined
def greater(a: Any, b: Any) -> Any:
    return a if a > b else b


def _address(context: Any, builder: Any, array_type: Any, array: Any, start: Any) -> Any:
    return builder.gep(context.make_array(array_type)(context, builder, array).data, [start])


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    """Call one of LLVM's own functions on vectors."""
    vector, signature = arguments[0].type, ir.FunctionType(result, [each.type for each in arguments])
    full_name = f"llvm.{name}.v{vector.count}{vector.element.intrinsic_name}"
    return builder.call(builder.module.declare_intrinsic(full_name, (), signature), arguments)


def _all_as_lanes(context: Any, builder: Any, kinds: Any, arguments: Any) -> list[Any]:
    """The first argument is lanes. Any other that is a number comes to stand in every lane."""
    lanes = kinds[0]
    nothing = arguments[0].type(ir.Undefined)
    zeros = ir.VectorType(INTEGER, lanes.width)(None)

    def repeat(kind: Any, number: Any) -> Any:
        first = builder.insert_element(nothing, context.cast(builder, number, kind, lanes.dtype), INTEGER(0))
        return builder.shuffle_vector(first, nothing, zeros)

    return [
        each if kind == lanes else repeat(kind, each) for kind, each in zip(kinds, arguments, strict=True)
    ]


@intrinsic
def load(_typing: Any, array: Any, start: Any, width: Any) -> Any:
    """``array.ravel()[start : start + width]`` of a C-ordered array. `width` is a constant."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, array, *arguments[:2])
        vector = context.get_value_type(signature.return_type)
        return builder.load(builder.bitcast(address, vector.as_pointer()), align=1)

    return Lanes(array.dtype, width.literal_value)(array, types.intp, width), build


@intrinsic
def store(_typing: Any, array: Any, start: Any, lanes: Lanes) -> Any:
    """The reverse of `load`."""

    def build(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        address, vector = _address(context, builder, array, *arguments[:2]), arguments[2]
        builder.store(vector, builder.bitcast(address, vector.type.as_pointer()), align=1)

    return types.void(array, types.intp, lanes), build


@intrinsic
def as_integers(_typing: Any, lanes: Lanes) -> Any:
    """The bits of float32 lanes. Floats that are not negative sort as their bits do."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(arguments[0], context.get_value_type(signature.return_type))

    return Lanes(types.int32, lanes.width)(lanes), build


@intrinsic
def take(_typing: Any, lanes: Lanes, places: Lanes) -> Any:
    """``lanes[places]``, for places of uint8. It is one instruction from AVX2 on."""

    def build(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        vector = arguments[0]
        indices = builder.zext(arguments[1], ir.VectorType(INTEGER, lanes.width))
        taken = vector.type(ir.Undefined)
        for lane in map(INTEGER, range(lanes.width)):
            value = builder.extract_element(vector, builder.extract_element(indices, lane))
            taken = builder.insert_element(taken, value, lane)
        return taken

    return lanes(lanes, places), build


@intrinsic
def where_below(_typing: Any, lanes: Lanes, limit: Any, then: Any, otherwise: Any) -> Any:
    """``np.where(lanes < limit, then, otherwise)``. Each of the last three may be a number."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values, limits, *choices = _all_as_lanes(context, builder, signature.args, arguments)
        return builder.select(_compare(builder, "<", values, limits), *choices)

    return lanes(lanes, limit, then, otherwise), build


@intrinsic
def count_bits(_typing: Any, _bits: Any) -> Any:
    return types.int64(types.int64), lambda _context, builder, _, values: builder.ctpop(*values)


@intrinsic
def first_bit(_typing: Any, _bits: Any) -> Any:
    return types.int64(types.int64), lambda _context, builder, _, values: builder.cttz(*values, BIT(0))


def _define_unary(name: Any, llvm_name: str, gives_lanes: bool) -> None:
    """Give lanes a function that LLVM has: for each of float32 lanes, or across int32 lanes."""

    def typing(_context: Any) -> Any:
        return lambda a: (a if gives_lanes else a.dtype) if isinstance(a, Lanes) else None

    def lowering(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _call(builder, llvm_name, context.get_value_type(signature.return_type), *arguments)

    extending.type_callable(name)(typing)
    extending.lower_builtin(name, Lanes)(lowering)


def _define(names: list[Any], build: Callable[[Any, Any, Any], Any], gives_bits: bool = False) -> None:
    """Give lanes an operation, whose second operand may be a number."""

    def result_type(a: Any, b: Any) -> Any:
        if isinstance(a, Lanes) and (b == a or isinstance(b, types.Number)):
            return types.int64 if gives_bits else a
        return None

    def lowering(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return build(builder, *_all_as_lanes(context, builder, signature.args, arguments))

    for name in names:
        extending.type_callable(name)(lambda _context: result_type)
        extending.lower_builtin(name, Lanes, types.Any)(lowering)


def _compare(builder: Any, relation: str, a: Any, b: Any) -> Any:
    is_integer = isinstance(a.type.element, ir.IntType)
    return (builder.icmp_signed if is_integer else builder.fcmp_ordered)(relation, a, b)


def _as_bits(relation: str, builder: Any, a: Any, b: Any) -> Any:
    bits = builder.bitcast(_compare(builder, relation, a, b), ir.IntType(a.type.count))
    return builder.zext(bits, ir.IntType(64))


_define_unary(abs, "fabs", gives_lanes=True)
_define_unary(min, "vector.reduce.smin", gives_lanes=False)
_define_unary(max, "vector.reduce.smax", gives_lanes=False)
_define([operator.add, operator.iadd], ir.IRBuilder.fadd)
_define([operator.sub], ir.IRBuilder.fsub)
_define([operator.mul], ir.IRBuilder.fmul)
_define([operator.and_], ir.IRBuilder.and_)
_define([operator.or_], ir.IRBuilder.or_)
_define([min], lambda builder, a, b: builder.select(_compare(builder, "<", a, b), a, b))
_define([max], lambda builder, a, b: builder.select(_compare(builder, ">", a, b), a, b))
_define([operator.le], partial(_as_bits, "<="), gives_bits=True)
_define([operator.ge], partial(_as_bits, ">="), gives_bits=True)
