// Four rows by SDOT: four terms of each of four channels in one instruction.
#include "tile.inc"

// Adds the weights in register W, times a run of the pairs of rows in X and Y, to A to D.
.macro add_channels w, run, x, y, a, b, c, d
    sdot v\a\().4s, v\w\().16b, v\x\().4b[\run]
    sdot v\b\().4s, v\w\().16b, v\x\().4b[\run + 2]
    sdot v\c\().4s, v\w\().16b, v\y\().4b[\run]
    sdot v\d\().4s, v\w\().16b, v\y\().4b[\run + 2]
.endm

.macro add_low_quad x, y
    add_channels 4, 0, \x, \y, 16, 17, 18, 19
    add_channels 5, 0, \x, \y, 20, 21, 22, 23
    add_channels 6, 1, \x, \y, 16, 17, 18, 19
    add_channels 7, 1, \x, \y, 20, 21, 22, 23
.endm

.macro add_high_quad x, y
    add_channels 8, 0, \x, \y, 24, 25, 26, 27
    add_channels 9, 0, \x, \y, 28, 29, 30, 31
    add_channels 10, 1, \x, \y, 24, 25, 26, 27
    add_channels 11, 1, \x, \y, 28, 29, 30, 31
.endm

tile_routine tw_tile_sdot, add_quads
