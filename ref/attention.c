// Each query scores the keys of its head, and takes the mean of their values under the softmax of
// the scores that no mask hides.
#include "weighted_mean.h"

#include <stdlib.h>
#include <twincheck/real.h>

// A kernel may scale the dot product, or the query first, or both inputs by the root of the scale,
// which it may have worked out itself and multiplied by log2(e).
enum { SCALE_ROUNDINGS = 10 };

enum { BATCH, HEAD, ROW, COLUMN, AXES };

// The extents of a query, key, value or output as if it had rank 4.
typedef struct extents {
    size_t of[AXES];
} extents;

static extents extents_of(const tw_problem *problem, const tw_tensor *tensor) {
    const size_t *shape = tensor->shape;
    if (tensor->rank == 4) {
        return (extents){{shape[0], shape[1], shape[2], shape[3]}};
    }
    const tw_attention_params *params = tw_params_of(problem);
    const tw_tensor *inputs = problem->inputs;
    const bool is_shared = tensor == &inputs[1] || tensor == &inputs[2];
    const size_t depth = inputs[0].shape[2] / params->heads;
    const size_t heads = is_shared ? inputs[1].shape[2] / depth : params->heads;
    return (extents){{shape[0], heads, shape[1], shape[2] / heads}};
}

// Where the query of a result lies, or the first of its keys or values. `at` is the result's place
// as if the output had rank 4.
static void locate(const tw_problem *problem, size_t input, const size_t at[AXES],
                   size_t position[TW_MAX_RANK]) {
    const tw_tensor *tensor = &problem->inputs[input];
    const extents own = extents_of(problem, tensor);
    const size_t group = extents_of(problem, problem->inputs).of[HEAD] / own.of[HEAD];
    const size_t head = at[HEAD] / group;
    const size_t row = input == TW_ATTENTION_QUERY ? at[ROW] : 0;
    const size_t column = input == TW_ATTENTION_VALUE ? at[COLUMN] : 0;
    const size_t by_rank[2][TW_MAX_RANK] = {{at[BATCH], row, head * own.of[COLUMN] + column},
                                            {at[BATCH], head, row, column}};
    memcpy(position, by_rank[tensor->rank == 4], sizeof by_rank[0]);
}

// Likewise for the bias or the mask of its first key.
static void locate_broadcast(const tw_tensor *tensor, const size_t at[AXES],
                             size_t position[TW_MAX_RANK]) {
    for (uint32_t axis = 0; axis < TW_MAX_RANK; axis++) {
        const bool follows = axis + 1 < tensor->rank && tensor->shape[axis] > 1;
        position[axis] = follows ? at[AXES - tensor->rank + axis] : 0;
    }
}

// What an input holds for each key in turn.
typedef struct run {
    const double *first;
    size_t step;
} run;

static run run_of(const tw_ref_job *job, size_t input, const size_t at[AXES]) {
    const tw_tensor *tensor = &job->problem->inputs[input];
    const size_t last = tensor->shape[tensor->rank - 1];
    size_t position[TW_MAX_RANK];
    if (input <= TW_ATTENTION_VALUE) {
        locate(job->problem, input, at, position);
    } else {
        locate_broadcast(tensor, at, position);
    }
    const size_t index = tw_tensor_count(tensor) > 0 ? tw_ref_index(tensor, position) : 0;
    return (run){job->inputs[input] + index, input <= TW_ATTENTION_VALUE ? last : last > 1};
}

static run run_or(const tw_ref_job *job, size_t input, const size_t at[AXES],
                  const double *otherwise) {
    return job->inputs[input] != NULL ? run_of(job, input, at) : (run){otherwise, 0};
}

