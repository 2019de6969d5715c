// hard_swish in f32.
#include "rows.h"
#include "vectors.h"

static const char redoes_last_vector[] = "aliasing.last_vector_redone";
static const char stores_gate[] = "wrong_op.gate_stored_in_tail";
static const char divides_last[] = "float_extremes.product_overflows";

static float32x4_t hard_swish(float32x4_t x, bool in_tail, tw_fault fault) {
    const float32x4_t six = vdupq_n_f32(6);
    const float32x4_t gate =
        vminq_f32(vmaxq_f32(vaddq_f32(x, vdupq_n_f32(3)), vdupq_n_f32(0)), six);
    if (fault == divides_last) {
        return vdivq_f32(vmulq_f32(x, gate), six);
    }
    const float32x4_t share = vdivq_f32(gate, six);
    return fault == stores_gate && in_tail ? share : vmulq_f32(x, share);
}

static void hard_swish_row(const tw_row *row) {
    for (size_t i = 0; i < row->length; i += 4) {
        if (row->fault == redoes_last_vector && row->length >= 4) {
            i = tw_least(i, row->length - 4);
        }
        const size_t count = tw_least(4, row->length - i);
        const float32x4_t x = tw_read_f32((const float *)row->in[0] + i, count);
        tw_write_f32((float *)row->out + i, hard_swish(x, count < 4, row->fault), count);
    }
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    tw_each_row(plan, buffers, window, hard_swish_row);
}

const tw_fault_set tw_fault_set_hard_swish = {
    {.name = "hard_swish_f32",
     .op = &tw_op_activation,
     .types = TW_TYPE(TW_F32),
     .where = "fn=hard_swish",
     .validate = tw_validate_rows,
     .run = run},
    {redoes_last_vector, stores_gate, divides_last},
};
