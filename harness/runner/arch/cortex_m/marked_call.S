// tw_status tw_marked_call(a, b, c, function), and tw_marked_run(plan, buffers, window, run)
//
// In an emulator's trace the call is a block of its own at tw_marker, and the return starts one at
// the next instruction: all that lies between belongs to the function.

    .syntax unified
    .thumb
    .text
    .global tw_marked_call, tw_marked_run, tw_marker
    .type tw_marked_call, %function
    .type tw_marked_run, %function
tw_marked_run:
    mov r12, r3
    b 1f
tw_marked_call:
    ldr r12, [sp] // the status's address comes first, in r0
1:  push {r4, lr}
    b 2f
    .p2align 2
2:
tw_marker:
    blx r12
    pop {r4, pc}
