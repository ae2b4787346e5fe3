"""Matrix products and transposes, a block of registers at a time."""

from typing import Any

from numba.core import cgutils, types

from bpnn.kernels.compiling import inner, instruction
from bpnn.kernels.vectors import (
    REGISTERS,
    Vector,
    emit_call,
    emit_load,
    emit_shuffle,
    emit_splat,
    emit_store,
    lanes,
)

# The largest tile whose sums, one row of B and one number of A all stay in registers.
TILE_ROWS, TILE_VECTORS = (6, 4) if REGISTERS == 32 else (6, 2)
_HEIGHTS = (TILE_ROWS, 4, 2, 1)


@inner
def product(
    rows: int,
    columns: int,
    depth: int,
    a: Any,
    a_row: int,
    a_step: int,
    b: Any,
    b_row: int,
    start: Any,
    start_row: int,
    c: Any,
    c_row: int,
    multiply: bool,
) -> None:
    """C = start + A·B, or with `multiply`, C *= start + A·B.

    A[i, k] is a[i*a_row + k*a_step], so either A or its transpose can be given. The other
    matrices have their rows `*_row` apart (0 repeats one row), and are read and written in whole
    Vectors, past `columns` if need be.
    """
    width = lanes(c)
    j = 0
    while j < columns:
        left = (columns - j + width - 1) // width
        # Five vectors go as three and two, since a tile one vector wide is slow.
        vectors = left if left <= TILE_VECTORS else min(TILE_VECTORS, max(left - 2, 2))
        i = 0
        while i < rows:
            height = rows - i
            height = (
                TILE_ROWS
                if height >= TILE_ROWS and height != 8
                else 4
                if height >= 4
                else min(height, 2)
            )
            _tile(
                height, vectors, depth, a + i * a_row, a_row, a_step, b + j, b_row,
                start + (i * start_row + j), start_row, c + (i * c_row + j), c_row, multiply,
            )  # fmt: skip
            i += height
        j += vectors * width


@instruction
def _tile(
    _: Any, height: Any, vectors: Any, depth: Any, a: Any, a_row: Any, a_step: Any, b: Any,
    b_row: Any, start: Any, start_row: Any, c: Any, c_row: Any, multiply: Any,
) -> Any:  # fmt: skip
    """`product` for `height` rows by `vectors` Vectors: a switch over unrolled copies."""
    vector, n = Vector(c.dtype), types.intp

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        number = values[0].type
        shape = builder.add(builder.mul(values[0], number(TILE_VECTORS)), values[1])
        done = builder.append_basic_block()
        switch = builder.switch(shape, done)
        for rows in _HEIGHTS:
            for across in range(1, TILE_VECTORS + 1):
                case = builder.append_basic_block()
                switch.add_case(number(rows * TILE_VECTORS + across), case)
                builder.position_at_end(case)
                _emit_tile(builder, vector, rows, across, *values[2:])
                builder.branch(done)
        builder.position_at_end(done)

    return types.void(n, n, n, a, n, n, b, n, start, n, c, n, types.boolean), emit


def _emit_tile(builder: Any, vector: Vector, height: int, across: int, *values: Any) -> None:
    depth, a, a_row, a_step, b, b_row, start, start_row, c, c_row, multiply = values
    number = depth.type

    def at(pointer: Any, row: Any, row_length: Any, column: int = 0) -> Any:
        row = number(row) if isinstance(row, int) else row
        offset = builder.add(builder.mul(row, row_length), number(column * vector.lanes))
        return builder.gep(pointer, [offset])

    sums = {
        (i, j): cgutils.alloca_once_value(
            builder, emit_load(builder, at(start, i, start_row, j), vector)
        )
        for i in range(height)
        for j in range(across)
    }
    with cgutils.for_range(builder, depth) as loop:
        b_values = [emit_load(builder, at(b, loop.index, b_row, j), vector) for j in range(across)]
        for i in range(height):
            a_value = builder.load(at(at(a, loop.index, a_step), i, a_row))
            a_value = emit_splat(builder, a_value, vector.lanes)
            for j in range(across):
                total = emit_call(
                    builder, "fmuladd", a_value, b_values[j], builder.load(sums[i, j])
                )
                builder.store(total, sums[i, j])
    with builder.if_then(multiply):
        for (i, j), total in sums.items():
            before = emit_load(builder, at(c, i, c_row, j), vector)
            builder.store(builder.fmul(before, builder.load(total)), total)
    for (i, j), total in sums.items():
        emit_store(builder, at(c, i, c_row, j), builder.load(total))


@instruction
def transpose_block(_: Any, source: Any, source_row: Any, target: Any, target_row: Any) -> Any:
    """Write the transpose of a square block, one Vector on a side."""
    vector = Vector(source.dtype)
    side, half = vector.lanes, vector.lanes // 2

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        def row_of(pointer: Any, length: Any, i: int) -> Any:
            return builder.gep(pointer, [builder.mul(length, length.type(i))])

        rows = [emit_load(builder, row_of(values[0], values[1], i), vector) for i in range(side)]
        # Interleaving row i with row i + half, log2(side) times over, is a transpose.
        weaves = [[o + k // 2 + side * (k % 2) for k in range(side)] for o in (0, half)]
        for _ in range(side.bit_length() - 1):
            rows = [
                emit_shuffle(builder, rows[i], rows[i + half], weave)
                for i in range(half)
                for weave in weaves
            ]
        for i, row in enumerate(rows):
            emit_store(builder, row_of(values[2], values[3], i), row)

    return types.void(source, types.intp, target, types.intp), emit
