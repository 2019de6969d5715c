#include <twincheck/generator.h>

// Lines long enough to outgrow a kernel's buffers: one or two alone, or several side by side.
static void draw_long_lines(tw_draw *draw) {
    tw_tensor *input = &draw->problem->inputs[0];
    const bool innermost = tw_chance(draw, 50);
    input->rank = 2;
    input->shape[innermost] =
        innermost ? tw_between(draw, 20000, 70000) : tw_between(draw, 1000, 4500);
    input->shape[!innermost] = innermost ? tw_between(draw, 1, 2) : tw_between(draw, 4, 18);
    draw->problem->params.softmax.axis = innermost;
}

static void draw_long_sum(tw_draw *draw) {
    tw_tensor *input = &draw->problem->inputs[0];
    const bool innermost = tw_chance(draw, 65);
    input->rank = 2;
    input->shape[innermost] = tw_draw_long_sum(draw);
    input->shape[!innermost] = tw_draw_length(draw, 1 + 6000 / draw->long_sum);
    draw->problem->params.softmax.axis = innermost;
}

static size_t line_length(const tw_problem *problem) {
    const int32_t rank = (int32_t)problem->inputs[0].rank;
    const int32_t axis = problem->params.softmax.axis;
    return axis >= -rank && axis < rank ? problem->inputs[0].shape[(axis + rank) % rank] : 0;
}

static void draw_axis(tw_draw *draw) {
    const int32_t rank = (int32_t)draw->problem->inputs[0].rank;
    const int32_t axis = tw_chance(draw, draw->layer > 0 ? 80 : 35)
                             ? rank - 1
                             : (int32_t)tw_between(draw, 0, rank - 1);
    draw->problem->params.softmax.axis = tw_chance(draw, 50) ? axis - rank : axis;
}

// Most lines must stay finite to be judged. A cluster often lies wholly below -104, where every
// exponential is 0 unless the maximum is subtracted; `wide` spreads a line over hundreds.
static void draw_float_pattern(tw_draw *draw) {
    static const tw_pattern patterns[] = {
        TW_DATA_UNIFORM, TW_DATA_UNIFORM, TW_DATA_UNIFORM, TW_DATA_CLUSTER,  TW_DATA_CLUSTER,
        TW_DATA_CLUSTER, TW_DATA_WIDE,    TW_DATA_WIDE,    TW_DATA_NEGATIVE, TW_DATA_NEG_INF,
        TW_DATA_NEG_INF, TW_DATA_LOW,     TW_DATA_LOG,     TW_DATA_EXTREMES,
    };
    if (tw_chance(draw, 80)) {
        draw->patterns[0] = TW_PICK(draw, patterns);
    }
}

static float draw_beta(tw_draw *draw) {
    const tw_pattern pattern = draw->patterns[0];
    const bool is_huge = pattern == TW_DATA_LOG || pattern == TW_DATA_EXTREMES;
    if (is_huge && tw_chance(draw, 30)) { // brings back differences that overflow float32
        return tw_log_uniform(draw, -128, -121);
    }
    const size_t style = tw_between(draw, 0, 19);
    if (style < 9) {
        return 1;
    }
    return style < 19 ? tw_log_uniform(draw, -4, 5) : tw_log_uniform(draw, -126, 127);
}

static void draw_softmax(tw_draw *draw) {
    tw_problem *problem = draw->problem;
    const tw_type type = problem->inputs[0].type;
    const bool dense = draw->long_sum == 0 && draw->layer == 0 && tw_between(draw, 0, 299) == 0;
    if (draw->long_sum > 0) {
        draw_long_sum(draw);
    } else if (dense) {
        draw_long_lines(draw);
    } else {
        tw_draw_shape(draw, &problem->inputs[0], tw_draw_budget(draw));
        tw_pin(draw);
        draw_axis(draw);
    }
    tw_draw_input(draw, 0);
    if (!dense && !draw->large && tw_wants_sparse(draw, line_length(problem))) {
        tw_draw_sparse(draw, 0, TW_DATA_PEAKS);
        return;
    }
    if (tw_type_is_float(type)) {
        draw_float_pattern(draw);
    }
    problem->params.softmax.beta = draw_beta(draw);
    draw->output_scale = tw_type_size(type) > 1 ? 0x1p-17 : 0x1p-10;
    draw->fit_percent = 65;
    if (tw_type_is_quantized(type) && tw_chance(draw, 35)) { // the usual encoding of [0, 1)
        problem->outputs[0].quantization =
            !tw_type_has_zero_point(type)
                ? (tw_quantization){.scale = 0x1p-15F}
                : (tw_quantization){.scale = 0x1p-8F, .zero_point = tw_type_min(type)};
        draw->keeps_output_quantization = true;
    }
}

// Keeps `axis` on the same axis when another one goes.
static void follow(tw_problem *problem, const tw_cut *cut) {
    int32_t *axis = &problem->params.softmax.axis;
    if (cut->drops_axis) {
        const int32_t rank = (int32_t)problem->inputs[0].rank;
        const int32_t before = *axis < 0 ? *axis + rank + 1 : *axis;
        const int32_t after = before - (before > (int32_t)cut->axis);
        *axis = after >= rank - 1 ? -1 : after;
    }
}

const tw_generator tw_softmax_generator = {.draw = draw_softmax, .follow = follow, .layers = 12};
