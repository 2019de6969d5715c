// void NAME(void *out, const void *in, size_t blocks): copies one or more blocks of 32 bytes.
// A compiler saves registers for intrinsics, so only assembly can forget to.

.macro copy_blocks name, saves_vectors=1, saves_pointer=1, alignment
    .p2align 2
    .global \name
    .type \name, %function
\name:
    push {r4}
    vpush {d8-d11}
    mov r4, r1
1:  vld1.8 {d8-d11}, [r4 \alignment]!
    vst1.8 {d8-d11}, [r0]!
    subs r2, #1
    bne 1b
    .if \saves_vectors
    vldm sp, {d8-d11}
    .endif
    .if \saves_pointer
    ldr r4, [sp, #32]
    .endif
    add sp, #36
    bx lr
    .size \name, . - \name
.endm

    .syntax unified
    .arm
    .fpu neon
    .text
    copy_blocks tw_copy_blocks
    copy_blocks tw_copy_blocks_losing_vectors, saves_vectors=0
    copy_blocks tw_copy_blocks_losing_pointer, saves_pointer=0
    copy_blocks tw_copy_aligned_blocks, alignment=":128"

    .section .note.GNU-stack, "", %progbits
