// BFDOT: two terms of four channels in one instruction. Each step rounds to odd and flushes.
#include "by_words.inc"

.macro add_word width, a, b, c, d, p, q, r, s, x, lane
    bfdot v\a\().4s, v\p\().8h, v\x\().2h[\lane]
    bfdot v\b\().4s, v\q\().8h, v\x\().2h[\lane]
    .if \width > 8
    bfdot v\c\().4s, v\r\().8h, v\x\().2h[\lane]
    bfdot v\d\().4s, v\s\().8h, v\x\().2h[\lane]
    .endif
.endm

multiply_by_words tw_multiply_bfdot, fadd, 4s
