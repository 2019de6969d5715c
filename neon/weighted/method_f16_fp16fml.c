// FMLAL: f16 operands and f32 sums, so nothing is widened first and the weights take half the room.
#include "sums_float.h"

// The lane must come from v0 to v15, which "x" asks for. With the intrinsics, clang 14 picks any
// register and encodes only the low four bits of its number.
#define ADD_TERM(instruction, sum, weights, words, term)                                           \
    __asm__(instruction " %0.4s, %1.4h, %2.h[%c3]"                                                 \
            : "+w"(sum)                                                                            \
            : "w"(weights), "x"(words), "i"(term))

// The weights are two registers for each of a word's two terms.
#define ADD_TERMS(instruction, sum, weights, vector, words, lane)                                  \
    ADD_TERM(instruction, sum, (weights).val[(vector) / 2], words, 2 * (lane));                    \
    ADD_TERM(instruction, sum, (weights).val[2 + (vector) / 2], words, 2 * (lane) + 1)

#define WORD_TIMES(sum, weights, vector, words, lane)                                              \
    __extension__({                                                                                \
        sum_vector total = (sum);                                                                  \
        if ((vector) % 2 == 0) {                                                                   \
            ADD_TERMS("fmlal", total, weights, vector, words, lane);                               \
        } else {                                                                                   \
            ADD_TERMS("fmlal2", total, weights, vector, words, lane);                              \
        }                                                                                          \
        total;                                                                                     \
    })

#include "multiply.h"

const tw_method tw_method_f16_fp16fml = {
    .element_size = 2, .run = 1, .granule = WORD, .multiply = multiply};
