// A runner for Cortex-M whose kernels copy bytes, and each do one thing wrong when there are 7.
#include <assert.h>
#include <stdio.h>
#include <string.h>
#include <twincheck/runner.h>

enum { SIZE = 7, TOO_MUCH = 1 << 30, DEEP_FRAME = 100000 };

// The start-up code must set it, whatever its section.
__attribute__((section(".fast_data"))) static volatile size_t bad_size = SIZE;

#define MISDEED(name)                                                                              \
    static void name(const tw_plan *plan __attribute__((unused)),                                  \
                     const tw_buffers *buffers __attribute__((unused)))

static volatile uint8_t *byte_at(const void *memory, ptrdiff_t offset) {
    return (volatile uint8_t *)memory + offset;
}

MISDEED(reads_after) {
    (void)*byte_at(buffers->inputs[0], SIZE);
}

MISDEED(reads_before) {
    (void)*byte_at(buffers->inputs[0], -1);
}

MISDEED(straddles_the_end) {
    __asm__ volatile("ldr r0, [%0, #4]" : : "r"(buffers->inputs[0]) : "r0");
}

MISDEED(writes_after) {
    *byte_at(buffers->outputs[0], SIZE) = 0;
}

MISDEED(writes_input) {
    *byte_at(buffers->inputs[0], 3) = 0;
}

MISDEED(writes_plan) {
    *byte_at(plan, 0) = 0;
}

MISDEED(writes_packed) {
    *byte_at(buffers->packed, 5) = 0;
}

MISDEED(reads_after_packed) {
    (void)*byte_at(buffers->packed, TW_ALIGNMENT);
}

MISDEED(reads_before_scratch) {
    (void)*byte_at(buffers->scratch, -1);
}

MISDEED(reads_null) {
    (void)*byte_at(buffers->inputs[1], 4);
}

// NOLINTNEXTLINE(misc-no-recursion)
static int descend(int depth) {
    const volatile int own = depth;
    return depth > 0 ? descend(depth - 1) + own : 0;
}

MISDEED(recurses) {
    descend(DEEP_FRAME);
}

MISDEED(leaps) {
    *(volatile uint8_t *)__builtin_alloca(DEEP_FRAME) = 0;
}

MISDEED(spins) {
    for (;;) {
    }
}

MISDEED(is_undefined) {
    __asm__ volatile("udf 0");
}

MISDEED(faults_while_masked) {
    __asm__ volatile("cpsid i" ::: "memory");
    reads_after(plan, buffers);
}

MISDEED(masks_by_priority) {
    __asm__ volatile("msr basepri, %0" : : "r"(0x80));
}

MISDEED(trusts_d7) {
    __asm__ volatile("vmov r0, s15\n strb r0, [%0]" : : "r"(buffers->outputs[0]) : "r0", "memory");
}

MISDEED(trusts_ge_flags) {
    __asm__ volatile("sel r0, %1, %2\n strb r0, [%0]"
                     :
                     : "r"(buffers->outputs[0]), "r"(1), "r"(2)
                     : "r0", "memory");
}

MISDEED(asserts) {
    printf("about to fail\n");
    assert(plan == NULL);
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    (void)window;
    const size_t size = tw_tensor_span(&plan->problem.inputs[0]);
    memcpy(buffers->outputs[0], buffers->inputs[0], size);
    if (size == bad_size) {
        (*(void (*const *)(const tw_plan *, const tw_buffers *))plan->kernel->user)(plan, buffers);
    }
}

static tw_status configure(tw_plan *plan, void *state) {
    (void)state;
    plan->packed_size = plan->scratch_size = TW_ALIGNMENT;
    return tw_ok();
}

#define KERNEL(misdeed)                                                                            \
    &(tw_kernel) {                                                                                 \
        .name = #misdeed, .op = &tw_op_copy, .limits = TW_SIMPLE, .configure = configure,          \
        .run = run, .user = &(void (*const)(const tw_plan *, const tw_buffers *)){misdeed},        \
    }

// The rest are fills that write nothing, so that the two runs differ and both are sent.

__attribute__((naked)) static void use_400_bytes(const tw_plan *plan, const tw_buffers *buffers,
                                                 const tw_window *window) {
    __asm__("sub sp, #400\n str r0, [sp]\n add sp, #400\n bx lr");
}

__attribute__((naked)) static void leave_sp_low(const tw_plan *plan, const tw_buffers *buffers,
                                                const tw_window *window) {
    __asm__("sub sp, #8\n bx lr");
}

static tw_status ask_too_much(tw_plan *plan, void *state) {
    (void)state;
    plan->scratch_size = TOO_MUCH;
    return tw_ok();
}

int main(int argc, char **argv) {
    const tw_kernel *const kernels[] = {
        KERNEL(reads_after),
        KERNEL(reads_before),
        KERNEL(straddles_the_end),
        KERNEL(writes_after),
        KERNEL(writes_input),
        KERNEL(writes_plan),
        KERNEL(writes_packed),
        KERNEL(reads_after_packed),
        KERNEL(reads_before_scratch),
        KERNEL(reads_null),
        KERNEL(recurses),
        KERNEL(leaps),
        KERNEL(spins),
        KERNEL(is_undefined),
        KERNEL(faults_while_masked),
        KERNEL(masks_by_priority),
        KERNEL(trusts_d7),
        KERNEL(trusts_ge_flags),
        KERNEL(asserts),
        &(tw_kernel){.name = "unbalanced", .op = &tw_op_fill, .run = leave_sp_low},
        &(tw_kernel){.name = "idle", .op = &tw_op_fill, .run = use_400_bytes},
        &(tw_kernel){
            .name = "greedy", .op = &tw_op_fill, .configure = ask_too_much, .run = use_400_bytes},
    };
    return tw_runner_main(argc, argv, kernels, TW_COUNT(kernels));
}
