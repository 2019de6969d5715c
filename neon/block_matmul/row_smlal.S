// One row by SMLAL, on values widened to 16 bits: one term of four channels in one instruction.
#include "row.inc"

// Adds term K in register X, times the low channels in v10 and the high ones in v11.
.macro add_term x, k
    smlal v24.4s, v10.4h, v\x\().h[\k]
    smlal2 v26.4s, v10.8h, v\x\().h[\k]
    smlal v25.4s, v11.4h, v\x\().h[\k]
    smlal2 v27.4s, v11.8h, v\x\().h[\k]
.endm

// With a run of 4, LD4 leaves terms K and K + 4 of eight channels in a register.
.macro add_two_terms x, k, low, high
    sxtl v10.8h, v\low\().8b
    sxtl v11.8h, v\high\().8b
    add_term \x, \k
    sxtl2 v10.8h, v\low\().16b
    sxtl2 v11.8h, v\high\().16b
    add_term \x, (\k + 4)
.endm

.macro add_quads x, a, b, c, d
    sxtl v\x\().8h, v\x\().8b
    add_two_terms \x, 0, \a, 20
    add_two_terms \x, 1, \b, 21
    add_two_terms \x, 2, \c, 22
    add_two_terms \x, 3, \d, 23
.endm

row_routine tw_row_smlal_bytes, 0, load=ld4
row_routine tw_row_smlal_nibbles, 1, load=ld4
