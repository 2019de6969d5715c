// qs8 fully_connected and conv2d, on the panels of cortex_m/panels.h. VMLADAVA adds 16 products of
// one channel; in a depthwise layer the lanes hold the four channels instead.
#include "helium.h"

#include "cortex_m/panels.h"
#include "lanes.h"

enum { BATCH, ROW, COLUMN, CHANNEL };

typedef struct totals {
    int32x4_t high, low;
} totals;

// Channels `begin` to `end` of a group's results, for one pixel.
typedef struct results {
    int8_t *first; // the group's channel 0
    size_t step, begin, end;
} results;

TW_INLINE totals start_totals(const tw_panel *panel) {
    return (totals){vldrwq_s32(panel->high), vldrwq_s32(panel->low)};
}

TW_INLINE totals add_sums(totals so_far, int32x4_t sums) {
    return (totals){vaddq_s32(so_far.high, vshrq_n_s32(sums, 16)),
                    vaddq_s32(so_far.low, vandq_s32(sums, vdupq_n_s32(UINT16_MAX)))};
}

// The lanes of the panel that starts at `channel` which lie in the window.
TW_INLINE mve_pred16_t lanes_within(const results *out, size_t channel) {
    return vctp32q(out->end - channel) & ~vctp32q(out->begin - tw_smaller(channel, out->begin));
}

TW_INLINE void finish(const tw_panels *panels, const tw_panel *panel, totals all,
                      const results *out, size_t channel) {
    const float32x4_t total = vfmaq_n_f32(vcvtq_f32_s32(all.low), vcvtq_f32_s32(all.high), 0x1p16F);
    const float32x4_t steps = vmulq_f32(total, vldrwq_f32(panel->multipliers));
    tw_store_words(out->first + channel * out->step, out->step,
                   tw_encode_words(steps, &panels->output), lanes_within(out, channel));
}

TW_INLINE void add_block(int32_t sums[TW_PANEL_CHANNELS], int8x16_t x, const int8_t *weights) {
    TW_UNROLLED
    for (size_t lane = 0; lane < TW_PANEL_CHANNELS; lane++) {
        sums[lane] = vmladavaq_s8(sums[lane], x, vldrbq_s8(weights + lane * TW_VECTOR));
    }
}

// gcc 12 spends three instructions on a predicate, so only a short last block gets one.
TW_INLINE int32x4_t sum_products(const int8_t *terms, const int8_t *weights, size_t count) {
    int32_t sums[TW_PANEL_CHANNELS] = {0};
    for (size_t blocks = count / TW_VECTOR; blocks > 0; blocks--) {
        add_block(sums, vldrbq_s8(terms), weights);
        terms += TW_VECTOR;
        weights += TW_PANEL_CHANNELS * TW_VECTOR;
    }
    if (count % TW_VECTOR != 0) {
        add_block(sums, vldrbq_z_s8(terms, vctp8q(count % TW_VECTOR)), weights);
    }
    return (int32x4_t){sums[0], sums[1], sums[2], sums[3]};
}

// Multiplies contiguous terms by a group's weights.
static void weigh(const tw_panels *panels, const tw_buffers *buffers, size_t group,
                  const int8_t *terms, results out) {
    for (size_t channel = out.begin - out.begin % TW_PANEL_CHANNELS; channel < out.end;
         channel += TW_PANEL_CHANNELS) {
        const tw_panel *panel = tw_panel_of(panels, buffers, group, channel);
        totals all = start_totals(panel);
        for (size_t done = 0; done < panels->terms; done += TW_TERMS_IN_32_BITS) {
            all =
                add_sums(all, sum_products(terms + done, panel->weights + done * TW_PANEL_CHANNELS,
                                           tw_smaller(panels->terms - done, TW_TERMS_IN_32_BITS)));
        }
        finish(panels, panel, all, &out, channel);
    }
}

static tw_status configure_fully_connected(tw_plan *plan, void *state) {
    const tw_tensor *input = &plan->problem.inputs[0];
    plan->scratch_size = input->strides[1] != 1 ? input->shape[1] : 0;
    return tw_panels_configure(plan, state, 1, TW_VECTOR);
}

