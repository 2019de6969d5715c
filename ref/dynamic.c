#include "dynamic.h"

#include <twincheck/ops/block_matmul.h>

static const tw_ref_activation_range anything = {.radius = INFINITY};

typedef struct interval {
    double low, high;
} interval;

// Libraries round ties either way, and multiply by a reciprocal.
static interval round_either_way(const tw_ref_job *job, double v) {
    const double reach = 0.5 + 4 * job->precision.unit * (fabs(v) + 128);
    return (interval){ceil(v - reach), floor(v + reach)};
}

// What the scale may be once it is stored in `type`.
static interval stored_scale(const tw_ref_job *job, tw_type type, double scale) {
    if (!tw_type_is_narrow_float(type)) {
        return (interval){scale, scale};
    }
    const double error = 4 * job->precision.unit * scale;
    const double low = tw_ref_float_value(type, tw_ref_float_bits(type, scale - error));
    const double high = tw_ref_float_value(type, tw_ref_float_bits(type, scale + error));
    const bool may_flush = job->precision.flushed > 0 && low < tw_ref_least_normal(type);
    return (interval){may_flush ? 0 : low, high};
}

// q - z, where q = clamp(rounded + z, -128, 127).
static double less_zero_point(double rounded, double zero_point) {
    return tw_ref_limit(rounded, INT8_MIN - zero_point, INT8_MAX - zero_point);
}

static tw_ref_activation_range quantize(interval rounded, interval zero_point, interval scale) {
    const double least = less_zero_point(rounded.low, zero_point.high);
    const double most = less_zero_point(rounded.high, zero_point.low);
    const double low = least * (least < 0 ? scale.high : scale.low);
    const double high = most * (most > 0 ? scale.high : scale.low);
    return (tw_ref_activation_range){
        .middle = (low + high) / 2,
        .radius = (high - low) / 2,
        .scale = scale.high,
        .steps = fmax(-least, most) + 2 * fmax(-zero_point.low, zero_point.high),
    };
}

static void quantize_block(const tw_ref_job *job, const double *x, size_t count,
                           tw_ref_activation_range *activations) {
    const tw_block_matmul_params *params = tw_params_of(job->problem);
    const bool is_symmetric = params->dynamic == TW_DYNAMIC_SYMMETRIC;
    double low = 0;
    double high = 0;
    for (size_t i = 0; i < count; i++) {
        low = x[i] < low ? x[i] : low;
        high = isnan(x[i]) ? INFINITY : x[i] > high ? x[i] : high;
    }
    const double span = is_symmetric ? fmax(-low, high) : high - low;
    const double scale = span / (is_symmetric ? INT8_MAX : UINT8_MAX);
    const interval stored = stored_scale(job, params->dynamic_scales, scale);
    const interval zero_point = is_symmetric || span == 0
                                    ? (interval){0, 0}
                                    : round_either_way(job, INT8_MIN - low / scale);
    for (size_t i = 0; i < count; i++) {
        if (span > job->precision.largest || isinf(stored.high)) {
            activations[i] = anything;
        } else if (span == 0) {
            activations[i] = (tw_ref_activation_range){0};
        } else if (scale < 2 * job->precision.least_normal) {
            // The scale may be subnormal and its reciprocal infinite, so q may be any byte.
            activations[i] =
                quantize((interval){-UINT8_MAX, UINT8_MAX}, (interval){INT8_MIN, INT8_MAX},
                         (interval){0, stored.high + job->precision.underflow});
        } else {
            activations[i] = quantize(round_either_way(job, x[i] / scale), zero_point, stored);
        }
    }
}

// An infinity gives NaN or not, depending on whether a kernel scales the weights or their sums.
static tw_ref_activation_range unquantized(const tw_ref_job *job, double x) {
    return isinf(x) ? anything
                    : (tw_ref_activation_range){x, tw_ref_input_error(job, x), fabs(x), x != 0};
}

void tw_ref_quantize_activations(const tw_ref_job *job, tw_ref_activation_range *activations) {
    const tw_block_matmul_params *params = tw_params_of(job->problem);
    const double *x = job->inputs[TW_BLOCK_ACTIVATIONS];
    const size_t count = job->counts[TW_BLOCK_ACTIVATIONS];
    if (params->dynamic == TW_DYNAMIC_NONE) {
        for (size_t i = 0; i < count; i++) {
            activations[i] = unquantized(job, x[i]);
        }
        return;
    }
    // A whole tensor is quantized as if it were one row.
    const bool is_whole =
        params->dynamic_block == TW_WHOLE_ROW || params->dynamic_block == TW_WHOLE_TENSOR;
    const size_t row = params->dynamic_block == TW_WHOLE_TENSOR
                           ? count
                           : job->problem->inputs[TW_BLOCK_ACTIVATIONS].shape[1];
    for (size_t first = 0, length = 0; first < count; first += length) {
        const size_t left = row - first % row;
        length = is_whole || left < params->dynamic_block ? left : params->dynamic_block;
        quantize_block(job, x + first, length, activations + first);
    }
}
