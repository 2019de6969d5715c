#include <twincheck/generator.h>

static void draw_rows(tw_draw *draw, size_t rows, size_t length) {
    tw_tensor *input = &draw->problem->inputs[0];
    *input = tw_dense_tensor(input->type, 2, (size_t[]){rows, length});
}

// A model's hidden size, or the size of a head, whose queries and keys some models normalize.
static void draw_layer(tw_draw *draw) {
    const bool is_head = tw_take_turn(draw, 3) == 0;
    const size_t length =
        is_head ? tw_draw_channels(draw, 64, 256) : tw_draw_channels(draw, 384, 8192);
    const size_t rows = tw_layer_elements(draw) / length;
    draw_rows(draw, tw_between(draw, rows / 2 + 1, rows), length);
}

static void draw_any_shape(tw_draw *draw) {
    tw_norm_params *params = tw_edit_params(draw->problem);
    tw_tensor *input = &draw->problem->inputs[0];
    tw_draw_shape(draw, input, tw_draw_budget(draw) * 2 / 3);
    tw_pin(draw);
    const int32_t rank = (int32_t)input->rank;
    int32_t axis = tw_chance(draw, 55) ? rank - 1 : (int32_t)tw_between(draw, 0, input->rank - 1);
    if (axis > 0 && axis == rank - 1 && input->shape[axis] == 1 && tw_chance(draw, 75)) {
        axis--; // a row of one element checks little
    }
    params->axis = tw_chance(draw, 60) ? axis - rank : axis;
}

// Those of real models, and others so large that their place in the formula shows.
static float draw_epsilon(tw_draw *draw) {
    static const float usual[] = {1e-5F, 1e-5F, 1e-5F, 1e-6F, 1e-6F, 1e-12F, 1e-3F, 0.1F, 0};
    return tw_chance(draw, 70) ? TW_PICK(draw, usual) : tw_log_uniform(draw, -30, 6);
}

static size_t row_length(const tw_problem *problem) {
    size_t length = 1;
    for (uint32_t axis = tw_norm_axis(problem); axis < problem->inputs[0].rank; axis++) {
        length *= problem->inputs[0].shape[axis];
    }
    return length;
}

// One wild value leaves a whole row without a right answer, so most data is finite.
static void draw_data(tw_draw *draw) {
    static const tw_pattern rows[] = {TW_DATA_ROWS,    TW_DATA_ROWS,    TW_DATA_ROWS, TW_DATA_ROWS,
                                      TW_DATA_UNIFORM, TW_DATA_CLUSTER, TW_DATA_WIDE};
    static const tw_pattern weights[] = {TW_DATA_UNIFORM, TW_DATA_UNIFORM, TW_DATA_POSITIVE,
                                         TW_DATA_WIDE};
    for (size_t i = 0; i <= TW_NORM_BIAS; i++) {
        tw_draw_input(draw, i);
        if (draw->layer > 0 || draw->long_sum > 0 || tw_chance(draw, i == 0 ? 70 : 88)) {
            draw->patterns[i] = i == 0 ? TW_PICK(draw, rows) : TW_PICK(draw, weights);
        }
    }
    if (tw_wants_sparse(draw, row_length(draw->problem)) &&
        tw_chance(draw, draw->long_sum > 0 ? 85 : 40)) {
        tw_draw_sparse(draw, 0, TW_DATA_SPARSE);
    }
}

static void draw_norm(tw_draw *draw) {
    tw_norm_params *params = tw_edit_params(draw->problem);
    params->mode = (tw_norm_mode)tw_take_turn(draw, 2);
    params->epsilon = draw_epsilon(draw);
    if (draw->long_sum > 0) {
        const size_t rows = tw_draw_length(draw, 1 + 3000 / draw->long_sum);
        draw_rows(draw, rows, tw_draw_long_sum(draw));
    } else if (draw->layer > 0) {
        draw_layer(draw);
    } else {
        draw_any_shape(draw);
    }
    tw_pin(draw);
    const bool is_layer_norm = params->mode == TW_NORM_LAYER;
    params->statistics = is_layer_norm && tw_chance(draw, 25);
    draw->present[TW_NORM_SCALE] = tw_chance(draw, 80);
    draw->present[TW_NORM_BIAS] = tw_chance(draw, is_layer_norm ? 60 : 25);
    draw_data(draw);
}

// Keeps the rows as they are when an axis goes.
static void follow(tw_problem *problem, const tw_cut *cut) {
    tw_norm_params *params = tw_edit_params(problem);
    if (cut->drops_axis) {
        const int32_t rank = (int32_t)problem->inputs[0].rank;
        const int32_t before = params->axis < 0 ? params->axis + rank + 1 : params->axis;
        const int32_t after = before - (before > (int32_t)cut->axis);
        params->axis = after >= rank - 1 ? -1 : after;
    }
}

const tw_generator tw_norm_generator = {.draw = draw_norm, .follow = follow, .layers = 18};
