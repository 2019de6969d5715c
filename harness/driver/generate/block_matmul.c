#include "base/smaller.h"
#include "block_values.h"
#include "weighted.h"

#include <twincheck/ops/block_matmul.h>

#define GGML                                                                                       \
    .block = 32, .scales = TW_F16, .dynamic = TW_DYNAMIC_SYMMETRIC, .dynamic_block = 32,           \
    .dynamic_scales = TW_F16
#define GGML_K .dynamic = TW_DYNAMIC_SYMMETRIC, .dynamic_block = 256

// What libraries have kernels for.
static const struct format {
    tw_block_matmul_params params;
    bool has_offsets;
} formats[] = {
    // ggml's Q4_0, Q4_1, Q8_0, Q4_K and Q6_K
    {{TW_WEIGHTS_S4, GGML}, false},
    {{TW_WEIGHTS_U4, GGML}, true},
    {{TW_WEIGHTS_S8, GGML}, false},
    {{TW_WEIGHTS_U4, .block = 32, .sub_scales = TW_SUB_SCALES_U6, GGML_K}, true},
    {{TW_WEIGHTS_S6, .block = 16, .sub_scales = TW_SUB_SCALES_S8, GGML_K}, false},
    // KleidiAI and XNNPACK
    {{TW_WEIGHTS_S4, .dynamic = TW_DYNAMIC_ASYMMETRIC}, false},
    {{TW_WEIGHTS_S8, .dynamic = TW_DYNAMIC_ASYMMETRIC}, false},
    {{TW_WEIGHTS_S4, .block = 32, .scales = TW_BF16, .dynamic = TW_DYNAMIC_ASYMMETRIC}, false},
    // ONNX Runtime
    {{TW_WEIGHTS_S4, .block = 32}, false},
    {{TW_WEIGHTS_U4, .block = 128}, true},
    {{TW_WEIGHTS_S4, .block = 64, .dynamic = TW_DYNAMIC_SYMMETRIC, .dynamic_block = 64}, false},
    {{TW_WEIGHTS_U8, .dynamic = TW_DYNAMIC_ASYMMETRIC, .dynamic_block = TW_WHOLE_TENSOR}, true},
};

static void draw_known_format(tw_draw *draw, tw_block_matmul_params *params) {
    const struct format *format = &TW_TAKE_TURN(draw, formats);
    params->weights = format->params.weights;
    params->block = format->params.block;
    params->scales = format->params.scales;
    params->sub_scales = format->params.sub_scales;
    params->dynamic = format->params.dynamic;
    params->dynamic_block = format->params.dynamic_block;
    params->dynamic_scales = format->params.dynamic_scales;
    draw->present[TW_BLOCK_OFFSETS] = format->has_offsets;
}

static size_t draw_block(tw_draw *draw) {
    static const size_t usual[] = {TW_WHOLE_ROW, TW_WHOLE_ROW, 8, 16, 32, 32, 64, 128};
    return tw_chance(draw, 75) ? TW_PICK(draw, usual) : tw_draw_length(draw, 70);
}

static void draw_any_format(tw_draw *draw, tw_block_matmul_params *params) {
    static const tw_weight_range usual[] = {TW_WEIGHTS_S4, TW_WEIGHTS_U4, TW_WEIGHTS_S8,
                                            TW_WEIGHTS_U8};
    params->weights = tw_chance(draw, 35) ? TW_PICK(draw, usual)
                                          : (tw_weight_range)tw_between(draw, 0, TW_WEIGHTS_U8);
    params->block = draw_block(draw);
    if (params->block != TW_WHOLE_ROW && tw_chance(draw, 12)) {
        params->sub_scales = (tw_sub_scales)tw_between(draw, TW_SUB_SCALES_U4, TW_SUB_SCALES_S8);
        params->super_block = params->block * tw_between(draw, 1, 4);
    } else {
        params->scales = tw_draw_type(draw, TW_F32_F16_BF16);
    }
    params->dynamic = (tw_dynamic)tw_between(draw, TW_DYNAMIC_NONE, TW_DYNAMIC_ASYMMETRIC);
    draw->present[TW_BLOCK_OFFSETS] = tw_chance(draw, 40);
    tw_pin(draw);
    if (params->dynamic != TW_DYNAMIC_NONE) {
        const size_t style = tw_between(draw, 0, 9);
        params->dynamic_block = style < 1   ? TW_WHOLE_TENSOR
                                : style < 5 ? params->block
                                            : draw_block(draw);
        params->dynamic_scales = tw_chance(draw, 30) ? TW_F16 : TW_F32;
    }
}

