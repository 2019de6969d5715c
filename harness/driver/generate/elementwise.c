// Generators of floor, convert and activation.
#include "draw.h"

const tw_generator tw_floor_generator = {.draw = tw_draw_elementwise};

static void draw_convert(tw_draw *draw) {
    const uint32_t types = draw->problem->op->types;
    tw_type *out_type = &draw->problem->params.convert.out_type;
    *out_type = draw->sweep >= 0 ? tw_nth_type(types, (size_t)draw->sweep / TW_SWEPT_TYPES)
                                 : tw_draw_type(draw, types);
    tw_draw_elementwise(draw);
    const tw_type type = draw->problem->inputs[0].type;
    if (tw_type_is_float(type)) {
        draw->output_scale = tw_type_size(*out_type) > 1 ? 0x1p-12 : 0x1p-4;
        draw->patterns[0] =
            draw->sweep < 0 && tw_chance(draw, 30) ? TW_DATA_TIES : draw->patterns[0];
    } else if (tw_type_size(type) != tw_type_size(*out_type)) {
        const double ratio = tw_type_size(type) > 1 ? 256 : 1.0 / 256;
        draw->output_scale = draw->problem->inputs[0].quantization.scale * ratio;
    }
    draw->fit_percent = tw_type_is_float(type) ? 15 : 30;
}

const tw_generator tw_convert_generator = {.draw = draw_convert, .layers = 12};

static float draw_slope(tw_draw *draw) {
    static const float usual[] = {0.2F, 1.0F / 6, 0.01F, 0.1F, 0.25F, 1, 0, 2};
    if (tw_chance(draw, 50)) {
        return TW_PICK(draw, usual);
    }
    const float slope = tw_log_uniform(draw, -7, 3);
    return tw_chance(draw, 15) ? -slope : slope;
}

static void draw_activation(tw_draw *draw) {
    tw_activation_params *params = &draw->problem->params.activation;
    const size_t fn = draw->sweep >= 0
                          ? (size_t)draw->sweep / TW_SWEPT_TYPES % (TW_FN_GELU_TANH + 1)
                          : tw_between(draw, 0, TW_FN_GELU_TANH);
    params->fn = (tw_activation_fn)fn;
    tw_draw_elementwise(draw);
    if (params->fn != TW_FN_CLAMP) {
        params->a = draw_slope(draw);
        params->b = tw_chance(draw, 50) ? 0.5F : draw_slope(draw);
    } else if (tw_chance(draw, 25)) {
        params->a = 0;
        params->b = 6;
    } else {
        const float one = (float)tw_draw_real(draw, &draw->problem->inputs[0]);
        const float other = (float)tw_draw_real(draw, &draw->problem->inputs[0]);
        params->a = one < other ? one : other;
        params->b = one < other ? other : one;
    }
    draw->fit_percent = 50;
}

const tw_generator tw_activation_generator = {.draw = draw_activation, .layers = 12};