static void run_fully_connected(const tw_plan *plan, const tw_buffers *buffers,
                                const tw_window *window) {
    const tw_panels *panels = tw_plan_state(plan);
    const size_t *in = plan->problem.inputs[0].strides;
    const size_t *out = plan->problem.outputs[0].strides;
    for (size_t m = window->begin[0]; m < window->end[0]; m++) {
        const int8_t *row = (const int8_t *)buffers->inputs[0] + m * in[0];
        if (in[1] != 1) {
            tw_copy_strided(buffers->scratch, 1, row, in[1], panels->terms);
            row = buffers->scratch;
        }
        int8_t *to = (int8_t *)buffers->outputs[0] + m * out[0];
        weigh(panels, buffers, 0, row, (results){to, out[1], window->begin[1], window->end[1]});
    }
}

// One position of a convolution's window.
typedef struct pixel {
    const tw_problem *problem;
    const int8_t *image;
    size_t y, x; // of the first tap; before the input they wrap round to beyond it
} pixel;

// Channel 0 of a tap, or null in the padding.
TW_INLINE const int8_t *tap_at(const pixel *at, size_t row, size_t column) {
    const tw_tensor *input = &at->problem->inputs[0];
    const size_t y = at->y + row * at->problem->params.conv2d.dilation[TW_Y];
    const size_t x = at->x + column * at->problem->params.conv2d.dilation[TW_X];
    return y < input->shape[ROW] && x < input->shape[COLUMN]
               ? at->image + y * input->strides[ROW] + x * input->strides[COLUMN]
               : NULL;
}

// Makes the terms of a group contiguous, with the zero point for padding. Each store is a whole
// vector, whose spare bytes the next one overwrites.
static void gather_patch(const pixel *at, size_t group, int8_t *patch) {
    const size_t *shape = at->problem->inputs[1].shape;
    const size_t depth = shape[CHANNEL];
    const size_t step = at->problem->inputs[0].strides[CHANNEL];
    const int8_t zero_point = (int8_t)at->problem->inputs[0].quantization.zero_point;
    for (size_t row = 0; depth > 0 && row < shape[ROW]; row++) {
        for (size_t column = 0; column < shape[COLUMN]; column++, patch += depth) {
            const int8_t *tap = tap_at(at, row, column);
            for (size_t i = 0; i < depth; i += TW_VECTOR) {
                const int8x16_t x =
                    tap != NULL ? tw_load_bytes(tap + (group * depth + i) * step, step, depth - i)
                                : vdupq_n_s8(zero_point);
                vstrbq_s8(patch + i, x);
            }
        }
    }
}

// `out` has the channels of all groups.
typedef void pixel_fn(const tw_panels *panels, const tw_buffers *buffers, const pixel *at,
                      results out);

static void convolve_groups(const tw_panels *panels, const tw_buffers *buffers, const pixel *at,
                            results out) {
    for (size_t group = out.begin / panels->channels; group * panels->channels < out.end; group++) {
        const size_t first = group * panels->channels;
        gather_patch(at, group, buffers->scratch);
        weigh(panels, buffers, group, buffers->scratch,
              (results){out.first + first * out.step, out.step,
                        out.begin - tw_smaller(first, out.begin),
                        tw_smaller(out.end - first, panels->channels)});
    }
}

static void convolve_depthwise(const tw_panels *panels, const tw_buffers *buffers, const pixel *at,
                               results out) {
    const size_t *shape = at->problem->inputs[1].shape;
    const size_t step = at->problem->inputs[0].strides[CHANNEL];
    const int32x4_t padding = vdupq_n_s32(at->problem->inputs[0].quantization.zero_point);
    // Where the taps lie is the same for every panel.
    const int8_t **taps = buffers->scratch;
    for (size_t i = 0; i < panels->terms; i++) {
        taps[i] = tap_at(at, i / shape[COLUMN], i % shape[COLUMN]);
    }
    for (size_t channel = out.begin - out.begin % TW_PANEL_CHANNELS; channel < out.end;
         channel += TW_PANEL_CHANNELS) {
        const tw_panel *panel = tw_panel_of(panels, buffers, 0, channel);
        const mve_pred16_t active = lanes_within(&out, channel);
        int32x4_t sums = vdupq_n_s32(0);
        for (size_t i = 0; i < panels->terms; i++) {
            const int32x4_t x =
                taps[i] != NULL ? tw_load_words(taps[i] + channel * step, step, active) : padding;
            sums =
                vaddq_s32(sums, vmulq_s32(x, vldrbq_s32(panel->weights + i * TW_PANEL_CHANNELS)));
        }
        finish(panels, panel, add_sums(start_totals(panel), sums), &out, channel);
    }
}

