#include "draw.h"

#include "base/memory.h"
#include "cases/operands.h"
#include "layer.h"

#include <float.h>
#include <math.h>

bool tw_chance(tw_draw *draw, uint32_t percent) {
    return tw_random_below(&draw->state->random, 100) < percent;
}

size_t tw_between(tw_draw *draw, size_t low, size_t high) {
    return high > low ? low + tw_random_below(&draw->state->random, (uint32_t)(high - low + 1))
                      : low;
}

double tw_uniform(tw_draw *draw) {
    return tw_random_unit(&draw->state->random);
}

float tw_log_uniform(tw_draw *draw, int low, int high) {
    const int exponent = low + (int)tw_between(draw, 0, (size_t)(high - low - 1));
    return (float)ldexp(1 + tw_uniform(draw), exponent);
}

tw_type tw_draw_type(tw_draw *draw, uint32_t types) {
    for (;;) {
        const tw_type type = (tw_type)tw_between(draw, 0, TW_TYPE_COUNT - 1);
        if ((types & TW_TYPE(type)) != 0) {
            return type;
        }
    }
}

tw_type tw_nth_type(uint32_t types, size_t nth) {
    for (nth %= (size_t)__builtin_popcount(types); nth > 0; nth--) {
        types &= types - 1;
    }
    return (tw_type)__builtin_ctz(types);
}

void tw_pin(tw_draw *draw) {
    tw_where_pin(draw->state->where, draw->state->c, draw->state->choice, draw->sweep >= 0);
}

bool tw_finish_copy(const tw_draw *draw, tw_case *copy) {
    *copy = tw_case_copy(draw->state->c);
    for (size_t slot = 0; slot < TW_SLOT_COUNT; slot++) {
        tw_problem_edit_tensor(&copy->problem, slot)->quantization = (tw_quantization){.scale = 1};
    }
    tw_error ignored;
    return tw_case_finish(copy, &ignored);
}

size_t tw_draw_length(tw_draw *draw, size_t most) {
    const size_t style = tw_between(draw, 0, 9);
    size_t length = 0;
    if (style < 2) {
        length = tw_between(draw, 1, 5);
    } else if (style < 6) { // beside a multiple of a power of two
        size_t widths = 1;
        while ((size_t)4 << widths <= most && widths < 8) {
            widths++;
        }
        length = (size_t)4 << tw_between(draw, 0, widths - 1);
        length *= tw_between(draw, 1, 3);
        length += tw_between(draw, 0, 2) - 1;
    } else if (style < 8) {
        length = tw_between(draw, 1, 40);
    }
    return length >= 1 && length <= most ? length : tw_between(draw, 1, most);
}

size_t tw_draw_budget(tw_draw *draw) {
    const size_t style = tw_between(draw, 0, 199);
    if (draw->large) {
        return tw_between(draw, 20000, 80000);
    }
    return style < 12 ? tw_between(draw, 2000, 8000) : tw_between(draw, 100, 1600);
}

// Lengthens an axis until the number of elements no longer fits 16 bits.
static void stretch(tw_draw *draw, tw_tensor *tensor, size_t axis) {
    const size_t others = tw_tensor_count(tensor) / tensor->shape[axis];
    tensor->shape[axis] = tw_between(draw, 1 << 16, 70000) / others + 1;
}

void tw_draw_shape(tw_draw *draw, tw_tensor *tensor, size_t budget) {
    static const uint32_t ranks[] = {1, 1, 2, 2, 2, 3, 3, 4, 4, 4, 5, 6};
    if (draw->layer > 0) {
        tw_draw_activations(draw, tensor);
        return;
    }
    tensor->rank = TW_PICK(draw, ranks);
    // One axis gets the first pick, and is the innermost more often than not.
    const size_t longest =
        tw_chance(draw, 60) ? tensor->rank - 1 : tw_between(draw, 0, tensor->rank - 1);
    size_t previous = 0;
    for (uint32_t i = 0; i < tensor->rank; i++) {
        const size_t axis = (longest + tensor->rank - i) % tensor->rank;
        const size_t later = tensor->rank - 1 - i;
        size_t extent = tw_draw_length(draw, i == 0 || later == 0 ? budget : budget / (later + 1));
        if (i > 0 && tw_chance(draw, 25)) {
            extent = previous <= budget && tw_chance(draw, 40) ? previous : 1;
        }
        tensor->shape[axis] = previous = extent;
        budget = budget / extent > 0 ? budget / extent : 1;
    }
    if (draw->large) {
        stretch(draw, tensor, longest);
    } else if (tw_chance(draw, 2)) {
        tensor->shape[tw_between(draw, 0, tensor->rank - 1)] = 0;
    }
}

