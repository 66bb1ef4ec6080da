"""Explicit float32 vectors for numba, which vectorises a loop over lanes only half as well.

These are LLVM's portable vectors: it splits them to fit AVX-512, AVX2, SSE or NEON registers.
There is no fast-math, so what a lane computes never depends on the other lanes.

Offsets count elements from the start of a C-contiguous array, and are not checked.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

Vector = Any
"""A vector exists only inside compiled code."""

_FLOAT = ir.FloatType()
_INDEX = ir.IntType(32)
_CACHE_LINE = 64


def aligned_zeros(*shape: int) -> NDArray[np.float32]:
    """A vector that straddles two cache lines loads and stores at half the speed."""
    size = int(np.prod(shape))
    space = np.zeros(size + _CACHE_LINE // 4, np.float32)
    start = -space.ctypes.data % _CACHE_LINE // 4
    return space[start : start + size].reshape(shape)


class VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"float32x{width}")


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: VectorType) -> None:
        super().__init__(manager, vector, ir.VectorType(_FLOAT, vector.width))


def _pointer(context: Any, builder: Any, array_type: Any, array: Any, offset: Any, to: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [offset]), to.as_pointer())


def _pick(builder: Any, vector: Any, positions: list[int], then: Any = None) -> Any:
    """The elements at `positions`, counting through `vector` and on into `then`."""
    mask = ir.Constant(ir.VectorType(_INDEX, len(positions)), positions)
    return builder.shuffle_vector(vector, vector if then is None else then, mask)


def _join(builder: Any, parts: list[Any]) -> Any:
    while len(parts) > 1:
        both = list(range(2 * parts[0].type.count))
        parts = [_pick(builder, parts[k], both, parts[k + 1]) for k in range(0, len(parts), 2)]
    return parts[0]


def _weave(builder: Any, left: Any, right: Any) -> list[Any]:
    """Alternate the first two of every four elements, and then the last two: one instruction each.

    Twice over, this transposes four rows. LLVM does not find it when asked for the transpose whole.
    """
    count = left.type.count
    firsts = [at + k for at in range(0, count, 4) for k in (0, count, 1, count + 1)]
    return [_pick(builder, left, [at + half for at in firsts], right) for half in (0, 2)]


def _widen(context: Any, builder: Any, value: Any, kind: Any, width: int) -> Any:
    """Repeat a number or a narrower vector until it has `width` elements."""
    if isinstance(kind, VectorType):
        return _pick(builder, value, [position % kind.width for position in range(width)])
    single = ir.Constant(ir.VectorType(_FLOAT, 1), None)
    number = context.cast(builder, value, kind, types.float32)
    return _pick(builder, builder.insert_element(single, number, _INDEX(0)), [0] * width)


def _elementwise(emit: Any, *kinds: Any) -> Any:
    """Type and lower an operation whose operands are widened to match the widest."""
    width = max(kind.width for kind in kinds if isinstance(kind, VectorType))

    def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
        operands = zip(values, kinds, strict=True)
        return emit(builder, *(_widen(context, builder, *operand, width) for operand in operands))

    return VectorType(width)(*kinds), lower


@intrinsic(prefer_literal=True)
def zeros(_: Any, width: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return ir.Constant(context.get_value_type(signature.return_type), None)

    return VectorType(width.literal_value)(width), lower


@intrinsic(prefer_literal=True)
def load(_: Any, array: Any, offset: Any, width: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = context.get_value_type(signature.return_type)
        pointer = _pointer(context, builder, array, values[0], values[1], vector)
        return builder.load(pointer, align=4, typ=vector)

    return VectorType(width.literal_value)(array, types.intp, width), lower


@intrinsic
def store(_: Any, array: Any, offset: Any, vector: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer = _pointer(context, builder, array, values[0], values[1], values[2].type)
        builder.store(values[2], pointer, align=4)

    return types.void(array, types.intp, vector), lower


@intrinsic(prefer_literal=True)
def load_columns(
    _: Any, table: Any, column: Any, starts: Any, first: Any, stride: Any, lanes: Any
) -> Any:
    """Four columns of one row for each lane, one column after the other.

    Lane k's row begins at `starts[first + k * stride]`. Loading four numbers from each row and
    transposing them is faster than four gathers.
    """
    count = lanes.literal_value

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        quad = ir.VectorType(_FLOAT, 4)
        first_start = _pointer(context, builder, starts, values[2], values[3], _INDEX)
        first_cell = _pointer(context, builder, table, values[0], values[1], _FLOAT)
        parts = []
        for lane in range(count):
            start = builder.load(builder.gep(first_start, [_INDEX(lane * stride.literal_value)]))
            cell = builder.gep(first_cell, [builder.zext(start, cgutils.intp_t)])
            parts.append(builder.load(builder.bitcast(cell, quad.as_pointer()), align=4, typ=quad))
        a, b, c, d = (_join(builder, parts[k::4]) for k in range(4))
        (a, c), (b, d) = _weave(builder, a, c), _weave(builder, b, d)
        return _join(builder, _weave(builder, a, b) + _weave(builder, c, d))

    return VectorType(4 * count)(table, types.intp, starts, types.intp, stride, lanes), lower


@intrinsic
def prefetch(_: Any, array: Any, offset: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer = _pointer(context, builder, array, values[0], values[1], ir.IntType(8))
        kind = ir.FunctionType(ir.VoidType(), [pointer.type, _INDEX, _INDEX, _INDEX])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0i8")
        for_reading, keep_close, as_data = _INDEX(0), _INDEX(3), _INDEX(1)
        builder.call(function, [pointer, for_reading, keep_close, as_data])

    return types.void(array, types.intp), lower


@intrinsic
def fma(_: Any, left: Any, right: Any, addend: Any) -> Any:
    """`left * right + addend`, in one instruction where the processor has it."""

    def emit(builder: Any, *operands: Any) -> Any:
        vector = operands[0].type
        signature = ir.FunctionType(vector, [vector] * 3)
        name = f"llvm.fmuladd.v{vector.count}f32"
        return builder.call(
            cgutils.get_or_insert_function(builder.module, signature, name), operands
        )

    return _elementwise(emit, left, right, addend)


@intrinsic
def clamp(_: Any, vector: Any, low: Any, high: Any) -> Any:
    """NaN stays NaN."""

    def emit(builder: Any, value: Any, lowest: Any, highest: Any) -> Any:
        value = builder.select(builder.fcmp_ordered("<", highest, value), highest, value)
        return builder.select(builder.fcmp_ordered(">", lowest, value), lowest, value)

    return _elementwise(emit, vector, low, high)


@intrinsic
def zero_below(_: Any, vector: Any, size: Any) -> Any:
    """Zero where the magnitude is below `size`. NaN stays NaN."""

    def emit(builder: Any, value: Any, high: Any) -> Any:
        is_below = builder.fcmp_ordered("<", value, high)
        is_above = builder.fcmp_ordered(">", value, builder.fneg(high))
        return builder.select(builder.and_(is_below, is_above), value.type(None), value)

    return _elementwise(emit, vector, size)


@intrinsic
def add_halves(_: Any, vector: Any) -> Any:
    half = vector.width // 2

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        low, high = (list(range(start, start + half)) for start in (0, half))
        return builder.fadd(_pick(builder, values[0], low), _pick(builder, values[0], high))

    return VectorType(half)(vector), lower


def _define(python_operator: Any, instruction: str) -> None:
    emit = getattr(ir.IRBuilder, instruction)

    def result_type(left: Any, right: Any) -> Any:
        if isinstance(left, VectorType) or isinstance(right, VectorType):
            return _elementwise(emit, left, right)[0]
        return None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _elementwise(emit, *signature.args)[1](context, builder, signature, values)

    type_callable(python_operator)(lambda _: result_type)
    for operands in (VectorType, VectorType), (VectorType, types.Float), (types.Float, VectorType):
        lower_builtin(python_operator, *operands)(lower)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
