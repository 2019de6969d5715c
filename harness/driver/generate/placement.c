#include "placement.h"

static void draw_gaps(tw_draw *draw, const tw_tensor *tensor, tw_gaps *gaps) {
    const uint32_t last = tensor->rank - 1;
    gaps->count = tensor->rank;
    for (uint32_t axis = 0; axis < last; axis++) {
        // Gaps between short rows stay short, or they would be nearly all of the tensor.
        const size_t widest = axis + 1 == last && tensor->shape[last] < 8 ? 4 : 19;
        gaps->elements[axis] = tw_chance(draw, 45) ? tw_draw_length(draw, widest) : 0;
    }
    gaps->elements[last] = tw_chance(draw, last == 0 ? 50 : 18) ? tw_between(draw, 1, 2) : 0;
}

// Puts a few rows past what a stride or an offset of 32 bits can hold, signed or not, in bytes or
// in elements. The odd 2^17 keeps an offset that was cut short off the rows that exist.
static void draw_far_gap(tw_draw *draw, const tw_tensor *tensor, tw_gaps *gaps) {
    static const uint64_t widths[] = {0x080020000, 0x100020000, 0x400020000};
    const uint32_t rank = tensor->rank - !tw_chance(draw, 10);
    uint32_t chosen = rank;
    size_t parts = 1;
    for (size_t axis = 0, rows = 1; axis < rank && (rows *= tensor->shape[axis]) <= 20; axis++) {
        if (tensor->shape[axis] > 1 && (chosen == rank || tw_chance(draw, 70))) {
            chosen = (uint32_t)axis;
            parts = rows;
        }
    }
    if (chosen < rank) {
        // With a third row, a stride that fits an int makes an offset that does not.
        const uint64_t bytes = tensor->shape[chosen] > 2 && tw_chance(draw, 35)
                                   ? 0x040020000
                                   : widths[tw_between(draw, 0, parts > 8 ? 1 : 2)];
        gaps->count = tensor->rank;
        gaps->elements[chosen] = bytes / tw_type_size(tensor->type);
    }
}

static void draw_split(tw_draw *draw, const tw_tensor *output, tw_placement *placement) {
    for (size_t cuts = tw_between(draw, 1, 3), tries = 0; cuts > 0 && tries < 8; tries++) {
        const size_t axis = tw_between(draw, 0, output->rank - 1);
        if (output->shape[axis] > 1) {
            placement->split[placement->split_count++] = axis;
            placement->split[placement->split_count++] =
                tw_between(draw, 1, output->shape[axis] - 1);
            cuts--;
        }
    }
    if (placement->split_count > 0 && !draw->state->is_lean &&
        tw_chance(draw, draw->layer > 0 ? 40 : 20)) {
        placement->threads = tw_between(draw, 2, TW_MAX_THREADS);
    }
}

// Input 0, unless a later one that could take the output wins the draw.
static size_t draw_shared_input(tw_draw *draw) {
    size_t chosen = 0;
    for (size_t input = 1, candidates = 1; input < TW_INPUT_LIMIT; input++) {
        if (tw_can_run_in_place(draw->problem, input) && tw_between(draw, 0, candidates++) == 0) {
            chosen = input;
        }
    }
    return chosen;
}

void tw_draw_placement(tw_draw *draw) {
    tw_case *c = draw->state->c;
    tw_placement *placement = &c->placement;
    *placement = (tw_placement){0};
    // A tuned routine is mostly for dense tensors.
    const bool is_layer = draw->layer > 0;
    const bool gapped = tw_chance(draw, is_layer ? 10 : 40);
    const bool far = draw->state->where->memory == 0 && !is_layer && !draw->state->is_lean &&
                     !gapped && tw_chance(draw, 15);
    const bool offset = tw_chance(draw, 50);
    for (size_t slot = 0; slot < TW_SLOT_COUNT; slot++) {
        const tw_tensor *tensor = tw_problem_tensor(&c->problem, slot);
        if (tensor->rank > 0 && gapped && tw_chance(draw, 65)) {
            draw_gaps(draw, tensor, &c->gaps[slot]);
        }
        if (tensor->rank > 0 && far && tw_chance(draw, 65)) {
            draw_far_gap(draw, tensor, &c->gaps[slot]);
        }
        if (tensor->rank > 0 && offset) {
            placement->offsets[slot] = tw_between(draw, 0, 16 / tw_type_size(tensor->type) - 1);
        }
    }
    placement->row_guard = !is_layer && !far && tw_chance(draw, 8);
    placement->warmup = tw_chance(draw, 5);
    const size_t shared = draw_shared_input(draw);
    if (tw_can_run_in_place(&c->problem, shared) && tw_chance(draw, 25)) {
        placement->in_place = (tw_in_place)(TW_OVER_INPUT0 + shared);
    }
    const bool stays_whole =
        placement->in_place != TW_APART && c->problem.op->in_place_needs_whole_window;
    if (!stays_whole && tw_can_split(&c->problem) && tw_chance(draw, 25)) {
        draw_split(draw, &c->problem.outputs[0], placement);
    }
}
