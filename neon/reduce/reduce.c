// Every type in f32 lanes.
#include "reduce.h"

#include "common/group.h"
#include "common/subnormals.h"
#include "layout.h"

typedef struct groups {
    const char *from;
    size_t count, stride;
    int16x8_t zero_point;
} groups;

TW_INLINE void loop(tw_type type, tw_fold_op op, float lanes[TW_GROUP], groups in) {
    float32x4_t folded[4];
    TW_UNROLLED
    for (int i = 0; i < 4; i++) {
        folded[i] = vld1q_f32(lanes + 4 * i);
    }
    for (; in.count > 0; in.count--, in.from += in.stride) {
        const float32x4x4_t x = tw_load_group(type, in.from, in.zero_point);
        TW_UNROLLED
        for (int i = 0; i < 4; i++) {
            folded[i] = tw_fold_lanes(op, folded[i], x.val[i]);
        }
    }
    TW_UNROLLED
    for (int i = 0; i < 4; i++) {
        vst1q_f32(lanes + 4 * i, folded[i]);
    }
}

// Only floats hold NaN.
TW_INLINE void fold_type(tw_type type, tw_fold_op op, float lanes[TW_GROUP], groups in) {
    if (op == TW_FOLD_ADD) {
        loop(type, TW_FOLD_ADD, lanes, in);
    } else if (op == TW_FOLD_MAX && tw_type_is_float(type)) {
        loop(type, TW_FOLD_MAX, lanes, in);
    } else if (op == TW_FOLD_MIN && tw_type_is_float(type)) {
        loop(type, TW_FOLD_MIN, lanes, in);
    } else if (op == TW_FOLD_MAX || op == TW_FOLD_MAX_NUMBER) {
        loop(type, TW_FOLD_MAX_NUMBER, lanes, in);
    } else {
        loop(type, TW_FOLD_MIN_NUMBER, lanes, in);
    }
}

static void fold(const tw_reduce_state *state, float lanes[TW_GROUP], const char *from,
                 size_t count, size_t stride) {
    const groups in = {from, count, stride, vdupq_n_s16(state->zero_point)};
    switch (state->type) {
    case TW_F32:
        fold_type(TW_F32, state->op, lanes, in);
        break;
    case TW_F16:
        fold_type(TW_F16, state->op, lanes, in);
        break;
    case TW_BF16:
        fold_type(TW_BF16, state->op, lanes, in);
        break;
    case TW_QU8:
        fold_type(TW_QU8, state->op, lanes, in);
        break;
    case TW_QS8:
        fold_type(TW_QS8, state->op, lanes, in);
        break;
    default:
        fold_type(TW_QS16, state->op, lanes, in);
    }
}

static tw_status configure(tw_plan *plan, void *state) {
    return tw_reduce_configure(plan, state, fold);
}

const tw_kernel tw_reduce_float = {
    .name = "reduce_float",
    .op = &tw_op_reduce,
    .types = TW_F32_F16_BF16,
    .contract = {.subnormals = TW_LANE_SUBNORMALS},
    .state_size = sizeof(tw_reduce_state),
    .configure = configure,
    .run = tw_reduce_run,
};

// A lane's sum of steps is exact only up to 2^24.
const tw_kernel tw_reduce_quantized = {
    .name = "reduce_quantized",
    .op = &tw_op_reduce,
    .types = TW_QUANTIZED_TYPES,
    .contract = {.sums = TW_SUMS_FLOAT},
    .state_size = sizeof(tw_reduce_state),
    .configure = configure,
    .run = tw_reduce_run,
};
