// void NAME(void *out, const void *in, size_t blocks): copies one or more blocks of 64 bytes.
// A compiler saves registers for intrinsics, so only assembly can forget to.

.macro copy_blocks name, saves_vectors, saves_pointers
    .p2align 2
    .global \name
    .type \name, %function
\name:
    stp x27, x28, [sp, #-48]!
    stp d8, d9, [sp, #16]
    stp d10, d11, [sp, #32]
    mov x27, x0
    mov x28, x1
1:  ld1 {v8.16b - v11.16b}, [x28], #64
    st1 {v8.16b - v11.16b}, [x27], #64
    subs x2, x2, #1
    b.ne 1b
    .if \saves_vectors
    ldp d8, d9, [sp, #16]
    ldp d10, d11, [sp, #32]
    .endif
    .if \saves_pointers
    ldp x27, x28, [sp]
    .endif
    add sp, sp, #48
    ret
    .size \name, . - \name
.endm

    .text
    copy_blocks tw_copy_blocks, 1, 1
    copy_blocks tw_copy_blocks_losing_vectors, 0, 1
    copy_blocks tw_copy_blocks_losing_pointers, 1, 0

    .section .note.GNU-stack, "", %progbits
