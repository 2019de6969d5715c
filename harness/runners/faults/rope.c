// rope in f32, two pairs at a time.
#include "rows.h"
#include "vectors.h"

static const char wrong_pairing[] = "wrong_op.halves_for_interleaved";
static const char half_of_head[] = "wrong_op.half_of_head_for_half_of_width";
static const char rest_not_copied[] = "tail_dropped.rest_of_head";
static const char first_batch[] = "batch_advance.ids_of_first_batch";
static const char short_id[] = "int_accumulator.id_in_16_bits";
static const char stores_early[] = "aliasing.first_half_stored_early";

// Up to two elements, `step` apart.
static float32x2_t load(const float *from, size_t step, size_t count) {
    return vld1_lane_f32(from + (count - 1) * step, vld1_dup_f32(from), 1);
}

static void store(float *to, size_t step, float32x2_t x, size_t count) {
    vst1_lane_f32(to, x, 0);
    vst1_lane_f32(to + (count - 1) * step, x, 1);
}

static void turn_head(const tw_plan *plan, const float *in, const float *cos, const float *sin,
                      float *out) {
    const tw_fault fault = tw_fault_of(plan);
    const tw_rope_params *params = tw_params_of(&plan->problem);
    const size_t pairs = tw_rope_pair_count(&plan->problem);
    const size_t size = tw_rope_head_size(&plan->problem);
    const bool interleaved = params->pairs == TW_ROPE_INTERLEAVED && fault != wrong_pairing;
    const size_t step = interleaved ? 2 : 1;
    const size_t apart = interleaved ? 1 : fault == half_of_head ? size / 2 : pairs;
    if (fault != rest_not_copied) {
        memmove(out + 2 * pairs, in + 2 * pairs, (size - 2 * pairs) * sizeof *out);
    }
    for (size_t i = 0; i < pairs; i += 2) {
        const size_t count = tw_least(2, pairs - i);
        const float32x2_t c = load(cos + i, 1, count);
        const float32x2_t s = load(sin + i, 1, count);
        float32x2_t x = load(in + i * step, step, count);
        const float32x2_t y = load(in + i * step + apart, step, count);
        store(out + i * step, step, vsub_f32(vmul_f32(x, c), vmul_f32(y, s)), count);
        x = fault == stores_early ? load(in + i * step, step, count) : x;
        store(out + i * step + apart, step, vfma_f32(vmul_f32(y, c), x, s), count);
    }
}

static size_t table_row(const tw_plan *plan, const int32_t *ids, size_t batch, size_t token) {
    const tw_tensor *input = &plan->problem.inputs[0];
    const size_t tokens = input->shape[input->rank - 2];
    if (ids == NULL) {
        return batch * tokens + token;
    }
    const int32_t id = ids[(tw_fault_of(plan) == first_batch ? 0 : batch * tokens) + token];
    return tw_fault_of(plan) == short_id ? (uint16_t)id : (size_t)id;
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    const uint32_t last = window->rank - 1;
    const size_t size = tw_rope_head_size(&plan->problem);
    size_t position[TW_MAX_RANK] = {0};
    size_t at = 0;
    do {
        const size_t angles =
            tw_rope_pair_count(&plan->problem) *
            table_row(plan, tw_input_data(buffers, TW_ROPE_IDS), position[0], position[last - 1]);
        for (const size_t end = at + window->end[last]; at < end; at += size) {
            turn_head(plan, (const float *)buffers->inputs[0] + at,
                      (const float *)buffers->inputs[TW_ROPE_COS] + angles,
                      (const float *)buffers->inputs[TW_ROPE_SIN] + angles,
                      (float *)buffers->outputs[0] + at);
        }
    } while (tw_next_position(window, last, position));
}

const tw_fault_set tw_fault_set_rope = {
    {.name = "rope_f32",
     .op = &tw_op_rope,
     .types = TW_TYPE(TW_F32),
     .limits = TW_DENSE_ONLY | TW_WHOLE_WINDOW_ONLY,
     .run = run},
    {wrong_pairing, half_of_head, rest_not_copied, first_batch, short_id, stores_early},
};
