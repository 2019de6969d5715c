// The registers of a tw_multiply. v0 to v7 hold input, and v8 to v15 two quads of weights in turn.
#include "routine.inc"

// The members of tw_product.
rows .req x1
step .req x2
count .req x3
bytes .req x4
first_weights .req x5
channels .req x6
start .req x7
start_step .req x8
sums .req x9
sums_step .req x10

weights .req x11
left .req x12 // turns of the loop

#define EVEN_QUAD 8, 9, 10, 11
#define ODD_QUAD 12, 13, 14, 15

.macro load_quad p, q, r, s
    ld1 {v\p\().16b - v\s\().16b}, [weights], #64
.endm

.macro begin_multiply name
    begin_routine \name
    ldp rows, step, [x0]
    ldp count, bytes, [x0, #16]
    ldp first_weights, channels, [x0, #32]
    ldp start, start_step, [x0, #48]
    ldp sums, sums_step, [x0, #64]
.endm
