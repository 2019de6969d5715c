// Kernels whose instructions can be counted by hand. Both copy N f32 elements of rank 1.
    .text
    .p2align 2
    .global tw_copy_loop, tw_copy_detour

// 4 * N + 4 instructions.
tw_copy_loop:
    ldr x3, [x1]      // buffers->inputs[0]
    ldr x4, [x1, #24] // buffers->outputs[0]
    ldr x5, [x2, #56] // window->end[0]
1:  ldr w6, [x3], #4
    str w6, [x4], #4
    subs x5, x5, #1
    b.ne 1b
    ret

// 2,004 more. The straight stretch is longer than a page, and than one of QEMU's blocks. Each of
// its additions waits for the one before.
tw_copy_detour:
    mov x7, x30
    .rept 2000
    add x9, x9, #1
    .endr
    bl tw_copy_loop
    mov x30, x7
    ret

    .section .note.GNU-stack, "", %progbits
