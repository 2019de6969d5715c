// Generators of copy, pad, fill, permute and reshape.
#include "base/smaller.h"

#include <twincheck/generator.h>

// Distinct values show where each element went.
static void draw_data(tw_draw *draw) {
    tw_draw_input(draw, 0);
    if (tw_chance(draw, 70)) {
        draw->patterns[0] = TW_DATA_BITS;
    }
}

static void draw_copy(tw_draw *draw) {
    tw_draw_shape(draw, &draw->problem->inputs[0], tw_draw_budget(draw));
    draw_data(draw);
}

const tw_generator tw_copy_generator = {.draw = draw_copy};

static void draw_fill(tw_draw *draw) {
    tw_tensor *output = &draw->problem->outputs[0];
    tw_draw_shape(draw, output, tw_draw_budget(draw));
    output->quantization.scale = tw_draw_scale(draw, output->type);
    output->quantization.zero_point = tw_draw_zero_point(draw, output->type);
    draw->keeps_output_quantization = true;
    tw_pin(draw);
    draw->problem->params.fill.value = tw_draw_real(draw, output);
}

const tw_generator tw_fill_generator = {.draw = draw_fill};

static void draw_pad(tw_draw *draw) {
    tw_tensor *input = &draw->problem->inputs[0];
    tw_pad_params *params = &draw->problem->params.pad;
    const size_t budget = tw_draw_budget(draw);
    tw_draw_shape(draw, input, budget / 2);
    draw_data(draw);
    const uint32_t percent = (uint32_t)tw_between(draw, 25, 90);
    size_t elements = 1; // an axis of 0 counts as 1, since padding may fill it
    for (uint32_t axis = 0; axis < input->rank; axis++) {
        elements *= input->shape[axis] > 0 ? input->shape[axis] : 1;
    }
    params->count = 2 * input->rank;
    for (size_t axis = input->rank; axis-- > 0;) {
        size_t *pads = &params->pads[2 * axis];
        const size_t extent = input->shape[axis] > 0 ? input->shape[axis] : 1;
        // Each step of padding adds a slice, and the output has to stay near the budget.
        const size_t room =
            (draw->large || draw->layer > 0 ? 1 << 16 : 2 * budget) / (elements / extent);
        const bool padded = room > 0 && tw_chance(draw, percent);
        const size_t widest = tw_smaller(room, draw->layer > 0 ? 3 : 70);
        for (size_t side = 0; side < 2; side++) {
            const size_t pad = tw_chance(draw, 10) ? tw_draw_length(draw, widest + 1)
                                                   : tw_between(draw, 0, widest < 3 ? widest : 3);
            pads[side] = padded ? pad : 0;
        }
        elements = elements / extent * (extent + pads[0] + pads[1]);
    }
    params->value = tw_chance(draw, 25) ? 0 : tw_draw_real(draw, input);
}

static void follow_pad(tw_problem *problem, const tw_cut *cut) {
    tw_pad_params *params = &problem->params.pad;
    if (cut->drops_axis) {
        tw_remove_items(params->pads, &params->count, 2 * cut->axis, 2);
    }
}

const tw_generator tw_pad_generator = {.draw = draw_pad, .follow = follow_pad};

// An image changing layout, or a matrix: what transposing kernels are written for.
static void draw_transpose(tw_draw *draw, tw_tensor *input, tw_permute_params *params) {
    const size_t channels = tw_chance(draw, 40) ? tw_between(draw, 2, 4) : tw_draw_length(draw, 70);
    const size_t width = tw_draw_length(draw, 70);
    const size_t height = tw_between(draw, 1, 3);
    const size_t batch = tw_between(draw, 1, channels * width < 500 ? 3 : 1);
    const size_t style = tw_between(draw, 0, 3);
    // The last moves short blocks, as in packing weights. Kernels take those for wider elements.
    const size_t block = (size_t)2 << tw_between(draw, 0, 2);
    const size_t shapes[][4] = {{batch, channels, height, width},
                                {batch, height, width, channels},
                                {width, channels},
                                {width, channels, block}};
    static const tw_permute_params orders[] = {
        {4, {0, 2, 3, 1}}, {4, {0, 3, 1, 2}}, {2, {1, 0}}, {3, {1, 0, 2}}};
    *params = orders[style];
    *input = tw_dense_tensor(input->type, params->rank, shapes[style]);
}

