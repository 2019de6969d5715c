// Kernels for 32-bit Arm whose instructions can be counted by hand. All copy N elements of s32.
    .syntax unified
    .text

.macro kernel name
    .p2align 2
    .global \name
    .type \name, %function
\name:
    ldr r3, [r1, #12] // buffers->outputs[0]
    ldr r1, [r1]      // buffers->inputs[0]
    ldr r2, [r2, #28] // window->end[0]
.endm

.macro copy_words
1:  ldr r0, [r1], #4
    str r0, [r3], #4
    subs r2, #1
    bne 1b
    bx lr
.endm

// 4 * N + 4 instructions, of both lengths.
    .thumb
kernel tw_thumb_loop
    copy_words

#ifdef __ARM_FEATURE_MVE
// 3 * ceil(N / 4) + 6. QEMU 7.2 lists the first and the last of the loop as two lines each.
kernel tw_helium_loop
    push {lr}
    dlstp.32 lr, r2
1:  vldrw.32 q0, [r1], #16
    vstrw.32 q0, [r3], #16
    letp lr, 1b
    pop {pc}
#endif

#ifdef __linux__
// 4 * N + 4 again.
    .arm
kernel tw_arm_loop
    copy_words

// Wrong: it takes a register that only NEON has to be zero.
kernel tw_stale_register
1:  ldr r0, [r1], #4
    vmov.32 r12, d31[0]
    eor r0, r12
    str r0, [r3], #4
    subs r2, #1
    bne 1b
    bx lr

    .section .note.GNU-stack, "", %progbits
#endif
