#include "lanes.h"

#include "cases/operands.h"

enum { ROOM = 3000 }; // the elements to which a smaller input may grow

static bool is_free(const tw_draw *draw, size_t input) {
    return draw->problem->inputs[input].rank > 0 && tw_op_input(draw->problem->op, input) != NULL &&
           tw_has_own_shape(draw->problem->op, input);
}

// Lanes hold the tensor's elements, or the 32-bit sums or floats that they widen to.
static size_t draw_extent(tw_draw *draw, size_t bytes, tw_type type) {
    static const size_t vectors[] = {1, 1, 1, 2, 2, 3, 4, 4, 5, 8};
    const size_t lanes = bytes / (tw_chance(draw, 60) ? tw_type_size(type) : sizeof(float));
    const size_t whole = lanes * TW_PICK(draw, vectors);
    return whole + tw_between(draw, 0, 2) - 1;
}

// Halves its longest axes, other than those of that extent.
static void make_room(tw_draw *draw, size_t input, size_t kept, size_t most) {
    tw_tensor *tensor = &draw->problem->inputs[input];
    while (tw_tensor_count(tensor) > most) {
        size_t *longest = NULL;
        for (size_t *extent = tensor->shape; extent < tensor->shape + tensor->rank; extent++) {
            longest = *extent != kept && (longest == NULL || *extent > *longest) ? extent : longest;
        }
        if (longest == NULL || *longest == 1) {
            break;
        }
        *longest -= *longest / 2;
    }
    tw_tie_to(draw, input);
}

size_t tw_terms_for_lanes(const tw_draw *draw) {
    enum { DEEPEST = 66000, AT_BYTES = 32 };
    const size_t bytes = tw_length_bytes(draw->state->c->placement.lengths[TW_STREAMING]);
    const size_t most =
        bytes > AT_BYTES ? (size_t)DEEPEST * AT_BYTES * AT_BYTES / bytes / bytes : SIZE_MAX;
    return draw->long_sum < most ? draw->long_sum : most;
}

void tw_draw_beside_lanes(tw_draw *draw) {
    tw_case *c = draw->state->c;
    const size_t sve = tw_length_bytes(c->placement.lengths[TW_SVE]);
    const size_t streaming = tw_length_bytes(c->placement.lengths[TW_STREAMING]);
    const bool is_set_aside = draw->sweep >= 0 || draw->large || draw->long_sum + draw->layer > 0;
    if (sve + streaming == 0 || is_set_aside || !tw_chance(draw, 40)) {
        return;
    }
    const size_t bytes = streaming > 0 && (sve == 0 || tw_chance(draw, 65)) ? streaming : sve;
    const size_t input = is_free(draw, 1) && tw_chance(draw, 35);
    tw_tensor *tensor =
        tw_op_has_inputs(c->problem.op) ? &c->problem.inputs[input] : tw_case_subject(c);
    size_t most[TW_INPUT_LIMIT];
    for (size_t i = 0; i < TW_INPUT_LIMIT; i++) {
        const size_t count = tw_tensor_count(&c->problem.inputs[i]);
        most[i] = count > ROOM ? count : ROOM;
    }
    if (tensor->rank == 0) {
        return;
    }
    const size_t axis =
        tw_chance(draw, 65) ? tensor->rank - 1 : tw_between(draw, 0, tensor->rank - 1);
    const size_t extent = tensor->shape[axis] = draw_extent(draw, bytes, tensor->type);
    if (is_free(draw, input)) {
        tw_tie_to(draw, input);
    }
    for (size_t i = 0; i < TW_INPUT_LIMIT; i++) {
        if (is_free(draw, i)) {
            make_room(draw, i, extent, most[i]);
        }
    }
    for (size_t i = 0; i < TW_INPUT_LIMIT; i++) {
        if (c->channel_counts[i] > 0 && c->channel_counts[i] != c->problem.inputs[i].shape[0]) {
            tw_draw_channel_scales(draw, i);
        }
    }
    tw_pin(draw);
}
