// SMMLA: eight terms of two rows and two channels in one instruction.
#include "by_blocks.inc"

.macro add_block sum, x, w
    smmla v\sum\().4s, v\x\().16b, v\w\().16b
.endm

multiply_by_blocks tw_multiply_smmla
