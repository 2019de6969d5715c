// void tw_outer_products_f32(const tw_wide_job *job), and likewise _s8
//
// Turns the rows, so that a vector holds one word of each. Then each of ZA's four tiles sums the
// outer products of those vectors with one panel's.
#include "common/sme2.inc"
#include "wide.h"

// The job, in x1 to x8.
rows .req x1
row_bytes .req x2
count .req x3
panels .req x4
panel_bytes .req x5
channels .req x6
sums .req x7
turned .req x8

// A square of words at a time goes into a tile by rows, and comes out by columns.
.macro turn_rows
    cntw x9
    mov x10, #0 // the word
    lsr x11, row_bytes, #2
    mov x13, turned
1:  whilelo p2.s, x10, x11
    b.eq 4f
    mov x14, rows
    mov w12, #0
2:  ld1w {za0h.s[w12, 0]}, p2/z, [x14, x10, lsl #2]
    add x14, x14, row_bytes
    add w12, w12, #1
    cmp x12, count
    b.lo 2b
    mov w12, #0
3:  st1w {za0v.s[w12, 0]}, p0, [x13]
    addvl x13, x13, #1
    add w12, w12, #1
    add x10, x10, #1
    cmp x10, x11
    ccmp x12, x9, #2, lo
    b.lo 3b
    b 1b
4:
.endm

// Adds four words' products for the panel at register X.
.macro add_panel product, size, tile, mask, x
    load_four 4, \x
    addvl x\x, x\x, #4
    \product za\tile\().s, p1/m, \mask/m, z0.\size, z4.\size
    \product za\tile\().s, p1/m, \mask/m, z1.\size, z5.\size
    \product za\tile\().s, p1/m, \mask/m, z2.\size, z6.\size
    \product za\tile\().s, p1/m, \mask/m, z3.\size, z7.\size
.endm

.macro start_panel start, mask, x
    mov x\x, panels
    add panels, panels, panel_bytes
    ld1w \start\().s, \mask/z, [x\x]
    addvl x\x, x\x, #1
.endm

.macro finish_f32 sum, start
    fadd \sum\().s, \sum\().s, \start\().s
.endm

.macro finish_s8 sum, start
    add \sum\().s, \sum\().s, \start\().s
.endm

.macro outer_products type, product, size
    .global tw_outer_products_\type
    .type tw_outer_products_\type, %function
tw_outer_products_\type:
    ldp rows, row_bytes, [x0]
    ldp count, panels, [x0, #16]
    ldp panel_bytes, channels, [x0, #32]
    ldp sums, turned, [x0, #48]
    enter_streaming_mode
    turn_rows
    lsl x10, count, #2
    whilelo p1.b, xzr, x10

5:  zero {za}
    mask_four_panels channels
    start_panel z24, p2, 13
    start_panel z25, p3, 14
    start_panel z26, p4, 15
    start_panel z27, p5, 16
    mov x10, turned
    lsr x11, row_bytes, #4
    cbz x11, 8f
6:  load_four 0, 10
    addvl x10, x10, #4
    add_panel \product, \size, 0, p2, 13
    if_empty p3, 7f
    add_panel \product, \size, 1, p3, 14
    if_empty p4, 7f
    add_panel \product, \size, 2, p4, 15
    if_empty p5, 7f
    add_panel \product, \size, 3, p5, 16
7:  subs x11, x11, #1
    b.ne 6b

8:  mov x10, sums
    mov w12, #0
9:  read_row_of_tiles 0
    finish_\type z0, z24
    finish_\type z1, z25
    finish_\type z2, z26
    finish_\type z3, z27
    store_four 0, 10
    add x10, x10, #(TW_WIDE_PASS * 4)
    add w12, w12, #4
    cmp x12, count, lsl #2
    b.lo 9b

    addvl sums, sums, #4
    cntb x10
    subs channels, channels, x10
    b.hi 5b
    leave_streaming_mode
    ret
    .size tw_outer_products_\type, . - tw_outer_products_\type
.endm

    .text
    .p2align 2
    outer_products f32, fmopa, s
    outer_products s8, smopa, b

    .section .note.GNU-stack, "", %progbits