// The scaled and capped dot product.
static tw_real score(const tw_ref_job *job, const double *query, const double *key, size_t depth) {
    const tw_attention_params *params = tw_params_of(job->problem);
    const tw_ref_precision *precision = &job->precision;
    const double scale = params->scale != 0 ? params->scale : 1 / sqrt((double)depth);
    tw_ref_sum sum = tw_ref_new_sum(job);
    sum.rescales = true;
    double factors = 0; // all their sizes
    for (size_t i = 0; i < depth; i++) {
        tw_ref_add_product(&sum, query[i], key[i]);
        factors += fabs(query[i]) + fabs(key[i]);
    }
    const tw_ref_result dot = tw_ref_sum_result(&sum, 1);
    const double value = dot.exact * scale;
    // A factor that is scaled first may underflow, or overflow.
    const double gain = scale > 1 ? scale : 1;
    const double error = dot.bound * scale +
                         tw_ref_bound(job, SCALE_ROUNDINGS, sum.magnitude * scale) +
                         tw_ref_bound(job, 2, 0) * (factors * gain + (double)depth + sum.magnitude);
    if (dot.flags != 0 ||
        !(2 * (sum.magnitude * scale + (1 + factors) * gain) <= precision->largest)) {
        return (tw_real){.value = value, .origin = TW_UNKNOWN};
    }
    const double radius = sum.magnitude > 0 ? error : 0;
    const tw_real scaled = {value, value - radius, value + radius, job, TW_COMPUTED};
    if (params->softcap == 0) {
        return scaled;
    }
    const tw_real cap = tw_constant(job, params->softcap);
    return tw_mul(cap, tw_tanh(tw_div(scaled, cap)));
}

static bool is_causally_hidden(const tw_problem *problem, size_t query, size_t key) {
    const tw_attention_params *params = tw_params_of(problem);
    const uint32_t axis = problem->inputs[0].rank - 2;
    const size_t queries = problem->inputs[0].shape[axis];
    const size_t keys = problem->inputs[1].shape[axis];
    return (params->causal == TW_CAUSAL_TOP_LEFT && key > query) ||
           (params->causal == TW_CAUSAL_BOTTOM_RIGHT && keys - key < queries - query);
}

// Lists the keys that a query sees. False if any score, even a hidden one, may not be a number: one
// kernel skips that key, and another adds -inf to it.
static bool list_terms(tw_ref_weights *weights, const size_t at[AXES]) {
    const tw_ref_job *job = weights->job;
    const extents keys = extents_of(job->problem, &job->problem->inputs[TW_ATTENTION_KEY]);
    const double *query = run_of(job, TW_ATTENTION_QUERY, at).first;
    const run key = run_of(job, TW_ATTENTION_KEY, at);
    const run value = run_of(job, TW_ATTENTION_VALUE, at);
    const run bias = run_or(job, TW_ATTENTION_BIAS, at, &(const double){0});
    const run mask = run_or(job, TW_ATTENTION_MASK, at, &(const double){1});
    bool known = true;
    weights->count = 0;
    for (size_t i = 0; i < keys.of[ROW]; i++) {
        const tw_real x = score(job, query, key.first + i * key.step, keys.of[COLUMN]);
        const double added = bias.first[i * bias.step];
        known = known && x.origin != TW_UNKNOWN && added <= job->precision.largest / 2;
        if (added != -INFINITY && mask.first[i * mask.step] != 0 &&
            !is_causally_hidden(job->problem, at[ROW], i)) {
            const double error = fmax(x.high - x.value, x.value - x.low);
            const double bias_error = added != 0 ? tw_ref_bound(job, 2, fabs(added)) : 0;
            weights->terms[weights->count++] = (tw_ref_term){
                .value = i * value.step,
                .score = x.value + added,
                .error = error + bias_error +
                         (fabs(added) < job->precision.flushed_input ? fabs(added) : 0)};
        }
    }
    return known;
}

// A hidden value that is not finite spoils the result of a kernel that multiplies it by 0.
static bool are_finite(const tw_ref_job *job, run values, size_t count) {
    bool all = true;
    for (size_t i = 0; i < count; i++) {
        all &= fabs(values.first[i * values.step]) <= job->precision.largest;
    }
    return all;
}

