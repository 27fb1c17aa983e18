"""Sixteen numbers at once, for compiled loops that align one sequence with sixteen others.

numba's own vectoriser would keep the running values in memory, so the lanes are a small type of ours that
stays in registers. LLVM maps it onto whatever vectors the processor has.

numba's cache does not notice a change to this file, so clear `__pycache__` after making one.
"""

from collections.abc import Callable

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.datamodel import DataModelManager
from numba.core.typing import Context, Signature

from seqsvm.core.arrays import Array
from seqsvm.core.intrinsics import Definition

ALIGNMENT_LANES = 16
_CACHE_LINE = 64

intrinsic: Callable[[Callable[..., Definition]], Callable[..., "Lanes"]] = extending.intrinsic


def aligned(size: int, dtype: str) -> Array:
    """An empty array that starts on a cache line, so that no vector straddles two."""
    space = np.empty(size + _CACHE_LINE, dtype)
    start = -space.ctypes.data % _CACHE_LINE // space.itemsize
    return space[start : start + size]


class Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: types.Number) -> None:
        self.dtype = dtype
        super().__init__(f"seqsvm_lanes({dtype})")


@extending.register_model(Lanes)
class _LanesModel(extending.models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: DataModelManager, lanes: Lanes) -> None:
        super().__init__(
            manager, lanes, ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), ALIGNMENT_LANES)
        )


def _address(
    context: BaseContext, builder: ir.IRBuilder, array: types.Array, values: list[ir.Value]
) -> ir.Value:
    """Where vector number `values[1]` lies in the C-ordered array `values[0]`."""
    data = context.make_array(array)(context, builder, values[0]).data
    vector = context.get_value_type(Lanes(array.dtype))
    return builder.gep(builder.bitcast(data, vector.as_pointer()), [values[1]])


@intrinsic
def load(_: Context, array: types.Array, index: types.Integer) -> Definition:
    def generate(
        context: BaseContext, builder: ir.IRBuilder, _: Signature, values: list[ir.Value]
    ) -> ir.Value:
        return builder.load(_address(context, builder, array, values), align=array.dtype.bitwidth // 8)

    return Lanes(array.dtype)(array, types.intp), generate


@intrinsic
def store(_: Context, array: types.Array, index: types.Integer, lanes: Lanes) -> Definition:
    def generate(
        context: BaseContext, builder: ir.IRBuilder, _: Signature, values: list[ir.Value]
    ) -> ir.Value:
        builder.store(values[2], _address(context, builder, array, values), align=array.dtype.bitwidth // 8)
        return context.get_dummy_value()

    return types.none(array, types.intp, lanes), generate


@intrinsic
def zeros_like(_: Context, lanes: Lanes) -> Definition:
    return lanes(lanes), lambda context, builder, signature, values: ir.Constant(values[0].type, None)


@intrinsic
def add(_: Context, a: Lanes, b: Lanes) -> Definition:
    """For floats."""
    return a(a, b), lambda context, builder, signature, values: builder.fadd(*values)


@intrinsic
def multiply_add(_: Context, a: Lanes, b: Lanes, c: Lanes) -> Definition:
    """`a b + c`, for floats."""

    def generate(
        context: BaseContext, builder: ir.IRBuilder, _: Signature, values: list[ir.Value]
    ) -> ir.Value:
        product = builder.fmul(values[0], values[1], flags=["contract"])
        return builder.fadd(product, values[2], flags=["contract"])

    return a(a, b, c), generate


def _on_integers(operation: str, lanes: Lanes) -> Definition:
    """One of LLVM's operations on two vectors of integers."""

    def generate(
        context: BaseContext, builder: ir.IRBuilder, _: Signature, values: list[ir.Value]
    ) -> ir.Value:
        vector, name = values[0].type, f"llvm.{operation}.v{ALIGNMENT_LANES}i{lanes.dtype.bitwidth}"
        function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(vector, [vector] * 2), name)
        return builder.call(function, values)

    return lanes(lanes, lanes), generate


@intrinsic
def maximum(_: Context, a: Lanes, b: Lanes) -> Definition:
    """For signed integers."""
    return _on_integers("smax", a)


@intrinsic
def saturating_add(_: Context, a: Lanes, b: Lanes) -> Definition:
    """`a + b` for signed integers, which stops at the type's limit and does not wrap round."""
    return _on_integers("sadd.sat", a)


@intrinsic
def subtract_to_zero(_: Context, a: Lanes, b: Lanes) -> Definition:
    """`max(a - b, 0)`, for integers that are not negative."""
    return _on_integers("usub.sat", a)
