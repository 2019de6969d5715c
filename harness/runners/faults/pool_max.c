// Maximum pooling: in f32, in f32 with indices, and in qs8.
#include "pooling.h"

#include <float.h>

static const char starts_at_zero[] = "max_seed_zero.zero";
static const char padding_is_zero[] = "max_seed_zero.padding_takes_part";
static const char always_lowest[] = "max_seed_inf.always_lowest";
static const char always_infinity[] = "max_seed_inf.always_infinity";
static const char tail_compares[] = "nan_policy.comparison_in_tail";
static const char body_drops_nan[] = "nan_policy.maxnm_in_body";
static const char tail_unclamped[] = "option_skipped.clamp_in_tail";
static const char lower_clamp_lost[] = "option_skipped.upper_clamp_of_unclamped";
static const char empty_ignored[] = "option_skipped.empty_window";
static const char index_starts_negative[] = "argmax_index.starts_at_minus_one";
static const char index_in_batch[] = "argmax_index.image_offset";
static const char last_tie_wins[] = "argmax_index.last_tie_wins";
static const char last_nan_wins[] = "nan_policy.index_of_last_nan";
static const char same_scale_copies[] = "qparams_mixed.same_scale_copies";
static const char tap_in_a_byte[] = "argmax_index.tap_in_a_byte";

static float start_value(const tw_pixel *pixel) {
    const tw_fault fault = pixel->fault;
    const bool padded = pixel->taps < pixel->rows.padded * pixel->columns.padded;
    if (fault == starts_at_zero || (fault == padding_is_zero && padded && pixel->taps > 0) ||
        (pixel->taps == 0 && pixel->params->empty == TW_EMPTY_ZERO && fault != empty_ignored)) {
        return 0;
    }
    const bool lowest = pixel->params->init == TW_INIT_LOWEST && fault != always_infinity;
    return lowest || fault == always_lowest ? -FLT_MAX : -INFINITY;
}

static void store_clamped(const tw_pixel *pixel, float32x4_t x) {
    const float *bounds = pixel->params->clamp;
    if (pixel->fault == lower_clamp_lost) {
        x = vminq_f32(x, vdupq_n_f32(bounds[1]));
    } else if (pixel->fault != tail_unclamped || pixel->lanes == 4) {
        x = tw_clamp_lanes(x, bounds, 1);
    }
    tw_write_f32(pixel->out, x, pixel->lanes);
}

static void maximum_f32(const tw_pixel *pixel) {
    const bool in_tail = pixel->lanes < 4;
    float32x4_t best = vdupq_n_f32(start_value(pixel));
    for (size_t tap = 0; tap < pixel->taps; tap++) {
        const float32x4_t x = tw_read_f32(tw_tap(pixel, tap), pixel->lanes);
        if (pixel->fault == tail_compares && in_tail) {
            best = vbslq_f32(vcgtq_f32(x, best), x, best);
        } else if (pixel->params->nan == TW_NAN_IGNORE ||
                   (pixel->fault == body_drops_nan && !in_tail)) {
            best = vmaxnmq_f32(best, x);
        } else {
            best = vmaxq_f32(best, x);
        }
    }
    store_clamped(pixel, best);
}

static uint32x4_t index_of(const tw_pixel *pixel, size_t tap) {
    const size_t *shape = pixel->problem->inputs[0].shape;
    const size_t rows_before = pixel->fault == index_in_batch ? pixel->image * shape[1] : 0;
    return vdupq_n_u32(
        (uint32_t)((rows_before + tw_tap_y(pixel, tap)) * shape[2] + tw_tap_x(pixel, tap)));
}

static void maximum_with_index(const tw_pixel *pixel) {
    const tw_fault fault = pixel->fault;
    float32x4_t best = vdupq_n_f32(start_value(pixel));
    uint32x4_t index = pixel->taps == 0 || fault == index_starts_negative ? vdupq_n_u32(UINT32_MAX)
                                                                          : index_of(pixel, 0);
    for (size_t tap = 0; tap < pixel->taps; tap++) {
        const float32x4_t x = tw_read_f32(tw_tap(pixel, tap), pixel->lanes);
        uint32x4_t wins = fault == last_tie_wins ? vcgeq_f32(x, best) : vcgtq_f32(x, best);
        if (pixel->params->nan == TW_NAN_PROPAGATE) {
            const uint32x4_t open =
                fault == last_nan_wins ? vdupq_n_u32(UINT32_MAX) : vceqq_f32(best, best);
            wins = vorrq_u32(wins, vbicq_u32(open, vceqq_f32(x, x)));
        }
        best = vbslq_f32(wins, x, best);
        index =
            vbslq_u32(wins, index_of(pixel, fault == tap_in_a_byte ? (uint8_t)tap : tap), index);
    }
    store_clamped(pixel, best);
    tw_write_bytes(pixel->indices, vreinterpretq_u8_u32(index), 4 * pixel->lanes);
}

static void maximum_qs8(const tw_pixel *pixel) {
    const tw_quantization *in = &pixel->problem->inputs[0].quantization;
    const tw_tensor *output = &pixel->problem->outputs[0];
    const float scale = output->quantization.scale;
    int32x4_t best = vdupq_n_s32(pixel->fault == starts_at_zero ? 0 : INT8_MIN);
    for (size_t tap = 0; tap < pixel->taps; tap++) {
        best = vmaxq_s32(best, tw_read_stored(TW_QS8, tw_tap(pixel, tap), pixel->lanes));
    }
    const bool copies = pixel->fault == same_scale_copies && in->scale == scale;
    best = vsubq_s32(best, vdupq_n_s32(copies ? output->quantization.zero_point : in->zero_point));
    float32x4_t steps = vmulq_n_f32(vcvtq_f32_s32(best), in->scale / scale);
    if (pixel->taps == 0) {
        steps = vdupq_n_f32(pixel->params->empty == TW_EMPTY_ZERO ? 0 : -INFINITY);
    }
    tw_write_steps(output, pixel->out, tw_clamp_lanes(steps, pixel->params->clamp, scale),
                   pixel->lanes);
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    tw_pixel_fn *in_f32 = plan->problem.params.pool2d.indices ? maximum_with_index : maximum_f32;
    tw_each_pixel(plan, buffers, window,
                  plan->problem.inputs[0].type == TW_F32 ? in_f32 : maximum_qs8);
}

const tw_fault_set tw_fault_set_max_f32 = {
    {.name = "max_f32",
     TW_POOLING_KERNEL,
     .types = TW_TYPE(TW_F32),
     .where = "mode=max layout=nhwc indices=no",
     .run = run},
    {starts_at_zero, padding_is_zero, always_lowest, always_infinity, tail_compares, body_drops_nan,
     tail_unclamped, lower_clamp_lost, empty_ignored, tw_taps_clamped, tw_size_rounds_down,
     tw_output_unmoved, tw_images_accumulate},
};

const tw_fault_set tw_fault_set_argmax = {
    {.name = "argmax_f32",
     TW_POOLING_KERNEL,
     .types = TW_TYPE(TW_F32),
     .where = "mode=max layout=nhwc indices=yes",
     .run = run},
    {index_starts_negative, index_in_batch, last_tie_wins, tap_in_a_byte, last_nan_wins},
};

const tw_fault_set tw_fault_set_max_qs8 = {
    {.name = "max_qs8",
     TW_POOLING_KERNEL,
     .types = TW_TYPE(TW_QS8),
     .where = "mode=max layout=nhwc indices=no",
     .run = run},
    {starts_at_zero, same_scale_copies, tw_row_counter_once},
};
