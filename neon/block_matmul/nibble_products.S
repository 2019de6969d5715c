// void tw_nibble_products(const nibble_job *job): see nibbles_sme2.c.
//
// For each segment, each of ZA's four tiles sums the integer products of the band with one panel.
// LUTI4 makes bytes of the nibbles. The sums are then scaled, and added to floats in memory.
#include "common/sme2.inc"
#include "weighted/wide.h"

// The job, in x1 to x8.
band .req x1
band_end .req x2
count .req x3
panels .req x4
panel_bytes .req x5
channels .req x6
sums .req x7
table .req x8

.macro start_panel bias, mask, x
    mov x\x, panels
    add panels, panels, panel_bytes
    ld1w \bias\().s, \mask/z, [x\x]
    addvl x\x, x\x, #1
.endm

.macro load_factors scales, weight_sums, mask, x
    ld1w \scales\().s, \mask/z, [x\x]
    ld1w \weight_sums\().s, \mask/z, [x\x, #1, mul vl]
    addvl x\x, x\x, #2
.endm

// Adds a granule's products for the panel at register X.
.macro add_panel tile, mask, x
    load_two 8, \x
    addvl x\x, x\x, #2
    look_up_nibbles 4, 8
    look_up_nibbles 6, 9
    smopa za\tile\().s, p1/m, \mask/m, z0.b, z4.b
    smopa za\tile\().s, p1/m, \mask/m, z1.b, z5.b
    smopa za\tile\().s, p1/m, \mask/m, z2.b, z6.b
    smopa za\tile\().s, p1/m, \mask/m, z3.b, z7.b
.endm

// The row's scale is in z8, and its negated zero point in z9.
.macro add_scaled sum, dot, scales, weight_sums, mask
    mla \dot\().s, \mask/m, \weight_sums\().s, z9.s
    scvtf \dot\().s, \mask/m, \dot\().s
    fmul z10.s, \scales\().s, z8.s
    fmla \sum\().s, \mask/m, \dot\().s, z10.s
.endm

// Goes back to the label while there are rows, with x11 at the next one's sums.
.macro next_row label
    add x11, x11, #(TW_WIDE_PASS * 4)
    add w12, w12, #4
    cmp x12, count, lsl #2
    b.lo \label
.endm

    .text
    .p2align 2
    .global tw_nibble_products
    .type tw_nibble_products, %function
tw_nibble_products:
    ldp band, band_end, [x0]
    ldp count, panels, [x0, #16]
    ldp panel_bytes, channels, [x0, #32]
    ldp sums, table, [x0, #48]
    enter_streaming_mode
    load_table 8
    lsl x10, count, #2
    whilelo p1.b, xzr, x10

1:  mask_four_panels channels
    start_panel z0, p2, 13
    start_panel z1, p3, 14
    start_panel z2, p4, 15
    start_panel z3, p5, 16
    mov x11, sums
    mov w12, #0
2:  store_four 0, 11
    next_row 2b
    mov x10, band

3:  cmp x10, band_end // each segment
    b.hs 7f
    zero {za}
    load_factors z24, z28, p2, 13
    load_factors z25, z29, p3, 14
    load_factors z26, z30, p4, 15
    load_factors z27, z31, p5, 16
    ldr w11, [x10], #16 // its granules
    mov x9, x10         // its rows' scales
    addvl x17, x10, #1  // and their zero points
    addvl x10, x10, #2
4:  load_four 0, 10
    addvl x10, x10, #4
    add_panel 0, p2, 13
    if_empty p3, 5f
    add_panel 1, p3, 14
    if_empty p4, 5f
    add_panel 2, p4, 15
    if_empty p5, 5f
    add_panel 3, p5, 16
5:  subs w11, w11, #1
    b.ne 4b

    mov x11, sums
    mov w12, #0
6:  read_row_of_tiles 0
    load_four 4, 11
    ld1rw z8.s, p0/z, [x9]
    ld1rw z9.s, p0/z, [x17]
    add x9, x9, #4
    add x17, x17, #4
    add_scaled z4, z0, z24, z28, p2
    add_scaled z5, z1, z25, z29, p3
    add_scaled z6, z2, z26, z30, p4
    add_scaled z7, z3, z27, z31, p5
    store_four 4, 11
    next_row 6b
    b 3b

7:  addvl sums, sums, #4
    cntb x10
    subs channels, channels, x10
    b.hi 1b
    leave_streaming_mode
    ret
    .size tw_nibble_products, . - tw_nibble_products

    .section .note.GNU-stack, "", %progbits
