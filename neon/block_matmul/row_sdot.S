// One row by SDOT, for a run of 4: a register holds four terms of each of four channels.
#include "row.inc"

.macro add_quads x, a, b, c, d
    sdot v24.4s, v\a\().16b, v\x\().4b[0]
    sdot v26.4s, v\b\().16b, v\x\().4b[0]
    sdot v25.4s, v20.16b, v\x\().4b[0]
    sdot v27.4s, v21.16b, v\x\().4b[0]
    sdot v24.4s, v\c\().16b, v\x\().4b[1]
    sdot v26.4s, v\d\().16b, v\x\().4b[1]
    sdot v25.4s, v22.16b, v\x\().4b[1]
    sdot v27.4s, v23.16b, v\x\().4b[1]
.endm

row_routine tw_row_sdot_bytes, 0
row_routine tw_row_sdot_nibbles, 1
