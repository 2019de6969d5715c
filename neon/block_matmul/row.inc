// Template of a tw_row_routine. See layout.h.
//
// Nibbles need no shift, and only one mask for two dot products: a packed byte is 16 * high + low,
// so its dot product, less that of its high nibble alone, is that of the low nibble.
//
// The including file defines the macro add_quads X, A, B, C, D, which multiplies the 8 terms in
// register X by the low channels in A to D and the high ones in v20 to v23. It adds them to the even
// and the odd registers from v24 on, and may overwrite the weights, v10 and v11. A channel's dot
// product grows in `parts` lanes: 1, or 2, and then X has its terms twice.
#include "weighted/routine.inc"

tile .req x0
segment .req x1
end .req x2
weights .req x3
scales .req x4
scales_segments .req w5
sums .req x6
scale_type .req w7
granules .req w8

.macro add_nibbles x, a, b, c, d
    and v20.16b, v\a\().16b, v8.16b
    and v21.16b, v\b\().16b, v8.16b
    and v22.16b, v\c\().16b, v8.16b
    and v23.16b, v\d\().16b, v8.16b
    add_quads \x, \a, \b, \c, \d
.endm

// Its terms are in X and Y. A quad is loaded a step before its use, for cores that run in order.
.macro add_granule x, y, in_nibbles
    ld1 {v16.16b - v19.16b}, [weights], #64
    .if \in_nibbles
    ld1 {v12.16b - v15.16b}, [weights], #64
    add_nibbles \x, 16, 17, 18, 19
    add_nibbles \y, 12, 13, 14, 15
    .else
    ld1 {v20.16b - v23.16b}, [weights], #64
    ld1 {v12.16b - v15.16b}, [weights], #64
    add_quads \x, 16, 17, 18, 19
    ld1 {v20.16b - v23.16b}, [weights], #64
    add_quads \y, 12, 13, 14, 15
    .endif
.endm

// Leaves the segment's scale in s9.
.macro start_dots parts
    .if \parts == 2
    ld2r {v30.4s, v31.4s}, [tile]
    ld2r {v28.4s, v29.4s}, [tile]
    .endif
    ld2r {v26.4s, v27.4s}, [tile]
    ld2r {v24.4s, v25.4s}, [tile], #8
    ldr s9, [tile], #8
.endm

// Leaves channels 0 to 15 as floats in v24, v26, v25 and v27.
.macro convert_dots in_nibbles, parts
    .if \parts == 2
    addp v24.4s, v24.4s, v26.4s
    addp v25.4s, v25.4s, v27.4s
    addp v26.4s, v28.4s, v30.4s
    addp v27.4s, v29.4s, v31.4s
    .endif
    .if \in_nibbles
    sub v24.4s, v24.4s, v25.4s
    sub v26.4s, v26.4s, v27.4s
    scvtf v25.4s, v25.4s, #4
    scvtf v27.4s, v27.4s, #4
    .else
    scvtf v25.4s, v25.4s
    scvtf v27.4s, v27.4s
    .endif
    scvtf v24.4s, v24.4s
    scvtf v26.4s, v26.4s
.endm

// Leaves a segment's scales in v16 to v19.
.macro load_f32
    ld1 {v16.4s - v19.4s}, [scales], #64
.endm

.macro load_f16
    ld1 {v20.8h, v21.8h}, [scales], #32
    fcvtl v16.4s, v20.4h
    fcvtl2 v17.4s, v20.8h
    fcvtl v18.4s, v21.4h
    fcvtl2 v19.4s, v21.8h
.endm

.macro load_bf16
    ld1 {v20.8h, v21.8h}, [scales], #32
    shll v16.4s, v20.4h, #16
    shll2 v17.4s, v20.8h, #16
    shll v18.4s, v21.4h, #16
    shll2 v19.4s, v21.8h, #16
.endm

// Adds each segment's products to v4 to v7, then goes on to label 8.
.macro add_segments load_scales, in_nibbles, parts
1:  ldrh granules, [segment], #4
    start_dots \parts
    tbnz granules, #0, 5f
2:  .if \parts == 2
    ld4r {v0.2d - v3.2d}, [tile], #32
    .else
    ld1 {v0.8b - v3.8b}, [tile], #32
    .endif
    add_granule 0, 1, \in_nibbles
    add_granule 2, 3, \in_nibbles
    subs granules, granules, #2
    b.ne 2b

3:  \load_scales
    convert_dots \in_nibbles, \parts
    tbz scales_segments, #0, 4f
    .irp dot, v25.4s, v27.4s, v24.4s, v26.4s
    fmul \dot, \dot, v9.s[0]
    .endr
4:  fmla v6.4s, v25.4s, v18.4s
    fmla v7.4s, v27.4s, v19.4s
    fmla v4.4s, v24.4s, v16.4s
    fmla v5.4s, v26.4s, v17.4s
    cmp segment, end
    b.lo 1b
    b 8f

5:  ld2r {v0.2d, v1.2d}, [tile], #16 // the first of an odd number of granules
    add_granule 0, 1, \in_nibbles
    subs granules, granules, #1
    b.ne 2b
    b 3b
.endm

.macro row_routine name, in_nibbles, parts=1
    begin_routine \name
    .irp total, v4.2d, v5.2d, v6.2d, v7.2d
    movi \total, #0
    .endr
    movi v8.16b, #0xf0
    cmp scale_type, #1 // TW_F16, which follows TW_F32
    b.eq 6f
    b.hi 7f
    add_segments load_f32, \in_nibbles, \parts
6:  add_segments load_f16, \in_nibbles, \parts
7:  add_segments load_bf16, \in_nibbles, \parts
8:  st1 {v4.4s - v7.4s}, [sums]
    end_routine \name
.endm
