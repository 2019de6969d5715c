#include <twincheck/generator.h>

// In any order, and each counted from either end.
static void set_axes(tw_draw *draw, uint32_t axes) {
    tw_reduce_params *params = tw_edit_params(draw->problem);
    const uint32_t rank = draw->problem->inputs[0].rank;
    const bool from_end = tw_chance(draw, 50);
    const uint32_t start = tw_chance(draw, 80) ? 0 : (uint32_t)tw_between(draw, 0, rank - 1);
    for (uint32_t i = 0; i < rank; i++) {
        const uint32_t axis = (start + i) % rank;
        if ((axes >> axis & 1) != 0) {
            const bool is_negative = from_end != tw_chance(draw, 10);
            params->axes[params->axis_count++] = (int32_t)axis - (is_negative ? (int32_t)rank : 0);
        }
    }
}

// No axes stand for all of them. Axes of 1 check little, so most such draws are made again.
static uint32_t draw_axes(tw_draw *draw) {
    const tw_tensor *input = &draw->problem->inputs[0];
    uint32_t long_axes = 0;
    for (uint32_t axis = 0; axis < input->rank; axis++) {
        long_axes |= input->shape[axis] != 1 ? 1U << axis : 0;
    }
    const uint32_t all = (1U << input->rank) - 1;
    uint32_t axes = 0;
    do {
        const size_t style = tw_between(draw, 0, 9);
        if (style < 5) {
            axes = (all + 1) >> (style < 2 ? 1 : tw_between(draw, 1, input->rank));
        } else {
            axes = style < 9 ? (uint32_t)tw_between(draw, 1, all) : 0;
        }
    } while (axes != 0 && (axes & long_axes) == 0 && tw_chance(draw, 90));
    return axes;
}

// Along rows, across them, or both ways with a kept axis between.
static uint32_t draw_long_sum(tw_draw *draw, tw_tensor *input) {
    const size_t terms = tw_draw_long_sum(draw);
    const size_t results = tw_draw_length(draw, 1 + 9000 / draw->long_sum);
    const size_t style = tw_between(draw, 0, 3);
    if (style < 3) {
        input->rank = 2;
        input->shape[style < 2] = terms;
        input->shape[style == 2] = results;
        return style < 2 ? 2 : 1;
    }
    const size_t inner = tw_draw_length(draw, 130);
    *input = tw_dense_tensor(input->type, 3, (size_t[]){terms / inner + 1, results, inner});
    return 5;
}

// The mean of an image's pixels in either layout, or of a sequence's tokens or their features.
static uint32_t draw_layer(tw_draw *draw, tw_tensor *input) {
    enum { NHWC, NCHW, TOKENS, FEATURES };
    const size_t style = tw_take_turn(draw, 4);
    const size_t channels = tw_draw_channels(draw, 32, 640);
    const size_t places = tw_layer_elements(draw) / channels;
    if (style >= TOKENS) {
        const size_t batch = tw_between(draw, 1, 2);
        *input = tw_dense_tensor(input->type, 3, (size_t[]){batch, places / batch, channels});
        return style == TOKENS ? 2 : 4;
    }
    const size_t side = places >= 196 ? 14 : places >= 49 ? 7 : 4;
    *input = tw_dense_tensor(input->type, 4,
                             style == NHWC ? (size_t[]){1, side, side, channels}
                                           : (size_t[]){1, channels, side, side});
    return style == NHWC ? 6 : 12;
}

static size_t count_terms(const tw_problem *problem) {
    const uint32_t reduced = tw_reduced_axes(problem);
    size_t terms = 1;
    for (uint32_t axis = 0; axis < problem->inputs[0].rank; axis++) {
        terms *= (reduced >> axis & 1) != 0 ? problem->inputs[0].shape[axis] : 1;
    }
    return terms;
}

static void draw_reduce(tw_draw *draw) {
    tw_reduce_params *params = tw_edit_params(draw->problem);
    tw_tensor *input = &draw->problem->inputs[0];
    const bool favours_sums = draw->long_sum > 0 && tw_chance(draw, 70);
    params->mode = (tw_reduce_mode)tw_take_turn(draw, favours_sums ? 2 : 4);
    params->keep = tw_chance(draw, 50);
    tw_pin(draw);
    const bool sums = params->mode == TW_REDUCE_SUM || params->mode == TW_REDUCE_MEAN;
    params->nan = !sums && tw_chance(draw, 30) ? TW_NAN_IGNORE : TW_NAN_PROPAGATE;
    uint32_t axes = 0;
    if (draw->long_sum > 0) {
        axes = draw_long_sum(draw, input);
    } else if (draw->layer > 0) {
        axes = draw_layer(draw, input);
    } else {
        tw_draw_shape(draw, input, tw_draw_budget(draw));
        tw_pin(draw);
        axes = draw_axes(draw);
    }
    params->axis_count = 0;
    set_axes(draw, axes);
    tw_draw_input(draw, 0);
    draw->fit_percent = sums ? 80 : 20;
    // Dense data still has a part in long sums: it is what overflows a narrow accumulator.
    if (sums && tw_wants_sparse(draw, count_terms(draw->problem)) && tw_chance(draw, 75)) {
        tw_draw_sparse(draw, 0, TW_DATA_SPARSE);
    }
}

// Keeps `axes` on the same axes when another one goes.
static void follow(tw_problem *problem, const tw_cut *cut) {
    tw_reduce_params *params = tw_edit_params(problem);
    if (!cut->drops_axis) {
        return;
    }
    const int32_t old_rank = (int32_t)problem->inputs[0].rank + 1;
    const int32_t gone = (int32_t)cut->axis;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < params->axis_count; i++) {
        const int32_t axis = params->axes[i];
        const int32_t place = axis < 0 ? axis + old_rank : axis;
        if (place != gone) {
            params->axes[kept++] = axis < 0 ? axis + (place < gone) : axis - (place > gone);
        }
    }
    params->axis_count = kept;
}

const tw_generator tw_reduce_generator = {.draw = draw_reduce, .follow = follow, .layers = 16};
