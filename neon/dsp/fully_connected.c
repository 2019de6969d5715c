// qs8 fully_connected for the DSP extension. SXTB16 widens two bytes of a word, and SMLAD adds two
// products. Each row is first widened into scratch, in the order in which SXTB16 gives the weights.
#include "dsp.h"

#include "common/specialize.h"
#include "cortex_m/panels.h"

#include <arm_acle.h>
#include <string.h>

enum { WIDTH = 4 };

static tw_status configure(tw_plan *plan, void *state) {
    plan->scratch_size = tw_round_up_to(plan->problem.inputs[0].shape[1], WIDTH) * sizeof(int16_t);
    return tw_panels_configure(plan, state, 1, WIDTH);
}

// Terms 0, 2, 1 and 3 of each four. What follows the last meets weights of zero.
static void widen_row(int16_t *to, const int8_t *from, size_t step, size_t terms) {
    static const uint8_t places[WIDTH] = {0, 2, 1, 3};
    for (size_t i = 0; i < terms; i++) {
        to[i - i % WIDTH + places[i % WIDTH]] = from[i * step];
    }
}

// Bytes 1 and 3. gcc 12 does not fold a rotation into __sxtb16.
TW_INLINE int16x2_t widen_odd_bytes(int8x4_t bytes) {
    int16x2_t halves = 0;
    __asm__("sxtb16 %0, %1, ror #8" : "=r"(halves) : "r"(bytes));
    return halves;
}

static void sum_products(const int16_t *row, const int8_t *weights, size_t terms,
                         int32_t sums[TW_PANEL_CHANNELS]) {
    int32_t own[TW_PANEL_CHANNELS] = {0};
    for (const int16_t *end = row + terms; row < end; row += WIDTH) {
        int16x2_t even = 0;
        int16x2_t odd = 0;
        memcpy(&even, row, sizeof even);
        memcpy(&odd, row + 2, sizeof odd);
        TW_UNROLLED
        for (size_t lane = 0; lane < TW_PANEL_CHANNELS; lane++, weights += WIDTH) {
            int8x4_t four = 0;
            memcpy(&four, weights, sizeof four);
            own[lane] =
                __smlad(odd, widen_odd_bytes(four), __smlad(even, __sxtb16(four), own[lane]));
        }
    }
    memcpy(sums, own, sizeof own);
}

// Adding 1.5 * 2^23 leaves no bits for a fraction, and so rounds to nearest, ties to even.
static int8_t encode(float steps, const tw_step_range *range) {
    steps = steps < (float)range->lowest ? (float)range->lowest : steps;
    steps = steps > (float)range->highest ? (float)range->highest : steps;
    return (int8_t)((int32_t)(steps + 0x1.8p23F - 0x1.8p23F) + range->zero_point);
}

// The results of a panel's channels, in the output's steps.
static void weigh(const tw_panel *panel, const int16_t *row, size_t terms,
                  float steps[TW_PANEL_CHANNELS]) {
    tw_panel totals = *panel;
    for (size_t done = 0; done < terms; done += TW_TERMS_IN_32_BITS) {
        int32_t sums[TW_PANEL_CHANNELS];
        sum_products(row + done, panel->weights + done * TW_PANEL_CHANNELS,
                     tw_smaller(terms - done, TW_TERMS_IN_32_BITS), sums);
        for (size_t lane = 0; lane < TW_PANEL_CHANNELS; lane++) {
            totals.high[lane] += sums[lane] >> 16;
            totals.low[lane] += sums[lane] & UINT16_MAX;
        }
    }
    for (size_t lane = 0; lane < TW_PANEL_CHANNELS; lane++) {
        steps[lane] = ((float)totals.high[lane] * 0x1p16F + (float)totals.low[lane]) *
                      totals.multipliers[lane];
    }
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    const tw_panels *panels = tw_plan_state(plan);
    const size_t *in = plan->problem.inputs[0].strides;
    const size_t *out = plan->problem.outputs[0].strides;
    for (size_t m = window->begin[0]; m < window->end[0]; m++) {
        widen_row(buffers->scratch, (const int8_t *)buffers->inputs[0] + m * in[0], in[1],
                  panels->terms);
        int8_t *to = (int8_t *)buffers->outputs[0] + m * out[0];
        float steps[TW_PANEL_CHANNELS];
        for (size_t n = window->begin[1]; n < window->end[1]; n++) {
            if (n == window->begin[1] || n % TW_PANEL_CHANNELS == 0) {
                weigh(tw_panel_of(panels, buffers, 0, n), buffers->scratch, panels->terms, steps);
            }
            to[n * out[1]] = encode(steps[n % TW_PANEL_CHANNELS], &panels->output);
        }
    }
}

const tw_kernel tw_fully_connected_qs8_dsp = {
    .name = "fully_connected_qs8_dsp",
    .op = &tw_op_fully_connected,
    .types = TW_TYPE(TW_QS8),
    .features = TW_CPU_DSP,
    .contract = {.ties = TW_TIES_EVEN},
    .state_size = sizeof(tw_panels),
    .validate = tw_panels_validate,
    .configure = configure,
    .prepare = tw_panels_prepare,
    .run = run,
};
