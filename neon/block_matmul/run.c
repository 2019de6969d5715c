// Walks a window: a band of rows at a time, and within it a pass over some panels at a time.
#include "steps.h"

#include "common/group.h"
#include "common/pack.h"

#include <math.h>

// Where encoded sums go.
typedef struct target {
    char *first;
    size_t row_step; // bytes
    size_t rows, panels;
} target;

// `clamp` may be null.
TW_INLINE void encode(tw_type type, const float *clamp, tw_pass_sums sums, target to) {
    const float32x4_t lowest = vdupq_n_f32(clamp != NULL ? clamp[0] : 0);
    const float32x4_t highest = vdupq_n_f32(clamp != NULL ? clamp[1] : 0);
    for (size_t panel = 0; panel < to.panels; panel++) {
        const float *from = sums.first + panel * sums.panel_step;
        char *next = to.first + panel * TW_PANEL * tw_type_size(type);
        for (size_t left = to.rows; left > 0; left--) {
            float32x4x4_t x = vld1q_f32_x4(from);
            if (clamp != NULL) {
                TW_UNROLLED
                for (size_t i = 0; i < 4; i++) {
                    x.val[i] = vminq_f32(vmaxq_f32(x.val[i], lowest), highest);
                }
            }
            tw_store_group(type, next, x, vdupq_n_s16(0));
            TW_STEP(from, sums.row_step);
            TW_STEP(next, to.row_step);
        }
    }
}

static void encode_any(tw_type type, const float clamp[2], const tw_pass_sums *sums,
                       const target *to) {
    if (type == TW_F32 && clamp[0] == -INFINITY && clamp[1] == INFINITY) {
        encode(TW_F32, NULL, *sums, *to);
    } else if (type == TW_F32) {
        encode(TW_F32, clamp, *sums, *to);
    } else if (type == TW_F16) {
        encode(TW_F16, clamp, *sums, *to);
    } else {
        encode(TW_BF16, clamp, *sums, *to);
    }
}

void tw_block_finish(const tw_plan *plan, const tw_buffers *buffers, tw_pass_sums sums,
                     const tw_window *part) {
    const tw_block_matmul_params *params = tw_params_of(&plan->problem);
    const tw_tensor *output = &plan->problem.outputs[0];
    const size_t *strides = output->strides;
    const size_t size = tw_type_size(output->type);
    const size_t rows = part->end[0] - part->begin[0];
    for (size_t channel = part->begin[1], count = 0; channel < part->end[1]; channel += count) {
        char *first =
            (char *)buffers->outputs[0] + part->begin[0] * strides[0] + channel * strides[1];
        const size_t skipped = channel % TW_PANEL;
        const size_t panels = (part->end[1] - channel) / TW_PANEL;
        if (skipped == 0 && panels > 0 && strides[1] == size) {
            encode_any(output->type, params->clamp, &sums,
                       &(target){first, strides[0], rows, panels});
            count = panels * TW_PANEL;
            sums.first += panels * sums.panel_step;
        } else { // a panel that is cut short or has gaps is encoded over its own sums, then copied
            const target own = {(char *)sums.first, sums.row_step * sizeof(float), rows, 1};
            encode_any(output->type, params->clamp, &sums, &own);
            count = tw_smaller(TW_PANEL - skipped, part->end[1] - channel);
            for (size_t row = 0; row < rows; row++) {
                const tw_rows to = {first + row * strides[0], size, strides[1], 0};
                tw_unpack_rows(&to, own.first + row * own.row_step + skipped * size, count, 1);
            }
            sums.first += sums.panel_step;
        }
    }
}

static void run_band(const tw_plan *plan, const tw_buffers *buffers, const tw_band *band,
                     tw_window part) {
    const tw_block_matmul_params *params = tw_params_of(&plan->problem);
    const tw_block_layer *layer = band->layer;
    const tw_pass_sums sums = {(float *)(band->scratch + layer->scratch.sums), TW_PANEL,
                               band->padded_rows * TW_PANEL};
    const size_t in_pass = TW_BAND_ROWS / band->padded_rows * TW_PANEL;
    for (const size_t end = part.end[1]; part.begin[1] < end; part.begin[1] = part.end[1]) {
        const size_t first = part.begin[1] / TW_PANEL * TW_PANEL;
        const char *panels = (const char *)buffers->packed + layer->packed.panels +
                             first / TW_PANEL * layer->panel.end;
        part.end[1] = tw_smaller(first + in_pass, end);
        const size_t channels = part.end[1] - first;
        if (params->dynamic == TW_DYNAMIC_NONE) {
            tw_float_products(band, panels, channels, sums.first);
        } else {
            tw_integer_products(band, panels, (channels + TW_PANEL - 1) / TW_PANEL, sums.first);
        }
        tw_block_finish(plan, buffers, sums, &part);
    }
}

void tw_block_run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    tw_band band = tw_begin_bands(plan, buffers);
    for (tw_window part = *window; part.begin[0] < window->end[0]; part.begin[0] = part.end[0]) {
        part.end[0] = tw_smaller(part.begin[0] + band.layer->band_rows, window->end[0]);
        tw_stage_band(plan, buffers, part.begin[0], part.end[0] - part.begin[0], &band);
        run_band(plan, buffers, &band, part);
    }
}
