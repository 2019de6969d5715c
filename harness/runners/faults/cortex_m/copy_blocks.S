// void NAME(void *out, const void *in, size_t blocks): copies one or more blocks of 16 bytes, from
// and to multiples of 4.

.macro copy_blocks name, saves_r8=1, saves_s16=1, saves_fpscr=1
    .global \name
    .type \name, %function
\name:
    push {r7, r8}
    vpush {s16, s17}
    vmrs r12, fpscr
    orr r3, r12, #(2 << 22) // round down
    vmsr fpscr, r3
1:  ldm r1!, {r7, r8}
    vldm r1!, {s16, s17}
    stm r0!, {r7, r8}
    vstm r0!, {s16, s17}
    subs r2, #1
    bne 1b
    .if \saves_fpscr
    vmsr fpscr, r12
    .endif
    .if \saves_s16
    vldr s16, [sp]
    .endif
    .if \saves_r8
    ldr r8, [sp, #12]
    .endif
    vldr s17, [sp, #4]
    ldr r7, [sp, #8]
    add sp, #16
    bx lr
    .size \name, . - \name
.endm

    .syntax unified
    .thumb
    .text
    copy_blocks tw_copy_blocks
    copy_blocks tw_copy_blocks_losing_r8, saves_r8=0
    copy_blocks tw_copy_blocks_losing_s16, saves_s16=0
    copy_blocks tw_copy_blocks_rounding_down, saves_fpscr=0
