// Runs a reference: decodes its inputs, checks that it has set every result, and encodes those.
#include "codec.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <twincheck/reference.h>

enum { UNSET = 0xff }; // as the flags of an element

static tw_ref_precision precision_of(const tw_contract *contract, tw_type input) {
    // Rounding to nearest is off by half a unit in the last place, and rounding to odd by a whole
    // one.
    static const struct {
        tw_type type;
        double last_places;
    } arithmetic[] = {[TW_MATH_F32] = {TW_F32, 0.5},
                      [TW_MATH_F16] = {TW_F16, 0.5},
                      [TW_MATH_BFDOT] = {TW_F32, 1}};
    const tw_type type = arithmetic[contract->math].type;
    const bool flushes = tw_contract_flushes(contract);
    return (tw_ref_precision){
        .unit = ldexp(arithmetic[contract->math].last_places, -tw_type_row(type)->fraction_bits),
        .underflow = tw_ref_least_positive(type),
        .least_normal = tw_ref_least_normal(type),
        .largest = tw_ref_largest(type),
        .flushed = flushes ? tw_ref_least_normal(type) : 0,
        .flushed_input = flushes ? tw_ref_least_normal(input) : 0,
        .narrows = tw_type_is_narrow_float(type) && input != type,
    };
}

static void note_mistake(const tw_ref_job *job, const char *what, bool is_output, size_t tensor,
                         size_t index, size_t count) {
    if (job->notes->mistake[0] == '\0') {
        snprintf(job->notes->mistake, sizeof job->notes->mistake,
                 "it %s element %zu of %s %zu, which has %zu", what, index,
                 is_output ? "output" : "input", tensor, count);
    }
}

bool tw_ref_has_element(const tw_ref_job *job, bool is_output, size_t tensor, size_t index) {
    const bool has_slot = tensor < (is_output ? TW_OUTPUT_LIMIT : TW_INPUT_LIMIT);
    const size_t slot = !has_slot ? 0 : is_output ? tw_output_slot(tensor) : tw_input_slot(tensor);
    const size_t count = has_slot ? job->counts[slot] : 0;
    const bool is_decoded = is_output || !job->problem->op->moves_bits;
    if (index < count && is_decoded) {
        return true;
    }
    if (!has_slot || tw_op_operand(job->problem->op, slot) == NULL ||
        tw_problem_tensor(job->problem, slot)->rank > 0) {
        note_mistake(job,
                     is_output    ? "sets"
                     : is_decoded ? "reads"
                                  : "moves bits, yet decodes",
                     is_output, tensor, index, count);
    }
    return false;
}

void tw_ref_add_answer(const tw_ref_job *job, size_t output, size_t index, tw_ref_result result) {
    tw_ref_notes *notes = job->notes;
    if (notes->answer_count == notes->capacity) {
        tw_ref_answer *more = reallocarray(notes->answers, 2 * notes->capacity + 64, sizeof *more);
        if (more == NULL) {
            notes->out_of_memory = true;
            return;
        }
        notes->answers = more;
        notes->capacity = 2 * notes->capacity + 64;
    }
    notes->answers[notes->answer_count++] = (tw_ref_answer){output, index, result};
}

void tw_ref_move(const tw_ref_job *job, size_t to, size_t from, size_t count) {
    const size_t size = tw_type_size(job->problem->inputs[0].type);
    if (count > 0 && (from >= job->counts[0] || count > job->counts[0] - from)) {
        note_mistake(job, "moves", false, 0, from + count - 1, job->counts[0]);
    } else if (count > 0 && tw_ref_has_element(job, true, 0, to) &&
               tw_ref_has_element(job, true, 0, to + count - 1)) {
        memcpy((char *)job->outputs[0].stored + to * size,
               (const char *)job->stored[0] + from * size, count * size);
        memset(job->outputs[0].flags + to, TW_REF_MOVED, count);
    }
}

void tw_ref_move_all(const tw_ref_job *job) {
    tw_ref_move(job, 0, 0, job->count);
}

// An integer bias counts in steps of the input's scale times the weights'.
static void scale_bias(const tw_problem *problem, const tw_tensor *weights, double *bias,
                       size_t count) {
    const double input_scale = problem->inputs[0].quantization.scale;
    for (size_t i = 0; i < count && weights->shape[0] > 0; i++) {
        bias[i] *= input_scale * tw_ref_channel_scale(weights, i % weights->shape[0]);
    }
}

