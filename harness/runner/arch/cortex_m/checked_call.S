// uint32_t tw_call_with_canaries(plan, buffers, window, run, uint32_t poison)
//
// Calls run(plan, buffers, window) with poison in the scratch registers, the flags and all the
// stack below, and a canary in each callee-saved register. Returns a bit for each one that changed:
// 0 to 7 for r4 to r11, 8 to 15 for d8 to d15, 16 for sp. Leaves the call's sp in tw_call_stack.
#include "system_control.h"

// The frame: the poison, r4 to r11 and lr, above d8 to d15.
#define POISON (64 * TW_HAS_FP_REGISTERS)

// Sets `bit` of r0 unless `value` is the next canary. Canaries count down from the poison in r1.
.macro expect value, bit
    sub r1, #1
    cmp \value, r1
    it ne
    orrne r0, #(1 << (\bit))
.endm

    .syntax unified
    .thumb

    .bss
    .p2align 2
    .global tw_call_stack
tw_call_stack:
    .space 4

    .text
    .global tw_call_with_canaries
    .type tw_call_with_canaries, %function
tw_call_with_canaries:
    mov r12, r3
    ldr r3, [sp]
    push {r3-r11, lr}
#if TW_HAS_FP_REGISTERS
    vpush {d8-d15}
#endif
    mov lr, r12
    mov r8, sp
    ldr r9, =tw_call_stack
    str r8, [r9]

    ldr r9, =tw_stack_start
    mov r4, r3
1:  stm r9!, {r3, r4}
    cmp r9, r8
    blo 1b

    // Flags and the predicate are all set under the one poison, and all clear under the other.
    asr r4, r3, #31
#ifdef __ARM_FEATURE_DSP
    msr APSR_nzcvqg, r4
#else
    msr APSR_nzcvq, r4
#endif
#ifdef __ARM_FEATURE_MVE
    vmsr p0, r4
#endif
    mov r12, r3
    .irp n, 4,5,6,7,8,9,10,11
    sub r12, #1
    mov r\n, r12
    .endr
#if TW_HAS_FP_REGISTERS
    .irp n, 0,1,2,3,4,5,6,7
    vmov d\n, r3, r3
    .endr
    .irp n, 16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    sub r12, #1
    vmov s\n, r12
    .endr
#endif
    // Not the poison itself, or pushing them would leave no trace on the stack.
    sub r12, #1
    mov r3, r12

    blx lr

    ldr r1, =tw_call_stack
    ldr r1, [r1]
    subs r0, sp, r1
    it ne
    movne r0, #(1 << 16)
    mov sp, r1
    ldr r1, [sp, #POISON]
    .irp n, 4,5,6,7,8,9,10,11
    expect r\n, \n-4
    .endr
#if TW_HAS_FP_REGISTERS
    .irp n, 16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    vmov r2, s\n
    expect r2, \n/2
    .endr
    vpop {d8-d15}
#endif
    pop {r3-r11, pc}
    .size tw_call_with_canaries, . - tw_call_with_canaries
