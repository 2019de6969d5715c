#include "weighted.h"

#include <math.h>

enum { QUERY, KEY, VALUE, BIAS, MASK };

static tw_attention_params *params_of(tw_problem *problem) {
    return tw_edit_params(problem);
}

// A prompt, or one new token against a cache, with the heads of real models.
static void draw_layer(tw_draw *draw, tw_attention_sizes *n) {
    static const size_t depths[] = {64, 32, 128, 80};
    const bool decodes = tw_take_turn(draw, 2) == 0;
    n->depth = n->value_depth = TW_TAKE_TURN(draw, depths);
    n->heads = decodes ? (size_t)2 << tw_between(draw, 0, 2) : 1 + (n->depth <= 32);
    n->key_heads = n->heads >> tw_between(draw, 0, n->heads > 2 ? 2 : n->heads - 1);
    const size_t scores = draw->layer / (2 * n->depth * n->heads);
    const size_t most = decodes
                            ? tw_smaller(scores, tw_layer_elements(draw) / n->depth / n->key_heads)
                            : (size_t)sqrt((double)scores) * 5 / 4;
    n->keys = tw_draw_channels(draw, most * 3 / 4, most);
    n->queries = decodes ? 1 : tw_chance(draw, 50) ? n->keys : scores / n->keys;
}

// The depth, or the number of keys, is the length of a sum.
static void draw_long_sum(tw_draw *draw, tw_attention_sizes *n) {
    size_t length = tw_draw_long_sum(draw);
    length /= length > 5000 && tw_chance(draw, 70) ? 16 : 1; // the longest are slow
    const bool is_deep = tw_chance(draw, 25);
    n->depth = is_deep ? length : tw_between(draw, 1, 2);
    n->keys = is_deep ? tw_between(draw, 2, 5) : length;
    n->queries = tw_between(draw, 1, 1 + 1000 / length);
    n->value_depth = tw_between(draw, 1, 1 + 3000 / length);
}

// Several tiles of queries against several blocks of keys, in heads that are small enough for that.
static void draw_large(tw_draw *draw, tw_attention_sizes *n) {
    n->keys = tw_between(draw, 65, 140);
    n->queries = tw_chance(draw, 30) ? n->keys : tw_between(draw, 33, 100);
    n->depth = n->value_depth = tw_between(draw, 1, 4);
}

// One size gets the first pick of the work, and may pass any block that a kernel cuts it into.
static void draw_small(tw_draw *draw, tw_attention_sizes *n) {
    size_t *const sizes[] = {&n->keys, &n->queries, &n->depth, &n->value_depth};
    const size_t first = tw_chance(draw, 45) ? 0 : tw_between(draw, 1, 3);
    const size_t length =
        tw_chance(draw, first == 0 ? 20 : 4) ? tw_between(draw, 65, 300) : tw_draw_length(draw, 70);
    for (size_t i = 0; i < TW_COUNT(sizes); i++) {
        *sizes[i] = i == first ? length : tw_draw_length(draw, length > 40 || i == 1 ? 6 : 18);
    }
    n->value_depth = first < 2 && tw_chance(draw, 40) ? n->depth : n->value_depth;
    n->queries = tw_chance(draw, 20)                    ? 1
                 : n->keys <= 16 && tw_chance(draw, 25) ? n->keys
                                                        : n->queries;
    const size_t cost = n->queries * (n->keys + 4) * (n->depth + n->value_depth + 16);
    const size_t room = 1 + tw_draw_work(draw) / cost;
    const size_t group = tw_between(draw, 1, tw_smaller(room, tw_chance(draw, 90) ? 3 : 40));
    n->key_heads = tw_between(draw, 1, tw_smaller(room / group + 1, 3));
    n->heads = group * n->key_heads;
    n->batch = tw_between(draw, 1, tw_smaller(room / n->heads + 1, 3));
    if (tw_chance(draw, 3)) {
        size_t *const may_be_empty[] = {&n->batch, &n->queries, &n->keys, &n->value_depth};
        *TW_PICK(draw, may_be_empty) = 0;
    }
}

