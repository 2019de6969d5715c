// floor in f32: sixteen elements at a time, then four, then the rest.
#include "rows.h"

static const char no_remainder[] = "tail_dropped.remainder";
static const char no_single_vectors[] = "tail_dropped.single_vectors";
static const char rounds_to_nearest[] = "wrong_op.nearest_in_one_loop";
static const char through_int32[] = "float_extremes.through_int32";
static const char loses_negative_zero[] = "float_extremes.negative_zero";
static const char loads_whole_vector[] = "overread.whole_vector";
static const char stores_whole_vector[] = "overwrite.whole_vector";
static const char whole_rows[] = "split.whole_rows";

static float32x4_t round_down(float32x4_t x, tw_fault fault) {
    const float32x4_t converted = vcvtq_f32_s32(vcvtmq_s32_f32(x));
    if (fault == through_int32) {
        return converted;
    }
    if (fault == loses_negative_zero) {
        return vbslq_f32(vcaltq_f32(x, vdupq_n_f32(0x1p23F)), converted, x);
    }
    return vrndmq_f32(x);
}

static void floor_row(const tw_row *row) {
    const tw_fault fault = row->fault;
    const float *in = row->in[0];
    float *out = row->out;
    size_t left = row->length;
    for (; left >= 16; left -= 16, in += 16, out += 16) {
        for (size_t i = 0; i < 16; i += 4) {
            vst1q_f32(out + i, round_down(vld1q_f32(in + i), fault));
        }
    }
    for (; left >= 4 && fault != no_single_vectors; left -= 4, in += 4, out += 4) {
        const float32x4_t x = vld1q_f32(in);
        vst1q_f32(out, fault == rounds_to_nearest ? vrndnq_f32(x) : round_down(x, fault));
    }
    left %= 4;
    if (left > 0 && fault != no_remainder) {
        const float32x4_t x = tw_read_f32(in, fault == loads_whole_vector ? 4 : left);
        tw_write_f32(out, round_down(x, fault), fault == stores_whole_vector ? 4 : left);
    }
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    tw_window share = *window;
    if (tw_fault_of(plan) == whole_rows) {
        share.end[share.rank - 1] = plan->window.end[share.rank - 1];
    }
    tw_each_row(plan, buffers, &share, floor_row);
}

const tw_fault_set tw_fault_set_floor = {
    {.name = "floor_f32",
     .op = &tw_op_floor,
     .types = TW_TYPE(TW_F32),
     .validate = tw_validate_rows,
     .run = run},
    {no_remainder, no_single_vectors, rounds_to_nearest, through_int32, loses_negative_zero,
     loads_whole_vector, stores_whole_vector, whole_rows},
};
