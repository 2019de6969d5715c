// Four rows by SMMLA: eight terms of two channels and two rows in one instruction.
//
// A register holds two rows of an even channel, then of the next. Groups 0 and 1 are the low
// channels, and 2 and 3 the high ones; the even groups are rows 0 and 1.
#include "tile.inc"

.macro start_pairs
    ld4r {v16.2d - v19.2d}, [tile]
    ld4r {v20.2d - v23.2d}, [tile]
    ld4r {v24.2d - v27.2d}, [tile]
    ld4r {v28.2d - v31.2d}, [tile], #32
.endm

// Adds the weights in register W, times the pairs of rows in X and Y, to dot products A and B.
.macro add_channels w, x, y, a, b
    smmla v\a\().4s, v\w\().16b, v\x\().16b
    smmla v\b\().4s, v\w\().16b, v\y\().16b
.endm

.macro add_low_quad x, y
    add_channels 4, \x, \y, 16, 17
    add_channels 5, \x, \y, 20, 21
    add_channels 6, \x, \y, 24, 25
    add_channels 7, \x, \y, 28, 29
.endm

.macro add_high_quad x, y
    add_channels 8, \x, \y, 18, 19
    add_channels 9, \x, \y, 22, 23
    add_channels 10, \x, \y, 26, 27
    add_channels 11, \x, \y, 30, 31
.endm

.macro scale_pairs
    dup v0.2d, v12.d[0]
    dup v1.2d, v12.d[1]
    scale_group v0.4s, 16, 20, 24, 28
    scale_group v1.4s, 17, 21, 25, 29
    scale_group v0.4s, 18, 22, 26, 30
    scale_group v1.4s, 19, 23, 27, 31
.endm

// Leaves each of the eight scales in A and B twice in v0 to v3.
.macro double_scales a, b
    zip1 v0.4s, v\a\().4s, v\a\().4s
    zip2 v1.4s, v\a\().4s, v\a\().4s
    zip1 v2.4s, v\b\().4s, v\b\().4s
    zip2 v3.4s, v\b\().4s, v\b\().4s
.endm

.macro add_pairs
    ld1 {v8.4s - v11.4s}, [scales], #64
    double_scales 8, 9
    add_group sums0, 16, 20, 24, 28, 4, 5, 6, 7
    add_group sums1, 17, 21, 25, 29, 4, 5, 6, 7
    double_scales 10, 11
    add_group sums2, 18, 22, 26, 30, 4, 5, 6, 7
    add_group sums3, 19, 23, 27, 31, 8, 9, 10, 11
.endm

// Stores the two rows whose low channels are in A to D, and whose high ones are in E to H.
.macro store_rows first, second, a, b, c, d, e, f, g, h
    uzp1 v16.4s, v\a\().4s, v\b\().4s
    uzp1 v17.4s, v\c\().4s, v\d\().4s
    uzp1 v18.4s, v\e\().4s, v\f\().4s
    uzp1 v19.4s, v\g\().4s, v\h\().4s
    uzp2 v20.4s, v\a\().4s, v\b\().4s
    uzp2 v21.4s, v\c\().4s, v\d\().4s
    uzp2 v22.4s, v\e\().4s, v\f\().4s
    uzp2 v23.4s, v\g\().4s, v\h\().4s
    st1 {v16.4s - v19.4s}, [\first]
    st1 {v20.4s - v23.4s}, [\second]
.endm

// Groups 2 and 3 are still in v4 to v11.
.macro sort_pairs
    ld1 {v24.4s - v27.4s}, [sums0]
    ld1 {v28.4s - v31.4s}, [sums1]
    store_rows sums0, sums1, 24, 25, 26, 27, 4, 5, 6, 7
    store_rows sums2, sums3, 28, 29, 30, 31, 8, 9, 10, 11
.endm

tile_routine tw_tile_smmla, add_quads, start_pairs, scale_pairs, add_pairs, sort_pairs
