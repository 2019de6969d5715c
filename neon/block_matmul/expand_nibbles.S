// void tw_expand_nibbles(const int8_t *from, size_t granules, int8_t *to): see tiles.h. Compilers
// copy registers round the four-register stores, which doubles the work.

// Splits the quad in A to D into one of low channels and one of high channels.
.macro expand_quad a, b, c, d
    and v16.16b, v\a\().16b, v31.16b
    and v17.16b, v\b\().16b, v31.16b
    and v18.16b, v\c\().16b, v31.16b
    and v19.16b, v\d\().16b, v31.16b
    sshr v20.16b, v\a\().16b, #4
    sshr v21.16b, v\b\().16b, #4
    sshr v22.16b, v\c\().16b, #4
    sshr v23.16b, v\d\().16b, #4
    st1 {v16.16b - v19.16b}, [x2], #64
    st1 {v20.16b - v23.16b}, [x2], #64
.endm

    .text
    .p2align 4
    .global tw_expand_nibbles
    .type tw_expand_nibbles, %function
tw_expand_nibbles:
    movi v31.16b, #0x0f
1:  ld1 {v0.16b - v3.16b}, [x0], #64
    ld1 {v4.16b - v7.16b}, [x0], #64
    expand_quad 0, 1, 2, 3
    expand_quad 4, 5, 6, 7
    subs x1, x1, #1
    b.ne 1b
    ret
    .size tw_expand_nibbles, . - tw_expand_nibbles

    .section .note.GNU-stack, "", %progbits
