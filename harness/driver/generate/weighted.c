#include "weighted.h"

#include <math.h>

enum { BIAS = 2 };

size_t tw_draw_work(tw_draw *draw) {
    return 8 * tw_draw_budget(draw);
}

size_t tw_draw_extent(tw_draw *draw, size_t most, size_t least_most) {
    return tw_draw_length(draw, most > least_most ? most : least_most);
}

size_t tw_draw_deep(tw_draw *draw) {
    if (draw->long_sum > 0) {
        return tw_draw_long_sum(draw);
    }
    const size_t style = tw_between(draw, 0, 39);
    const bool bytes = tw_type_size(draw->problem->inputs[0].type) == 1;
    if (bytes ? style < 4 : style == 0 && tw_chance(draw, 30)) {
        return tw_between(draw, 67000, 70000); // 255 * 127 * 67000 is just over 2^31
    }
    if (style < 12) { // beside the lengths at which kernels cut a sum into blocks
        const size_t block = (size_t)256 << tw_between(draw, 0, 3);
        return block + tw_between(draw, 0, 2) - 1;
    }
    return style < 22 ? tw_between(draw, 1100, 5000) : tw_between(draw, 257, 1100);
}

size_t tw_draw_deep_channels(tw_draw *draw, size_t terms) {
    if (terms < 1300 && tw_chance(draw, 35)) { // more than one tile of them
        return tw_between(draw, 17, 35);
    }
    return tw_draw_extent(draw, tw_smaller(16, 12000 / terms), 1);
}

// One wild term decides a whole sum, so wild patterns are rarer here than for other ops.
static void draw_patterns(tw_draw *draw) {
    static const tw_pattern ordinary[] = {TW_DATA_UNIFORM, TW_DATA_UNIFORM,  TW_DATA_UNIFORM,
                                          TW_DATA_UNIFORM, TW_DATA_POSITIVE, TW_DATA_NARROW};
    static const tw_pattern wild_biases[] = {TW_DATA_LOG, TW_DATA_LOG, TW_DATA_BITS,
                                             TW_DATA_EXTREMES, TW_DATA_SPECIAL};
    tw_pattern *patterns = draw->patterns;
    for (size_t input = 0; input < 2; input++) {
        if (tw_chance(draw, draw->layer > 0 ? 90 : input == 0 ? 35 : 55)) {
            patterns[input] = TW_PICK(draw, ordinary);
        }
    }
    if (draw->present[BIAS] && tw_chance(draw, draw->layer > 0 ? 3 : 20)) {
        patterns[2] = TW_PICK(draw, wild_biases);
    }
}

static double count_terms(const tw_tensor *weights) {
    return (double)tw_tensor_count(weights) / fmax((double)weights->shape[0], 1);
}

// The deepest cases are too costly to spend on anything but the largest possible sum.
static bool is_deepest(const tw_draw *draw) {
    return count_terms(&draw->problem->inputs[1]) > 0x1p16;
}

static void draw_extremes(tw_draw *draw) {
    static const tw_pattern ends[] = {TW_DATA_HIGH, TW_DATA_LOW, TW_DATA_LOW};
    tw_tensor *input = &draw->problem->inputs[0];
    // Large floats would only overflow; terms of one sign are what wears a float sum down.
    const bool modest = tw_type_is_float(input->type) && tw_chance(draw, 70);
    draw->patterns[0] = modest ? TW_DATA_POSITIVE : TW_PICK(draw, ends);
    draw->patterns[1] = modest ? TW_DATA_POSITIVE : TW_PICK(draw, ends);
    if (tw_type_has_zero_point(input->type) && (is_deepest(draw) || tw_chance(draw, 70))) {
        input->quantization.zero_point =
            draw->patterns[0] == TW_DATA_HIGH ? tw_type_min(input->type) : tw_type_max(input->type);
    }
    draw->fit_percent = 100;
}

// One operand picks out some terms, and the other gives them signs. A sparse input shows other
// terms to each row or pixel, and sparse weights to each channel.
static void draw_sparse_terms(tw_draw *draw) {
    const tw_tensor *inputs = draw->problem->inputs;
    const bool more_weights = tw_tensor_count(&inputs[1]) > tw_tensor_count(&inputs[0]);
    const size_t sparse = tw_chance(draw, more_weights ? 85 : 15);
    tw_draw_sparse(draw, sparse, TW_DATA_SPARSE);
    tw_draw_sparse(draw, 1 - sparse, TW_DATA_SIGNS);
    draw->patterns[2] = draw->present[BIAS] ? TW_DATA_NARROW : TW_DATA_UNIFORM;
}

// Small values and scales that are powers of two: every few results are exactly on a tie.
static void draw_ties(tw_draw *draw) {
    int exponent = (int)tw_between(draw, 1, 3);
    for (size_t input = 0; input < 2; input++) {
        const int own = -(int)tw_between(draw, 0, 8);
        draw->problem->inputs[input].quantization.scale = ldexpf(1, own);
        exponent += own;
    }
    draw->patterns[0] = draw->patterns[1] = TW_DATA_NARROW;
    draw->patterns[2] = draw->present[BIAS] ? TW_DATA_NARROW : TW_DATA_UNIFORM;
    draw->problem->outputs[0].quantization = (tw_quantization){
        .scale = ldexpf(1, exponent),
        .zero_point = tw_draw_zero_point(draw, draw->problem->inputs[0].type),
    };
    draw->keeps_output_quantization = true;
}

// A sum of n uniform products fills the output's range at about 64 * sqrt(n) units to a step. A
// power of two keeps the multiplier as close to a power as the ratio that is drawn later.
static double usual_output_scale(const tw_problem *problem) {
    const tw_tensor *weights = &problem->inputs[1];
    return ldexp((double)problem->inputs[0].quantization.scale * weights->quantization.scale,
                 5 + ilogb(count_terms(weights) + 1) / 2);
}

void tw_draw_weighted_data(tw_draw *draw, bool extreme) {
    tw_tensor *weights = &draw->problem->inputs[1];
    const bool quantized = tw_type_is_quantized(draw->problem->inputs[0].type);
    draw->present[BIAS] = tw_chance(draw, 60);
    tw_draw_input(draw, 0);
    tw_draw_input(draw, 1);
    draw->fit_percent = 70;
    draw_patterns(draw);
    if ((!extreme || draw->long_sum > 0) && tw_wants_sparse(draw, (size_t)count_terms(weights))) {
        draw_sparse_terms(draw);
    } else if (extreme || is_deepest(draw)) {
        draw_extremes(draw);
    } else if (quantized && tw_chance(draw, 10)) {
        draw_ties(draw);
        return;
    }
    if (quantized) {
        if (tw_chance(draw, 55)) {
            tw_draw_channel_scales(draw, 1);
        }
        tw_pin(draw);
        draw->output_scale = usual_output_scale(draw->problem);
    }
}
