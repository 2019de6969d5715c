// attention in f32 at rank 4, one query at a time, with the online softmax over blocks of keys.
#include "exp.h"
#include "rows.h"

static const char causal_one_too_many[] = "window_bounds.causal_off_by_one";
static const char causal_corner[] = "window_bounds.causal_from_top_left";
static const char key_head_wraps[] = "batch_advance.key_head_by_remainder";
static const char mask_of_first_batch[] = "batch_advance.mask_of_first_batch";
static const char sum_not_rescaled[] = "online_softmax.sum_not_rescaled";
static const char values_not_rescaled[] = "online_softmax.values_not_rescaled";
static const char hidden_first_block[] = "online_softmax.hidden_first_block";
static const char maximum_from_zero[] = "max_seed_zero.running_maximum";
static const char scale_of_values[] = "wrong_op.scale_from_value_depth";
static const char scores_in_half[] = "f16_intermediate.scores";
static const char key_of_long_row[] = "tail_dropped.key_of_long_row";

enum { BLOCK = 64, LONG_ROW = 4096 };

typedef struct query {
    const tw_plan *plan;
    tw_fault fault;
    tw_attention_sizes n;
    const float *own, *keys, *values;
    const float *bias; // or null
    const uint8_t *mask;
    size_t bias_step, mask_step;
    size_t visible; // keys
} query;

static float score(const query *q, size_t key) {
    const tw_attention_params *params = tw_params_of(&q->plan->problem);
    if (key >= q->visible || (q->mask != NULL && q->mask[key * q->mask_step] == 0) ||
        (q->fault == key_of_long_row && q->n.keys > LONG_ROW && key + 1 == q->n.keys)) {
        return -INFINITY;
    }
    float32x4_t sums = vdupq_n_f32(0);
    for (size_t i = 0; i < q->n.depth; i += 4) {
        const size_t count = tw_least(4, q->n.depth - i);
        sums = vfmaq_f32(sums, tw_read_f32(q->own + i, count),
                         tw_read_f32(q->keys + key * q->n.depth + i, count));
    }
    const size_t depth = q->fault == scale_of_values ? q->n.value_depth : q->n.depth;
    float x = vaddvq_f32(sums) * (params->scale != 0 ? params->scale : 1 / sqrtf((float)depth));
    x = q->fault == scores_in_half ? tw_through_f16(vdupq_n_f32(x))[0] : x;
    return q->bias != NULL ? x + q->bias[key * q->bias_step] : x;
}

// out = out * factor + weight * values
static void scale_and_add(float *out, float factor, float weight, const float *values,
                          size_t width) {
    for (size_t i = 0; i < width; i += 4) {
        const size_t count = tw_least(4, width - i);
        const float32x4_t kept = vmulq_n_f32(tw_read_f32(out + i, count), factor);
        tw_write_f32(out + i, vfmaq_n_f32(kept, tw_read_f32(values + i, count), weight), count);
    }
}

static void attend(const query *q, float *out) {
    const size_t width = q->n.value_depth;
    float maximum = q->fault == maximum_from_zero ? 0 : -INFINITY;
    float sum = 0;
    memset(out, 0, width * sizeof *out);
    for (size_t first = 0; first < q->visible; first += BLOCK) {
        const size_t count = tw_least(BLOCK, q->visible - first);
        const float before = maximum;
        float weights[BLOCK] = {0};
        for (size_t i = 0; i < count; i++) {
            weights[i] = score(q, first + i);
            maximum = fmaxf(maximum, weights[i]);
        }
        const bool is_last = first + count == q->visible;
        if (maximum == -INFINITY && (q->fault != hidden_first_block || is_last)) {
            continue;
        }
        const float factor = tw_plain_exp(vdupq_n_f32(before - maximum), NULL)[0];
        sum *= q->fault == sum_not_rescaled ? 1 : factor;
        scale_and_add(out, q->fault == values_not_rescaled ? 1 : factor, 0, out, width);
        for (size_t i = 0; i < count; i += 4) {
            const float32x4_t below = vsubq_f32(vld1q_f32(weights + i), vdupq_n_f32(maximum));
            vst1q_f32(weights + i, tw_plain_exp(below, NULL));
        }
        for (size_t i = 0; i < count; i++) {
            sum += weights[i];
            scale_and_add(out, 1, weights[i], q->values + (first + i) * width, width);
        }
    }
    scale_and_add(out, sum != 0 ? 1 / sum : 0, 0, out, width);
}

