// uint32_t tw_call_with_canaries(plan, buffers, window, run, uint64_t poison, uint64_t options)
//
// Calls run(plan, buffers, window) with poison in the vector registers and on the stack below,
// and a canary in each callee-saved register. Returns a bit for each one that changed: 0 to 10
// for x19 to x29, 11 to 18 for d8 to d15, 19 for FPCR; and bit 20 if it had to end streaming mode.

// Bits of `options`.
#define POISONS_SVE 0
#define HAS_SME 1

// The frame: saved x29 and x30, x19 to x28 and d8 to d15, then the poison, FPCR and the options.
#define POISON 160
#define OPTIONS 176
#define FRAME 192
#define POISONED_STACK 1024

// Sets `bit` of w0 unless `value` is the next canary. Canaries count down from the poison in x9.
.macro expect value, bit
    sub x9, x9, #1
    cmp \value, x9
    cset w10, ne
    orr w0, w0, w10, lsl #(\bit)
.endm

// Stores or loads the callee-saved registers.
.macro frame pair
    \pair x19, x20, [sp, #16]
    \pair x21, x22, [sp, #32]
    \pair x23, x24, [sp, #48]
    \pair x25, x26, [sp, #64]
    \pair x27, x28, [sp, #80]
    \pair d8, d9, [sp, #96]
    \pair d10, d11, [sp, #112]
    \pair d12, d13, [sp, #128]
    \pair d14, d15, [sp, #144]
.endm

    .arch armv8-a+sve
    .text
    .p2align 2
    .global tw_call_with_canaries
    .type tw_call_with_canaries, %function
tw_call_with_canaries:
    .cfi_startproc
    stp x29, x30, [sp, #-FRAME]!
    .cfi_def_cfa_offset FRAME
    .cfi_offset x29, -FRAME
    .cfi_offset x30, -FRAME + 8
    frame stp
    mrs x9, fpcr
    stp x4, x9, [sp, #POISON]
    str x5, [sp, #OPTIONS]

    .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    dup v\n\().2d, x4
    .endr
    .rept POISONED_STACK / 16
    stp x4, x4, [sp, #-16]!
    .endr
    add sp, sp, #POISONED_STACK

    .irp n, 19,20,21,22,23,24,25,26,27,28,29
    sub x4, x4, #1
    mov x\n, x4
    .endr
    .irp n, 8,9,10,11,12,13,14,15
    sub x4, x4, #1
    mov v\n\().d[0], x4
    .endr
    tbz x5, #POISONS_SVE, 3f

    // Writing a NEON register has cleared the rest of its Z register. Fill all but the low half.
    ldr x4, [sp, #POISON]
    ptrue p0.d
    ptrue p1.d, vl1
    not p1.b, p0/z, p1.b
    .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    mov z\n\().d, p1/m, x4
    .endr
    // A predicate is all true under the one poison, and all false under the other.
    ptrue p0.b
    tbnz x4, #7, 2f
    pfalse p0.b
2:  .irp n, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
    mov p\n\().b, p0.b
    .endr
    wrffr p0.b

3:  blr x3

    mov w0, #0
    ldp x9, x12, [sp, #POISON]
    .irp n, 19,20,21,22,23,24,25,26,27,28,29
    expect x\n, \n-19
    .endr
    .irp n, 8,9,10,11,12,13,14,15
    fmov x11, d\n
    expect x11, \n+3
    .endr
    mrs x11, fpcr
    cmp x11, x12
    b.eq 1f
    orr w0, w0, #(1 << 19)
    msr fpcr, x12
1:  ldr x9, [sp, #OPTIONS]
    tbz x9, #HAS_SME, 4f
    mrs x9, S3_3_C4_C2_2 // SVCR
    tbz x9, #0, 4f
    orr w0, w0, #(1 << 20)
    .inst 0xd503427f // smstop sm
4:  frame ldp
    ldp x29, x30, [sp], #FRAME
    ret
    .cfi_endproc
    .size tw_call_with_canaries, . - tw_call_with_canaries

    .section .note.GNU-stack, "", %progbits
