// Template of a tw_tile_routine: the loop over segments, and the scaling of each.
// See layout.h. It is assembly because compilers spill some of the 16 dot products.
//
// Those are in v16 to v31, and v0 to v11 are free. Group G is registers 16 + G, 20 + G, 24 + G and
// 28 + G; its float sums are in memory, at sumsG. The including file calls tile_routine with the
// names of some macros. It needs only the first if group G is row G.
//
//     add_granule   moves `tile` and `weights` past a granule
//     start_dots    loads the header's starts, and moves `tile` past them
//     scale_rows    multiplies the dot products, by then floats, by the rows' scales in v12
//     add_groups    moves `scales` past a segment's, and calls add_group for each group
//     sort_sums     leaves the sums row after row
#include "weighted/routine.inc"

tile .req x0
segment .req x1
end .req x2
weights .req x3
scales .req x4
scales_segments .req w5
sums0 .req x6
sums1 .req x7
sums2 .req x8
sums3 .req x9
granules .req w10

// For instructions that take bytes. The including file defines add_low_quad and add_high_quad, for
// the quads in v4 to v7 and in v8 to v11; their arguments are the registers of the rows. A quad is
// loaded a step before its use, for cores that run in order.
.macro add_quads
    ld1 {v0.16b - v3.16b}, [tile], #64
    ld1 {v4.16b - v7.16b}, [weights], #64
    ld1 {v8.16b - v11.16b}, [weights], #64
    add_low_quad 0, 1
    ld1 {v4.16b - v7.16b}, [weights], #64
    add_high_quad 0, 1
    ld1 {v8.16b - v11.16b}, [weights], #64
    add_low_quad 2, 3
    add_high_quad 2, 3
.endm

// Adds dot products A to D, times v0 to v3, to the four sums at an address, by way of S to V.
.macro add_group address, a, b, c, d, s, t, u, v
    ld1 {v\s\().4s - v\v\().4s}, [\address]
    fmla v\s\().4s, v\a\().4s, v0.4s
    fmla v\t\().4s, v\b\().4s, v1.4s
    fmla v\u\().4s, v\c\().4s, v2.4s
    fmla v\v\().4s, v\d\().4s, v3.4s
    st1 {v\s\().4s - v\v\().4s}, [\address]
.endm

.macro convert_group a, b, c, d
    scvtf v\a\().4s, v\a\().4s
    scvtf v\b\().4s, v\b\().4s
    scvtf v\c\().4s, v\c\().4s
    scvtf v\d\().4s, v\d\().4s
.endm

.macro scale_group factor, a, b, c, d
    fmul v\a\().4s, v\a\().4s, \factor
    fmul v\b\().4s, v\b\().4s, \factor
    fmul v\c\().4s, v\c\().4s, \factor
    fmul v\d\().4s, v\d\().4s, \factor
.endm

// The next three are for routines in which group G is row G, and its registers have 4 channels each.
.macro start_rows
    ld4r {v16.4s - v19.4s}, [tile]
    ld4r {v20.4s - v23.4s}, [tile], #16
    ld4r {v24.4s - v27.4s}, [tile]
    ld4r {v28.4s - v31.4s}, [tile], #16
.endm

.macro scale_each
    scale_group v12.s[0], 16, 20, 24, 28
    scale_group v12.s[1], 17, 21, 25, 29
    scale_group v12.s[2], 18, 22, 26, 30
    scale_group v12.s[3], 19, 23, 27, 31
.endm

.macro add_rows
    ld1 {v0.4s - v3.4s}, [scales], #64
    add_group sums0, 16, 20, 24, 28, 4, 5, 6, 7
    add_group sums1, 17, 21, 25, 29, 8, 9, 10, 11
    add_group sums2, 18, 22, 26, 30, 4, 5, 6, 7
    add_group sums3, 19, 23, 27, 31, 8, 9, 10, 11
.endm

.macro tile_routine name, add_granule, start_dots=start_rows, scale_rows=scale_each, \
        add_groups=add_rows, sort_sums
    begin_routine \name
    add sums1, sums0, #64
    add sums2, sums0, #128
    add sums3, sums0, #192
    .irp zero, v0.2d, v1.2d, v2.2d, v3.2d
    movi \zero, #0
    .endr
    .irp address, sums0, sums1, sums2, sums3
    st1 {v0.4s - v3.4s}, [\address]
    .endr

1:  ldrh granules, [segment], #4
    \start_dots
    ldr q12, [tile], #32  // the rows' scales, and past the zero points
    tbnz granules, #0, 3f // an odd number starts halfway
2:  \add_granule
3:  \add_granule
    subs granules, granules, #2
    b.gt 2b

    convert_group 16, 20, 24, 28
    convert_group 17, 21, 25, 29
    convert_group 18, 22, 26, 30
    convert_group 19, 23, 27, 31
    tbz scales_segments, #0, 4f
    \scale_rows
4:  \add_groups
    cmp segment, end
    b.lo 1b

    \sort_sums
    end_routine \name
.endm
