// Fused multiply-adds in f32. Also serves f16 and bf16, widened.
#include "by_words.inc"

.macro add_word width, a, b, c, d, p, q, r, s, x, lane
    fmla v\a\().4s, v\p\().4s, v\x\().s[\lane]
    fmla v\b\().4s, v\q\().4s, v\x\().s[\lane]
    .if \width > 8
    fmla v\c\().4s, v\r\().4s, v\x\().s[\lane]
    fmla v\d\().4s, v\s\().4s, v\x\().s[\lane]
    .endif
.endm

multiply_by_words tw_multiply_fmla_f32, fadd, 4s