// Changes of layout, attention's heads and tokens changing places, and transposed matrices.
static void draw_layer_order(tw_draw *draw, uint32_t rank, tw_permute_params *params) {
    static const tw_permute_params images[] = {
        {4, {0, 2, 3, 1}}, {4, {0, 3, 1, 2}}, {4, {0, 2, 1, 3}}, {4, {0, 1, 3, 2}}};
    static const tw_permute_params tokens[] = {{2, {1, 0}}, {3, {0, 2, 1}}};
    *params = rank == 4 ? TW_TAKE_TURN(draw, images) : tokens[rank == 3];
}

static void draw_permute(tw_draw *draw) {
    tw_tensor *input = &draw->problem->inputs[0];
    tw_permute_params *params = &draw->problem->params.permute;
    if (draw->layer > 0) {
        tw_draw_shape(draw, input, tw_layer_elements(draw));
        draw_layer_order(draw, input->rank, params);
    } else if (tw_chance(draw, 42)) {
        draw_transpose(draw, input, params);
    } else {
        tw_draw_shape(draw, input, tw_draw_budget(draw));
    }
    draw_data(draw);
    if (params->rank != input->rank) {
        params->rank = input->rank;
        for (size_t axis = 0; axis < input->rank; axis++) {
            const size_t other = tw_between(draw, 0, axis);
            params->perm[axis] = params->perm[other];
            params->perm[other] = axis;
        }
    }
}

static void follow_permute(tw_problem *problem, const tw_cut *cut) {
    tw_permute_params *params = &problem->params.permute;
    for (uint32_t i = params->rank; cut->drops_axis && i-- > 0;) {
        if (params->perm[i] == cut->axis) {
            tw_remove_items(params->perm, &params->rank, i, 1);
        } else if (params->perm[i] > cut->axis) {
            params->perm[i]--;
        }
    }
}

const tw_generator tw_permute_generator = {
    .draw = draw_permute, .follow = follow_permute, .layers = 100};

// Deals the prime factors of each input axis out to the output's axes.
static void draw_reshape(tw_draw *draw) {
    const tw_tensor *input = &draw->problem->inputs[0];
    tw_reshape_params *params = &draw->problem->params.reshape;
    draw_copy(draw);
    params->rank = (uint32_t)tw_between(draw, 1, TW_MAX_RANK);
    for (uint32_t axis = 0; axis < params->rank; axis++) {
        params->to[axis] = 1;
    }
    // In order, axes are only split and merged; out of order, their borders cross.
    const bool in_order = tw_chance(draw, 50);
    size_t target = 0;
    for (uint32_t axis = 0; axis < input->rank; axis++) {
        size_t rest = input->shape[axis];
        for (size_t factor = 2; rest != 1;) {
            if (rest % factor != 0 && factor * factor <= rest) {
                factor++;
                continue;
            }
            const size_t part = rest % factor == 0 && rest > 0 ? factor : rest;
            const size_t last =
                in_order && target + 1 < params->rank ? target + 1 : params->rank - 1;
            target = tw_between(draw, in_order ? target : 0, last);
            params->to[target] *= part;
            rest = rest > 0 ? rest / part : 1;
        }
    }
}

// Keeps as many of the output's inner axes as still divide the input.
static void follow_reshape(tw_problem *problem, const tw_cut *cut) {
    tw_reshape_params *params = &problem->params.reshape;
    size_t rest = tw_tensor_count(&problem->inputs[0]);
    for (uint32_t axis = params->rank - 1; axis > 0; axis--) {
        size_t *extent = &params->to[axis];
        *extent = *extent > 0 && rest % *extent == 0 ? *extent : 1;
        rest /= *extent;
    }
    params->to[0] = rest;
    for (uint32_t axis = params->rank; !cut->output_keeps_rank && axis-- > 0;) {
        if (params->to[axis] == 1 && params->rank > 1) {
            tw_remove_items(params->to, &params->rank, axis, 1);
        }
    }
}

const tw_generator tw_reshape_generator = {.draw = draw_reshape, .follow = follow_reshape};