// Returns the one block that holds all of job->inputs, or null if memory ran out.
static double *decode_inputs(tw_ref_job *job, bool flushes) {
    const tw_problem *problem = job->problem;
    size_t total = 1; // malloc(0) may give null
    for (size_t i = 0; i < TW_INPUT_LIMIT; i++) {
        if (__builtin_add_overflow(total, job->counts[tw_input_slot(i)], &total)) {
            return NULL;
        }
    }
    double *block = reallocarray(NULL, total, sizeof *block);
    double *reals = block;
    const tw_tensor *weights = NULL;
    for (size_t i = 0; block != NULL && i < TW_INPUT_LIMIT; i++) {
        const tw_tensor *input = &problem->inputs[i];
        const size_t count = job->counts[tw_input_slot(i)];
        if (input->rank == 0) {
            continue;
        }
        tw_ref_decode_all(input, job->stored[i], reals, count);
        if (flushes) {
            tw_ref_flush_subnormals(input->type, reals, count);
        }
        const tw_role role = tw_op_operand(problem->op, tw_input_slot(i))->role;
        weights = role == TW_ROLE_WEIGHTS && tw_type_is_quantized(input->type) ? input : weights;
        if (role == TW_ROLE_BIAS && weights != NULL && !tw_type_is_real(input->type) &&
            tw_type_is_quantized(problem->inputs[0].type)) {
            scale_bias(problem, weights, reals, count);
        }
        job->inputs[i] = reals;
        reals += count;
    }
    return block;
}

static void encode_output(const tw_ref_job *job, size_t index) {
    const tw_tensor *tensor = &job->problem->outputs[index];
    const tw_ref_output *output = &job->outputs[index];
    const size_t count = job->counts[tw_output_slot(index)];
    const uint8_t *unset = memchr(output->flags, UNSET, count);
    if (unset != NULL) {
        note_mistake(job, "never sets", true, index, (size_t)(unset - output->flags), count);
        return;
    }
    // Runs of moved values are stored already.
    for (size_t begin = 0, end = 0; begin < count; begin = end + 1) {
        const uint8_t *moved = memchr(output->flags + begin, TW_REF_MOVED, count - begin);
        end = moved != NULL ? (size_t)(moved - output->flags) : count;
        tw_ref_encode_all(tensor, output->exact + begin,
                          (char *)output->stored + begin * tw_type_size(tensor->type), end - begin);
        for (size_t i = begin; !tw_type_is_float(tensor->type) && i < end; i++) {
            output->flags[i] |= isnan(output->exact[i]) ? TW_REF_NOT_JUDGED : 0;
        }
        while (end + 1 < count && output->flags[end + 1] == TW_REF_MOVED) {
            end++;
        }
    }
}

bool tw_reference_run(const tw_reference *reference, const tw_problem *problem,
                      const tw_contract *contract, bool flushes_inputs, const void *const inputs[],
                      const tw_ref_output outputs[], tw_ref_notes *notes) {
    tw_ref_job job = {
        .problem = problem,
        .contract = contract,
        .precision = precision_of(contract, tw_problem_subject(problem)->type),
        .stored = inputs,
        .outputs = outputs,
        .count = tw_tensor_count(&problem->outputs[0]),
        .notes = notes,
    };
    if (job.count == 0) {
        return true;
    }
    for (size_t slot = 0; slot < TW_SLOT_COUNT; slot++) {
        job.counts[slot] = tw_tensor_count(tw_problem_tensor(problem, slot));
        if (tw_slot_is_output(slot) && job.counts[slot] > 0) {
            memset(outputs[tw_slot_index(slot)].flags, UNSET, job.counts[slot]);
        }
    }
    double *decoded = problem->op->moves_bits ? NULL : decode_inputs(&job, flushes_inputs);
    if (decoded == NULL && !problem->op->moves_bits) {
        notes->out_of_memory = true;
        return false;
    }
    reference->compute(&job);
    free(decoded);
    for (size_t i = 0; i < TW_OUTPUT_LIMIT; i++) {
        if (job.counts[tw_output_slot(i)] > 0) {
            encode_output(&job, i);
        }
    }
    return !notes->out_of_memory && notes->mistake[0] == '\0';
}
