// Finds an op's entry, decodes its inputs and encodes its results.
#include "codec.h"
#include "entry.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

static const tw_ref_entry *const entries[] = {
    &tw_ref_pool2d,          //
    &tw_ref_activation,      //
    &tw_ref_floor,           //
    &tw_ref_copy,            //
    &tw_ref_pad,             //
    &tw_ref_fill,            //
    &tw_ref_permute,         //
    &tw_ref_reshape,         //
    &tw_ref_convert,         //
    &tw_ref_add,             //
    &tw_ref_mul,             //
    &tw_ref_softmax,         //
    &tw_ref_fully_connected, //
    &tw_ref_conv2d,          //
};

static const tw_ref_precision precisions[] = {
    [TW_MATH_F32] = {.unit = 0x1p-24,
                     .underflow = 0x1p-149,
                     .least_normal = FLT_MIN,
                     .largest = FLT_MAX},
    [TW_MATH_F16] = {.unit = 0x1p-11,
                     .underflow = 0x1p-24,
                     .least_normal = 0x1p-14,
                     .largest = 65504},
};

static tw_ref_precision precision_of(const tw_contract *contract, tw_type type) {
    tw_ref_precision precision = precisions[contract->math];
    precision.narrows = contract->math == TW_MATH_F16 && type != TW_F16;
    if (contract->subnormals == TW_SUBNORMALS_FLUSH) {
        precision.flushed = precision.least_normal;
        precision.flushed_input = tw_ref_least_normal(type);
    }
    return precision;
}

static const tw_ref_entry *find_entry(const tw_problem *problem) {
    for (size_t i = 0; i < TW_COUNT(entries); i++) {
        if (entries[i]->op == problem->op) {
            return entries[i];
        }
    }
    abort(); // the op is missing from the list above
}

void tw_ref_shapes(const tw_problem *problem, tw_tensor outputs[TW_MAX_OUTPUTS]) {
    const tw_ref_entry *entry = find_entry(problem);
    for (size_t i = 0; i < TW_MAX_OUTPUTS; i++) {
        outputs[i] = i == 0 ? *tw_problem_subject(problem) : (tw_tensor){0};
    }
    if (entry->shapes != NULL) {
        entry->shapes(problem, outputs);
    }
    for (size_t i = 0; i < TW_MAX_OUTPUTS; i++) {
        tw_tensor_make_dense(&outputs[i]);
    }
}

double tw_ref_work(const tw_problem *problem) {
    const tw_ref_entry *entry = find_entry(problem);
    return entry->work != NULL ? entry->work(problem)
                               : (double)tw_tensor_count(&problem->outputs[0]);
}

bool tw_ref_sources(const tw_problem *problem, const size_t position[TW_MAX_RANK], size_t input,
                    tw_ref_region *region) {
    if (input >= TW_MAX_INPUTS || tw_tensor_count(&problem->inputs[input]) == 0) {
        return false;
    }
    for (size_t axis = 0; axis < TW_MAX_RANK; axis++) {
        region->begin[axis] = axis < problem->outputs[0].rank ? position[axis] : 0;
        region->count[axis] = 1;
        region->step[axis] = 1;
    }
    const tw_ref_entry *entry = find_entry(problem);
    return entry->sources == NULL || entry->sources(problem, position, input, region);
}

// The bias of a quantized op counts in steps of the input's scale times the weights'.
static void scale_bias(const tw_problem *problem, double *bias, size_t channels) {
    const double input_scale = problem->inputs[0].quantization.scale;
    for (size_t channel = 0; channel < channels; channel++) {
        bias[channel] *= input_scale * tw_ref_channel_scale(&problem->inputs[1], channel);
    }
}

// Returns the one block that holds all of job->inputs, or null if memory ran out.
static double *decode_inputs(tw_ref_job *job, bool flushes) {
    const tw_problem *problem = job->problem;
    size_t counts[TW_MAX_INPUTS];
    size_t total = 1; // malloc(0) may give null
    for (size_t i = 0; i < TW_MAX_INPUTS; i++) {
        counts[i] = tw_tensor_count(&problem->inputs[i]);
        if (counts[i] > SIZE_MAX / sizeof(double) - total) {
            return NULL;
        }
        total += counts[i];
    }
    double *block = malloc(total * sizeof *block);
    double *reals = block;
    for (size_t i = 0; block != NULL && i < TW_MAX_INPUTS && problem->inputs[i].rank > 0; i++) {
        const tw_tensor *input = &problem->inputs[i];
        tw_ref_decode_all(input, job->stored[i], reals, counts[i]);
        if (flushes) {
            tw_ref_flush_subnormals(input->type, reals, counts[i]);
        }
        if (problem->op->operands == TW_WEIGHTED && input->type == TW_S32) {
            scale_bias(problem, reals, counts[i]);
        }
        job->inputs[i] = reals;
        reals += counts[i];
    }
    return block;
}

static void encode_output(const tw_tensor *tensor, const tw_ref_output *output) {
    const size_t count = tw_tensor_count(tensor);
    tw_ref_encode_all(tensor, output->exact, output->stored, count);
    if (tw_type_is_quantized(tensor->type)) {
        for (size_t i = 0; i < count; i++) {
            if (isnan(output->exact[i])) {
                output->flags[i] |= TW_REF_NOT_JUDGED;
            }
        }
    }
}

static bool run(const tw_problem *problem, const tw_contract *contract, bool flushes_inputs,
                const void *const inputs[TW_MAX_INPUTS],
                const tw_ref_output outputs[TW_MAX_OUTPUTS]) {
    const tw_ref_entry *entry = find_entry(problem);
    tw_ref_job job = {
        .problem = problem,
        .contract = contract,
        .precision = precision_of(contract, tw_problem_subject(problem)->type),
        .stored = inputs,
        .outputs = outputs,
        .count = tw_tensor_count(&problem->outputs[0]),
    };
    if (job.count == 0) {
        return true;
    }
    if (problem->op->moves_bits) {
        entry->compute(&job);
        return true;
    }
    double *decoded = decode_inputs(&job, flushes_inputs);
    if (decoded == NULL) {
        return false;
    }
    entry->compute(&job);
    free(decoded);
    for (size_t i = 0; i < TW_MAX_OUTPUTS && problem->outputs[i].rank > 0; i++) {
        encode_output(&problem->outputs[i], &outputs[i]);
    }
    return true;
}

bool tw_ref_run(const tw_problem *problem, const tw_contract *contract,
                const void *const inputs[TW_MAX_INPUTS],
                const tw_ref_output outputs[TW_MAX_OUTPUTS]) {
    return run(problem, contract, contract->subnormals == TW_SUBNORMALS_FLUSH, inputs, outputs);
}

bool tw_ref_run_unflushed(const tw_problem *problem, const tw_contract *contract,
                          const void *const inputs[TW_MAX_INPUTS],
                          const tw_ref_output outputs[TW_MAX_OUTPUTS]) {
    return run(problem, contract, false, inputs, outputs);
}