float tw_draw_scale(tw_draw *draw, tw_type type) {
    // Ordinary scales spread the type's range over a few units, or a few dozen.
    const int usual = 1 - 8 * (int)tw_type_size(type);
    const size_t style = tw_between(draw, 0, 19);
    if (style < 12) {
        return tw_log_uniform(draw, usual, usual + 5);
    }
    if (style < 17) {
        return ldexpf(1, usual + (int)tw_between(draw, 0, 7));
    }
    return style < 19 ? tw_log_uniform(draw, -30, 30)
                      : ldexpf(1, (int)tw_between(draw, 0, 60) - 30);
}

int32_t tw_draw_zero_point(tw_draw *draw, tw_type type) {
    if (!tw_type_has_zero_point(type)) {
        return 0;
    }
    static const size_t edges[] = {0, 255, 128, 127, 1};
    const size_t above_min = tw_chance(draw, 30) ? TW_PICK(draw, edges) : tw_between(draw, 0, 255);
    return tw_type_min(type) + (int32_t)above_min;
}

// Gives an input a type that goes with input 0's, unless it has one.
static tw_type settle_type(tw_draw *draw, size_t input) {
    tw_problem *problem = draw->problem;
    const uint32_t types =
        tw_operand_types(tw_op_input(problem->op, input), problem->inputs[0].type);
    tw_type *type = &problem->inputs[input].type;
    *type = (types & TW_TYPE(*type)) != 0 ? *type : (tw_type)__builtin_ctz(types);
    return *type;
}

void tw_draw_input(tw_draw *draw, size_t input) {
    static const tw_pattern float_patterns[] = {
        TW_DATA_UNIFORM,  TW_DATA_UNIFORM, TW_DATA_UNIFORM,  TW_DATA_UNIFORM, TW_DATA_POSITIVE,
        TW_DATA_NEGATIVE, TW_DATA_NARROW,  TW_DATA_CLUSTER,  TW_DATA_WIDE,    TW_DATA_WIDE,
        TW_DATA_LOG,      TW_DATA_LOG,     TW_DATA_TINY,     TW_DATA_HIGH,    TW_DATA_LOW,
        TW_DATA_SPECIAL,  TW_DATA_SPECIAL, TW_DATA_SPECIAL,  TW_DATA_NAN,     TW_DATA_NEG_INF,
        TW_DATA_TIES,     TW_DATA_BITS,    TW_DATA_EXTREMES,
    };
    static const tw_pattern integer_patterns[] = {
        TW_DATA_UNIFORM,  TW_DATA_UNIFORM, TW_DATA_UNIFORM, TW_DATA_UNIFORM,
        TW_DATA_UNIFORM,  TW_DATA_BITS,    TW_DATA_SWEEP,   TW_DATA_POSITIVE,
        TW_DATA_NEGATIVE, TW_DATA_NARROW,  TW_DATA_CLUSTER, TW_DATA_LOG,
        TW_DATA_EXTREMES, TW_DATA_HIGH,    TW_DATA_LOW,     TW_DATA_SPECIAL,
    };
    const tw_type type = settle_type(draw, input);
    draw->patterns[input] =
        tw_type_is_float(type) ? TW_PICK(draw, float_patterns) : TW_PICK(draw, integer_patterns);
    if (draw->layer > 0 && tw_chance(draw, 70)) { // a path that few cases reach needs telling data
        draw->patterns[input] = TW_DATA_UNIFORM;
    }
    if (tw_type_is_quantized(type)) {
        tw_quantization *quantization = &draw->problem->inputs[input].quantization;
        quantization->scale = tw_draw_scale(draw, type);
        const bool is_weights = tw_op_input(draw->problem->op, input)->role == TW_ROLE_WEIGHTS;
        quantization->zero_point = is_weights ? 0 : tw_draw_zero_point(draw, type);
    }
    tw_pin(draw);
}

