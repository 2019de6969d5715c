// floor in f32 with SVE: whole vectors, then a predicated tail, each by way of scratch.
#include "fault_set.h"

#include <arm_sve.h>
#include <sys/prctl.h>

static const char fixed_lanes[] = "vector_length.sixteen_lanes";
static const char short_buffer[] = "vector_length.buffer_for_512_bits";
static const char all_true_load[] = "overread.all_true_tail";
static const char all_true_store[] = "overwrite.all_true_tail";
static const char stale_predicate[] = "predicate.stale";
static const char unset_predicate[] = "predicate.never_set";
static const char unset_ffr[] = "predicate.ffr_never_set";
static const char unset_upper_lanes[] = "vector_length.upper_lanes_never_set";
static const char changes_length[] = "abi_clobber.vector_length";

// The compiler has no use for p9 or z31 here, so they hold what the caller left.
static svbool_t tail_predicate(size_t left, tw_fault fault) {
    svbool_t tail = svwhilelt_b32((uint64_t)0, (uint64_t)left);
    if (fault == unset_predicate) {
        __asm__ volatile("and %0.b, %0/z, %0.b, p9.b" : "+Upl"(tail));
    } else if (fault == unset_ffr) {
        __asm__ volatile("rdffr %0.b, %0/z" : "+Upl"(tail));
    }
    return tail;
}

static svfloat32_t round_down(svfloat32_t x, tw_fault fault) {
    svfloat32_t y = svrintm_x(svptrue_b32(), x);
    if (fault == unset_upper_lanes) { // clears as many lanes as NEON has, and takes that for all
        __asm__ volatile("mov z31.s, %1/m, #0\n orr %0.d, %0.d, z31.d"
                         : "+w"(y)
                         : "Upl"(svptrue_pat_b32(SV_VL4))
                         : "z31");
    }
    return y;
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    (void)window;
    const tw_fault fault = tw_fault_of(plan);
    const svbool_t all = svptrue_b32();
    const size_t step = fault == fixed_lanes ? 16 : svcntw();
    const float *in = buffers->inputs[0];
    float *out = buffers->outputs[0];
    size_t left = tw_tensor_count(&plan->problem.inputs[0]);
    const bool is_long = left > 40;
    svbool_t stored = tail_predicate(left % step, fault);
    for (; left >= step; left -= step, in += step, out += step) {
        const svbool_t whole = svwhilelt_b32((uint64_t)0, (uint64_t)step);
        svst1(all, (float *)buffers->scratch, round_down(svld1(whole, in), fault));
        svst1(whole, out, svld1(all, (const float *)buffers->scratch));
        stored = fault == stale_predicate ? whole : stored;
    }
    if (left > 0) {
        const svfloat32_t x = svld1(fault == all_true_load ? all : tail_predicate(left, NULL), in);
        svst1(fault == all_true_store ? all : stored, out, round_down(x, fault));
    }
    if (fault == changes_length && is_long) {
        prctl(PR_SVE_SET_VL, 16UL);
    }
}

static tw_status configure(tw_plan *plan, void *state) {
    (void)state;
    plan->scratch_size = tw_fault_of(plan) == short_buffer ? 64 : svcntb();
    return tw_ok();
}

#define FLOOR                                                                                      \
    .op = &tw_op_floor, .types = TW_TYPE(TW_F32), .features = TW_CPU_SVE, .limits = TW_SIMPLE,     \
    .configure = configure, .run = run

const tw_fault_set tw_fault_set_floor_sve = {
    {.name = "floor_sve", FLOOR},
    {fixed_lanes, all_true_load, all_true_store, stale_predicate, unset_predicate, unset_ffr},
};

// Apart, so that a CPU whose vectors are too short to show these faults skips them.
const tw_fault_set tw_fault_set_floor_long_sve = {
    {.name = "floor_long_sve", FLOOR, .where = "vl=512|1024|2048"},
    {short_buffer, unset_upper_lanes, changes_length},
};
