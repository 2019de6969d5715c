// qs8 pooling, with 16 channels in the lanes. Planar tensors take the same path, through gathers.
#include "helium.h"

#include "common/tap_range.h"
#include "lanes.h"

enum { BATCH, ROW, COLUMN, CHANNEL };
enum { MAX_TAPS = 1 << 23 }; // of 255 at most, so that their sum fits 32 bits

// The axes above, in each layout.
static const uint8_t axes_of[][4] = {[TW_NHWC] = {0, 1, 2, 3}, [TW_NCHW] = {0, 2, 3, 1}};

typedef struct setting {
    tw_slide slides[2];
    size_t input_steps[4], output_steps[4];
    size_t tap_steps[2];
    tw_step_range output;
    int32_t zero_point; // the input's
    float ratio;        // of its scale to the output's
    int8_t empty;       // the result of a window without taps
    bool maps;          // a maximum must go through the table, to be requantized or clamped
    int8_t table[];
} setting;

// The taps of one window that lie inside the input.
typedef struct taps {
    const int8_t *first;
    size_t count[2];
    float divisor;
} taps;

// Pools 16 of `channels`, or as many as there are.
typedef int8x16_t pool_fn(const setting *how, const taps *window, size_t step, size_t channels);

static tw_status validate_max(const tw_problem *problem) {
    const tw_pool2d_params *params = &problem->params.pool2d;
    return params->mode == TW_POOL_MAX && !params->indices
               ? tw_ok()
               : tw_decline("mode must be max, without indices");
}

static tw_status validate_avg(const tw_problem *problem) {
    if (problem->params.pool2d.mode != TW_POOL_AVG) {
        return tw_decline("mode must be avg");
    }
    const tw_slide down = tw_pool2d_slide(problem, TW_Y);
    const tw_slide across = tw_pool2d_slide(problem, TW_X);
    return (uint64_t)tw_smaller(down.window, down.size) * tw_smaller(across.window, across.size) >
                   MAX_TAPS
               ? tw_decline("a window has over 2^23 taps")
               : tw_ok();
}

static int8_t encode(const tw_problem *problem, double real) {
    const float *clamp = problem->params.pool2d.clamp;
    return (int8_t)tw_quantize(fmin(fmax(real, clamp[0]), clamp[1]), &problem->outputs[0]);
}

static tw_status configure(tw_plan *plan, void *state) {
    const tw_problem *problem = &plan->problem;
    const tw_pool2d_params *params = &problem->params.pool2d;
    const tw_tensor *input = &problem->inputs[0];
    const tw_tensor *output = &problem->outputs[0];
    setting *how = state;
    for (size_t axis = BATCH; axis <= CHANNEL; axis++) {
        how->input_steps[axis] = input->strides[axes_of[params->layout][axis]];
        how->output_steps[axis] = output->strides[axes_of[params->layout][axis]];
    }
    for (size_t direction = TW_Y; direction <= TW_X; direction++) {
        how->slides[direction] = tw_pool2d_slide(problem, direction);
        how->tap_steps[direction] = params->dilation[direction] * how->input_steps[ROW + direction];
    }
    how->output = tw_step_range_of(output, params->clamp);
    how->zero_point = input->quantization.zero_point;
    how->ratio = input->quantization.scale / output->quantization.scale;
    const bool is_max = params->mode == TW_POOL_MAX;
    how->empty = encode(problem, is_max && params->empty == TW_EMPTY_INIT ? -INFINITY : 0);
    for (int32_t stored = INT8_MIN; is_max && stored <= INT8_MAX; stored++) {
        how->table[(uint8_t)stored] =
            encode(problem, (double)input->quantization.scale * (stored - how->zero_point));
        how->maps |= how->table[(uint8_t)stored] != stored;
    }
    return tw_ok();
}

TW_INLINE int8x16_t maximum(const setting *how, const taps *window, size_t step, size_t channels) {
    int8x16_t best = vdupq_n_s8(INT8_MIN);
    for (size_t y = 0; y < window->count[TW_Y]; y++) {
        const int8_t *row = window->first + y * how->tap_steps[TW_Y];
        for (size_t x = 0; x < window->count[TW_X]; x++) {
            best = vmaxq_s8(best, tw_load_bytes(row + x * how->tap_steps[TW_X], step, channels));
        }
    }
    return how->maps ? tw_look_up(how->table, best) : best;
}

