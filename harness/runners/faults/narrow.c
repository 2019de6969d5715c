// convert from f32 to f16.
#include "rows.h"
#include "vectors.h"

#include <fenv.h>

static const char flushes[] = "float_extremes.subnormals_flushed";
static const char overflows_early[] = "float_extremes.overflow_threshold";
static const char wide_lane[] = "overwrite.wide_lane";
static const char half_up[] = "tie_rule.half_added_to_bits";
static const char leaves_rounding_mode[] = "abi_clobber.fpcr";

static float32x4_t prepare_lanes(float32x4_t x, tw_fault fault) {
    const uint32x4_t bits = vreinterpretq_u32_f32(x);
    const uint32x4_t sign = vandq_u32(bits, vdupq_n_u32(0x80000000));
    const uint32x4_t subnormal = vcaltq_f32(x, vdupq_n_f32(0x1p-14F));
    if (fault == flushes) {
        return vreinterpretq_f32_u32(vbslq_u32(subnormal, sign, bits));
    }
    if (fault == overflows_early) { // values below 65520 still round to 65504
        return vbslq_f32(vcagtq_f32(x, vdupq_n_f32(65504)), vmulq_n_f32(x, INFINITY), x);
    }
    if (fault == half_up) {
        const uint32x4_t rounded = vshlq_n_u32(vrshrq_n_u32(bits, 13), 13);
        const uint32x4_t normal = vbicq_u32(vceqq_f32(x, x), subnormal);
        return vreinterpretq_f32_u32(vbslq_u32(normal, rounded, bits));
    }
    return x;
}

static void narrow_row(const tw_row *row) {
    const float *in = row->in[0];
    float16_t *out = row->out;
    for (size_t i = 0; i < row->length; i += 4) {
        const size_t count = tw_least(4, row->length - i);
        const float32x4_t x = prepare_lanes(tw_read_f32(in + i, count), row->fault);
        tw_write_f16(out + i, x, row->fault == wide_lane && count == 1 ? 2 : count);
    }
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    tw_each_row(plan, buffers, window, narrow_row);
    // A path for long rows has set its own rounding mode, and "restores" the wrong one.
    if (tw_fault_of(plan) == leaves_rounding_mode && window->end[window->rank - 1] >= 16) {
        fesetround(FE_TOWARDZERO);
    }
}

const tw_fault_set tw_fault_set_narrow = {
    {.name = "narrow_f32",
     .op = &tw_op_convert,
     .types = TW_TYPE(TW_F32),
     .where = "out_type=f16",
     .validate = tw_validate_rows,
     .run = run},
    {flushes, overflows_early, wide_lane, half_up, leaves_rounding_mode},
};
