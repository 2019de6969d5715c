// The activations of block_matmul, as a right kernel may have them after quantizing on the fly.
#pragma once

#include <twincheck/result.h>

// The activation is scale * (q - z). Without quantization, it is its own scale.
typedef struct tw_ref_activation_range {
    double middle, radius; // of the values that it may have; the radius is infinite if any is right
    double scale;          // the greatest that it may have
    double steps;          // likewise abs(q - z) + 2 * abs(z), the integers that kernels add up
} tw_ref_activation_range;

// Fills an item for each element of input 0.
void tw_ref_quantize_activations(const tw_ref_job *job, tw_ref_activation_range *activations);
