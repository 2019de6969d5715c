#include "attending.h"

#include "base/memory.h"
#include "base/smaller.h"

#include <math.h>
#include <stdlib.h>
#include <twincheck/ref.h>

typedef struct machine {
    tw_attending kernel;
    const tw_problem *problem;
    const tw_inputs *inputs;
    tw_attention_sizes n;
    tw_type math;
} machine;

static double round_to(const machine *m, tw_type type, double x) {
    x = type == TW_F32 ? (float)x : tw_ref_float_value(type, tw_ref_float_bits(type, x));
    const bool flushes = m->kernel.contract.subnormals == TW_SUBNORMALS_FLUSH;
    return flushes && fabs(x) < tw_ref_least_normal(type) ? 0 : x;
}

static double fl(const machine *m, double x) {
    return round_to(m, m->math, x);
}

// Along an axis of extent 1, or one that is missing, the input is broadcast.
static double load(const machine *m, size_t input, const size_t position[4]) {
    const tw_tensor *tensor = &m->problem->inputs[input];
    size_t index = 0;
    for (uint32_t axis = 0; axis < tensor->rank; axis++) {
        const size_t extent = tensor->shape[axis];
        index = index * extent + (extent > 1 ? position[4 - tensor->rank + axis] : 0);
    }
    const double x = tw_ref_decode(tensor, m->inputs->data[input], index);
    return tw_type_is_float(tensor->type) ? fl(m, round_to(m, tensor->type, x)) : x;
}

static bool is_hidden(const machine *m, const size_t at[4]) {
    const tw_attention_params *params = tw_params_of(m->problem);
    const size_t start = params->causal == TW_CAUSAL_TOP_LEFT ? m->n.queries : m->n.keys;
    return (params->causal != TW_NOT_CAUSAL && at[3] + m->n.queries > at[2] + start) ||
           at[3] + 1 == m->kernel.lost_key ||
           (m->problem->inputs[TW_ATTENTION_MASK].rank > 0 && load(m, TW_ATTENTION_MASK, at) == 0);
}

// `at` is the batch, the head, the query and the key.
static double score(const machine *m, const size_t at[4]) {
    const tw_attention_params *params = tw_params_of(m->problem);
    const tw_scaling scaling = m->kernel.scaling;
    const double scale =
        fl(m, params->scale != 0 ? params->scale : 1 / fl(m, sqrt((double)m->n.depth)));
    const double on_key = scaling == TW_SCALE_BOTH ? fl(m, sqrt(scale)) : 1;
    const double on_query = scaling == TW_SCALE_QUERY ? scale : on_key;
    const size_t key_head = at[1] / (m->n.heads / m->n.key_heads);
    double x = 0;
    for (size_t i = 0; i < m->n.depth; i++) {
        const double query = load(m, 0, (size_t[]){at[0], at[1], at[2], i});
        const double key = load(m, 1, (size_t[]){at[0], key_head, at[3], i});
        x = fl(m, x + fl(m, fl(m, query * on_query) * fl(m, key * on_key)));
    }
    x = scaling == TW_SCALE_DOT ? fl(m, x * scale) : x;
    if (params->softcap != 0) {
        const double cap = fl(m, params->softcap);
        x = fl(m, cap * fl(m, tanh(fl(m, x * fl(m, 1 / cap)))));
    }
    if (m->problem->inputs[TW_ATTENTION_BIAS].rank > 0) {
        x = fl(m, x + load(m, TW_ATTENTION_BIAS, at));
    }
    x += is_hidden(m, at) ? -INFINITY : 0;
    return m->kernel.base_two ? fl(m, x * fl(m, M_LOG2E)) : x;
}

static double weight_of(const machine *m, double x, double maximum) {
    const double below = x == -INFINITY ? x : fl(m, x - maximum);
    const double unit = ldexp(1, -1 - tw_type_row(m->math)->fraction_bits);
    const double error = m->kernel.exp_error * unit * (below < -1 ? -1 : below < 0);
    return fl(m, fmin((m->kernel.base_two ? exp2(below) : exp(below)) * (1 + error), 1));
}

