#include "exp.h"

const char tw_exp_unclamped[] = "exp_range.unclamped";
const char tw_exp_one_constant[] = "approx_accuracy.one_constant_for_ln2";
const char tw_exp_term_dropped[] = "approx_accuracy.term_dropped";

float32x4_t tw_plain_exp(float32x4_t x, tw_fault fault) {
    static const float taylor[] = {1.0F / 5040, 1.0F / 720, 1.0F / 120, 1.0F / 24,
                                   1.0F / 6,    0.5F,       1,          1};
    const float ln2 = (float)M_LN2;
    const float ln2_rest = (float)(M_LN2 - ln2);
    const float32x4_t n = vrndnq_f32(vmulq_n_f32(x, (float)M_LOG2E));
    const float32x4_t r = fault == tw_exp_one_constant
                              ? vsubq_f32(x, vmulq_n_f32(n, ln2))
                              : vfmaq_n_f32(vfmaq_n_f32(x, n, -ln2), n, -ln2_rest);
    float32x4_t sum = vdupq_n_f32(0);
    for (size_t i = fault == tw_exp_term_dropped ? 2 : 0; i < TW_COUNT(taylor); i++) {
        sum = vfmaq_f32(vdupq_n_f32(taylor[i]), sum, r);
    }
    const int32x4_t exponent = vqaddq_s32(vcvtq_s32_f32(n), vdupq_n_s32(127));
    const float32x4_t e = vmulq_f32(sum, vreinterpretq_f32_s32(vshlq_n_s32(exponent, 23)));
    if (fault == tw_exp_unclamped) {
        return e;
    }
    const float32x4_t beyond = vbslq_f32(vcltzq_f32(x), vdupq_n_f32(0), vdupq_n_f32(INFINITY));
    return vbslq_f32(vcagtq_f32(x, vdupq_n_f32(87.4F)), beyond, e);
}
