// Pooling: a start value, an accumulator and a finisher per mode, inside one set of loops.
#include "taps.h"
#include <twincheck/sum.h>

// A rank-4 tensor in either layout.
typedef struct image {
    size_t batches, channels, height, width;
    size_t batch_step, channel_step, y_step, x_step;
} image;

// What is the same for every window.
typedef struct pooling {
    const tw_ref_job *job;
    const tw_pool2d_params *params;
    tw_slide slides[2];
    image input, output;
    tw_ref_sum empty_sum;
    double lowest;  // where a maximum starts
    unsigned flags; // of every result
} pooling;

// A window part of the way through its taps.
typedef struct running {
    tw_ref_sum sum;
    double maximum;
    size_t index;   // of the maximum, within the plane
    bool zeros_tie; // +0 met -0
    bool flushes;   // a tap may read as zero, although it is not
    double least;   // of 0 and those taps
} running;

typedef struct window {
    tw_ref_taps rows, columns;
    size_t taps, divisor;
} window;

typedef void accumulator(const pooling *pool, running *state, double value, size_t index);
typedef tw_ref_result finisher(const pooling *pool, const running *state, const window *at);

static size_t y_axis(tw_layout layout) {
    return layout == TW_NHWC ? 1 : 2;
}

static image describe(const tw_tensor *tensor, tw_layout layout) {
    const bool nhwc = layout == TW_NHWC;
    const size_t channels = tensor->shape[nhwc ? 3 : 1];
    const size_t height = tensor->shape[y_axis(layout)];
    const size_t width = tensor->shape[y_axis(layout) + 1];
    return (image){
        .batches = tensor->shape[0],
        .channels = channels,
        .height = height,
        .width = width,
        .batch_step = channels * height * width,
        .channel_step = nhwc ? 1 : height * width,
        .y_step = nhwc ? width * channels : width,
        .x_step = nhwc ? channels : 1,
    };
}

static size_t index_of(const image *in, size_t batch, size_t channel, size_t y, size_t x) {
    return batch * in->batch_step + channel * in->channel_step + y * in->y_step + x * in->x_step;
}

static tw_slide slide_along(const tw_problem *problem, size_t direction) {
    const tw_pool2d_params *params = &problem->params.pool2d;
    const size_t size = problem->inputs[0].shape[y_axis(params->layout) + direction];
    const bool global = params->window[direction] == 0;
    return (tw_slide){
        .size = size,
        .window = global ? size : params->window[direction],
        .stride = params->stride[direction],
        .dilation = params->dilation[direction],
        .pad_before = params->pad[direction == TW_Y ? TW_TOP : TW_LEFT],
        .pad_after = params->pad[direction == TW_Y ? TW_BOTTOM : TW_RIGHT],
    };
}

static double start_of_maximum(const tw_problem *problem) {
    const tw_type type = problem->inputs[0].type;
    if (problem->params.pool2d.init == TW_INIT_INF || tw_type_is_quantized(type)) {
        return -INFINITY;
    }
    return -tw_ref_largest(type);
}

// A kernel may square quantized values as floats, and may scale any to keep the squares in range.
static tw_ref_sum start_of_sum(const tw_ref_job *job) {
    tw_ref_sum sum = tw_ref_new_sum(job);
    if (job->problem->params.pool2d.mode == TW_POOL_L2) {
        sum.in_integers = false;
        sum.rescales = true;
    }
    return sum;
}

static void accumulate_max(const pooling *pool, running *state, double value, size_t index) {
    if (fabs(value) < pool->job->precision.flushed_input && value != 0) {
        state->flushes = true;
        state->least = fmin(state->least, value);
    }
    if (isnan(value) && pool->params->nan == TW_NAN_PROPAGATE && !isnan(state->maximum)) {
        state->maximum = value;
        state->index = index;
    }
    if (value == 0 && state->maximum == 0 && !signbit(value) != !signbit(state->maximum)) {
        state->zeros_tie = true;
    }
    state->index = isgreater(value, state->maximum) ? index : state->index;
    state->maximum = value > state->maximum ? value : state->maximum;
}

