// Average pooling in f32 and f16, and L2 pooling in f32.
#include "pooling.h"

static const char sums_in_f16[] = "f16_intermediate.sum";
static const char stores_sum_in_f16[] = "f16_intermediate.sum_overflows";
static const char whole_window[] = "avg_divisor.whole_window";
static const char missing_cells[] = "avg_divisor.missing_cells";
static const char zero_times_output[] = "dirty_state.zero_times_output";
static const char register_minus_itself[] = "dirty_state.register_minus_itself";
static const char root_of_zero[] = "float_extremes.root_of_zero";
static const char root_of_infinity[] = "float_extremes.root_of_infinity";
static const char divisor_in_f16[] = "f16_intermediate.divisor";

static float32x4_t read_lanes(const tw_pixel *pixel, const void *from) {
    const bool half = pixel->problem->inputs[0].type == TW_F16;
    return half ? tw_read_f16(from, pixel->lanes) : tw_read_f32(from, pixel->lanes);
}

static void write_lanes(const tw_pixel *pixel, float32x4_t x) {
    x = tw_clamp_lanes(x, pixel->params->clamp, 1);
    if (pixel->problem->inputs[0].type == TW_F16) {
        tw_write_f16(pixel->out, x, pixel->lanes);
    } else {
        tw_write_f32(pixel->out, x, pixel->lanes);
    }
}

static float32x4_t empty_sum(const tw_pixel *pixel) {
    float32x4_t sum = vdupq_n_f32(0);
    if (pixel->fault == zero_times_output && pixel->lanes < 4) {
        sum = vmulq_f32(sum, read_lanes(pixel, pixel->out));
    }
    if (pixel->fault == register_minus_itself && pixel->lanes < 4) {
        __asm__ volatile("fsub %0.4s, v15.4s, v15.4s" : "=w"(sum));
    }
    return sum;
}

static size_t divisor(const tw_pixel *pixel) {
    const size_t window = pixel->rows.window * pixel->columns.window;
    if (pixel->fault == whole_window && pixel->params->count == TW_COUNT_INCLUDE) {
        return window;
    }
    const size_t right = tw_divisor(pixel);
    const bool overhangs = pixel->rows.padded * pixel->columns.padded < window;
    return pixel->fault == missing_cells && overhangs && right < window ? window - right : right;
}

static void average(const tw_pixel *pixel) {
    const bool half = pixel->problem->inputs[0].type == TW_F16;
    float32x4_t sum = empty_sum(pixel);
    for (size_t tap = 0; tap < pixel->taps; tap++) {
        sum = vaddq_f32(sum, read_lanes(pixel, tw_tap(pixel, tap)));
        sum = pixel->fault == sums_in_f16 && half ? tw_through_f16(sum) : sum;
    }
    if (pixel->fault == stores_sum_in_f16 && half) { // keeps its precision, but not its range
        const float32x4_t high = tw_through_f16(sum);
        sum = vbslq_f32(vcageq_f32(high, vdupq_n_f32(INFINITY)), high, sum);
    }
    const float32x4_t cells = vdupq_n_f32((float)divisor(pixel)); // exact in f16 up to 2048
    write_lanes(pixel, vdivq_f32(sum, pixel->fault == divisor_in_f16 && half ? tw_through_f16(cells)
                                                                             : cells));
}

// x / sqrt(x), which is NaN at 0 and at infinity.
static float32x4_t square_root(float32x4_t x, tw_fault fault) {
    float32x4_t r = vrsqrteq_f32(x);
    for (int step = 0; step < 2; step++) {
        r = vmulq_f32(r, vrsqrtsq_f32(vmulq_f32(x, r), r));
    }
    float32x4_t root = vmulq_f32(x, r);
    root = vfmaq_f32(root, vfmsq_f32(x, root, root), vmulq_n_f32(r, 0.5F));
    if (fault != root_of_zero) {
        root = vbslq_f32(vceqzq_f32(x), x, root);
    }
    if (fault != root_of_infinity) {
        root = vbslq_f32(vceqq_f32(x, vdupq_n_f32(INFINITY)), x, root);
    }
    return root;
}

static void l2(const tw_pixel *pixel) {
    float32x4_t sum = vdupq_n_f32(0);
    for (size_t tap = 0; tap < pixel->taps; tap++) {
        const float32x4_t x = read_lanes(pixel, tw_tap(pixel, tap));
        sum = vfmaq_f32(sum, x, x);
    }
    write_lanes(pixel,
                square_root(vdivq_f32(sum, vdupq_n_f32((float)divisor(pixel))), pixel->fault));
}

static void run(const tw_plan *plan, const tw_buffers *buffers, const tw_window *window) {
    tw_each_pixel(plan, buffers, window,
                  plan->problem.params.pool2d.mode == TW_POOL_L2 ? l2 : average);
}

const tw_fault_set tw_fault_set_avg_float = {
    {.name = "avg_float",
     TW_POOLING_KERNEL,
     .types = TW_FLOAT_TYPES,
     .where = "mode=avg layout=nhwc",
     .run = run},
    {sums_in_f16, stores_sum_in_f16, divisor_in_f16, whole_window, missing_cells, zero_times_output,
     register_minus_itself, tw_taps_unsigned, tw_input_address_kept},
};

const tw_fault_set tw_fault_set_l2_f32 = {
    {.name = "l2_f32",
     TW_POOLING_KERNEL,
     .types = TW_TYPE(TW_F32),
     .where = "mode=l2 layout=nhwc",
     .run = run},
    {root_of_zero, root_of_infinity},
};
