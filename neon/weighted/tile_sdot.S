// SDOT: four terms of each of four channels in one instruction.
#include "by_words.inc"

.macro add_word width, a, b, c, d, p, q, r, s, x, lane
    sdot v\a\().4s, v\p\().16b, v\x\().4b[\lane]
    sdot v\b\().4s, v\q\().16b, v\x\().4b[\lane]
    .if \width > 8
    sdot v\c\().4s, v\r\().16b, v\x\().4b[\lane]
    sdot v\d\().4s, v\s\().16b, v\x\().4b[\lane]
    .endif
.endm

multiply_by_words tw_multiply_sdot, add, 4s
