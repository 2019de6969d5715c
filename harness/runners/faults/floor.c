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

static float round_down(float x, tw_fault fault) {
    const bool converts =
        fault == through_int32 || (fault == loses_negative_zero && fabsf(x) < 0x1p23F);
    return converts ? (float)(int32_t)floorf(x) : floorf(x);
}

// One vector of four lanes, of which so many are loaded and stored.
static void floor_vector(float *out, size_t stored, const float *in, size_t loaded,
                         tw_fault fault) {
    float lanes[4] = {0};
    memcpy(lanes, in, loaded * sizeof *lanes);
    for (size_t i = 0; i < 4; i++) {
        lanes[i] = fault == rounds_to_nearest ? rintf(lanes[i]) : round_down(lanes[i], fault);
    }
    memcpy(out, lanes, stored * sizeof *lanes);
}

static void floor_row(const tw_row *row) {
    const tw_fault fault = row->fault;
    const tw_fault elsewhere = fault != rounds_to_nearest ? fault : NULL;
    const float *in = row->in[0];
    float *out = row->out;
    size_t left = row->length;
    for (; left >= 16; left -= 16, in += 16, out += 16) {
        for (size_t i = 0; i < 16; i += 4) {
            floor_vector(out + i, 4, in + i, 4, elsewhere);
        }
    }
    for (; left >= 4 && fault != no_single_vectors; left -= 4, in += 4, out += 4) {
        floor_vector(out, 4, in, 4, fault);
    }
    left %= 4;
    if (left > 0 && fault != no_remainder) {
        floor_vector(out, fault == stores_whole_vector ? 4 : left, in,
                     fault == loads_whole_vector ? 4 : left, elsewhere);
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
