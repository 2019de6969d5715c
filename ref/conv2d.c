// Convolution. Each output channel sums, over the taps of its window that lie inside the input,
// the channels of its group times its own weights.
#include "taps.h"
#include "weighted.h"
#include "winograd.h"

enum { BATCH, HEIGHT, WIDTH, CHANNELS };

static tw_slide slide_along(const tw_problem *problem, size_t direction) {
    const tw_conv2d_params *params = &problem->params.conv2d;
    const size_t axis = direction == TW_Y ? HEIGHT : WIDTH;
    return (tw_slide){
        .size = problem->inputs[0].shape[axis],
        .window = problem->inputs[1].shape[axis],
        .stride = params->stride[direction],
        .dilation = params->dilation[direction],
        .pad_before = params->pad[direction == TW_Y ? TW_TOP : TW_LEFT],
        .pad_after = params->pad[direction == TW_Y ? TW_BOTTOM : TW_RIGHT],
    };
}

// The first input channel of the group that an output channel belongs to.
static size_t group_start(const tw_problem *problem, size_t channel) {
    const size_t *weights = problem->inputs[1].shape;
    return channel / (weights[0] / problem->params.conv2d.groups) * weights[CHANNELS];
}

static size_t index_of(const tw_tensor *tensor, size_t outer, size_t y, size_t x, size_t channel) {
    const size_t *shape = tensor->shape;
    return ((outer * shape[HEIGHT] + y) * shape[WIDTH] + x) * shape[CHANNELS] + channel;
}

static bool is_inside(tw_ref_taps taps, size_t tap) {
    return tap >= taps.skipped && tap < taps.skipped + taps.count;
}

static bool all_finite(const tw_ref_job *job, const double *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!(fabs(values[i]) <= job->precision.largest)) {
            return false;
        }
    }
    return true;
}

static tw_ref_result convolve(const tw_ref_job *job, size_t batch, tw_ref_taps rows,
                              tw_ref_taps columns, size_t channel) {
    const tw_tensor *input = &job->problem->inputs[0];
    const tw_tensor *filter = &job->problem->inputs[1];
    const size_t *dilation = job->problem->params.conv2d.dilation;
    const size_t depth = filter->shape[CHANNELS];
    const size_t first = group_start(job->problem, channel);
    tw_ref_sum sum = tw_ref_new_sum(job);
    bool judged = true;
    for (size_t row = 0; depth > 0 && row < filter->shape[HEIGHT]; row++) {
        for (size_t column = 0; column < filter->shape[WIDTH]; column++) {
            const double *weights = job->inputs[1] + index_of(filter, channel, row, column, 0);
            if (is_inside(rows, row) && is_inside(columns, column)) {
                const size_t y = rows.first + (row - rows.skipped) * dilation[TW_Y];
                const size_t x = columns.first + (column - columns.skipped) * dilation[TW_X];
                const double *values = job->inputs[0] + index_of(input, batch, y, x, first);
                tw_ref_add_products(&sum, values, weights, depth);
            } else {
                // A kernel may skip padding or multiply by 0, which only finite weights survive.
                judged = judged && all_finite(job, weights, depth);
            }
        }
    }
    tw_ref_result result = tw_ref_weighted_result(sum, channel);
    result.flags |= judged ? 0 : TW_REF_NOT_JUDGED;
    return result;
}

static void compute(const tw_ref_job *job) {
    const tw_tensor *output = &job->problem->outputs[0];
    const tw_slide down = slide_along(job->problem, TW_Y);
    const tw_slide across = slide_along(job->problem, TW_X);
    for (size_t batch = 0; batch < output->shape[BATCH]; batch++) {
        for (size_t y = 0; y < output->shape[HEIGHT]; y++) {
            const tw_ref_taps rows = tw_ref_clip(&down, y);
            for (size_t x = 0; x < output->shape[WIDTH]; x++) {
                const tw_ref_taps columns = tw_ref_clip(&across, x);
                for (size_t channel = 0; channel < output->shape[CHANNELS]; channel++) {
                    tw_ref_set(&job->outputs[0], index_of(output, batch, y, x, channel),
                               convolve(job, batch, rows, columns, channel));
                }
            }
        }
    }
    tw_ref_allow_winograd(job);
    tw_ref_clamp(job, job->problem->params.conv2d.clamp);
}

static void shapes(const tw_problem *problem, tw_tensor outputs[]) {
    const tw_slide down = slide_along(problem, TW_Y);
    const tw_slide across = slide_along(problem, TW_X);
    outputs[0].shape[HEIGHT] = tw_ref_positions(&down, TW_ROUND_FLOOR);
    outputs[0].shape[WIDTH] = tw_ref_positions(&across, TW_ROUND_FLOOR);
    outputs[0].shape[CHANNELS] = problem->inputs[1].shape[0];
}

// Taps in the padding count too: a kernel may visit them.
static double work(const tw_problem *problem) {
    const size_t *weights = problem->inputs[1].shape;
    return (double)tw_tensor_count(&problem->outputs[0]) * (double)weights[HEIGHT] *
           (double)weights[WIDTH] * (double)weights[CHANNELS];
}

static bool sources(const tw_problem *problem, const size_t position[TW_MAX_RANK], size_t input,
                    tw_ref_region *region) {
    if (input > 0) {
        tw_ref_channel_region(&problem->inputs[input], position[CHANNELS], region);
        return true;
    }
    const tw_slide down = slide_along(problem, TW_Y);
    const tw_slide across = slide_along(problem, TW_X);
    region->begin[CHANNELS] = group_start(problem, position[CHANNELS]);
    region->count[CHANNELS] = problem->inputs[1].shape[CHANNELS];
    return tw_ref_tap_region(&down, position[HEIGHT], HEIGHT, region) &&
           tw_ref_tap_region(&across, position[WIDTH], WIDTH, region);
}

const tw_reference tw_ref_conv2d = {
    .shapes = shapes,
    .work = work,
    .compute = compute,
    .sources = sources,
};
