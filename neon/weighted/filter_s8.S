// Depthwise windows by SDOT: a lane holds four neighbouring pixels.
#define RUN 4
#define PIXEL_BYTES 64
#include "filter.inc"

.macro multiply_add sum, values, weights
    sdot v\sum\().4s, v\values\().16b, v\weights\().16b
.endm

filter tw_filter_s8

// A row of a 3x3 window is one run, so all the weights stay in registers.
.macro add_row p, q, r, s
    move ld1, QUAD0, [pixel], pixel_step
    add_tap SUMS0, QUAD0, \p, \q, \r, \s
    move ld1, QUAD0, [pixel], pixel_step
    add_tap SUMS1, QUAD0, \p, \q, \r, \s
    move ld1, QUAD0, [pixel], pixel_step
    add_tap SUMS2, QUAD0, \p, \q, \r, \s
    move ld1, QUAD0, [pixel], row_rest
    add_tap SUMS3, QUAD0, \p, \q, \r, \s
.endm

.macro add_three_rows unused
    add_row QUAD1
    add_row QUAD2
    add_row QUAD3
.endm

begin_filter tw_filter_3x3_s8
    add weights, panel, #64
    move ld1, QUAD1, [weights], #64
    move ld1, QUAD2, [weights], #64
    move ld1, QUAD3, [weights]
    sub row_rest, pixel_step, pixel_step, lsl #2
    add row_rest, row_rest, row_step
    each_tile add_three_rows
end_routine tw_filter_3x3_s8
