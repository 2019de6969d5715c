// Scalable kernels as users write them. Without WITH_SME it also builds against release 0.1.0.
#include <arm_sve.h>
#include <twincheck/runner.h>

static size_t count_of(const tw_plan *plan) {
    return tw_tensor_count(&plan->problem.inputs[0]);
}

static void floor_in_steps(const tw_plan *plan, const tw_buffers *buffers, uint64_t step) {
    for (uint64_t i = 0; i < count_of(plan); i += step) {
        const svbool_t inside = svwhilelt_b32(i, (uint64_t)count_of(plan));
        const svfloat32_t x = svld1(inside, (const float *)buffers->inputs[0] + i);
        svst1(inside, (float *)buffers->outputs[0] + i, svrintm_x(inside, x));
    }
}

static void right(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    (void)window;
    floor_in_steps(plan, buffers, svcntw());
}

static void eight_lanes(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    (void)window;
    floor_in_steps(plan, buffers, 8);
}

static uint64_t lanes_at_start;

static void remembers(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    (void)window;
    floor_in_steps(plan, buffers, lanes_at_start);
}

// Wrong only for a whole number of vectors of 2,048 bits, and one more element.
static void one_beyond(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    right(plan, buffers, window);
    if (svcntw() == 64 && count_of(plan) > 64 && count_of(plan) % 64 == 1) {
        *(float *)buffers->outputs[0] = 0.5F;
    }
}

static tw_status only_512(const tw_problem *problem) {
    (void)problem;
    return svcntb() == 64 ? tw_ok() : tw_decline("vectors must have 512 bits");
}

#define FLOOR .op = &tw_op_floor, .types = TW_TYPE(TW_F32), .limits = TW_SIMPLE
#define SVE FLOOR, .features = TW_CPU_SVE

#ifdef WITH_SME
// After smstart, it hangs on 5 elements and faults on 6.
static void unruly(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    if (count_of(plan) == 5) {
        __asm__ volatile(".inst 0xd503477f\n b .");
    } else if (count_of(plan) == 6) {
        __asm__ volatile(".inst 0xd503477f\n mov x9, #0\n ldr x9, [x9]" ::: "x9");
    }
    right(plan, buffers, window);
}

static tw_status keep_za(const tw_plan *plan, void *state, const tw_buffers *buffers) {
    (void)plan, (void)state, (void)buffers;
    __asm__ volatile(".inst 0xd503457f"); // smstart za
    return tw_ok();
}

static void uses_fa64(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    __asm__ volatile(".inst 0xd503437f\n movi v0.16b, #1\n .inst 0xd503427f" ::
                         : "v0", "v8", "v9", "v10", "v11", "v12", "v13", "v14", "v15", "memory");
    right(plan, buffers, window);
}
#endif

static const tw_kernel table[] = {
    {.name = "right", SVE, .run = right},
    {.name = "remembers", SVE, .run = remembers},
    {.name = "eight_lanes", SVE, .run = eight_lanes},
    {.name = "built_for_256", SVE, .where = "vl=256", .run = eight_lanes},
    {.name = "only_512", SVE, .validate = only_512, .run = right},
    {.name = "one_beyond", SVE, .run = one_beyond},
#ifdef WITH_SME
    {.name = "sme_unruly", FLOOR, .features = TW_CPU_SVE | TW_CPU_SME, .run = unruly},
    {.name = "sme_packer",
     FLOOR,
     .features = TW_CPU_SVE | TW_CPU_SME,
     .prepare = keep_za,
     .run = right},
    {.name = "sme_fa64",
     FLOOR,
     .features = TW_CPU_SVE | TW_CPU_SME | TW_CPU_SME_FA64,
     .run = uses_fa64},
#endif
};

int main(int argc, char **argv) {
    const tw_kernel *kernels[TW_COUNT(table)];
    for (size_t i = 0; i < TW_COUNT(table); i++) {
        kernels[i] = &table[i];
    }
    lanes_at_start = (tw_cpu_features() & TW_CPU_SVE) != 0 ? svcntw() : 0;
    return tw_runner_main(argc, argv, kernels, TW_COUNT(table));
}
