// uint32_t tw_call_with_canaries(plan, buffers, window, run, uint32_t poison, bool has_neon)
//
// Calls run(plan, buffers, window) with poison in the vector registers and on the stack below,
// and a canary in each callee-saved register. Returns a bit for each one that changed: 0 to 7
// for r4 to r11, 8 to 15 for d8 to d15, 16 for FPSCR.

// The frame: the poison and FPSCR, then saved d8 to d15, r3 to r11 and lr.
#define FRAME (8 + 64 + 40)
#define POISONED_STACK 1024

// The flags in FPSCR, which a function may change: N, Z, C, V and QC, and those of exceptions.
#define CONDITION_FLAGS 0xf8000000
#define EXCEPTION_FLAGS 0x9f

// Sets `bit` of r0 unless `value` is the next canary. Canaries count down from the poison in r1.
.macro expect value, bit
    sub r1, #1
    cmp \value, r1
    orrne r0, #(1 << (\bit))
.endm

    .syntax unified
    .arm
    .fpu neon
    .text
    .p2align 2
    .global tw_call_with_canaries
    .type tw_call_with_canaries, %function
tw_call_with_canaries:
    push {r3-r11, lr}
    vpush {d8-d15}
    ldrd r4, r5, [sp, #(FRAME - 8)]
    vmrs r6, fpscr
    push {r4, r6}

    .irp n, 0,1,2,3,4,5,6,7
    vmov d\n, r4, r4
    .endr
    cmp r5, #0
    beq 1f
    .irp n, 8,9,10,11,12,13,14,15
    vmov q\n, q0
    .endr
1:  .rept POISONED_STACK / 64
    vpush {d0-d7}
    .endr
    add sp, #POISONED_STACK

    mov r12, r4
    .irp n, 4,5,6,7,8,9,10,11
    sub r12, #1
    mov r\n, r12
    .endr
    .irp n, 16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    sub r12, #1
    vmov s\n, r12
    .endr

    blx r3

    mov r0, #0
    pop {r1, r3}
    .irp n, 4,5,6,7,8,9,10,11
    expect r\n, \n-4
    .endr
    .irp n, 16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    vmov r2, s\n
    expect r2, \n/2
    .endr
    vmrs r2, fpscr
    eor r2, r3
    bic r2, #CONDITION_FLAGS
    bics r2, #EXCEPTION_FLAGS
    orrne r0, #(1 << 16)
    vmsrne fpscr, r3
    vpop {d8-d15}
    pop {r3-r11, pc}
    .size tw_call_with_canaries, . - tw_call_with_canaries

    .section .note.GNU-stack, "", %progbits
