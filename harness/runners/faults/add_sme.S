// void tw_add_through_za(float *out, const float *a, const float *b, size_t count, uint64_t faults)
//
// Adds a vector at a time, as two outer products with 1 in the first row of a tile.
#include "add_sme.h"
#include "common/sme2.inc"

// Assembles the instruction so that it runs only with the fault, or only without it.
.macro with fault, instruction:vararg
    tbz x4, #\fault, .Lpast\@
    \instruction
.Lpast\@:
.endm

.macro without fault, instruction:vararg
    tbnz x4, #\fault, .Lpast\@
    \instruction
.Lpast\@:
.endm

    .text
    .p2align 2
    .global tw_add_through_za
    .type tw_add_through_za, %function
tw_add_through_za:
    push_vectors
    save_dormant_za
    rdsvl x5, #1
    with TW_COUNTS_SVE_LANES, cntb x5
    with TW_USES_SVE, ptrue p0.b
    smstart
    without TW_SKIPS_ZERO, zero {za}
    ptrue p0.s, vl1
    fmov z0.s, #1.0
    with TW_USES_NEON, fmov v0.4s, #1.0
    mov x6, #0
    mov w12, #0

1:  whilelo p1.s, x6, x3
    b.eq 2f
    mov p2.b, p1.b
    with TW_LOADS_ALL_LANES, ptrue p2.s
    ld1w z1.s, p2/z, [x1, x6, lsl #2]
    ld1w z2.s, p2/z, [x2, x6, lsl #2]
    fmopa za0.s, p0/m, p1/m, z0.s, z1.s
    fmopa za0.s, p0/m, p1/m, z0.s, z2.s
    mova z1.s, p1/m, za0h.s[w12, 0]
    st1w z1.s, p1, [x0, x6, lsl #2]
    zero {za0.s}
    add x6, x6, x5, lsr #2
    b 1b

2:  without TW_KEEPS_STREAMING, smstop sm
    without TW_KEEPS_ZA, smstop za
    tbnz x4, #TW_LOSES_VECTORS, 3f
    pop_vectors
    ret
3:  add sp, sp, #64
    ret
    .size tw_add_through_za, . - tw_add_through_za

    .section .note.GNU-stack, "", %progbits
