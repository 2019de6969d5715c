// The vector table, and the ways into and out of a handler.
#include "system_control.h"

#define VTOR 0xe000ed08
#define CPACR 0xe000ed88
#define FPCCR 0xe000ef34

.macro function name
    .section .text.\name, "ax", %progbits
    .global \name
    .type \name, %function
\name:
.endm

    .syntax unified
    .thumb

    .section .tw_vectors, "a", %progbits
    .global tw_vectors
tw_vectors:
    .word tw_handler_stack_end
    .word tw_reset
    .rept 14
    .word tw_exception
    .endr

// The program runs on the process stack, so that handlers still work when it has overflowed.
function tw_reset
    ldr r0, =VTOR
    ldr r1, =tw_vectors
    str r1, [r0]
#if TW_HAS_FP_REGISTERS
    ldr r0, =CPACR
    mov r1, #(0xf << 20)
    str r1, [r0]
    // An exception saves these registers at once: lazily, it might be to a stack that is gone.
    ldr r0, =FPCCR
    ldr r1, [r0]
    bic r1, #(1 << 30)
    str r1, [r0]
#endif
#if __ARM_ARCH >= 8
    ldr r0, =tw_stack_start
    msr psplim, r0
#endif
    ldr r0, =tw_stack_end
    msr psp, r0
    movs r0, #2
    msr control, r0
    dsb
    isb
    b tw_start

// If the handler gives a landing, returns into tw_land by way of a new exception frame below it.
function tw_exception
    push {r0, lr}
    mrs r0, ipsr
    mrs r1, psp
    bl tw_handle_exception
    pop {r1, lr}
    cbz r0, 1f
    sub r1, r0, #32
    msr psp, r1
    ldr r2, =tw_land
    bic r2, #1
    mov r3, #(1 << 24) // xPSR: Thumb, and in no IT block or half-done instruction
    str r0, [r1]
    strd r2, r3, [r1, #24]
    orr lr, #(1 << 4) // the frame has no floating-point registers
1:  bx lr

// Unlike newlib's setjmp, it saves d8 to d15.
function tw_call_with_landing
    push {r2, r4-r11, lr}
#if TW_HAS_FP_REGISTERS
    vpush {d8-d15}
#endif
    mov r3, sp
    str r3, [r2]
    mov r3, r0
    mov r0, r1
    blx r3
    mov r0, sp
    b tw_land

function tw_land
    mov sp, r0
#if TW_HAS_FP_REGISTERS
    vldm r0!, {d8-d15}
#endif
    ldm r0!, {r2, r4-r11, lr}
    movs r1, #0
    str r1, [r2]
    mov sp, r0
    bx lr
