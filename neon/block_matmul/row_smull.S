// One row by SMULL and SADALP, for a run of 4: four terms of two channels in two instructions.
#include "row.inc"

// Adds the weights in register W, times the run in v10, to dot products A and B.
.macro add_channels w, a, b
    smull v11.8h, v\w\().8b, v10.8b
    smull2 v\w\().8h, v\w\().16b, v10.16b
    sadalp v\a\().4s, v11.8h
    sadalp v\b\().4s, v\w\().8h
.endm

.macro add_quads x, a, b, c, d
    dup v10.4s, v\x\().s[0]
    add_channels \a, 24, 26
    add_channels \b, 28, 30
    add_channels 20, 25, 27
    add_channels 21, 29, 31
    dup v10.4s, v\x\().s[1]
    add_channels \c, 24, 26
    add_channels \d, 28, 30
    add_channels 22, 25, 27
    add_channels 23, 29, 31
.endm

row_routine tw_row_smull_bytes, 0, parts=2
row_routine tw_row_smull_nibbles, 1, parts=2
