#include "weighted.h"

enum { ROWS, CHANNELS, DEPTH };

// One of the three sizes gets the first pick of the work; the others still pass a tile.
static void draw_sizes(tw_draw *draw, size_t sizes[3]) {
    static const size_t first_most[] = {[ROWS] = 80, [CHANNELS] = 80, [DEPTH] = 140};
    static const size_t least_most[] = {[ROWS] = 7, [CHANNELS] = 18, [DEPTH] = 18};
    const size_t first = tw_between(draw, ROWS, DEPTH);
    sizes[first] =
        tw_chance(draw, 4) ? tw_between(draw, 130, 530) : tw_draw_length(draw, first_most[first]);
    size_t work = tw_draw_work(draw) / sizes[first];
    for (size_t i = 1; i < 3; i++) {
        const size_t which = (first + i) % 3;
        const size_t share = i == 1 ? work / 8 : work;
        sizes[which] =
            tw_draw_extent(draw, tw_smaller(share, first_most[which]), least_most[which]);
        work /= sizes[which];
    }
    if (tw_chance(draw, 3)) {
        sizes[tw_between(draw, ROWS, DEPTH)] = 0;
    }
}

// The least and the most of each size, for products that libraries block in different ways.
static void draw_layer_sizes(tw_draw *draw, size_t sizes[3]) {
    static const size_t layers[][3][2] = {
        {{65, 80}, {65, 80}, {65, 80}},     // past 64 on all axes
        {{65, 72}, {65, 72}, {129, 144}},   // and past a longer block of depth
        {{129, 136}, {129, 136}, {16, 33}}, // or of rows and channels
        {{16, 64}, {16, 64}, {16, 128}},    // a few tiles each way
        {{1, 1}, {256, 1024}, {64, 128}},   // a classifier
        {{1, 1}, {16, 36}, {4096, 4352}},   // a language model's next token
        {{2, 17}, {64, 272}, {128, 272}},   // a short prompt
        {{4, 9}, {8, 17}, {4097, 4352}},    // a feed-forward's way down
        {{257, 272}, {256, 272}, {4, 9}},   // past 65,536 results
        {{256, 1024}, {8, 33}, {16, 64}},   // a pointwise convolution
    };
    const size_t(*ranges)[2] = TW_TAKE_TURN(draw, layers);
    for (size_t axis = ROWS; axis <= DEPTH; axis++) {
        sizes[axis] = axis == ROWS && tw_chance(draw, 50)
                          ? tw_between(draw, ranges[axis][0], ranges[axis][1])
                          : tw_draw_channels(draw, ranges[axis][0], ranges[axis][1]);
    }
}

static void draw_fully_connected(tw_draw *draw) {
    tw_tensor *input = &draw->problem->inputs[0];
    tw_tensor *weights = &draw->problem->inputs[1];
    // The sums of narrow floats show far more of their errors in f32.
    if (tw_type_is_narrow_float(input->type) && tw_chance(draw, 45)) {
        draw->problem->params.fully_connected.out_type = TW_PRODUCT_F32;
    }
    const bool deep = draw->layer == 0 && (tw_chance(draw, 8) || draw->long_sum > 0);
    size_t sizes[3];
    if (draw->layer > 0) {
        draw_layer_sizes(draw, sizes);
    } else if (deep) {
        sizes[DEPTH] = tw_draw_deep(draw);
        sizes[ROWS] = tw_draw_extent(draw, tw_smaller(6, 12000 / sizes[DEPTH]), 1);
        sizes[CHANNELS] = tw_draw_deep_channels(draw, sizes[DEPTH]);
    } else {
        draw_sizes(draw, sizes);
    }
    *weights = tw_dense_tensor(input->type, 2, (size_t[]){sizes[CHANNELS], sizes[DEPTH]});
    tw_pin(draw);
    *input = tw_dense_tensor(input->type, 2, (size_t[]){sizes[ROWS], weights->shape[1]});
    tw_pin(draw);
    weights->shape[1] = input->shape[1];
    tw_draw_weighted_data(draw, tw_chance(draw, deep ? 65 : 4));
}

const tw_generator tw_fully_connected_generator = {.draw = draw_fully_connected, .layers = 60};