// Helium widens the even or the odd lanes, and narrows into them, so sums[i] has every fourth.
TW_INLINE int8x16_t average(const setting *how, const taps *window, size_t step, size_t channels) {
    const int32_t count = (int32_t)(window->count[TW_Y] * window->count[TW_X]);
    const int32x4_t start = vdupq_n_s32(-count * how->zero_point);
    int32x4_t sums[4] = {start, start, start, start};
    for (size_t y = 0; y < window->count[TW_Y]; y++) {
        const int8_t *row = window->first + y * how->tap_steps[TW_Y];
        for (size_t x = 0; x < window->count[TW_X]; x++) {
            const int8x16_t tap = tw_load_bytes(row + x * how->tap_steps[TW_X], step, channels);
            const int16x8_t even = vmovlbq_s8(tap);
            const int16x8_t odd = vmovltq_s8(tap);
            sums[0] = vaddq_s32(sums[0], vmovlbq_s16(even));
            sums[1] = vaddq_s32(sums[1], vmovlbq_s16(odd));
            sums[2] = vaddq_s32(sums[2], vmovltq_s16(even));
            sums[3] = vaddq_s32(sums[3], vmovltq_s16(odd));
        }
    }
    const float factor = how->ratio / window->divisor;
    TW_UNROLLED
    for (size_t i = 0; i < 4; i++) {
        sums[i] = tw_encode_words(vmulq_n_f32(vcvtq_f32_s32(sums[i]), factor), &how->output);
    }
    const int16x8_t even = vmovntq_s32(vreinterpretq_s16_s32(sums[0]), sums[2]);
    const int16x8_t odd = vmovntq_s32(vreinterpretq_s16_s32(sums[1]), sums[3]);
    return vmovntq_s16(vreinterpretq_s8_s16(even), odd);
}

// Narrows `window` along one direction to the taps for that position of the output.
static void clip(const setting *how, bool counts_padding, size_t direction, size_t position,
                 taps *window) {
    const tw_slide *slide = &how->slides[direction];
    size_t start = 0; // round=ceil can take it past the padding, and past 32 bits
    start = __builtin_mul_overflow(position, slide->stride, &start) ? SIZE_MAX : start;
    const tw_tap_range inside = tw_inside(slide, start, slide->dilation, slide->window);
    const size_t padded = slide->pad_before + slide->size + slide->pad_after;
    window->count[direction] = inside.end - inside.begin;
    window->divisor *=
        (float)(counts_padding ? tw_count_before(start, slide->dilation, slide->window, padded)
                               : window->count[direction]);
    if (window->count[direction] > 0) {
        window->first += (start + inside.begin * slide->dilation - slide->pad_before) *
                         how->input_steps[ROW + direction];
    }
}

TW_INLINE void pool_pixel(pool_fn *pool, const setting *how, taps window, size_t step, int8_t *to,
                          size_t to_step, size_t channels) {
    const bool is_empty = window.count[TW_Y] == 0 || window.count[TW_X] == 0;
    const int8_t *first = window.first;
    for (size_t i = 0; i < channels; i += TW_VECTOR) {
        window.first = first + i * step;
        tw_store_bytes(to + i * to_step, to_step,
                       is_empty ? vdupq_n_s8(how->empty) : pool(how, &window, step, channels - i),
                       channels - i);
    }
}

TW_INLINE void pool_window(pool_fn *pool, const tw_plan *plan, const tw_buffers *buffers,
                           const tw_window *window) {
    const setting *how = tw_plan_state(plan);
    const bool counts_padding = plan->problem.params.pool2d.count == TW_COUNT_INCLUDE;
    const uint8_t *axes = axes_of[plan->problem.params.pool2d.layout];
    const size_t *in = how->input_steps;
    const size_t *out = how->output_steps;
    const size_t channel = window->begin[axes[CHANNEL]];
    const size_t channels = window->end[axes[CHANNEL]] - channel;
    for (size_t n = window->begin[BATCH]; n < window->end[BATCH]; n++) {
        const int8_t *image =
            (const int8_t *)buffers->inputs[0] + n * in[BATCH] + channel * in[CHANNEL];
        int8_t *results = (int8_t *)buffers->outputs[0] + n * out[BATCH] + channel * out[CHANNEL];
        for (size_t y = window->begin[axes[ROW]]; y < window->end[axes[ROW]]; y++) {
            taps rows = {.first = image, .divisor = 1};
            clip(how, counts_padding, TW_Y, y, &rows);
            for (size_t x = window->begin[axes[COLUMN]]; x < window->end[axes[COLUMN]]; x++) {
                taps inside = rows;
                clip(how, counts_padding, TW_X, x, &inside);
                int8_t *to = results + y * out[ROW] + x * out[COLUMN];
                if (in[CHANNEL] == 1 && out[CHANNEL] == 1) {
                    pool_pixel(pool, how, inside, 1, to, 1, channels);
                } else {
                    pool_pixel(pool, how, inside, in[CHANNEL], to, out[CHANNEL], channels);
                }
            }
        }
    }
}

static void run_max(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    pool_window(maximum, plan, buffers, window);
}

static void run_avg(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    pool_window(average, plan, buffers, window);
}

const tw_kernel tw_pool2d_max_qs8_helium = {
    .name = "pool2d_max_qs8_helium",
    .op = &tw_op_pool2d,
    .types = TW_TYPE(TW_QS8),
    .where = "mode=max indices=no",
    TW_HELIUM,
    .state_size = sizeof(setting) + UINT8_MAX + 1,
    .validate = validate_max,
    .configure = configure,
    .run = run_max,
};

const tw_kernel tw_pool2d_avg_qs8_helium = {
    .name = "pool2d_avg_qs8_helium",
    .op = &tw_op_pool2d,
    .types = TW_TYPE(TW_QS8),
    .where = "mode=avg",
    TW_HELIUM,
    .state_size = sizeof(setting),
    .validate = validate_avg,
    .configure = configure,
    .run = run_avg,
};
