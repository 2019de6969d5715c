// The few instructions of SVE and SME that the runner needs. Those of SME are spelled as numbers,
// so that any assembler will do. Call each only on a CPU that has it.
#define SVCR S3_3_C4_C2_2
#define TPIDR2 S3_3_C13_C0_5

    .arch armv8-a+sve
    .text
    .p2align 2

.macro function name
    .global \name
    .type \name, %function
\name:
.endm

function tw_sve_bytes
    rdvl x0, #1
    ret

function tw_streaming_bytes
    .inst 0x04bf5820 // rdsvl x0, #1
    ret

function tw_read_svcr
    mrs x0, SVCR
    ret

function tw_read_tpidr2
    mrs x0, TPIDR2
    ret

function tw_stop_sme
    msr TPIDR2, xzr
    .inst 0xd503467f // smstop
    ret

// (row, has_zt0, block)
function tw_fill_dormant_za
    .inst 0xd503457f // smstart za
    .inst 0x04bf582c // rdsvl x12, #1
1:  subs w12, w12, #1
    .inst 0xe1000000 // ldr za[w12, 0], [x0]
    b.ne 1b
    tbz w1, #0, 2f
    .inst 0xe11f8000 // ldr zt0, [x0]
2:  msr TPIDR2, x2
    ret

// (left, right, rows)
function tw_sample_smopa
    stp d8, d9, [sp, #-64]!
    stp d10, d11, [sp, #16]
    stp d12, d13, [sp, #32]
    stp d14, d15, [sp, #48]
    .inst 0xd503477f // smstart
    .inst 0xc00800ff // zero {za}
    ptrue p0.b, vl16
    ld1b z0.b, p0/z, [x0]
    ld1b z1.b, p0/z, [x1]
    .inst 0xa0810000 // smopa za0.s, p0/m, p0/m, z0.b, z1.b
    .irp row, 0,1,2,3
    mov w12, #(4 * \row)
    .inst 0xe1200040 // str za[w12, 0], [x2]
    add x2, x2, #256
    .endr
    .inst 0xd503467f // smstop
    ldp d10, d11, [sp, #16]
    ldp d12, d13, [sp, #32]
    ldp d14, d15, [sp, #48]
    ldp d8, d9, [sp], #64
    ret

    .section .note.GNU-stack, "", %progbits