static void accumulate_avg(const pooling *pool, running *state, double value, size_t index) {
    (void)pool, (void)index;
    tw_ref_add_term(&state->sum, value);
}

static void accumulate_l2(const pooling *pool, running *state, double value, size_t index) {
    (void)pool, (void)index;
    tw_ref_add_product(&state->sum, value, value);
}

// Whether the winner depends on which taps are flushed. They tie, so any may be passed on whole.
static bool winner_may_flush(const running *state) {
    return state->flushes && fabs(state->maximum) < state->sum.job->precision.flushed_input;
}

static tw_ref_result finish_max(const pooling *pool, const running *state, const window *at) {
    const bool zeroed = at->taps == 0 && pool->params->empty == TW_EMPTY_ZERO;
    const bool tied = state->maximum == 0 && (state->zeros_tie || state->flushes);
    return (tw_ref_result){
        .exact = zeroed ? 0 : state->maximum,
        .bound = winner_may_flush(state) ? state->maximum - state->least : 0,
        .flags = pool->flags | (tied ? TW_REF_EITHER_ZERO : 0),
    };
}

// Whether neither the sum, of stored values or of steps from zero, nor the division rounds.
static bool averages_exactly(const pooling *pool, const running *state, const window *at) {
    const tw_quantization *in = &pool->job->problem->inputs[0].quantization;
    const double offsets = (double)at->taps * fabs((double)in->zero_point) * in->scale;
    return (at->divisor & (at->divisor - 1)) == 0 &&
           (state->sum.magnitude + offsets) * pool->job->precision.unit <= in->scale;
}

static tw_ref_result finish_avg(const pooling *pool, const running *state, const window *at) {
    if (at->taps == 0) {
        return (tw_ref_result){.exact = 0, .flags = TW_REF_EITHER_ZERO};
    }
    tw_ref_result result = tw_ref_sum_result(&state->sum, (double)at->divisor);
    if (pool->flags != 0 && averages_exactly(pool, state, at)) {
        result.flags |= pool->flags;
    }
    return result;
}

static tw_ref_result finish_l2(const pooling *pool, const running *state, const window *at) {
    if (at->taps == 0) {
        return (tw_ref_result){.exact = 0, .flags = TW_REF_EITHER_ZERO};
    }
    const tw_ref_result mean = tw_ref_sum_result(&state->sum, (double)at->divisor);
    const double root = sqrt(mean.exact);
    // A root falls further than it rises. Its own roundings leave room for Newton's method.
    const double carried = mean.bound < mean.exact
                               ? mean.bound / (root + sqrt(mean.exact - mean.bound))
                               : sqrt(mean.bound);
    const double k = fmin((double)at->taps / 2 + 1, 4);
    return (tw_ref_result){
        .exact = root,
        .bound = carried + k * pool->job->precision.unit * root,
        .flags = isfinite(root) ? mean.flags : 0, // beside an infinity, overflow changes nothing
    };
}

static window window_at(const pooling *pool, tw_ref_taps rows, size_t x) {
    const tw_ref_taps columns = tw_ref_clip(&pool->slides[TW_X], x);
    const size_t taps = rows.count * columns.count;
    const bool padding_counts = pool->params->count == TW_COUNT_INCLUDE;
    return (window){rows, columns, taps, padding_counts ? rows.padded * columns.padded : taps};
}

static void visit_taps(const pooling *pool, const window *at, size_t batch, size_t channel,
                       accumulator *accumulate, running *state) {
    const double *values = pool->job->inputs[0];
    const image *input = &pool->input;
    state->sum = pool->empty_sum;
    state->maximum = pool->lowest;
    state->index = at->rows.first * input->width + at->columns.first;
    state->zeros_tie = state->flushes = false;
    state->least = 0;
    for (size_t row = 0; at->taps > 0 && row < at->rows.count; row++) {
        const size_t y = at->rows.first + row * pool->slides[TW_Y].dilation;
        for (size_t column = 0; column < at->columns.count; column++) {
            const size_t x = at->columns.first + column * pool->slides[TW_X].dilation;
            accumulate(pool, state, values[index_of(input, batch, channel, y, x)],
                       y * input->width + x);
        }
    }
}

