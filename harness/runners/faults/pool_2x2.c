// The average of 2x2 windows that tile a dense NCHW image, in f32.
#include "rows.h"
#include "vectors.h"

static const char pairwise_maximum[] = "wrong_op.pairwise_maximum";
static const char odd_column_forgotten[] = "dense_assumed.odd_column_forgotten";

static void average_row(float *out, const float *top, const float *bottom, size_t width,
                        const tw_plan *plan) {
    for (size_t x = 0; x < width; x += 2) {
        const size_t count = tw_least(2, width - x);
        const float32x4_t columns =
            vaddq_f32(tw_read_f32(top + 2 * x, 2 * count), tw_read_f32(bottom + 2 * x, 2 * count));
        const float32x4_t sums = tw_fault_of(plan) == pairwise_maximum && count == 1
                                     ? vpmaxq_f32(columns, columns)
                                     : vpaddq_f32(columns, columns);
        tw_write_f32(out + x,
                     tw_clamp_lanes(vmulq_n_f32(sums, 0.25F), plan->problem.params.pool2d.clamp, 1),
                     count);
    }
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    const size_t *shape = plan->problem.inputs[0].shape;
    const size_t width = window->end[3];
    const size_t pitch = tw_fault_of(plan) == odd_column_forgotten ? 2 * width : shape[3];
    float *out = buffers->outputs[0];
    for (size_t plane = 0; plane < shape[0] * shape[1]; plane++) {
        const float *in = (const float *)buffers->inputs[0] + plane * shape[2] * shape[3];
        for (size_t y = 0; y < window->end[2]; y++, in += 2 * pitch, out += width) {
            average_row(out, in, in + pitch, width, plan);
        }
    }
}

const tw_fault_set tw_fault_set_avg_2x2 = {
    {.name = "avg_2x2_f32",
     .op = &tw_op_pool2d,
     .types = TW_TYPE(TW_F32),
     .limits = TW_SIMPLE,
     .where = "mode=avg layout=nchw window=2x2 stride=2x2 dilation=1x1 pad=0,0,0,0 round=floor",
     .run = run},
    {pairwise_maximum, odd_column_forgotten},
};
