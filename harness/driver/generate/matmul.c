#include "weighted.h"

enum { ROWS, COLUMNS, DEPTH, MOST_BATCH_RANK = TW_MAX_RANK - 2 };

// Scores and values of attention heads, for one query or many; and a square product.
static void draw_layer(tw_draw *draw, size_t sizes[3]) {
    static const size_t head_sizes[] = {32, 64, 80, 128};
    const size_t kind = tw_take_turn(draw, 3);
    const bool decodes = tw_take_turn(draw, 3) == 0;
    const size_t first = kind == 0 ? DEPTH : COLUMNS;
    sizes[ROWS] = decodes ? 1 : tw_draw_channels(draw, 16, 80);
    sizes[first] = kind < 2 ? TW_PICK(draw, head_sizes) : tw_draw_channels(draw, 16, 80);
    const size_t most = draw->layer / (decodes ? 16 : sizes[ROWS]) / sizes[first];
    sizes[COLUMNS + DEPTH - first] = tw_draw_channels(draw, most / 2, tw_smaller(most, 1 << 20));
}

// Returns how many matrices the rest of the work allows.
static size_t draw_sizes(tw_draw *draw, size_t sizes[3]) {
    if (draw->layer > 0) {
        draw_layer(draw, sizes);
        return 1 + tw_chance(draw, 30);
    }
    if (draw->long_sum > 0 || tw_chance(draw, 4)) {
        sizes[DEPTH] = tw_draw_deep(draw);
        sizes[DEPTH] /= sizes[DEPTH] > 5000 && tw_chance(draw, 50) ? 16 : 1; // the deepest are slow
        sizes[ROWS] = tw_draw_length(draw, tw_smaller(5, 1 + 6000 / sizes[DEPTH]));
        sizes[COLUMNS] = tw_draw_length(draw, tw_smaller(18, 1 + 6000 / sizes[DEPTH]));
        return 1 + (sizes[DEPTH] < 2000);
    }
    if (draw->large) { // several blocks each way
        sizes[ROWS] = tw_between(draw, 65, 140);
        sizes[COLUMNS] = tw_between(draw, 65, 140);
        sizes[DEPTH] = tw_between(draw, 1, 9);
        return 1;
    }
    const size_t first = tw_between(draw, ROWS, DEPTH);
    size_t work = tw_draw_work(draw) / 2;
    for (size_t i = 0; i < 3; i++) {
        size_t *size = &sizes[(first + i) % 3];
        *size = i > 0                ? tw_draw_extent(draw, tw_smaller(work / 4, 70), 9)
                : tw_chance(draw, 5) ? tw_between(draw, 130, 530)
                                     : tw_draw_length(draw, 80);
        work /= *size;
    }
    if (tw_chance(draw, 3)) {
        sizes[tw_between(draw, ROWS, DEPTH)] = 0;
    }
    return tw_smaller(work + 3, 24);
}

// The axes that the two inputs' batches broadcast to.
static tw_tensor draw_batch(tw_draw *draw, size_t matrices) {
    static const uint32_t ranks[] = {0, 0, 1, 1, 1, 2, 2, 2, 2, 3, 4};
    tw_tensor batch = {.rank = TW_PICK(draw, ranks)};
    const size_t start = tw_between(draw, 0, MOST_BATCH_RANK - 1);
    for (uint32_t i = 0; i < batch.rank; i++) {
        const size_t extent = tw_between(draw, tw_smaller(matrices, 2), tw_smaller(matrices, 4));
        batch.shape[(start + i) % batch.rank] = tw_chance(draw, 1) ? 0 : extent;
        matrices /= extent;
    }
    return batch;
}

// A vector, or a matrix after all or some of the batch.
static void draw_operand(tw_draw *draw, size_t input, const tw_tensor *batch,
                         const size_t sizes[3]) {
    tw_tensor *tensor = &draw->problem->inputs[input];
    const bool broadcasts = tw_chance(draw, 45);
    const size_t skipped = broadcasts && tw_chance(draw, 40) ? tw_between(draw, 0, batch->rank) : 0;
    const bool is_vector = draw->layer == 0 && tw_chance(draw, 7);
    tensor->rank = is_vector ? 1 : batch->rank - (uint32_t)skipped + 2;
    const tw_matmul_axes axes = tw_matmul_axes_of(draw->problem, input);
    for (uint32_t axis = 0; axis < axes.batch_rank; axis++) {
        tensor->shape[axis] = broadcasts && tw_chance(draw, 50) ? 1 : batch->shape[skipped + axis];
    }
    tensor->shape[axes.kept] = sizes[input];
    tensor->shape[axes.depth] = sizes[DEPTH];
}

