// Template of a tw_multiply for the instructions that multiply by one lane. It works in 32-bit
// *words* of a row, each of which holds one, two or four terms and meets one quad of weights.
// The including file defines one macro:
//
//     add_word width, a, b, c, d, p, q, r, s, x, lane
//         adds quad P to S, times word `lane` of X, to a row's sums A to D; with a width of 8,
//         only the first 8 channels matter
#include "product.inc"

row0 .req x13
row1 .req x14
row2 .req x15
row3 .req x16

.macro tile_word width, lane, w, x, y, z, p, q, r, s
    add_word \width, SUMS0, \p, \q, \r, \s, \w, \lane
    add_word \width, SUMS1, \p, \q, \r, \s, \x, \lane
    add_word \width, SUMS2, \p, \q, \r, \s, \y, \lane
    add_word \width, SUMS3, \p, \q, \r, \s, \z, \lane
.endm

// Each pair of words finds its first quad loaded, and loads that of the next pair.
.macro tile_pair width, even, odd, w, x, y, z
    load_quad ODD_QUAD
    tile_word \width, \even, \w, \x, \y, \z, EVEN_QUAD
    load_quad EVEN_QUAD
    tile_word \width, \odd, \w, \x, \y, \z, ODD_QUAD
.endm

.macro tile_vector width, w, x, y, z
    tile_pair \width, 0, 1, \w, \x, \y, \z
    tile_pair \width, 2, 3, \w, \x, \y, \z
.endm

.macro load_rows register, size
    ldr \register\()0, [row0], #\size
    ldr \register\()1, [row1], #\size
    ldr \register\()2, [row2], #\size
    ldr \register\()3, [row3], #\size
.endm

// Takes four rows at a time. `count` is 4 less than the rows that are left.
.macro tiles width
1:  mov weights, first_weights
    load_quad EVEN_QUAD
    ld1 {v16.16b - v19.16b}, [start], start_step
    mov row0, rows
    add row1, rows, step
    ld1 {v20.16b - v23.16b}, [start], start_step
    add row2, rows, step, lsl #1
    add row3, row1, step, lsl #1
    ld1 {v24.16b - v27.16b}, [start], start_step
    add rows, rows, step, lsl #2
    lsr left, bytes, #5
    ld1 {v28.16b - v31.16b}, [start], start_step
    cbz left, 3f
2:  ldp q0, q4, [row0], #32
    ldp q1, q5, [row1], #32
    ldp q2, q6, [row2], #32
    ldp q3, q7, [row3], #32
    tile_vector \width, 0, 1, 2, 3
    subs left, left, #1
    tile_vector \width, 4, 5, 6, 7
    b.ne 2b
3:  tbz bytes, #4, 4f
    load_rows q, 16
    tile_vector \width, 0, 1, 2, 3
4:  tbz bytes, #3, 5f
    load_rows d, 8
    tile_pair \width, 0, 1, 0, 1, 2, 3
5:  tbz bytes, #2, 6f
    load_rows s, 4
    tile_word \width, 0, 0, 1, 2, 3, EVEN_QUAD
6:  st1 {v16.16b - v19.16b}, [sums], sums_step
    st1 {v20.16b - v23.16b}, [sums], sums_step
    st1 {v24.16b - v27.16b}, [sums], sums_step
    st1 {v28.16b - v31.16b}, [sums], sums_step
    subs count, count, #4
    b.hs 1b
.endm

// A lone row sums its even and odd words apart, so that no instruction waits for the one before.
.macro row_pair even, odd, x
    load_quad ODD_QUAD
    add_word 16, SUMS0, EVEN_QUAD, \x, \even
    load_quad EVEN_QUAD
    add_word 16, SUMS1, ODD_QUAD, \x, \odd
.endm

.macro lone_rows add, lanes
1:  mov weights, first_weights
    load_quad EVEN_QUAD
    ld1 {v16.16b - v19.16b}, [start], start_step
    movi v20.16b, #0
    movi v21.16b, #0
    movi v22.16b, #0
    movi v23.16b, #0
    mov row0, rows
    add rows, rows, step
    lsr left, bytes, #6
    cbz left, 3f
2:  ld1 {v0.16b - v3.16b}, [row0], #64
    subs left, left, #1
    .irp x, 0, 1, 2, 3
    row_pair 0, 1, \x
    row_pair 2, 3, \x
    .endr
    b.ne 2b
3:  ands left, bytes, #56
    b.eq 5f
4:  ldr d0, [row0], #8
    subs left, left, #8
    row_pair 0, 1, 0
    b.ne 4b
5:  tbz bytes, #2, 6f
    ldr s0, [row0]
    add_word 16, SUMS0, EVEN_QUAD, 0, 0
6:  \add v16.\lanes, v16.\lanes, v20.\lanes
    \add v17.\lanes, v17.\lanes, v21.\lanes
    \add v18.\lanes, v18.\lanes, v22.\lanes
    \add v19.\lanes, v19.\lanes, v23.\lanes
    st1 {v16.16b - v19.16b}, [sums], sums_step
    subs count, count, #1
    b.ne 1b
.endm

// `add` and `lanes` say how two registers of sums add up.
.macro multiply_by_words name, add, lanes
    begin_multiply \name
    subs count, count, #4
    b.lo .Lrest
    cmp channels, #8
    b.hi .Lwhole_panel
    tiles 8
    b .Lrest
.Lwhole_panel:
    tiles 16
.Lrest:
    adds count, count, #4
    b.eq .Ldone
    lone_rows \add, \lanes
.Ldone:
    end_routine \name
.endm