// The longest kind of block; 1 if there are only rows.
static size_t longest_block(const tw_block_matmul_params *params) {
    const size_t of_weights =
        params->sub_scales != TW_ONE_LEVEL ? params->super_block : params->block;
    const size_t of_activations =
        params->dynamic_block != TW_WHOLE_TENSOR ? params->dynamic_block : TW_WHOLE_ROW;
    const size_t longest = of_weights > of_activations ? of_weights : of_activations;
    return longest > 0 ? longest : 1;
}

// Most often whole blocks, since many kernels take nothing else.
static size_t draw_depth(tw_draw *draw, size_t block) {
    size_t depth = 0;
    if (draw->layer > 0) {
        depth = tw_draw_channels(draw, 256, 1100);
    } else if (draw->long_sum > 0 || tw_chance(draw, 2)) {
        // Long sums are slow, and most worth their time where one accumulator takes all the terms.
        depth = tw_draw_deep(draw);
        depth /= block > 1 && depth > 4000 && tw_chance(draw, 70) ? 4 : 1;
    } else if (block == 1) {
        depth = tw_draw_length(draw, 140);
    } else {
        depth = tw_between(draw, 1, tw_smaller(block, 512) * (block < 64 ? 4 : 2));
    }
    const size_t whole = (depth + block - 1) / block * block;
    return whole < depth + 4096 && tw_chance(draw, 65) ? whole : depth;
}

static void draw_shapes(tw_draw *draw) {
    tw_tensor *activations = &draw->problem->inputs[TW_BLOCK_ACTIVATIONS];
    tw_tensor *integers = &draw->problem->inputs[TW_BLOCK_INTEGERS];
    size_t depth = draw_depth(draw, longest_block(tw_params_of(draw->problem)));
    size_t rows = 1;
    size_t channels = 1;
    if (draw->layer > 0) { // decoding a token, or reading a prompt
        rows = tw_take_turn(draw, 2) == 0 ? 1 : tw_draw_channels(draw, 8, 40);
        const size_t most = tw_smaller(draw->layer / rows, 2 * tw_layer_elements(draw)) / depth;
        channels = tw_draw_channels(draw, most / 2 + 1, most + 1);
    } else {
        const size_t results = tw_draw_work(draw) / 2 / depth;
        const bool is_deep = depth > 1100;
        if (!tw_chance(draw, 25)) {
            rows = tw_draw_extent(draw, tw_smaller(results / 2, 80), is_deep ? 2 : 7);
        }
        channels = tw_draw_extent(draw, tw_smaller(results / rows, 80), is_deep ? 2 : 18);
        if (tw_chance(draw, 2)) {
            *TW_PICK(draw, ((size_t *[]){&rows, &channels, &depth})) = 0;
        }
    }
    *integers = tw_dense_tensor(TW_S8, 2, (size_t[]){channels, depth});
    tw_pin(draw);
    *activations = tw_dense_tensor(activations->type, 2, (size_t[]){rows, integers->shape[1]});
    tw_pin(draw);
    tw_tie_to(draw, TW_BLOCK_ACTIVATIONS);
}