static void set_shapes(tw_problem *problem, uint32_t rank, tw_attention_sizes n) {
    for (size_t input = QUERY; input <= VALUE; input++) {
        const size_t heads = input == QUERY ? n.heads : n.key_heads;
        const size_t length = input == QUERY ? n.queries : n.keys;
        const size_t depth = input == VALUE ? n.value_depth : n.depth;
        problem->inputs[input] =
            tw_dense_tensor(problem->inputs[0].type, rank,
                            rank == 4 ? (const size_t[]){n.batch, heads, length, depth}
                                      : (const size_t[]){n.batch, length, heads * depth});
    }
    params_of(problem)->heads = rank == 4 ? 1 : n.heads;
}

// The nearest number below `wanted` that divides `whole`.
static size_t divisor_of(size_t whole, size_t wanted) {
    while (wanted > 1 && whole % wanted != 0) {
        wanted--;
    }
    return wanted > 0 ? wanted : 1;
}

// Takes over the shape that `--where` has given an input.
static void learn_from(const tw_tensor *tensor, size_t input, tw_attention_sizes *n) {
    const size_t last = tensor->shape[tensor->rank - 1];
    size_t *heads = input == QUERY ? &n->heads : &n->key_heads;
    const size_t group = n->heads / n->key_heads;
    n->batch = tensor->shape[0];
    *heads =
        tensor->rank == 4 ? tensor->shape[1] + (tensor->shape[1] == 0) : divisor_of(last, *heads);
    *(input == QUERY ? &n->queries : &n->keys) = tensor->shape[tensor->rank - 2];
    *(input == VALUE ? &n->value_depth : &n->depth) = tensor->rank == 4 ? last : last / *heads;
    if (n->heads % n->key_heads != 0) {
        n->heads = input == QUERY ? n->heads : group * n->key_heads;
        n->key_heads = divisor_of(n->heads, n->key_heads);
    }
}

// Likewise for the bias or the mask, along the axes that it does not broadcast.
static void learn_from_broadcast(const tw_tensor *tensor, tw_attention_sizes *n) {
    size_t *const from_inside[] = {&n->keys, &n->queries, &n->heads, &n->batch};
    for (uint32_t i = 0; i < tw_smaller(tensor->rank, 4); i++) {
        const size_t extent = tensor->shape[tensor->rank - 1 - i];
        *from_inside[i] = extent > 1 ? extent : *from_inside[i];
    }
    n->key_heads = divisor_of(n->heads, n->key_heads);
}

static tw_attention_sizes draw_shapes(tw_draw *draw) {
    tw_problem *problem = draw->problem;
    tw_attention_sizes n = {.batch = 1, .heads = 1, .key_heads = 1};
    if (draw->layer > 0) {
        draw_layer(draw, &n);
    } else if (draw->long_sum > 0) {
        draw_long_sum(draw, &n);
    } else if (draw->large) {
        draw_large(draw, &n);
    } else {
        draw_small(draw, &n);
    }
    learn_from_broadcast(&problem->inputs[BIAS], &n);
    learn_from_broadcast(&problem->inputs[MASK], &n);
    uint32_t rank = tw_chance(draw, 60) ? 4 : 3;
    if (params_of(problem)->heads > 1) { // pinned
        rank = 3;
        n.heads = params_of(problem)->heads;
        n.key_heads = divisor_of(n.heads, n.key_heads);
    }
    for (size_t input = QUERY; input <= VALUE; input++) {
        set_shapes(problem, rank, n);
        const tw_tensor drawn = problem->inputs[input];
        tw_pin(draw);
        const tw_tensor *pinned = &problem->inputs[input];
        if (!tw_same_shape(&drawn, pinned) && (pinned->rank == 3 || pinned->rank == 4)) {
            rank = pinned->rank;
            learn_from(pinned, input, &n);
        }
    }
    set_shapes(problem, rank, n);
    return n;
}

// The bias or the mask: any of the scores' axes may be 1, or missing.
static void draw_broadcast(tw_draw *draw, size_t input, tw_attention_sizes n) {
    static const uint32_t ranks[] = {1, 2, 2, 2, 3, 4, 4, 4};
    static const uint32_t percent_broadcast[] = {40, 50, 20, 3};
    const size_t scores[] = {n.batch, n.heads, n.queries, n.keys};
    tw_tensor *tensor = &draw->problem->inputs[input];
    tensor->rank = TW_PICK(draw, ranks);
    for (uint32_t axis = 0, of_scores = 4 - tensor->rank; axis < tensor->rank;
         axis++, of_scores++) {
        tensor->shape[axis] = tw_chance(draw, percent_broadcast[of_scores]) ? 1 : scores[of_scores];
    }
}

