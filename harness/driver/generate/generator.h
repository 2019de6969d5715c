// What each op contributes to drawing and shrinking cases.
#pragma once

#include "cases/cut.h"
#include "draw.h"

typedef struct tw_generator {
    const tw_op *op;
    // Draws the shapes, the parameters, and the inputs' quantization and patterns. The output's
    // quantization, a `clamp` and the placement are drawn afterwards, for every op alike. An
    // invalid draw is thrown away.
    void (*draw)(tw_draw *draw);
    // Optional. The shrinker has made a cut: changes whatever else must change with it.
    void (*follow)(tw_case *c, const tw_cut *cut);
} tw_generator;

const tw_generator *tw_generator_for(const tw_op *op);

extern const tw_generator tw_pool2d_generator;
extern const tw_generator tw_activation_generator;
extern const tw_generator tw_floor_generator;
extern const tw_generator tw_convert_generator;
extern const tw_generator tw_copy_generator;
extern const tw_generator tw_pad_generator;
extern const tw_generator tw_fill_generator;
extern const tw_generator tw_permute_generator;
extern const tw_generator tw_reshape_generator;
extern const tw_generator tw_add_generator;
extern const tw_generator tw_mul_generator;
extern const tw_generator tw_softmax_generator;
extern const tw_generator tw_fully_connected_generator;
extern const tw_generator tw_conv2d_generator;
