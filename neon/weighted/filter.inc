// Template of the depthwise loops, each a tw_filter. The including file defines:
//
//     RUN                                the taps along a row that one lane of a pixel holds: 1 or 4
//     PIXEL_BYTES                        32 or 64: a panel's lanes, of the image, weights or sums
//     multiply_add sum, values, weights  a macro for one register of each
#include "routine.inc"

// Members of tw_strips, and where the others lie in it.
first .req x1
row_step .req x2
panel .req x3
strip_sums .req x4
sums_step .req x5
strips_left .req x6
.equ WINDOW, 16
.equ STRIDE_Y, 32
.equ STRIDE_X, 40
.equ COUNT_X, 56
.equ PANEL, 64
.equ SUMS_STEP_Y, 80
.equ SUMS_STEP_X, 88

pixel_step .req x7 // bytes from one window to the next
tile .req x8       // its first pixel
sums .req x9
windows_left .req x10
pixel .req x11
weights .req x12
row_rest .req x13 // bytes from the end of a row of the window to the next row
next_tap .req x14 // likewise, from the last window to the first one's next tap
rows_left .req x15
taps_left .req x16
other .req x17

// Loads or stores a panel's lanes.
.macro move instruction, a, b, c, d, address:vararg
    .if PIXEL_BYTES == 64
    \instruction {v\a\().16b - v\d\().16b}, \address
    .else
    \instruction {v\a\().16b - v\b\().16b}, \address
    .endif
.endm

// Sums A to D, values X to W and weights P to S.
.macro add_tap a, b, c, d, x, y, z, w, p, q, r, s
    multiply_add \a, \x, \p
    multiply_add \b, \y, \q
    .if PIXEL_BYTES == 64
    multiply_add \c, \z, \r
    multiply_add \d, \w, \s
    .endif
.endm

#define QUAD0 0, 1, 2, 3
#define QUAD1 4, 5, 6, 7
#define QUAD2 8, 9, 10, 11
#define QUAD3 12, 13, 14, 15

// Runs a macro for each tile of windows. The last tile of a strip overlaps the one before it.
.macro each_tile add_windows, stride
1:  mov tile, first
    mov sums, strip_sums
    ldr windows_left, [x0, #COUNT_X]
    sub windows_left, windows_left, #4
2:  move ld1, SUMS0, [panel]
    move ld1, SUMS1, [panel]
    mov pixel, tile
    add tile, tile, pixel_step, lsl #2
    move ld1, SUMS2, [panel]
    move ld1, SUMS3, [panel]
    add weights, panel, #64
    \add_windows \stride
    move st1, SUMS0, [sums], sums_step
    move st1, SUMS1, [sums], sums_step
    move st1, SUMS2, [sums], sums_step
    move st1, SUMS3, [sums], sums_step
    subs windows_left, windows_left, #4
    b.hs 2b
    cmn windows_left, #4
    b.eq 3f
    madd tile, windows_left, pixel_step, tile
    madd sums, windows_left, sums_step, sums
    mov windows_left, #0
    b 2b
3:  ldr other, [x0, #STRIDE_Y]
    madd first, other, row_step, first
    ldr other, [x0, #SUMS_STEP_Y]
    add strip_sums, strip_sums, other
    subs strips_left, strips_left, #1
    b.ne 1b
.endm

.macro begin_filter name
    begin_routine \name
    ldp first, row_step, [x0]
    ldp pixel_step, strips_left, [x0, #STRIDE_X]
    ldp panel, strip_sums, [x0, #PANEL]
    ldr sums_step, [x0, #SUMS_STEP_X]
    mov other, #PIXEL_BYTES
    mul pixel_step, pixel_step, other
.endm

.macro add_any_windows unused
    ldr rows_left, [x0, #WINDOW]
4:  ldr taps_left, [x0, #WINDOW + 8]
5:  move ld1, QUAD2, [weights], #PIXEL_BYTES
    move ld1, QUAD0, [pixel], pixel_step
    move ld1, QUAD1, [pixel], pixel_step
    add_tap SUMS0, QUAD0, QUAD2
    move ld1, QUAD0, [pixel], pixel_step
    add_tap SUMS1, QUAD1, QUAD2
    move ld1, QUAD1, [pixel], next_tap
    add_tap SUMS2, QUAD0, QUAD2
    subs taps_left, taps_left, #RUN
    add_tap SUMS3, QUAD1, QUAD2
    b.gt 5b
    add pixel, pixel, row_rest
    subs rows_left, rows_left, #1
    b.ne 4b
.endm

.macro filter name
    begin_filter \name
    ldr taps_left, [x0, #WINDOW + 8]
    add taps_left, taps_left, #RUN - 1
    .if RUN > 1
    and taps_left, taps_left, #-RUN
    .endif
    msub row_rest, taps_left, other, row_step
    sub next_tap, pixel_step, pixel_step, lsl #2
    add next_tap, next_tap, #RUN * PIXEL_BYTES
    each_tile add_any_windows
    end_routine \name
.endm

// Adds the pixel in QUAD0 to a window's sums, if `tap` is one of its three.
.macro add_if_tap tap, a, b, c, d
    .if \tap == 0
    add_tap \a, \b, \c, \d, QUAD0, QUAD1
    .elseif \tap == 1
    add_tap \a, \b, \c, \d, QUAD0, QUAD2
    .elseif \tap == 2
    add_tap \a, \b, \c, \d, QUAD0, QUAD3
    .endif
.endm

.macro add_pixel x, stride
    .if \x < 3 * \stride + 2
    move ld1, QUAD0, [pixel], #PIXEL_BYTES
    .elseif \x == 3 * \stride + 2
    move ld1, QUAD0, [pixel], row_rest
    .endif
    add_if_tap \x, SUMS0
    add_if_tap \x-\stride, SUMS1
    add_if_tap \x-2*\stride, SUMS2
    add_if_tap \x-3*\stride, SUMS3
.endm

// Neighbouring windows share pixels: each is loaded once for all three taps.
.macro add_3x3_windows stride
    sub row_rest, row_step, #(3 * \stride + 2) * PIXEL_BYTES
    .rept 3
    move ld1, QUAD1, [weights], #PIXEL_BYTES
    move ld1, QUAD2, [weights], #PIXEL_BYTES
    move ld1, QUAD3, [weights], #PIXEL_BYTES
    .irp x, 0, 1, 2, 3, 4, 5, 6, 7, 8
    add_pixel \x, \stride
    .endr
    .endr
.endm

// For a RUN of 1.
.macro filter_3x3 name
    begin_filter \name
    cmp pixel_step, #PIXEL_BYTES
    b.ne 8f
    each_tile add_3x3_windows, 1
    b 9f
8:  each_tile add_3x3_windows, 2
9:  end_routine \name
.endm
