// Fused multiply-adds in f16, for math=f16. A word holds two terms, which are summed apart: a row's
// sums are 16 halves for the even terms, then 16 for the odd ones.
#include "by_words.inc"

.macro add_word width, a, b, c, d, p, q, r, s, x, lane
    fmla v\a\().8h, v\p\().8h, v\x\().h[2 * \lane]
    fmla v\c\().8h, v\r\().8h, v\x\().h[2 * \lane + 1]
    .if \width > 8
    fmla v\b\().8h, v\q\().8h, v\x\().h[2 * \lane]
    fmla v\d\().8h, v\s\().8h, v\x\().h[2 * \lane + 1]
    .endif
.endm

multiply_by_words tw_multiply_fmla_f16, fadd, 8h
