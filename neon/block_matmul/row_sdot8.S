// One row by SDOT, for the run of 8 that SMMLA wants: a register holds eight terms of each of two
// channels. SMMLA itself would leave half its results unused.
#include "row.inc"

.macro add_quads x, a, b, c, d
    sdot v24.4s, v\a\().16b, v\x\().16b
    sdot v26.4s, v\b\().16b, v\x\().16b
    sdot v28.4s, v\c\().16b, v\x\().16b
    sdot v30.4s, v\d\().16b, v\x\().16b
    sdot v25.4s, v20.16b, v\x\().16b
    sdot v27.4s, v21.16b, v\x\().16b
    sdot v29.4s, v22.16b, v\x\().16b
    sdot v31.4s, v23.16b, v\x\().16b
.endm

row_routine tw_row_sdot8_bytes, 0, parts=2
row_routine tw_row_sdot8_nibbles, 1, parts=2
