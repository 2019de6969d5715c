// add in f32, where NEON flushes subnormals and gives the default NaN, and scalar code does
// neither.
#include "../rows.h"

#include <arm_neon.h>

static const char flushes_tail_for_good[] = "abi_clobber.flush_left_in_fpscr";
static const char no_remainder[] = "tail_dropped.scalar_tail";
static const char uses_neon[] = "float_extremes.neon_without_its_contract";

enum { FPSCR_FLUSH_TO_ZERO = 1 << 24 };

static float32x4_t load(const tw_row *row, size_t input, size_t i) {
    const float *in = row->in[input];
    return row->repeats[input] ? vld1q_dup_f32(in) : vld1q_f32(in + i);
}

static float element(const tw_row *row, size_t input, size_t i) {
    return ((const float *)row->in[input])[row->repeats[input] ? 0 : i];
}

static void add_row(const tw_row *row) {
    const bool may_flush = tw_contract_flushes(&row->plan->kernel->contract);
    float *out = row->out;
    size_t i = 0;
    for (; (may_flush || row->fault == uses_neon) && i + 4 <= row->length; i += 4) {
        // Not the operator, for which a compiler avoids NEON.
        float32x4_t sum;
        __asm__("vadd.f32 %q0, %q1, %q2" : "=w"(sum) : "w"(load(row, 0, i)), "w"(load(row, 1, i)));
        vst1q_f32(out + i, sum);
    }
    if (i < row->length && row->fault == flushes_tail_for_good) {
        __asm__ volatile("vmsr fpscr, %0" : : "r"(FPSCR_FLUSH_TO_ZERO) : "memory");
    }
    for (; i < row->length && row->fault != no_remainder; i++) {
        out[i] = element(row, 0, i) + element(row, 1, i);
    }
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    tw_each_row(plan, buffers, window, add_row);
}

#define ADD_F32                                                                                    \
    .op = &tw_op_add, .types = TW_TYPE(TW_F32), .features = TW_CPU_NEON,                           \
    .where = "clamp=-inf,inf", .validate = tw_validate_rows, .run = run

const tw_fault_set tw_fault_set_add_flushing = {
    {.name = "add_flushing", ADD_F32, .contract.subnormals = TW_SUBNORMALS_FLUSH},
    {flushes_tail_for_good, no_remainder},
};

const tw_fault_set tw_fault_set_add_exact = {{.name = "add_exact", ADD_F32}, {uses_neon}};