// Where the bias or the mask of a query begins.
static size_t broadcast_index(const tw_tensor *tensor, const size_t position[TW_MAX_RANK]) {
    size_t index = 0;
    for (uint32_t axis = 0; axis + 1 < tensor->rank; axis++) {
        index += tensor->shape[axis] > 1 ? position[4 - tensor->rank + axis] : 0;
        index *= tensor->shape[axis + 1];
    }
    return index;
}

static size_t count_visible(const query *q, size_t row) {
    const tw_attention_params *params = tw_params_of(&q->plan->problem);
    if (params->causal == TW_NOT_CAUSAL) {
        return q->n.keys;
    }
    const bool from_top = params->causal == TW_CAUSAL_TOP_LEFT || q->fault == causal_corner;
    const size_t reach =
        row + 1 + (q->fault == causal_one_too_many) + (from_top ? q->n.queries : q->n.keys);
    return tw_least(reach - tw_least(reach, q->n.queries), q->n.keys);
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    const tw_tensor *bias = &plan->problem.inputs[TW_ATTENTION_BIAS];
    const tw_tensor *mask = &plan->problem.inputs[TW_ATTENTION_MASK];
    const tw_attention_sizes n = tw_attention_sizes_of(&plan->problem);
    query q = {plan, tw_fault_of(plan), n, .own = buffers->inputs[0]};
    float *out = buffers->outputs[0];
    size_t at[TW_MAX_RANK] = {0};
    do {
        const size_t head =
            q.fault == key_head_wraps ? at[1] % n.key_heads : at[1] / (n.heads / n.key_heads);
        const size_t first_key = (at[0] * n.key_heads + head) * n.keys;
        q.keys = (const float *)buffers->inputs[1] + first_key * n.depth;
        q.values = (const float *)buffers->inputs[2] + first_key * n.value_depth;
        if (bias->rank > 0) {
            q.bias = (const float *)tw_input_data(buffers, TW_ATTENTION_BIAS) +
                     broadcast_index(bias, at);
            q.bias_step = bias->shape[bias->rank - 1] > 1;
        }
        if (mask->rank > 0) {
            const size_t place[TW_MAX_RANK] = {q.fault == mask_of_first_batch ? 0 : at[0], at[1],
                                               at[2]};
            q.mask = (const uint8_t *)tw_input_data(buffers, TW_ATTENTION_MASK) +
                     broadcast_index(mask, place);
            q.mask_step = mask->shape[mask->rank - 1] > 1;
        }
        q.visible = count_visible(&q, at[2]);
        attend(&q, out);
        q.own += n.depth;
        out += n.value_depth;
    } while (tw_next_position(window, 3, at));
}

const tw_fault_set tw_fault_set_attention = {
    {.name = "attention_f32",
     .op = &tw_op_attention,
     .types = TW_TYPE(TW_F32),
     .limits = TW_SIMPLE,
     .where = "rank=4 softcap=none",
     .contract = {.subnormals = TW_SUBNORMALS_FLUSH},
     .run = run},
    {causal_one_too_many, causal_corner, key_head_wraps, mask_of_first_batch, sum_not_rescaled,
     values_not_rescaled, hidden_first_block, maximum_from_zero, scale_of_values, scores_in_half,
     key_of_long_row},
};
