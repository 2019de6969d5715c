// Generators of add and mul.
#include <twincheck/generator.h>

#include <math.h>

// Turns some extents into 1: all, the innermost, the outer ones or any. Leading ones may then go.
static void make_broadcast(tw_draw *draw, tw_tensor *tensor) {
    const size_t style = tw_between(draw, 0, 7);
    for (uint32_t axis = 0; axis < tensor->rank; axis++) {
        const bool is_innermost = axis + 1 == tensor->rank;
        if (style == 0 || (style <= 2 && is_innermost) ||
            ((style == 3 || style == 4) && !is_innermost) || (style > 4 && tw_chance(draw, 50))) {
            tensor->shape[axis] = 1;
        }
    }
    while (tensor->rank > 1 && tensor->shape[0] == 1 && tw_chance(draw, 60)) {
        tw_remove_items(tensor->shape, &tensor->rank, 0, 1);
    }
}

static void copy_shape(tw_tensor *to, const tw_tensor *from) {
    to->rank = from->rank;
    for (uint32_t axis = 0; axis < TW_MAX_RANK; axis++) {
        to->shape[axis] = from->shape[axis];
    }
}

static void draw_operands(tw_draw *draw) {
    tw_tensor *left = &draw->problem->inputs[0];
    tw_tensor *right = &draw->problem->inputs[1];
    // A shape that the user has pinned stands for the output's, so that the other one fits it.
    tw_tensor full = left->rank > 0 ? *left : *right;
    if (full.rank == 0) {
        tw_draw_shape(draw, &full, tw_draw_budget(draw));
        copy_shape(left, &full);
        tw_pin(draw);
        copy_shape(&full, left);
    }
    copy_shape(left, &full);
    copy_shape(right, &full);
    // Neither, left, both, right. Layers add a residual, or apply a bias or a gate on the right.
    const size_t sides = draw->layer > 0 ? 9 * tw_between(draw, 0, 1) : tw_between(draw, 0, 9);
    if (sides >= 3 && sides <= 6) {
        make_broadcast(draw, left);
    }
    if (sides >= 6) {
        make_broadcast(draw, right);
    }
    tw_draw_input(draw, 0);
    tw_draw_input(draw, 1);
    // Parameters that differ in only one half show a mix-up of the other.
    if (tw_chance(draw, 15)) {
        right->quantization.scale = left->quantization.scale;
    } else if (tw_chance(draw, 15)) {
        right->quantization.zero_point = left->quantization.zero_point;
    }
    // Like magnitudes, so that extremes meet and sums cancel.
    if (tw_chance(draw, 30)) {
        draw->patterns[1] = draw->patterns[0];
    }
    tw_pin(draw);
    draw->fit_percent = 55;
}

static void draw_add(tw_draw *draw) {
    draw_operands(draw);
    const tw_tensor *inputs = draw->problem->inputs;
    draw->output_scale = fmaxf(inputs[0].quantization.scale, inputs[1].quantization.scale);
}

static void draw_mul(tw_draw *draw) {
    draw_operands(draw);
    const tw_tensor *inputs = draw->problem->inputs;
    const double steps = ldexp(1, 8 * (int)tw_type_size(inputs[0].type) - 2);
    draw->output_scale = steps * inputs[0].quantization.scale * inputs[1].quantization.scale;
}

// Makes the same cut in the other input, unless that one is broadcast along the axis.
static void follow(tw_problem *problem, const tw_cut *cut) {
    const tw_tensor *other = &problem->inputs[1 - cut->input];
    const uint32_t depth = problem->inputs[cut->input].rank + cut->drops_axis - cut->axis;
    if (depth > other->rank || (cut->drops_axis && other->rank == 1)) {
        return;
    }
    tw_cut same = *cut;
    same.input = 1 - cut->input;
    same.axis = other->rank - depth;
    if (other->shape[same.axis] == (cut->drops_axis ? 1 : cut->extent)) {
        tw_make_cut(problem, &same);
    }
}

const tw_generator tw_add_generator = {.draw = draw_add, .follow = follow, .layers = 12};
const tw_generator tw_mul_generator = {.draw = draw_mul, .follow = follow, .layers = 12};
