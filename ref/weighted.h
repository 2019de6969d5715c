// What fully_connected and conv2d have in common: each result is a sum of products, plus a bias.
#pragma once

#include "codec.h"
#include <twincheck/sum.h>

static inline void tw_ref_add_products(tw_ref_sum *sum, const double *values, const double *weights,
                                       size_t count) {
    for (size_t i = 0; i < count; i++) {
        tw_ref_add_product(sum, values[i], weights[i]);
    }
}

// Whether the sum, counted in steps of the bias, scales to the output without any rounding.
static inline bool tw_ref_weighs_exactly(const tw_ref_sum *sum, size_t channel) {
    const tw_ref_job *job = sum->job;
    const tw_problem *problem = job->problem;
    if (tw_ref_exact_scales(problem) == 0) {
        return false;
    }
    int exponent = 0;
    const double scale = tw_ref_channel_scale(&problem->inputs[1], channel);
    const double step = problem->inputs[0].quantization.scale * scale;
    return frexp(scale, &exponent) == 0.5 && sum->magnitude * job->precision.unit <= step;
}

// Adds the channel's bias to a sum of products.
static inline tw_ref_result tw_ref_weighted_result(tw_ref_sum sum, size_t channel) {
    const double *bias = sum.job->inputs[2];
    if (bias != NULL) {
        tw_ref_add_term(&sum, bias[channel]);
    }
    tw_ref_result result = tw_ref_sum_result(&sum, 1);
    if (tw_ref_weighs_exactly(&sum, channel)) {
        result.flags |= TW_REF_EXACT_MATH;
    }
    const tw_tensor *inputs = sum.job->problem->inputs;
    return tw_ref_requantized(sum.job, result,
                              (double)inputs[0].quantization.scale *
                                  tw_ref_channel_scale(&inputs[1], channel));
}

// Sets a region to all of the weights, or of the bias, that belongs to one output channel.
static inline void tw_ref_channel_region(const tw_tensor *tensor, size_t channel,
                                         tw_ref_region *region) {
    for (size_t axis = 0; axis < TW_MAX_RANK; axis++) {
        region->begin[axis] = axis == 0 ? channel : 0;
        region->count[axis] = axis == 0 || axis >= tensor->rank ? 1 : tensor->shape[axis];
    }
}
