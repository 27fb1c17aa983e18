"""Processor instructions that numba does not reach by itself, for use inside compiled loops.

numba's cache does not notice a change to this file, so clear `__pycache__` after making one.
"""

from collections.abc import Callable
from typing import TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.typing import Context, Signature
from numba.extending import intrinsic

LANES = 8
BYTES_COMPARED = 32

Definition: TypeAlias = tuple[Signature, Callable[..., ir.Value]]
"""What defines an intrinsic: its signature, and a function that emits its LLVM instructions."""


def _prefetch(typing: Context, array: types.Array, index: types.Integer) -> Definition:
    def generate(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, arguments: list[ir.Value]
    ) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer())
        flags = [ir.IntType(32)(flag) for flag in (0, 3, 1)]  # a read, into the nearest cache, of data
        kind = ir.FunctionType(ir.VoidType(), [address.type, *(flag.type for flag in flags)])
        builder.call(
            builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind), [address, *flags]
        )

    return types.void(array, types.int64), generate


def _dot_in_lanes(
    typing: Context, columns: types.Array, values: types.Array, first: types.Integer, last: types.Integer,
    table: types.Array, out: types.Array,
) -> Definition:  # fmt: skip
    def generate(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, arguments: list[ir.Value]
    ) -> None:
        def start_of(place: int) -> ir.Value:
            return context.make_array(signature.args[place])(context, builder, arguments[place]).data

        lanes = LANES * 64 // table.dtype.bitwidth
        vector, whole = ir.VectorType(context.get_value_type(table.dtype), lanes), ir.IntType(64)
        rows = builder.bitcast(start_of(4), vector.as_pointer())
        total = cgutils.alloca_once_value(builder, vector([0.0] * lanes))
        with cgutils.for_range(builder, arguments[3], start=arguments[2], intp=whole) as loop:
            column = builder.zext(builder.load(builder.gep(start_of(0), [loop.index])), whole)
            value = builder.load(builder.gep(start_of(1), [loop.index]))
            value, spread = context.cast(builder, value, values.dtype, table.dtype), vector(ir.Undefined)
            for lane in range(lanes):
                spread = builder.insert_element(spread, value, ir.IntType(32)(lane))
            product = builder.fmul(spread, builder.load(builder.gep(rows, [column]), align=4))
            builder.store(builder.fadd(builder.load(total), product), total)
        builder.store(builder.load(total), builder.bitcast(start_of(5), vector.as_pointer()), align=4)

    return types.void(columns, values, types.uint64, types.uint64, table, out), generate


def _count_equal(
    typing: Context, x: types.Array, i: types.Integer, y: types.Array, j: types.Integer, bits: types.Integer
) -> Definition:
    def generate(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, arguments: list[ir.Value]
    ) -> ir.Value:
        vector = ir.VectorType(ir.IntType(8), BYTES_COMPARED)

        def bytes_of(place: int) -> ir.Value:
            data = context.make_array(signature.args[place])(context, builder, arguments[place]).data
            address = builder.gep(data, [arguments[place + 1]])
            return builder.load(builder.bitcast(address, vector.as_pointer()), align=1)

        mask = vector(ir.Undefined)
        for lane in range(BYTES_COMPARED):
            mask = builder.insert_element(mask, arguments[4], ir.IntType(32)(lane))
        differences = builder.and_(builder.xor(bytes_of(0), bytes_of(2)), mask)
        equal = builder.icmp_unsigned("==", differences, vector(None))
        return builder.zext(builder.ctpop(builder.bitcast(equal, ir.IntType(BYTES_COMPARED))), ir.IntType(64))

    return types.int64(x, types.int64, y, types.int64, types.uint8), generate


prefetch: Callable[..., None] = intrinsic(_prefetch)
"""`prefetch(array, index)` starts loading an element, by its flat index. One out of range is harmless."""

dot_in_lanes: Callable[..., None] = intrinsic(_dot_in_lanes)
"""`dot_in_lanes(columns, values, first, last, table, out)` sets `out` to `values[first:last] @
table[columns[first:last]]`. `columns` is uint32; `table` is C-ordered, and `LANES` wide in float64 or
twice that in float32; `out` has its type."""

count_equal: Callable[..., int] = intrinsic(_count_equal)
"""`count_equal(x, i, y, j, bits)` compares the `BYTES_COMPARED` bytes from `x[i]` with those from `y[j]`, and
counts the pairs that agree in these bits."""