// The sums over some keys, against their maximum.
typedef struct partial {
    double maximum, weights, values;
} partial;

static partial raised(const machine *m, partial sums, double maximum) {
    const double factor = weight_of(m, sums.maximum, maximum);
    return (partial){maximum, fl(m, sums.weights * factor), fl(m, sums.values * factor)};
}

static partial add_block(const machine *m, partial sums, const double *scores, const double *values,
                         size_t count) {
    double maximum = sums.maximum;
    for (size_t i = 0; i < count; i++) {
        maximum = fmax(maximum, scores[i]);
    }
    sums = raised(m, sums, maximum);
    for (size_t i = 0; i < count; i++) {
        sums.weights = fl(m, sums.weights + weight_of(m, scores[i], maximum));
    }
    const bool divides = m->kernel.form == TW_PLAIN_DIVIDED && sums.weights != 0;
    const bool narrows = m->kernel.contract.probabilities == TW_PROBABILITIES_NARROW;
    for (size_t i = 0; i < count; i++) {
        double weight = weight_of(m, scores[i], maximum);
        weight = divides ? fl(m, weight / sums.weights) : weight;
        weight = narrows ? round_to(m, m->problem->inputs[0].type, weight) : weight;
        sums.values = fl(m, sums.values + fl(m, weight * values[i]));
    }
    sums.weights = divides ? 1 : sums.weights;
    return sums;
}

static double attend(const machine *m, const double *scores, const double *values) {
    const tw_form form = m->kernel.form;
    const size_t block = form < TW_ONLINE ? m->n.keys + 1 : m->kernel.block;
    const size_t blocks = (m->n.keys + block - 1) / block;
    const partial nothing = {.maximum = -INFINITY};
    partial sums = nothing;
    for (size_t i = 0; i < blocks; i++) {
        const size_t first = (form == TW_ONLINE_BACKWARD ? blocks - 1 - i : i) * block;
        partial next = add_block(m, form == TW_ONLINE_SPLIT ? nothing : sums, scores + first,
                                 values + first, tw_smaller(block, m->n.keys - first));
        if (form == TW_ONLINE_SPLIT) {
            next = raised(m, next, fmax(next.maximum, sums.maximum));
            sums = raised(m, sums, next.maximum);
            next.weights = fl(m, next.weights + sums.weights);
            next.values = fl(m, next.values + sums.values);
        }
        sums = next;
    }
    return sums.weights != 0 ? fl(m, sums.values * fl(m, 1 / sums.weights)) : 0;
}

void *tw_simulate_attention(tw_attending kernel, const tw_problem *problem,
                            const tw_inputs *inputs) {
    const machine m = {kernel, problem, inputs, tw_attention_sizes_of(problem),
                       kernel.contract.math == TW_MATH_F16 ? TW_F16 : TW_F32};
    const tw_tensor *output = &problem->outputs[0];
    void *results = tw_allocate(tw_tensor_count(output) + 1, tw_type_size(output->type));
    double *scores = tw_allocate(2 * m.n.keys + 1, sizeof *scores);
    double *values = scores + m.n.keys;
    for (size_t i = 0; i < tw_tensor_count(output); i++) {
        const size_t column = i % m.n.value_depth;
        const size_t row = i / m.n.value_depth;
        const size_t head = row / m.n.queries % m.n.heads;
        const size_t batch = row / m.n.queries / m.n.heads;
        const size_t key_head = head / (m.n.heads / m.n.key_heads);
        for (size_t key = 0; key < m.n.keys; key++) {
            if (column == 0) {
                scores[key] = score(&m, (size_t[]){batch, head, row % m.n.queries, key});
            }
            values[key] = load(&m, 2, (size_t[]){batch, key_head, key, column});
        }
        tw_ref_encode(output, attend(&m, scores, values), results, i);
    }
    free(scores);
    return results;
}
