#include "cut.h"

#include <string.h>

void tw_remove_items(size_t *items, uint32_t *length, uint32_t first, uint32_t count) {
    if (first + count <= *length) {
        *length -= count;
        memmove(items + first, items + first + count, (*length - first) * sizeof *items);
        memset(items + *length, 0, count * sizeof *items);
    }
}

static void crop(tw_tensor *tensor, uint8_t *values, uint32_t axis, size_t begin, size_t end) {
    size_t outer = 1;
    size_t inner = tw_type_size(tensor->type);
    for (uint32_t other = 0; other < tensor->rank; other++) {
        outer *= other < axis ? tensor->shape[other] : 1;
        inner *= other > axis ? tensor->shape[other] : 1;
    }
    const size_t kept = (end - begin) * inner;
    for (size_t i = 0; values != NULL && i < outer; i++) {
        memmove(values + i * kept, values + (i * tensor->shape[axis] + begin) * inner, kept);
    }
    tensor->shape[axis] = end - begin;
}

// Gaps and splits are taken to follow the axis; where an op reorders axes the case is merely
// another one to try.
static void drop_axis(tw_case *c, tw_tensor *tensor, const tw_cut *cut) {
    const bool shapes_output = cut->input == 0 && c->problem.outputs[0].rank == tensor->rank;
    if (c->problem.op->operands != TW_NO_INPUT) {
        tw_remove_items(c->gaps[cut->input].elements, &c->gaps[cut->input].count, cut->axis, 1);
    }
    for (size_t slot = TW_MAX_INPUTS; shapes_output && slot < TW_MAX_TENSORS; slot++) {
        tw_remove_items(c->gaps[slot].elements, &c->gaps[slot].count, cut->axis, 1);
    }
    for (uint32_t i = 0; shapes_output && i < c->placement.split_count; i += 2) {
        c->placement.split[i] -= c->placement.split[i] > cut->axis;
    }
    tw_remove_items(tensor->shape, &tensor->rank, cut->axis, 1);
}

void tw_case_cut(tw_case *c, const tw_cut *cut) {
    tw_tensor *tensor = cut->input == 0 ? tw_case_subject(c) : &c->problem.inputs[cut->input];
    if (cut->drops_axis) {
        drop_axis(c, tensor, cut);
        return;
    }
    crop(tensor, c->values[cut->input], cut->axis, cut->begin, cut->end);
    if (c->problem.op->operands != TW_WEIGHTED || cut->input != 1 || cut->axis != 0) {
        return;
    }
    if (c->bias) {
        crop(&c->problem.inputs[2], c->values[2], 0, cut->begin, cut->end);
    }
    if (c->channel_scales != NULL) {
        c->channel_count = cut->end - cut->begin;
        memmove(c->channel_scales, c->channel_scales + cut->begin,
                c->channel_count * sizeof(float));
        tensor->quantization.scale = c->channel_scales[0];
    }
}
