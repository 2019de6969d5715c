// tw_status tw_marked_call(a, b, c, function), and tw_marked_run, which is the same here
//
// Calls function(a, b, c). In an emulator's trace the call is a block of its own at tw_marker, and
// the return starts one at tw_marker + 4: all that lies between belongs to the function.

    .text
    .p2align 2
    .global tw_marked_call, tw_marked_run, tw_marker
    .type tw_marked_run, %function
    .type tw_marked_call, %function
tw_marked_run:
tw_marked_call:
    .cfi_startproc
    stp x29, x30, [sp, #-16]!
    .cfi_def_cfa_offset 16
    .cfi_offset x29, -16
    .cfi_offset x30, -8
    b 1f
1:
tw_marker:
    blr x3
    ldp x29, x30, [sp], #16
    ret
    .cfi_endproc
    .size tw_marked_call, . - tw_marked_call

    .section .note.GNU-stack, "", %progbits
