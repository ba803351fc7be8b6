"""SIMD vectors for numba kernels.

numba's loop vectoriser cannot hold a tile of sums in registers, nor track where a
minimum lies. A ``Lanes`` value is 16 floats that LLVM maps to whichever vector
registers the processor has. ``+ - * /`` work lane by lane, and with scalars.
Short integers come 32 to a value, and can be compared, added and made floats.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.datamodel import DataModelManager
from numba.core.typing import Context, Signature
from numba.extending import (
    lower_builtin,
    models,
    register_model,
    type_callable,
)

WIDTH = 16
SHORTS = 32  # lanes of int16

# numba's own type for it forgets that callers do not pass the typing context.
intrinsic: Callable[[Callable], Callable] = extending.intrinsic


type Scalar = float | np.floating
type _Values = Sequence[ir.Value]
type _Emit = Callable[[BaseContext, ir.IRBuilder, Signature, _Values], ir.Value | None]
type _Typed = tuple[Signature, _Emit]


class Vector(Protocol):
    """A value of the numba type ``Lanes``, as a kernel sees it."""

    def __add__(self, other: Vector | Scalar) -> Vector: ...
    def __sub__(self, other: Vector | Scalar) -> Vector: ...
    def __mul__(self, other: Vector | Scalar) -> Vector: ...
    def __truediv__(self, other: Vector | Scalar) -> Vector: ...
    def __radd__(self, other: Scalar) -> Vector: ...
    def __rsub__(self, other: Scalar) -> Vector: ...
    def __rmul__(self, other: Scalar) -> Vector: ...
    def __rtruediv__(self, other: Scalar) -> Vector: ...


class Lanes(types.Type):
    def __init__(self, dtype: types.Type, width: int | None = None) -> None:
        self.dtype = dtype
        self.width = width or (SHORTS if dtype == types.int16 else WIDTH)
        super().__init__(f"Lanes({dtype}, {self.width})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: DataModelManager, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.width))


def _shuffle(builder: ir.IRBuilder, vector: ir.Value, picks: list[int]) -> ir.Value:
    mask = ir.Constant(ir.VectorType(ir.IntType(32), len(picks)), picks)
    return builder.shuffle_vector(vector, vector, mask)


def _widen(
    context: BaseContext,
    builder: ir.IRBuilder,
    value: ir.Value,
    kind: types.Type,
    lanes: Lanes,
) -> ir.Value:
    """Copy a scalar to every lane; leave lanes as they are."""
    if isinstance(kind, Lanes):
        return value
    scalar = context.cast(builder, value, kind, lanes.dtype)
    vector = context.get_value_type(lanes)(None)
    vector = builder.insert_element(vector, scalar, ir.IntType(32)(0))
    return _shuffle(builder, vector, [0] * lanes.width)


def _operands(
    context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: _Values
) -> list[ir.Value]:
    return [
        _widen(context, builder, value, kind, signature.return_type)
        for value, kind in zip(args, signature.args, strict=True)
    ]


def _address(
    context: BaseContext,
    builder: ir.IRBuilder,
    signature: Signature,
    args: _Values,
    size: int,
) -> ir.Value:
    """Point at ``array[index]``, checking ``size`` items under NUMBA_BOUNDSCHECK."""
    array = context.make_array(signature.args[0])(context, builder, args[0])
    index = context.cast(builder, args[1], signature.args[1], types.intp)
    if context.enable_boundscheck:
        for end in (index, builder.add(index, index.type(size - 1))):
            cgutils.do_boundscheck(context, builder, end, array.nitems)
    item = builder.gep(array.data, [index], inbounds=True)
    return builder.bitcast(item, ir.VectorType(item.type.pointee, size).as_pointer())


def _define_operator(function: Callable, instruction: str) -> None:
    def result(left: types.Type, right: types.Type) -> Lanes | None:
        return next((x for x in (left, right) if isinstance(x, Lanes)), None)

    def emit(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: _Values
    ) -> ir.Value:
        operands = _operands(context, builder, signature, args)
        if signature.return_type.dtype == types.int16:
            return getattr(builder, instruction.removeprefix("f"))(*operands)
        return getattr(builder, instruction)(*operands, flags=["contract"])

    type_callable(function)(lambda context: result)
    for kinds in ((Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes)):
        lower_builtin(function, *kinds)(emit)


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")


@intrinsic
def full(typing: Context, value: types.Number) -> _Typed:
    """``value`` in every float32 lane."""

    def emit(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: _Values
    ) -> ir.Value:
        return _operands(context, builder, signature, args)[0]

    return Lanes(types.float32)(value), emit


@intrinsic
def counting(typing: Context) -> _Typed:
    """0, 1, 2, ... in float32 lanes."""

    def emit(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: _Values
    ) -> ir.Value:
        return ir.VectorType(ir.FloatType(), WIDTH)([float(i) for i in range(WIDTH)])

    return Lanes(types.float32)(), emit


def _loading(array: types.Array, index: types.Integer, lanes: Lanes) -> _Typed:
    def emit(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: _Values
    ) -> ir.Value:
        address = _address(context, builder, signature, args, lanes.width)
        return builder.load(address, align=1)

    return lanes(array, index), emit


@intrinsic
def load(typing: Context, array: types.Array, index: types.Integer) -> _Typed:
    """The lanes that start at ``array.flat[index]``."""
    return _loading(array, index, Lanes(array.dtype))


@intrinsic
def load_wide(typing: Context, array: types.Array, index: types.Integer) -> _Typed:
    """The same, with as many lanes as short integers have."""
    return _loading(array, index, Lanes(array.dtype, SHORTS))


@intrinsic
def repeat(typing: Context, array: types.Array, index: types.Integer) -> _Typed:
    """``array.flat[index]`` in every lane, with no test for a negative index."""

    def emit(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: _Values
    ) -> ir.Value:
        item = builder.load(_address(context, builder, signature, args, 1), align=1)
        return _shuffle(builder, item, [0] * WIDTH)

    return Lanes(array.dtype)(array, index), emit


@intrinsic
def store(
    typing: Context, array: types.Array, index: types.Integer, lanes: Lanes
) -> _Typed:
    """Write lanes from ``array.flat[index]`` on."""

    def emit(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: _Values
    ) -> None:
        address = _address(context, builder, signature, args, lanes.width)
        builder.store(args[2], address, align=1)

    return types.void(array, index, Lanes(array.dtype, lanes.width)), emit


@intrinsic
def narrow(typing: Context, lanes: Lanes) -> _Typed:
    """Round float64 lanes to float32."""

    def emit(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: _Values
    ) -> ir.Value:
        return builder.fptrunc(args[0], ir.VectorType(ir.FloatType(), WIDTH))

    return Lanes(types.float32)(lanes), emit


@intrinsic
def floats(typing: Context, lanes: Lanes) -> _Typed:
    """Turn short integers into as many float32 lanes."""

    def emit(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: _Values
    ) -> ir.Value:
        return builder.sitofp(args[0], ir.VectorType(ir.FloatType(), SHORTS))

    return Lanes(types.float32, SHORTS)(lanes), emit


@intrinsic
def root(typing: Context, lanes: Lanes) -> _Typed:
    """The square root of each lane."""

    def emit(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: _Values
    ) -> ir.Value:
        function = cgutils.get_or_insert_function(
            builder.module,
            ir.FunctionType(args[0].type, [args[0].type]),
            f"llvm.sqrt.v{WIDTH}{args[0].type.element.intrinsic_name}",
        )
        return builder.call(function, args)

    return lanes(lanes), emit


@intrinsic
def if_less(
    typing: Context,
    left: types.Type,
    right: types.Type,
    then: types.Type,
    otherwise: types.Type,
) -> _Typed:
    """``np.where(left < right, then, otherwise)``; any but one may be scalar."""

    def emit(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: _Values
    ) -> ir.Value:
        left, right, then, otherwise = _operands(context, builder, signature, args)
        is_short = signature.return_type.dtype == types.int16
        compare = builder.icmp_signed if is_short else builder.fcmp_ordered
        return builder.select(compare("<", left, right), then, otherwise)

    kinds = (left, right, then, otherwise)
    return next(kind for kind in kinds if isinstance(kind, Lanes))(*kinds), emit


@intrinsic
def below(typing: Context, lanes: Lanes, limit: types.Type) -> _Typed:
    """An integer with a bit set for each lane that is less than ``limit``."""

    def emit(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: _Values
    ) -> ir.Value:
        right = _widen(context, builder, args[1], limit, lanes)
        flags = builder.fcmp_ordered("<", args[0], right)
        return builder.zext(
            builder.bitcast(flags, ir.IntType(lanes.width)), ir.IntType(64)
        )

    return types.int64(lanes, limit), emit


@intrinsic
def trailing_zeros(typing: Context, bits: types.Integer) -> _Typed:
    """The place of the lowest bit that is set, as in a result of ``below``."""

    def emit(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: _Values
    ) -> ir.Value:
        return builder.cttz(args[0], ir.IntType(1)(0))

    return bits(bits), emit


def _reduction(combine: Callable[..., ir.Value]) -> Callable:
    def emit(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: _Values
    ) -> ir.Value:
        vector = args[0]
        half = width = vector.type.count
        while half := half // 2:
            other = _shuffle(builder, vector, [lane ^ half for lane in range(width)])
            vector = combine(builder, vector, other)
        return builder.extract_element(vector, ir.IntType(32)(0))

    return intrinsic(lambda typing, lanes: (lanes.dtype(lanes), emit))


total = _reduction(lambda builder, a, b: builder.fadd(a, b))
least = _reduction(
    lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b)
)