// Takes over whatever `--where` has made of an input's shape.
static void learn_from(const tw_problem *problem, size_t input, tw_tensor *batch, size_t sizes[3]) {
    const tw_tensor *tensor = &problem->inputs[input];
    const tw_matmul_axes axes = tw_matmul_axes_of(problem, input);
    sizes[DEPTH] = tensor->shape[axes.depth];
    for (uint32_t back = 1; back <= tw_smaller(axes.batch_rank, batch->rank); back++) {
        const size_t extent = tensor->shape[axes.batch_rank - back];
        batch->shape[batch->rank - back] = extent != 1 ? extent : batch->shape[batch->rank - back];
    }
}

// Each input lies as far from its zero point as it can, so that integer sums grow fastest.
static void draw_extremes(tw_draw *draw) {
    for (size_t input = 0; input < 2; input++) {
        tw_tensor *tensor = &draw->problem->inputs[input];
        const bool is_high = tw_chance(draw, 50);
        draw->patterns[input] = is_high ? TW_DATA_HIGH : TW_DATA_LOW;
        tensor->quantization.zero_point =
            is_high ? tw_type_min(tensor->type) : tw_type_max(tensor->type);
    }
}

static void draw_data(tw_draw *draw, size_t depth) {
    static const tw_pattern ordinary[] = {TW_DATA_UNIFORM, TW_DATA_UNIFORM, TW_DATA_UNIFORM,
                                          TW_DATA_POSITIVE, TW_DATA_NARROW};
    for (size_t input = 0; input < 2; input++) {
        tw_draw_input(draw, input);
        if (tw_chance(draw, draw->layer > 0 ? 100 : 55)) { // one wild term decides a whole sum
            draw->patterns[input] = TW_PICK(draw, ordinary);
        }
    }
    draw->fit_percent = 90;
    const bool is_quantized = tw_type_is_quantized(draw->problem->inputs[0].type);
    if (is_quantized && tw_chance(draw, depth > 256 ? 35 : 3)) {
        draw_extremes(draw);
    } else if (tw_wants_sparse(draw, depth)) {
        const size_t sparse = tw_between(draw, 0, 1);
        tw_draw_sparse(draw, sparse, TW_DATA_SPARSE);
        tw_draw_sparse(draw, 1 - sparse, TW_DATA_SIGNS);
    }
}

static void draw_matmul(tw_draw *draw) {
    static const tw_transpose transposes[] = {
        TW_TRANSPOSE_NONE,  TW_TRANSPOSE_NONE, TW_TRANSPOSE_NONE, TW_TRANSPOSE_RIGHT,
        TW_TRANSPOSE_RIGHT, TW_TRANSPOSE_LEFT, TW_TRANSPOSE_BOTH};
    tw_problem *problem = draw->problem;
    ((tw_matmul_params *)tw_edit_params(problem))->transpose = TW_PICK(draw, transposes);
    tw_pin(draw);
    size_t sizes[3];
    tw_tensor batch = draw_batch(draw, draw_sizes(draw, sizes));
    // The right input goes first and last, since `--where` may fix the depth through either.
    for (size_t turn = 1; turn <= 3; turn++) {
        draw_operand(draw, turn % 2, &batch, sizes);
        tw_pin(draw);
        learn_from(problem, turn % 2, &batch, sizes);
    }
    draw_data(draw, sizes[DEPTH]);
}

// Makes the same cut in the other input, along the depth or a batch axis that it has in full.
static void follow(tw_problem *problem, const tw_cut *cut) {
    const tw_matmul_axes own = tw_matmul_axes_of(problem, cut->input);
    const tw_matmul_axes other = tw_matmul_axes_of(problem, 1 - cut->input);
    const uint32_t back = own.batch_rank + cut->drops_axis - cut->axis;
    tw_cut same = *cut;
    same.input = 1 - cut->input;
    if (cut->axis == own.depth && !cut->drops_axis) {
        same.axis = other.depth;
    } else if (back >= 1 && back <= other.batch_rank) {
        same.axis = other.batch_rank - back;
    } else {
        return;
    }
    if (problem->inputs[same.input].shape[same.axis] == cut->extent) {
        tw_make_cut(problem, &same);
    }
}

const tw_generator tw_matmul_generator = {.draw = draw_matmul, .follow = follow, .layers = 18};
