// Stored case lines replay through this file, so what it gives must never change.
#include "block_values.h"

#include <math.h>
#include <twincheck/ref.h>

// An integer that is out of range loses its low bits, so that extreme data stays extreme.
static void constrain_integers(tw_weight_range range, uint8_t *bytes, size_t count) {
    const int spare_bits = 8 - tw_weight_bits(range);
    const int bias = tw_weights_are_signed(range) ? 128 : 0;
    const int least = -(bias >> spare_bits);
    const int most = least + (UINT8_MAX >> spare_bits);
    for (size_t i = 0; spare_bits > 0 && i < count; i++) {
        const int integer = (bytes[i] ^ bias) - bias;
        if (integer < least || integer > most) {
            bytes[i] = (uint8_t)(least + ((integer + bias) >> spare_bits));
        }
    }
}

static double nearest_finite(tw_type type, double real) {
    const double largest = tw_ref_largest(type);
    const double limited = isnan(real) ? 0 : fmin(fmax(real, -largest), largest);
    return tw_type_is_narrow_float(type)
               ? tw_ref_float_value(type, tw_ref_float_bits(type, limited))
               : limited;
}

// Keeps a multiple of `super` that is in range. Ordinary data, from -8 to 8, fills the range.
static float two_level(tw_sub_scales range, float drawn, float super) {
    static const float ranges[][2] = {[TW_SUB_SCALES_U4] = {0, 15},
                                      [TW_SUB_SCALES_S6] = {-32, 31},
                                      [TW_SUB_SCALES_U6] = {0, 63},
                                      [TW_SUB_SCALES_S8] = {-128, 127}};
    const float least = ranges[range][0];
    const float most = ranges[range][1];
    const float own = super != 0 ? rintf(drawn / super) : 0;
    if (own >= least && own <= most && own * super == drawn) {
        return drawn;
    }
    const float spread = (least < 0 ? drawn : fabsf(drawn)) * (most + 1) / 8;
    return super * fminf(fmaxf(rintf(spread), least), most);
}

// `input` holds the scales or the offsets.
static void constrain_factors(const tw_problem *problem, void *const inputs[], size_t input) {
    const tw_block_matmul_params *params = tw_params_of(problem);
    const tw_tensor *tensor = &problem->inputs[input];
    const tw_tensor *supers = &problem->inputs[TW_BLOCK_SUPER_SCALES];
    float *factors = inputs[input];
    for (size_t i = 0, count = tw_tensor_count(tensor); i < count; i++) {
        factors[i] = (float)nearest_finite(params->scales, factors[i]);
        if (params->sub_scales != TW_ONE_LEVEL) {
            const size_t pair = i / tensor->shape[1] * supers->shape[1] +
                                i % tensor->shape[1] / (params->super_block / params->block);
            const double super = tw_ref_decode(supers, inputs[TW_BLOCK_SUPER_SCALES],
                                               2 * pair + (input == TW_BLOCK_OFFSETS));
            factors[i] = two_level(params->sub_scales, factors[i], (float)super);
        }
    }
}

void tw_constrain_block_values(const tw_problem *problem, void *const inputs[]) {
    const tw_block_matmul_params *params = tw_params_of(problem);
    const tw_tensor *supers = &problem->inputs[TW_BLOCK_SUPER_SCALES];
    constrain_integers(params->weights, inputs[TW_BLOCK_INTEGERS],
                       tw_tensor_count(&problem->inputs[TW_BLOCK_INTEGERS]));
    for (size_t i = 0, count = tw_tensor_count(supers); i < count; i++) {
        const double super = tw_ref_decode(supers, inputs[TW_BLOCK_SUPER_SCALES], i);
        tw_ref_encode(supers, nearest_finite(supers->type, super), inputs[TW_BLOCK_SUPER_SCALES],
                      i);
    }
    constrain_factors(problem, inputs, TW_BLOCK_SCALES);
    constrain_factors(problem, inputs, TW_BLOCK_OFFSETS);
}