// Steps of the golden ratio never repeat, and put each channel's scale far from its neighbours'.
void tw_draw_channel_scales(tw_draw *draw, size_t input) {
    tw_case *c = draw->state->c;
    tw_quantization *weights = &c->problem.inputs[input].quantization;
    const size_t count = c->problem.inputs[input].shape[0];
    if (count < 2 || count > TW_MAX_ELEMENTS) {
        return;
    }
    const double spread = tw_chance(draw, 85) ? 2 : 40;
    const double least = fmin(weights->scale, TW_MAX_SCALE / (1 + spread));
    const double phase = tw_uniform(draw);
    float *scales = c->channel_scales[input] =
        tw_resize(c->channel_scales[input], count, sizeof(float));
    c->channel_counts[input] = count;
    for (size_t i = 0; i < count; i++) {
        scales[i] = (float)(least * (1 + spread * fmod(phase + 0.6180339887 * (double)i, 1)));
    }
    weights->scale = scales[0];
}

size_t tw_draw_long_sum(tw_draw *draw) {
    return draw->long_sum + tw_between(draw, 0, 300);
}

bool tw_wants_sparse(tw_draw *draw, size_t terms) {
    return draw->long_sum > 0 || tw_chance(draw, terms < 32 ? 4 : terms < 256 ? 15 : 70);
}

void tw_draw_sparse(tw_draw *draw, size_t input, tw_pattern pattern) {
    const tw_type type = settle_type(draw, input);
    tw_quantization *quantization = &draw->problem->inputs[input].quantization;
    draw->patterns[input] = pattern;
    draw->fit_percent = 100;
    if (tw_type_is_quantized(type)) { // the same real values as floats get, or nearly
        quantization->scale = tw_log_uniform(draw, -1, 0);
        if (pattern == TW_DATA_PEAKS && tw_type_has_zero_point(type)) {
            quantization->zero_point = tw_type_max(type);
        }
    }
    tw_pin(draw);
}

double tw_draw_real(tw_draw *draw, const tw_tensor *tensor) {
    static const double specials[] = {0,         -0.0,    1,        -1,     INFINITY,
                                      -INFINITY, NAN,     65504,    65520,  1e-40,
                                      0x1p-25,   FLT_MAX, -FLT_MAX, 0x1p31, -3e9};
    static const double whole[] = {0, 1, -1, INT32_MAX, INT32_MIN, 0x1p24 + 1, 0x01020304};
    if (!tw_type_is_real(tensor->type)) {
        const double min = tw_type_min(tensor->type);
        const double max = tw_type_max(tensor->type);
        return tw_chance(draw, 40) ? fmin(fmax(TW_PICK(draw, whole), min), max)
                                   : min + floor((max - min + 1) * tw_uniform(draw));
    }
    if (tw_chance(draw, 25)) {
        return TW_PICK(draw, specials);
    }
    if (tw_type_is_float(tensor->type)) {
        const double magnitude = tw_log_uniform(draw, -20, 20);
        return tw_chance(draw, 50) ? magnitude : -magnitude;
    }
    static const double fractions[] = {0, 0, 0.5, 0.5, 0.49, 0.51, 0.25, 0.75};
    const int32_t low = tw_type_min(tensor->type) - 8;
    const size_t above_low = tw_between(draw, 0, (size_t)(tw_type_max(tensor->type) + 8 - low));
    const double steps = (double)low + (double)above_low - tensor->quantization.zero_point;
    return (steps + TW_PICK(draw, fractions)) * tensor->quantization.scale;
}

// The types that have few enough values take turns. False if the op has none.
static bool pick_swept_type(const tw_draw *draw, tw_type *type) {
    tw_type small[TW_TYPE_COUNT];
    size_t count = 0;
    for (tw_type each = 0; each < TW_TYPE_COUNT; each++) {
        if ((draw->problem->op->types & TW_TYPE(each)) != 0 && tw_type_size(each) <= 2) {
            small[count++] = each;
        }
    }
    const size_t turn = (size_t)draw->sweep % TW_SWEPT_TYPES;
    *type = turn < count ? small[turn] : *type;
    return turn < count;
}

void tw_draw_elementwise(tw_draw *draw) {
    tw_tensor *input = &draw->problem->inputs[0];
    tw_type type = input->type;
    const bool sweeps = draw->sweep >= 0 && pick_swept_type(draw, &type);
    if (sweeps) {
        *input = tw_dense_tensor(type, 1, &(size_t){(size_t)1 << 8 * tw_type_size(type)});
    } else {
        tw_draw_shape(draw, input, tw_draw_budget(draw));
    }
    tw_draw_input(draw, 0);
    draw->patterns[0] = sweeps ? TW_DATA_SWEEP : draw->patterns[0];
}
