// BFMMLA: four terms of two rows and two channels in one instruction. It rounds as BFDOT does.
#include "by_blocks.inc"

.macro add_block sum, x, w
    bfmmla v\sum\().4s, v\x\().8h, v\w\().8h
.endm

multiply_by_blocks tw_multiply_bfmmla