// One wild value can leave a whole row unjudged, so a case has at most one wild input.
static void draw_patterns(tw_draw *draw) {
    static const tw_pattern activations[] = {
        TW_DATA_UNIFORM, TW_DATA_UNIFORM, TW_DATA_UNIFORM,  TW_DATA_POSITIVE, TW_DATA_NEGATIVE,
        TW_DATA_WIDE,    TW_DATA_CLUSTER, TW_DATA_OUTLIERS, TW_DATA_OUTLIERS, TW_DATA_PATCHES,
        TW_DATA_PATCHES, TW_DATA_PATCHES, TW_DATA_NARROW};
    static const tw_pattern integers[] = {TW_DATA_BITS,     TW_DATA_BITS,    TW_DATA_BITS,
                                          TW_DATA_BITS,     TW_DATA_PATCHES, TW_DATA_OUTLIERS,
                                          TW_DATA_EXTREMES, TW_DATA_SPECIAL};
    static const tw_pattern factors[] = {TW_DATA_UNIFORM, TW_DATA_UNIFORM, TW_DATA_POSITIVE,
                                         TW_DATA_NARROW,  TW_DATA_WIDE,    TW_DATA_PATCHES};
    for (size_t input = 0; input <= TW_BLOCK_SUPER_SCALES; input++) {
        draw->patterns[input] = input == TW_BLOCK_ACTIVATIONS ? TW_PICK(draw, activations)
                                : input == TW_BLOCK_INTEGERS  ? TW_PICK(draw, integers)
                                                              : TW_PICK(draw, factors);
    }
    if (draw->layer == 0 && tw_chance(draw, 30)) {
        tw_draw_input(draw, tw_chance(draw, 40) ? TW_BLOCK_ACTIVATIONS
                                                : tw_between(draw, 1, TW_BLOCK_SUPER_SCALES));
    }
}

// Products of one sign and of the greatest size, which overflow a narrow accumulator.
static void draw_extremes(tw_draw *draw) {
    static const tw_pattern activations[] = {TW_DATA_POSITIVE, TW_DATA_CLUSTER, TW_DATA_HIGH,
                                             TW_DATA_LOW};
    const tw_block_matmul_params *params = tw_params_of(draw->problem);
    const bool is_low = tw_weights_are_signed(params->weights) && tw_chance(draw, 60);
    draw->patterns[TW_BLOCK_ACTIVATIONS] = TW_PICK(draw, activations);
    draw->patterns[TW_BLOCK_INTEGERS] = is_low ? TW_DATA_LOW : TW_DATA_HIGH;
}

static void draw_data(tw_draw *draw) {
    const size_t depth = draw->problem->inputs[TW_BLOCK_ACTIVATIONS].shape[1];
    draw_patterns(draw);
    // Sums of integers are exact, so they have less need of sparse data.
    const tw_block_matmul_params *params = tw_params_of(draw->problem);
    const size_t roundings = params->dynamic == TW_DYNAMIC_NONE ? depth : depth / 16;
    if (tw_chance(draw, depth > 1 << 15 ? 50 : 8)) {
        draw_extremes(draw);
    } else if (tw_wants_sparse(draw, roundings)) {
        draw->patterns[TW_BLOCK_ACTIVATIONS] = TW_DATA_SPARSE;
        draw->patterns[TW_BLOCK_INTEGERS] = TW_DATA_BITS;
        draw->patterns[TW_BLOCK_SCALES] = TW_DATA_POSITIVE;
    }
    for (size_t input = 0; input <= TW_BLOCK_SUPER_SCALES; input++) {
        if (draw->problem->inputs[input].rank == 0) {
            draw->patterns[input] = TW_DATA_UNIFORM;
        }
    }
}

static void draw_block_matmul(tw_draw *draw) {
    tw_block_matmul_params *params = tw_edit_params(draw->problem);
    if (draw->layer > 0 || tw_chance(draw, draw->long_sum > 0 ? 80 : 40)) {
        draw_known_format(draw, params);
    } else {
        draw_any_format(draw, params);
    }
    draw->present[TW_BLOCK_BIAS] = tw_chance(draw, 50);
    tw_pin(draw);
    draw_shapes(draw);
    draw_data(draw);
}

const tw_generator tw_block_matmul_generator = {
    .draw = draw_block_matmul,
    .constrain = tw_constrain_block_values,
};
