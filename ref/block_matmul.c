// output[m][n] = bias[n] + the sum over k of activation[m][k] * (scale * integer[n][k] + offset)
//
// Where ties leave the kernel a choice of activations, the result is the middle of what they give.
#include "dynamic.h"

#include <stdlib.h>
#include <twincheck/ops/block_matmul.h>

// Roundings beside one for each term, or for each block of terms that add up in integers.
enum { FURTHER_FOR_FLOATS = 4, FURTHER_FOR_INTEGERS = 8 };

typedef struct product {
    double value;
    double magnitude; // of its terms
    double slack;     // what may be wrong apart from rounding; not finite if anything may
    double reach;     // no partial product passes this, in whatever order its factors meet
    size_t blocks, nonzero_terms;
} product;

// Terms that share both their weight scale and their activation scale.
typedef struct block {
    const tw_ref_activation_range *activations;
    const double *integers;
    size_t length;
    double scale, offset;
} block;

// Kernels multiply two scales first, and the integers then magnify what underflow took from them.
static double lost_to_underflow(const tw_ref_precision *precision, double scales) {
    return scales != 0 && fabs(scales) < precision->least_normal
               ? precision->underflow + precision->flushed
               : 0;
}

static void add_block(const tw_ref_job *job, product *sum, const block *terms) {
    const double scale_error = tw_ref_input_error(job, terms->scale);
    const double offset_error = tw_ref_input_error(job, terms->offset);
    const double largest_weight = (fabs(terms->scale) + 1) * UINT8_MAX + fabs(terms->offset);
    for (size_t k = 0; k < terms->length; k++) {
        const tw_ref_activation_range *x = &terms->activations[k];
        const double integer = terms->integers[k];
        const double weight = terms->scale * integer + terms->offset;
        const double size = x->scale * x->steps;
        const double lost =
            lost_to_underflow(&job->precision, x->scale * terms->scale) * fabs(integer) +
            lost_to_underflow(&job->precision, x->scale * terms->offset);
        sum->value += x->middle * weight;
        sum->magnitude += size * (fabs(terms->scale * integer) + fabs(terms->offset));
        sum->slack += x->radius * fabs(weight) + x->steps * lost +
                      size * (scale_error * fabs(integer) + offset_error);
        sum->reach += (x->scale + 1) * (x->steps + 1) * largest_weight;
        sum->nonzero_terms += x->steps > 0;
    }
    sum->blocks++;
}

// What the offset multiplies, the sum of a block's activations, is something that ggml keeps in the
// type of their scale. It makes that sum from the unrounded scale.
static double error_of_stored_total(tw_type type, const block *terms) {
    double total = 0;
    double radius = 0;
    double steps = 0;
    for (size_t k = 0; k < terms->length; k++) {
        total += terms->activations[k].middle;
        radius += terms->activations[k].radius;
        steps += terms->activations[k].steps;
    }
    const double size = fabs(total) + radius;
    const double error = terms->activations[0].scale <= tw_ref_least_normal(type)
                             ? steps * tw_ref_least_positive(type)
                             : ldexp(size, -tw_type_row(type)->fraction_bits);
    return size + error > tw_ref_largest(type) ? INFINITY : error;
}

// Where the block that holds term k ends, unless `end` comes first.
static size_t end_of_block(size_t k, size_t length, size_t end) {
    return length != TW_WHOLE_ROW && length - k % length < end - k ? k + length - k % length : end;
}

static product multiply(const tw_ref_job *job, const tw_ref_activation_range *row, size_t n) {
    const tw_block_matmul_params *params = tw_params_of(job->problem);
    const size_t depth = job->problem->inputs[TW_BLOCK_INTEGERS].shape[1];
    const size_t scales_in_row = job->problem->inputs[TW_BLOCK_SCALES].shape[1];
    const double *offsets = job->inputs[TW_BLOCK_OFFSETS];
    product sum = {0};
    for (size_t k = 0, end = 0; k < depth; k = end) {
        end = end_of_block(k, params->block, end_of_block(k, params->dynamic_block, depth));
        const size_t at =
            n * scales_in_row + (params->block != TW_WHOLE_ROW ? k / params->block : 0);
        const block terms = {
            .activations = row + k,
            .integers = job->inputs[TW_BLOCK_INTEGERS] + n * depth + k,
            .length = end - k,
            .scale = job->inputs[TW_BLOCK_SCALES][at],
            .offset = offsets != NULL ? offsets[at] : 0,
        };
        add_block(job, &sum, &terms);
        if (offsets != NULL && tw_type_is_narrow_float(params->dynamic_scales)) {
            sum.slack += fabs(terms.offset) * error_of_stored_total(params->dynamic_scales, &terms);
        }
    }
    return sum;
}

static tw_ref_result result_of(const tw_ref_job *job, product sum, double bias) {
    const tw_block_matmul_params *params = tw_params_of(job->problem);
    const size_t roundings = params->dynamic == TW_DYNAMIC_NONE
                                 ? sum.nonzero_terms + FURTHER_FOR_FLOATS
                                 : sum.blocks + FURTHER_FOR_INTEGERS;
    const double magnitude = sum.magnitude + (isfinite(bias) ? fabs(bias) : 0);
    const double bound =
        tw_ref_bound(job, (double)roundings, magnitude) + sum.slack + tw_ref_input_error(job, bias);
    const double exact = sum.value + bias;
    const bool is_bounded = magnitude + bound <= job->precision.largest && sum.reach <= FLT_MAX;
    return is_bounded || isnan(exact) ? (tw_ref_result){exact, bound, 0}
                                      : (tw_ref_result){exact, 0, TW_REF_NOT_JUDGED};
}

static void compute(const tw_ref_job *job) {
    const tw_block_matmul_params *params = tw_params_of(job->problem);
    const size_t rows = job->problem->inputs[TW_BLOCK_ACTIVATIONS].shape[0];
    const size_t depth = job->problem->inputs[TW_BLOCK_ACTIVATIONS].shape[1];
    const size_t channels = job->problem->inputs[TW_BLOCK_INTEGERS].shape[0];
    const double *bias = job->inputs[TW_BLOCK_BIAS];
    tw_ref_activation_range *activations = calloc(rows * depth + 1, sizeof *activations);
    if (activations == NULL) {
        job->notes->out_of_memory = true;
        return;
    }
    tw_ref_quantize_activations(job, activations);
    for (size_t m = 0; m < rows; m++) {
        for (size_t n = 0; n < channels; n++) {
            const product sum = multiply(job, activations + m * depth, n);
            tw_ref_set(&job->outputs[0], m * channels + n,
                       result_of(job, sum, bias != NULL ? bias[n] : 0));
        }
    }
    free(activations);
    tw_ref_clamp(job, params->clamp);
}

static void shapes(const tw_problem *problem, tw_tensor outputs[]) {
    outputs[0].shape[1] = problem->inputs[TW_BLOCK_INTEGERS].shape[0];
}

const tw_reference tw_ref_block_matmul = {
    .shapes = shapes,
    .compute = compute,
};
