// FMLAL: f16 operands and f32 sums, so nothing is widened first and the weights take half the room.
#include "by_words.inc"

.macro add_term width, a, b, c, d, p, q, x, term
    fmlal v\a\().4s, v\p\().4h, v\x\().h[\term]
    fmlal2 v\b\().4s, v\p\().4h, v\x\().h[\term]
    .if \width > 8
    fmlal v\c\().4s, v\q\().4h, v\x\().h[\term]
    fmlal2 v\d\().4s, v\q\().4h, v\x\().h[\term]
    .endif
.endm

.macro add_word width, a, b, c, d, p, q, r, s, x, lane
    add_term \width, \a, \b, \c, \d, \p, \q, \x, 2*\lane
    add_term \width, \a, \b, \c, \d, \r, \s, \x, 2*\lane+1
.endm

multiply_by_words tw_multiply_fmlal, fadd, 4s