static tw_ref_result finish_index(const running *state, const window *at) {
    return (tw_ref_result){
        .exact = at->taps > 0 ? (double)state->index : 0,
        .flags = at->taps == 0 || winner_may_flush(state) ? TW_REF_NOT_JUDGED : 0,
    };
}

static void visit_windows(const pooling *pool, accumulator *accumulate, finisher *finish) {
    const tw_ref_output values = pool->job->outputs[0];
    const image *output = &pool->output;
    for (size_t batch = 0; batch < output->batches; batch++) {
        for (size_t y = 0; y < output->height; y++) {
            const tw_ref_taps rows = tw_ref_clip(&pool->slides[TW_Y], y);
            for (size_t x = 0; x < output->width; x++) {
                const window at = window_at(pool, rows, x);
                for (size_t channel = 0; channel < output->channels; channel++) {
                    running state;
                    visit_taps(pool, &at, batch, channel, accumulate, &state);
                    const size_t index = index_of(output, batch, channel, y, x);
                    tw_ref_set(&values, index, finish(pool, &state, &at));
                    if (pool->params->indices) {
                        tw_ref_set(&pool->job->outputs[1], index, finish_index(&state, &at));
                    }
                }
            }
        }
    }
}

static void compute(const tw_ref_job *job) {
    const tw_problem *problem = job->problem;
    const tw_pool2d_params *params = &problem->params.pool2d;
    const bool selects =
        params->mode == TW_POOL_MAX && tw_same_encoding(&problem->inputs[0], &problem->outputs[0]);
    const pooling pool = {
        .job = job,
        .params = params,
        .slides = {slide_along(problem, TW_Y), slide_along(problem, TW_X)},
        .input = describe(&problem->inputs[0], params->layout),
        .output = describe(&problem->outputs[0], params->layout),
        .empty_sum = start_of_sum(job),
        .lowest = start_of_maximum(problem),
        .flags = tw_ref_exact_scales(problem) | (selects ? TW_REF_NEVER_LOOSE : 0),
    };
    switch (params->mode) {
    case TW_POOL_MAX:
        visit_windows(&pool, accumulate_max, finish_max);
        break;
    case TW_POOL_AVG:
        visit_windows(&pool, accumulate_avg, finish_avg);
        break;
    case TW_POOL_L2:
        visit_windows(&pool, accumulate_l2, finish_l2);
        break;
    }
    tw_ref_clamp(job, params->clamp);
}

static void shapes(const tw_problem *problem, tw_tensor outputs[]) {
    const tw_pool2d_params *params = &problem->params.pool2d;
    for (size_t direction = TW_Y; direction <= TW_X; direction++) {
        const tw_slide slide = slide_along(problem, direction);
        outputs[0].shape[y_axis(params->layout) + direction] =
            tw_ref_positions(&slide, params->round);
    }
    if (params->indices) {
        outputs[1] = tw_dense_tensor(TW_S32, outputs[0].rank, outputs[0].shape);
    }
}

// Taps in the padding count too: a kernel may visit them.
static double work(const tw_problem *problem) {
    return (double)tw_tensor_count(&problem->outputs[0]) *
           (double)slide_along(problem, TW_Y).window * (double)slide_along(problem, TW_X).window;
}

static bool sources(const tw_problem *problem, const size_t position[TW_MAX_RANK], size_t input,
                    tw_ref_region *region) {
    (void)input;
    const size_t axis = y_axis(problem->params.pool2d.layout);
    const tw_slide down = slide_along(problem, TW_Y);
    const tw_slide across = slide_along(problem, TW_X);
    return tw_ref_tap_region(&down, position[axis], axis, region) &&
           tw_ref_tap_region(&across, position[axis + 1], axis + 1, region);
}

const tw_reference tw_ref_pool2d = {
    .shapes = shapes,
    .work = work,
    .compute = compute,
    .sources = sources,
};
