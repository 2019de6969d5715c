#include "draw.h"

#include <float.h>
#include <math.h>

bool tw_chance(tw_draw *draw, uint32_t percent) {
    return tw_random_below(&draw->random, 100) < percent;
}

size_t tw_between(tw_draw *draw, size_t low, size_t high) {
    return high > low ? low + tw_random_below(&draw->random, (uint32_t)(high - low + 1)) : low;
}

float tw_log_uniform(tw_draw *draw, int low, int high) {
    const int exponent = low + (int)tw_between(draw, 0, (size_t)(high - low - 1));
    return (float)ldexp(1 + tw_random_unit(&draw->random), exponent);
}

tw_type tw_draw_type(tw_draw *draw, uint32_t types) {
    for (;;) {
        const tw_type type = (tw_type)tw_between(draw, 0, TW_TYPE_COUNT - 1);
        if ((types & TW_TYPE(type)) != 0) {
            return type;
        }
    }
}

void tw_pin(tw_draw *draw) {
    tw_where_pin(draw->where, draw->c, draw->choice);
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
    const int usual = type == TW_QS16 ? -15 : -7;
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
    if ((TW_TYPE(type) & TW_BYTE_TYPES) == 0) {
        return 0;
    }
    static const size_t edges[] = {0, 255, 128, 127, 1};
    const size_t above_min = tw_chance(draw, 30) ? TW_PICK(draw, edges) : tw_between(draw, 0, 255);
    return tw_type_min(type) + (int32_t)above_min;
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
    tw_case *c = draw->c;
    const tw_type type = tw_case_subject(c)->type;
    c->patterns[input] =
        tw_type_is_float(type) ? TW_PICK(draw, float_patterns) : TW_PICK(draw, integer_patterns);
    if (tw_type_is_quantized(type)) {
        tw_quantization *quantization = &c->problem.inputs[input].quantization;
        quantization->scale = tw_draw_scale(draw, type);
        quantization->zero_point = tw_draw_zero_point(draw, type);
    }
    tw_pin(draw);
}

size_t tw_draw_long_sum(tw_draw *draw) {
    return draw->long_sum + tw_between(draw, 0, 300);
}

bool tw_wants_sparse(tw_draw *draw, size_t terms) {
    return draw->long_sum > 0 || tw_chance(draw, terms < 32 ? 4 : terms < 256 ? 15 : 70);
}

void tw_draw_sparse(tw_draw *draw, size_t input, tw_pattern pattern) {
    const tw_type type = tw_case_subject(draw->c)->type;
    tw_quantization *quantization = &draw->c->problem.inputs[input].quantization;
    draw->c->patterns[input] = pattern;
    draw->fit_percent = 100;
    if (tw_type_is_quantized(type)) { // the same real values as floats get, or nearly
        quantization->scale = tw_log_uniform(draw, -1, 0);
        if (pattern == TW_DATA_PEAKS && (TW_TYPE(type) & TW_BYTE_TYPES) != 0) {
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
    if (tensor->type == TW_S32) {
        return tw_chance(draw, 40) ? TW_PICK(draw, whole)
                                   : (int32_t)(uint32_t)tw_random_bits(&draw->random);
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

void tw_draw_elementwise(tw_draw *draw) {
    static const tw_type swept[] = {TW_F16, TW_QU8, TW_QS8, TW_QS16};
    tw_case *c = draw->c;
    tw_tensor *input = &c->problem.inputs[0];
    const tw_type type = swept[draw->sweep >= 0 ? draw->sweep % 4 : 0];
    const bool sweeps = draw->sweep >= 0 && (c->problem.op->types & TW_TYPE(type)) != 0;
    if (sweeps) {
        *input = tw_dense_tensor(type, 1, &(size_t){(size_t)1 << 8 * tw_type_size(type)});
    } else {
        tw_draw_shape(draw, input, tw_draw_budget(draw));
    }
    tw_draw_input(draw, 0);
    c->patterns[0] = sweeps ? TW_DATA_SWEEP : c->patterns[0];
}