// Queries and keys, and how far apart their scores lie under the usual scale. Where that is far,
// one key takes all the weight, and the others go unchecked.
typedef struct pairing {
    tw_pattern query, key;
    float spread;
} pairing;

static const pairing pairings[] = {
    {TW_DATA_SIGNS, TW_DATA_NARROW, 1},       {TW_DATA_NARROW, TW_DATA_SIGNS, 1},
    {TW_DATA_SIGNS, TW_DATA_UNIFORM, 4},      {TW_DATA_UNIFORM, TW_DATA_NARROW, 6},
    {TW_DATA_UNIFORM, TW_DATA_UNIFORM, 20},   {TW_DATA_UNIFORM, TW_DATA_UNIFORM, 20},
    {TW_DATA_UNIFORM, TW_DATA_RISING, 2},     {TW_DATA_POSITIVE, TW_DATA_RISING, 4},
    {TW_DATA_POSITIVE, TW_DATA_RISING, 4},    {TW_DATA_NEGATIVE, TW_DATA_RISING, 4},
    {TW_DATA_POSITIVE, TW_DATA_NEGATIVE, 10}, // every score is far below 0
    {TW_DATA_POSITIVE, TW_DATA_POSITIVE, 10}, // or far above it
};

static void draw_dense_data(tw_draw *draw, size_t depth) {
    static const tw_pattern values[] = {TW_DATA_UNIFORM,  TW_DATA_UNIFORM, TW_DATA_POSITIVE,
                                        TW_DATA_POSITIVE, TW_DATA_CLUSTER, TW_DATA_WIDE};
    static const tw_pattern biases[] = {TW_DATA_MASKED,  TW_DATA_MASKED,  TW_DATA_MASKED,
                                        TW_DATA_UNIFORM, TW_DATA_UNIFORM, TW_DATA_CLUSTER,
                                        TW_DATA_NEG_INF};
    const pairing pair = TW_PICK(draw, pairings);
    draw->patterns[QUERY] = pair.query;
    draw->patterns[KEY] = pair.key;
    draw->patterns[VALUE] = TW_PICK(draw, values);
    draw->patterns[BIAS] = draw->present[BIAS] ? TW_PICK(draw, biases) : TW_DATA_UNIFORM;
    tw_attention_params *params = params_of(draw->problem);
    if (tw_chance(draw, pair.spread > 5 ? 75 : 35)) {
        params->scale = tw_log_uniform(draw, -1, 2) / pair.spread / sqrtf((float)depth);
    }
    if (tw_chance(draw, 25)) {
        params->softcap = tw_chance(draw, 25) ? 50 : tw_log_uniform(draw, -1, 4);
    }
    // One wild value can leave a whole head unjudged.
    const size_t wild = tw_between(draw, QUERY, BIAS);
    if (draw->layer == 0 && tw_chance(draw, 18) && (wild < BIAS || draw->present[BIAS])) {
        tw_draw_input(draw, wild);
        params->scale = tw_chance(draw, 15) ? tw_log_uniform(draw, -40, 20) : params->scale;
    }
}

// Few terms of the longer sum count, so that its bound stays narrow and a lost one shows.
static void draw_sparse_data(tw_draw *draw, tw_attention_sizes n) {
    draw->patterns[QUERY] = draw->patterns[KEY] = draw->patterns[VALUE] = TW_DATA_SIGNS;
    draw->patterns[BIAS] = draw->present[BIAS] ? TW_DATA_MASKED : TW_DATA_UNIFORM;
    if (n.depth > n.keys) { // each spike moves a score by about 1
        draw->patterns[QUERY] = TW_DATA_SPARSE;
        params_of(draw->problem)->scale = tw_log_uniform(draw, -9, -5);
    } else if (draw->present[BIAS]) {
        draw->patterns[BIAS] = TW_DATA_PEAKS;
    } else {
        draw->patterns[tw_chance(draw, 50) ? KEY : VALUE] = TW_DATA_SPARSE;
    }
}

