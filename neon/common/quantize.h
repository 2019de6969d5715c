// Scalar arithmetic on quantization parameters, at configure time.
#pragma once

#include <math.h>
#include <twincheck/problem.h>

// The stored value nearest to a real number, with ties to even; for NaN, the zero point. In double
// precision the quotient of two floats cannot be rounded onto a tie.
static inline int32_t tw_quantize(double value, const tw_tensor *tensor) {
    const double steps = isnan(value) ? 0 : rint(value / tensor->quantization.scale);
    const double stored = steps + tensor->quantization.zero_point;
    return (int32_t)fmin(fmax(stored, tw_type_min(tensor->type)), tw_type_max(tensor->type));
}

// The output's steps in one unit of a sum of inputs times the weights of `channel`.
static inline double tw_channel_multiplier(const tw_problem *problem, size_t channel) {
    const tw_quantization *weights = &problem->inputs[1].quantization;
    const double scale =
        weights->channel_scales != NULL ? weights->channel_scales[channel] : weights->scale;
    return problem->inputs[0].quantization.scale * scale / problem->outputs[0].quantization.scale;
}

// A quantized output's zero point, and its range under a fused clamp in steps from that.
typedef struct tw_step_range {
    int32_t zero_point, lowest, highest;
} tw_step_range;

// Encoding is monotonic, so clamping to encoded limits equals encoding the clamped result.
static inline tw_step_range tw_step_range_of(const tw_tensor *output, const float clamp[2]) {
    const int32_t zero_point = output->quantization.zero_point;
    return (tw_step_range){zero_point, tw_quantize(clamp[0], output) - zero_point,
                           tw_quantize(clamp[1], output) - zero_point};
}
