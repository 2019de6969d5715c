// Four rows by SMLAL, on values widened to 16 bits: one term of four channels in one instruction.
#include "tile.inc"

// Adds term K of the rows in v0 to v3, times the eight weights in register W, to A to H.
.macro add_term w, k, a, b, c, d, e, f, g, h
    smlal v\a\().4s, v\w\().4h, v0.h[\k]
    smlal v\b\().4s, v\w\().4h, v1.h[\k]
    smlal v\c\().4s, v\w\().4h, v2.h[\k]
    smlal v\d\().4s, v\w\().4h, v3.h[\k]
    smlal2 v\e\().4s, v\w\().8h, v0.h[\k]
    smlal2 v\f\().4s, v\w\().8h, v1.h[\k]
    smlal2 v\g\().4s, v\w\().8h, v2.h[\k]
    smlal2 v\h\().4s, v\w\().8h, v3.h[\k]
.endm

.macro add_two_terms w, first, second, dots:vararg
    sxtl v8.8h, v\w\().8b
    sxtl2 v9.8h, v\w\().16b
    add_term 8, \first, \dots
    add_term 9, \second, \dots
.endm

// With a run of 4, LD4 leaves terms i and i + 4 of eight channels in register i.
.macro add_quad dots:vararg
    ld4 {v4.16b - v7.16b}, [weights], #64
    add_two_terms 4, 0, 4, \dots
    add_two_terms 5, 1, 5, \dots
    add_two_terms 6, 2, 6, \dots
    add_two_terms 7, 3, 7, \dots
.endm

.macro add_halves
    mov w11, #2
9:  ld1 {v0.8b - v3.8b}, [tile], #32
    sxtl v0.8h, v0.8b
    sxtl v1.8h, v1.8b
    sxtl v2.8h, v2.8b
    sxtl v3.8h, v3.8b
    add_quad 16, 17, 18, 19, 20, 21, 22, 23
    add_quad 24, 25, 26, 27, 28, 29, 30, 31
    subs w11, w11, #1
    b.ne 9b
.endm

tile_routine tw_tile_smlal, add_halves