static void convolve(pixel_fn *compute, const tw_plan *plan, const tw_buffers *buffers,
                     const tw_window *window) {
    const tw_problem *problem = &plan->problem;
    const tw_conv2d_params *params = &problem->params.conv2d;
    const size_t *out = problem->outputs[0].strides;
    for (size_t n = window->begin[BATCH]; n < window->end[BATCH]; n++) {
        const int8_t *image =
            (const int8_t *)buffers->inputs[0] + n * problem->inputs[0].strides[BATCH];
        for (size_t y = window->begin[ROW]; y < window->end[ROW]; y++) {
            for (size_t x = window->begin[COLUMN]; x < window->end[COLUMN]; x++) {
                const pixel at = {problem, image, y * params->stride[TW_Y] - params->pad[TW_TOP],
                                  x * params->stride[TW_X] - params->pad[TW_LEFT]};
                int8_t *to =
                    (int8_t *)buffers->outputs[0] + n * out[BATCH] + y * out[ROW] + x * out[COLUMN];
                compute(tw_plan_state(plan), buffers, &at,
                        (results){to, out[CHANNEL], window->begin[CHANNEL], window->end[CHANNEL]});
            }
        }
    }
}

static tw_status configure_general(tw_plan *plan, void *state) {
    const tw_status status =
        tw_panels_configure(plan, state, plan->problem.params.conv2d.groups, TW_VECTOR);
    plan->scratch_size = ((const tw_panels *)state)->terms + TW_VECTOR - 1;
    return status;
}

static void run_general(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    convolve(convolve_groups, plan, buffers, window);
}

static tw_status validate_depthwise(const tw_problem *problem) {
    const size_t *shape = problem->inputs[1].shape;
    if (shape[CHANNEL] != 1 || shape[0] != problem->params.conv2d.groups) {
        return tw_decline("each group must have one input and one output channel");
    }
    return shape[ROW] * shape[COLUMN] > TW_TERMS_IN_32_BITS
               ? tw_decline("a window has over 2^16 taps")
               : tw_ok();
}

// Its panels run across the groups.
static tw_status configure_depthwise(tw_plan *plan, void *state) {
    const tw_status status = tw_panels_configure(plan, state, 1, 1);
    plan->scratch_size = ((const tw_panels *)state)->terms * sizeof(int8_t *);
    return status;
}

static void run_depthwise(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    convolve(convolve_depthwise, plan, buffers, window);
}

#define ON_PANELS                                                                                  \
    .types = TW_TYPE(TW_QS8), TW_HELIUM, .state_size = sizeof(tw_panels),                          \
    .prepare = tw_panels_prepare

const tw_kernel tw_fully_connected_qs8_helium = {
    .name = "fully_connected_qs8_helium",
    .op = &tw_op_fully_connected,
    ON_PANELS,
    .validate = tw_panels_validate,
    .configure = configure_fully_connected,
    .run = run_fully_connected,
};

const tw_kernel tw_conv2d_depthwise_qs8_helium = {
    .name = "conv2d_depthwise_qs8_helium",
    .op = &tw_op_conv2d,
    ON_PANELS,
    .where = "C=1",
    .validate = validate_depthwise,
    .configure = configure_depthwise,
    .run = run_depthwise,
};

const tw_kernel tw_conv2d_general_qs8_helium = {
    .name = "conv2d_general_qs8_helium",
    .op = &tw_op_conv2d,
    ON_PANELS,
    .validate = tw_panels_validate,
    .configure = configure_general,
    .run = run_general,
};
