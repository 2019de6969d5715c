// Template of a tw_multiply for the instructions that take eight bytes each of two rows and of two
// channels. A register of sums is a 2x2 block: two channels of the upper row, then of the lower.
// The including file defines one macro:
//
//     add_block sum, rows, channels
#include "product.inc"

.macro add_quad x, a, b, c, d, p, q, r, s
    add_block \a, \x, \p
    add_block \b, \x, \q
    add_block \c, \x, \r
    add_block \d, \x, \s
.endm

// Eight bytes of rows 0 and 1, in X, and of rows 2 and 3, in Y. The even quad is already loaded.
.macro add_run x, y
    load_quad ODD_QUAD
    add_quad \x, SUMS0, EVEN_QUAD
    add_quad \y, SUMS2, EVEN_QUAD
    load_quad EVEN_QUAD
    add_quad \x, SUMS1, ODD_QUAD
    add_quad \y, SUMS3, ODD_QUAD
.endm

.macro add_four_runs
    ld1 {v0.16b - v3.16b}, [rows], #64
    ld1 {v4.16b - v7.16b}, [rows], #64
    add_run 0, 1
    add_run 2, 3
    add_run 4, 5
    add_run 6, 7
.endm

// Loads or stores a tile's sums, row after row. `rest` is the step less half a row.
.macro move_sums instruction, address, rest
    .irp half, 0, 1
    \instruction {v16.d - v19.d}[\half], [\address], #32
    \instruction {v20.d - v23.d}[\half], [\address], \rest
    .endr
    .irp half, 0, 1
    \instruction {v24.d - v27.d}[\half], [\address], #32
    \instruction {v28.d - v31.d}[\half], [\address], \rest
    .endr
.endm

.macro multiply_by_blocks name
    begin_multiply \name
    sub start_step, start_step, #32
    sub sums_step, sums_step, #32
1:  mov weights, first_weights
    load_quad EVEN_QUAD
    move_sums ld4, start, start_step
    lsr left, bytes, #6
    cbz left, 3f
2:  add_four_runs
    subs left, left, #1
    add_four_runs
    b.ne 2b
3:  tbz bytes, #5, 4f
    add_four_runs
4:  ands left, bytes, #24
    b.eq 6f
5:  ldp q0, q1, [rows], #32
    subs left, left, #8
    add_run 0, 1
    b.ne 5b
6:  move_sums st4, sums, sums_step
    subs count, count, #4
    b.gt 1b
    end_routine \name
.endm
