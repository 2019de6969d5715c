// Routines whose instructions the tests can count. All take (in, out, count) and copy floats.

    .text

// 8 instructions, among padding and before a constant. Only 7919 elements reach two of them.
    .global copy_typed
    .type copy_typed, %function
copy_typed:
    ldr x3, 3f
    cmp x2, x3
    b.ne 1f
    mov x4, #1
    mov x4, #2
    nop
    .p2align 5
1:  mov x4, #3
    mov x4, #4
    b copy_loop
3:  .quad 7919
    .size copy_typed, . - copy_typed

// 5 instructions, with neither a type nor a size.
    .p2align 6
    .global copy_loop
    .hidden copy_loop
copy_loop:
    ldr w3, [x0], #4
    str w3, [x1], #4
    subs x2, x2, #1
    b.ne copy_loop
    ret

    .p2align 6
    .global copy_unused
    .type copy_unused, %function
copy_unused:
    mov x4, #5
    b copy_loop
    .size copy_unused, . - copy_unused

    .section .note.GNU-stack, "", %progbits
