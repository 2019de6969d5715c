// What the routines in assembly share. They are assembly because a tile takes all 32 registers, and
// because loads must come a step before their use, for cores that run in order.
//
// Macros take vector registers by number. Four that hold 64 bytes in a row are a *quad*.

// The sums of a tile's four rows or windows.
#define SUMS0 16, 17, 18, 19
#define SUMS1 20, 21, 22, 23
#define SUMS2 24, 25, 26, 27
#define SUMS3 28, 29, 30, 31

.macro begin_routine name
    .text
    .p2align 4
    .global \name
    .type \name, %function
\name:
    stp d8, d9, [sp, #-64]!
    stp d10, d11, [sp, #16]
    stp d12, d13, [sp, #32]
    stp d14, d15, [sp, #48]
.endm

.macro end_routine name
    ldp d10, d11, [sp, #16]
    ldp d12, d13, [sp, #32]
    ldp d14, d15, [sp, #48]
    ldp d8, d9, [sp], #64
    ret
    .size \name, . - \name
    .section .note.GNU-stack, "", %progbits
.endm
