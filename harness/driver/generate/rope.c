#include <twincheck/generator.h>

typedef struct sizes {
    size_t batch, heads, tokens, head_size;
} sizes;

// A prompt of many tokens, or one new token of each sequence.
static sizes draw_layer(tw_draw *draw) {
    static const size_t head_sizes[] = {64, 64, 80, 96, 128, 128, 256};
    const bool is_prompt = tw_take_turn(draw, 2) == 0;
    sizes drawn = {.batch = 1, .tokens = 1, .head_size = TW_PICK(draw, head_sizes)};
    drawn.heads = 4 * tw_between(draw, 1, is_prompt ? 3 : 8);
    *(is_prompt ? &drawn.tokens : &drawn.batch) =
        1 + tw_layer_elements(draw) / (drawn.heads * drawn.head_size);
    return drawn;
}

static sizes draw_sizes(tw_draw *draw) {
    size_t budget = tw_draw_budget(draw);
    sizes drawn = {.head_size = 2 * tw_draw_length(draw, tw_chance(draw, 90) ? 70 : 300)};
    if (draw->long_sum > UINT16_MAX) { // long tables must be narrow
        drawn.head_size = 2;
    }
    budget /= drawn.head_size;
    drawn.batch = tw_between(draw, 1, budget >= 8 ? 3 : 2);
    drawn.heads = tw_draw_length(draw, 2 + budget / (4 * drawn.batch));
    drawn.tokens = tw_draw_length(draw, 2 + budget / (drawn.batch * drawn.heads));
    if (draw->large) { // past 16 bits
        drawn.tokens = 1 + (1 << 16) / (drawn.batch * drawn.heads * drawn.head_size);
    } else if (tw_chance(draw, 2)) {
        size_t *const axes[] = {&drawn.batch, &drawn.tokens, &drawn.head_size};
        *TW_PICK(draw, axes) = 0;
    }
    return drawn;
}

// The ids pass 8 bits now and then, and 16 in the cases that are set aside for the longest sums.
static void draw_positions(tw_draw *draw) {
    tw_rope_params *params = tw_edit_params(draw->problem);
    const size_t pairs = 1 + tw_rope_pair_count(draw->problem);
    if (draw->long_sum > UINT16_MAX && pairs <= 3) {
        params->positions = tw_between(draw, 80000, 100000);
    } else if (tw_chance(draw, 45)) {
        params->positions = 0;
    } else {
        params->positions = pairs <= 20 && tw_chance(draw, 10)
                                ? tw_between(draw, 300, 600)
                                : tw_draw_length(draw, 4 + 600 / pairs);
    }
}

static void draw_data(tw_draw *draw) {
    static const tw_pattern ids[] = {TW_DATA_UNIFORM, TW_DATA_UNIFORM, TW_DATA_BITS,
                                     TW_DATA_EXTREMES};
    const size_t wild = tw_between(draw, 0, 5);
    const tw_rope_params *params = tw_params_of(draw->problem);
    for (size_t i = 0; i <= (params->base == 0 ? TW_ROPE_SIN : 0); i++) {
        tw_draw_input(draw, i);
        if (i != wild && tw_chance(draw, i == 0 ? 40 : 90)) {
            draw->patterns[i] = TW_DATA_UNIFORM;
        }
    }
    draw->patterns[TW_ROPE_IDS] = TW_PICK(draw, ids);
}

static void draw_rope(tw_draw *draw) {
    tw_rope_params *params = tw_edit_params(draw->problem);
    tw_tensor *input = &draw->problem->inputs[0];
    params->pairs = (tw_rope_pairs)tw_take_turn(draw, 2);
    const bool heads_are_inner = tw_take_turn(draw, 2) == 0;
    sizes drawn = draw->layer > 0 ? draw_layer(draw) : draw_sizes(draw);
    params->heads = heads_are_inner ? drawn.heads : 1;
    if (drawn.head_size > 0 && tw_chance(draw, 40)) {
        params->width =
            draw->layer > 0 ? drawn.head_size / 2 : 2 * tw_draw_length(draw, drawn.head_size / 2);
    }
    tw_pin(draw);
    if (params->width > 0) {
        drawn.head_size = params->width > drawn.head_size ? params->width : drawn.head_size;
        drawn.head_size += draw->layer == 0 && tw_chance(draw, 25);
    }
    const size_t inner[] = {drawn.batch, drawn.tokens, params->heads * drawn.head_size};
    const size_t outer[] = {drawn.batch, drawn.heads, drawn.tokens, drawn.head_size};
    *input = heads_are_inner || params->heads > 1 ? tw_dense_tensor(input->type, 3, inner)
                                                  : tw_dense_tensor(input->type, 4, outer);
    draw_positions(draw);
    draw_data(draw);
}

// A cut of the innermost axis removes whole heads if it can, and otherwise narrows them. Where
// some of a head did not turn, some still does not.
static void follow(tw_problem *problem, const tw_cut *cut) {
    tw_rope_params *params = tw_edit_params(problem);
    if (cut->drops_axis || cut->axis + 1 != problem->inputs[0].rank) {
        return;
    }
    const size_t old_size = cut->extent / params->heads;
    const size_t left = cut->end - cut->begin;
    if (left % old_size == 0) {
        params->heads = left / old_size;
    } else if (left % params->heads != 0) {
        params->heads = 1;
    }
    const size_t size = tw_rope_head_size(problem);
    if (params->width >= size) {
        const size_t unturned = old_size - params->width;
        params->width = unturned > 0 && unturned < size ? size - unturned : 0;
    }
}

const tw_generator tw_rope_generator = {.draw = draw_rope, .follow = follow, .layers = 16};
