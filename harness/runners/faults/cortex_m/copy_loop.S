// void NAME(void *out, const void *in, size_t words): copies one or more words in a tail-predicated
// loop.

.macro copy_loop name, vector=q0, leaves_early=0, trusts_p0=0
    .global \name
    .type \name, %function
\name:
    push {lr}
    dlstp.32 lr, r2
1:  vldrw.32 \vector, [r1], #16
    .if \trusts_p0
    vpst
    vstrwt.32 \vector, [r0], #16
    .else
    vstrw.32 \vector, [r0], #16
    .endif
    .if \leaves_early // without LCTP
    cmp lr, #4
    bls 2f
    .endif
    letp lr, 1b
2:  pop {pc}
    .size \name, . - \name
.endm

    .syntax unified
    .thumb
    .text
    copy_loop tw_copy_loop
    copy_loop tw_copy_loop_losing_q4, vector=q4
    copy_loop tw_copy_loop_left_early, leaves_early=1
    copy_loop tw_copy_loop_under_p0, trusts_p0=1
