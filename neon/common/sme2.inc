// For kernels in assembly: the way into streaming mode and out, and the instructions of SME2, which
// binutils knows only from 2.41. Those take their registers by number.
    .arch armv9-a+sme

// The caller may have left ZA on, and said in TPIDR2 where it must be saved. Uses x9 to x12.
.macro save_dormant_za
    mrs x9, tpidr2_el0
    cbz x9, .Lza_is_free\@
    ldr x10, [x9]      // where to save it
    ldrh w11, [x9, #8] // how many rows
    mov w12, #0
    cbz x10, .Lsaved\@
.Lsave\@:
    cmp w12, w11
    b.hs .Lsaved\@
    str za[w12, 0], [x10]
    rdsvl x9, #1
    add x10, x10, x9
    add w12, w12, #1
    b .Lsave\@
.Lsaved\@:
    msr tpidr2_el0, xzr
.Lza_is_free\@:
.endm

// A change of mode clears the callee-saved d8 to d15. This takes 64 bytes of stack.
.macro push_vectors
    stp d8, d9, [sp, #-64]!
    stp d10, d11, [sp, #16]
    stp d12, d13, [sp, #32]
    stp d14, d15, [sp, #48]
.endm

.macro pop_vectors
    ldp d10, d11, [sp, #16]
    ldp d12, d13, [sp, #32]
    ldp d14, d15, [sp, #48]
    ldp d8, d9, [sp], #64
.endm

// Sets p0 and pn8 to all true.
.macro enter_streaming_mode
    push_vectors
    save_dormant_za
    smstart
    ptrue p0.b
    .inst 0x25207810 // ptrue pn8.b
.endm

.macro leave_streaming_mode
    smstop
    pop_vectors
.endm

// ld1b {Z.b-Z+1.b}, pn8/z, [X]
.macro load_two z, x
    .inst 0xa0400000 | (\x << 5) | \z
.endm

// ld1b {Z.b-Z+3.b}, pn8/z, [X]
.macro load_four z, x
    .inst 0xa0408000 | (\x << 5) | \z
.endm

// st1b {Z.b-Z+3.b}, pn8, [X]
.macro store_four z, x
    .inst 0xa0608000 | (\x << 5) | \z
.endm

// mova {Z.b-Z+3.b}, za0h.b[w12, 0:3]: row w12 / 4 of each of the four 32-bit tiles.
.macro read_row_of_tiles z
    .inst 0xc0060400 | \z
.endm

// ldr zt0, [X]
.macro load_table x
    .inst 0xe11f8000 | (\x << 5)
.endm

// luti4 {Z.b-Z+1.b}, zt0, NIBBLES[0]
.macro look_up_nibbles z, nibbles
    .inst 0xc08a4000 | (\nibbles << 5) | \z
.endm

// Sets p2 to p5 to the lanes that hold one of `channels` channels, in four vectors. Uses x10, x11.
.macro mask_four_panels channels
    lsl x11, \channels, #2
    whilelo p2.b, xzr, x11
    rdvl x10, #1
    whilelo p3.b, x10, x11
    rdvl x10, #2
    whilelo p4.b, x10, x11
    rdvl x10, #3
    whilelo p5.b, x10, x11
.endm

// Branches if `mask` has no lane.
.macro if_empty mask, label
    ptest p0, \mask\().b
    b.eq \label
.endm