static void draw_attention(tw_draw *draw) {
    tw_attention_params *params = params_of(draw->problem);
    const tw_attention_sizes n = draw_shapes(draw);
    if (tw_chance(draw, 45)) { // from the top left, few queries see few keys
        const bool sees_most = n.queries >= n.keys / 4;
        params->causal =
            tw_chance(draw, sees_most ? 50 : 12) ? TW_CAUSAL_TOP_LEFT : TW_CAUSAL_BOTTOM_RIGHT;
    }
    params->empty = tw_chance(draw, 10) ? TW_UNATTENDED_ANY : TW_UNATTENDED_ZERO;
    draw->present[BIAS] = tw_chance(draw, 40);
    draw->present[MASK] = tw_chance(draw, 25);
    draw_broadcast(draw, BIAS, n);
    draw_broadcast(draw, MASK, n);
    tw_pin(draw);
    draw->patterns[MASK] =
        draw->present[MASK] && tw_chance(draw, 70) ? TW_DATA_MASKED : TW_DATA_UNIFORM;
    const size_t longest = n.depth > n.keys ? n.depth : n.keys;
    if (draw->long_sum > 0 || (tw_wants_sparse(draw, longest) && tw_chance(draw, 50))) {
        draw_sparse_data(draw, n);
    } else {
        draw_dense_data(draw, n.depth);
    }
}

// The axes of the scores, and those that only some inputs have.
typedef enum axis_name { BATCH, HEADS, QUERIES, KEYS, KEY_HEADS, DEPTH, VALUE_DEPTH } axis_name;

static const axis_name axis_names[][4] = {
    [QUERY] = {BATCH, HEADS, QUERIES, DEPTH},        [KEY] = {BATCH, KEY_HEADS, KEYS, DEPTH},
    [VALUE] = {BATCH, KEY_HEADS, KEYS, VALUE_DEPTH}, [BIAS] = {BATCH, HEADS, QUERIES, KEYS},
    [MASK] = {BATCH, HEADS, QUERIES, KEYS},
};

// Of the axis with that name, keeps the share from begin / whole to end / whole in every input but
// the one that has been cut. At rank 3, heads and depth are one axis.
static void keep_share(tw_problem *problem, const tw_cut *cut, axis_name name, size_t begin,
                       size_t end, size_t whole) {
    for (size_t input = QUERY; input <= MASK; input++) {
        const tw_tensor *tensor = &problem->inputs[input];
        const bool is_folded = input <= VALUE && tensor->rank == 3;
        for (uint32_t place = 0; input != cut->input && place < 4; place++) {
            const uint32_t axis =
                is_folded ? (const uint32_t[]){0, 2, 1, 2}[place] : place + tensor->rank - 4;
            if (axis_names[input][place] == name && axis < tensor->rank &&
                tensor->shape[axis] > 1) {
                const size_t extent = tensor->shape[axis];
                tw_keep_range(problem, input, axis, extent * begin / whole, extent * end / whole);
            }
        }
    }
}

// At rank 3, a cut of the last axis takes whole heads if it can, and otherwise the depth.
static axis_name name_of_cut(tw_problem *problem, const tw_cut *cut, size_t *heads) {
    tw_tensor *tensor = &problem->inputs[cut->input];
    if (tensor->rank == 4 || cut->axis < 2) {
        return axis_names[cut->input][tensor->rank == 4 ? cut->axis : 2 * cut->axis];
    }
    const size_t kept = tensor->shape[2];
    tensor->shape[2] = cut->extent;
    const tw_attention_sizes before = tw_attention_sizes_of(problem);
    tensor->shape[2] = kept;
    const size_t own = cut->input == QUERY ? before.heads : before.key_heads;
    const bool takes_heads = kept * own % cut->extent == 0;
    *heads = takes_heads ? before.heads * kept / cut->extent : before.heads;
    return axis_names[cut->input][takes_heads ? 1 : 3];
}

// The bias and the mask follow the others, and are cut alone only where that leaves them valid.
static void follow(tw_problem *problem, const tw_cut *cut) {
    if (cut->drops_axis || cut->input > VALUE) {
        return;
    }
    const axis_name name = name_of_cut(problem, cut, &params_of(problem)->heads);
    keep_share(problem, cut, name, cut->begin, cut->end, cut->extent);
    if (name == KEY_HEADS) {
        keep_share(problem, cut, HEADS, cut->begin, cut->end, cut->extent);
    }
}

const tw_generator tw_attention_generator = {
    .draw = draw_attention, .follow = follow, .layers = 16};