static void attend(tw_ref_weights *weights, const size_t at[AXES]) {
    const tw_ref_job *job = weights->job;
    const tw_attention_params *params = tw_params_of(job->problem);
    const extents values = extents_of(job->problem, &job->problem->inputs[TW_ATTENTION_VALUE]);
    const extents out = extents_of(job->problem, job->problem->outputs);
    const size_t row = job->problem->outputs[0].rank == 4
                           ? (at[BATCH] * out.of[HEAD] + at[HEAD]) * out.of[ROW] + at[ROW]
                           : (at[BATCH] * out.of[ROW] + at[ROW]) * out.of[HEAD] + at[HEAD];
    const bool known =
        list_terms(weights, at) && (weights->count > 0 || params->empty == TW_UNATTENDED_ZERO);
    if (weights->count > 0) {
        tw_ref_weigh(weights);
    }
    run value = run_of(job, TW_ATTENTION_VALUE, at);
    const size_t step = values.of[ROW] > 0;
    for (size_t column = 0; column < out.of[COLUMN]; column++, value.first += step) {
        tw_ref_result result = weights->count > 0 ? tw_ref_weighted_mean(weights, value.first)
                                                  : (tw_ref_result){.flags = TW_REF_EITHER_ZERO};
        if (!known || !are_finite(job, value, values.of[ROW])) {
            result = (tw_ref_result){.exact = result.exact, .flags = TW_REF_NOT_JUDGED};
        }
        tw_ref_set(job->outputs, row * out.of[COLUMN] + column, result);
    }
}

static void compute(const tw_ref_job *job) {
    const tw_problem *problem = job->problem;
    const extents out = extents_of(problem, problem->outputs);
    const tw_tensor rows = {.rank = 3, .shape = {out.of[BATCH], out.of[HEAD], out.of[ROW]}};
    const size_t room = extents_of(problem, &problem->inputs[TW_ATTENTION_KEY]).of[ROW] + 1;
    tw_ref_weights weights = {.job = job,
                              .terms = reallocarray(NULL, room, sizeof *weights.terms),
                              .sorted = reallocarray(NULL, room, sizeof *weights.sorted)};
    if (weights.terms != NULL && weights.sorted != NULL) {
        size_t at[TW_MAX_RANK] = {0};
        for (size_t i = 0; i < tw_tensor_count(&rows); i++, tw_ref_advance(&rows, at)) {
            attend(&weights, at);
        }
    } else {
        job->notes->out_of_memory = true;
    }
    free(weights.terms);
    free(weights.sorted);
}

static bool sources(const tw_problem *problem, const size_t position[TW_MAX_RANK], size_t input,
                    tw_ref_region *region) {
    const tw_tensor *tensor = &problem->inputs[input];
    const uint32_t last = tensor->rank - 1;
    const size_t width = extents_of(problem, problem->outputs).of[COLUMN];
    const size_t unfolded[AXES] = {position[0], position[2] / width, position[1],
                                   position[2] % width};
    const size_t *at = problem->outputs[0].rank == 4 ? position : unfolded;
    if (input > TW_ATTENTION_VALUE) {
        locate_broadcast(tensor, at, region->begin);
        region->count[last] = tensor->shape[last];
        return true;
    }
    locate(problem, input, at, region->begin);
    region->count[last - 1] = input == TW_ATTENTION_QUERY ? 1 : tensor->shape[last - 1];
    region->count[last] = input == TW_ATTENTION_VALUE ? 1 : extents_of(problem, tensor).of[COLUMN];
    return true;
}

static void shapes(const tw_problem *problem, tw_tensor outputs[]) {
    const size_t width = extents_of(problem, &problem->inputs[TW_ATTENTION_VALUE]).of[COLUMN];
    const size_t heads = extents_of(problem, problem->inputs).of[HEAD];
    outputs->shape[outputs->rank - 1] = outputs->rank == 4 ? width : heads * width;
}

// An exponential counts as so many multiply-adds.
static double work(const tw_problem *problem) {
    enum { EXPONENTIAL = 16 };
    const extents queries = extents_of(problem, problem->inputs);
    const extents values = extents_of(problem, &problem->inputs[TW_ATTENTION_VALUE]);
    const double scores = (double)queries.of[BATCH] * (double)queries.of[HEAD] *
                          (double)queries.of[ROW] * (double)values.of[ROW];
    return scores * ((double)queries.of[COLUMN] + (double)values.of[COLUMN] + EXPONENTIAL);
}

const tw_reference tw_ref_attention = {
    .compute = compute, .sources = sources, .work = work, .shapes = shapes};
