#include "cut.h"

#include "base/memory.h"
#include "base/smaller.h"
#include "data.h"
#include "module.h"
#include "operands.h"
#include "stored.h"

#include <math.h>
#include <stdlib.h>

void tw_remove_items(size_t *items, uint32_t *length, uint32_t first, uint32_t count) {
    if (first + count <= *length) {
        *length -= count;
        memmove(items + first, items + first + count, (*length - first) * sizeof *items);
        memset(items + *length, 0, count * sizeof *items);
    }
}

static tw_tensor *tensor_at(tw_case *c, size_t input) {
    return input == 0 ? tw_case_subject(c) : &c->problem.inputs[input];
}

static void crop(tw_case *c, size_t input, uint32_t axis, size_t begin, size_t end) {
    tw_tensor *tensor = tensor_at(c, input);
    uint8_t *values = c->values[input];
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
    float *scales = c->channel_scales[input];
    if (axis == 0 && scales != NULL && c->channel_counts[input] == tensor->shape[0]) {
        c->channel_counts[input] = end - begin;
        memmove(scales, scales + begin, (end - begin) * sizeof *scales);
        tensor->quantization.scale = scales[0];
    }
    tensor->shape[axis] = end - begin;
}

// Gaps and splits are taken to follow the axis; where an op reorders axes the case is merely
// another one to try.
static void drop_axis(tw_case *c, const tw_cut *cut) {
    tw_tensor *tensor = tensor_at(c, cut->input);
    tw_gaps *gaps = &c->gaps[tw_input_slot(cut->input)];
    const bool shapes_output = cut->input == 0 && c->problem.outputs[0].rank == tensor->rank;
    tw_remove_items(gaps->elements, &gaps->count, cut->axis, 1);
    for (size_t i = 0; shapes_output && i < TW_OUTPUT_LIMIT; i++) {
        gaps = &c->gaps[tw_output_slot(i)];
        tw_remove_items(gaps->elements, &gaps->count, cut->axis, 1);
    }
    for (uint32_t i = 0; shapes_output && i < c->placement.split_count; i += 2) {
        c->placement.split[i] -= c->placement.split[i] > cut->axis;
    }
    tw_remove_items(tensor->shape, &tensor->rank, cut->axis, 1);
}

void tw_make_cut(tw_problem *problem, const tw_cut *cut) {
    _Static_assert(offsetof(tw_case, problem) == 0, "`follow` gets the problem of a case");
    tw_case *c = (tw_case *)problem;
    if (cut->drops_axis) {
        drop_axis(c, cut);
    } else {
        crop(c, cut->input, cut->axis, cut->begin, cut->end);
    }
}

void tw_keep_range(tw_problem *problem, size_t input, uint32_t axis, size_t begin, size_t end) {
    tw_make_cut(problem, &(tw_cut){.input = input, .axis = axis, .begin = begin, .end = end});
}

void tw_resize_input(tw_case *c, size_t input, const tw_tensor *wanted, const tw_cut *cause) {
    tw_tensor *tensor = &c->problem.inputs[input];
    if (cause != NULL && cause->drops_axis && tensor->rank == wanted->rank + 1) {
        uint32_t axis = 0;
        while (axis < wanted->rank && tensor->shape[axis] == wanted->shape[axis]) {
            axis++;
        }
        tw_gaps *gaps = &c->gaps[tw_input_slot(input)];
        tw_remove_items(gaps->elements, &gaps->count, axis, 1);
    }
    for (uint32_t axis = 0; tensor->rank == wanted->rank && axis < wanted->rank; axis++) {
        const size_t extent = tensor->shape[axis];
        const size_t kept = wanted->shape[axis];
        if (kept < extent) {
            const size_t begin =
                cause != NULL ? tw_smaller(cause->begin * extent / cause->extent, extent - kept)
                              : 0;
            crop(c, input, axis, begin, begin + kept);
        }
    }
    const size_t before = tw_dense_size(tensor);
    tensor->rank = wanted->rank;
    memcpy(tensor->shape, wanted->shape, sizeof tensor->shape);
    const size_t after = tw_dense_size(tensor);
    if (c->values[input] != NULL && after > before) {
        c->values[input] = tw_resize(c->values[input], after, 1);
        memset((uint8_t *)c->values[input] + before, 0, after - before);
    }
}

static double limit(double number, tw_type type) {
    return fmin(fmax(number, tw_type_min(type)), tw_type_max(type));
}

// A quantized value keeps its distance from the zero point.
void tw_retype_input(tw_case *c, size_t input, tw_type type) {
    tw_tensor *tensor = &c->problem.inputs[input];
    const tw_type from = tensor->type;
    tensor->type = type;
    if (from == type || c->values[input] == NULL) {
        return;
    }
    int32_t *zero_point = &tensor->quantization.zero_point;
    const int32_t old_zero = *zero_point;
    *zero_point = tw_type_has_zero_point(type) ? (int32_t)limit(old_zero, type) : 0;
    const size_t count = tw_tensor_count(tensor);
    void *converted = tw_resize(NULL, count, tw_type_size(type));
    for (size_t i = 0; i < count; i++) {
        const uint32_t bits = tw_load_bits(c->values[input], tw_type_size(from), i);
        const double number = tw_stored_number(from, bits) - (old_zero - *zero_point);
        tw_store_bits(converted, tw_type_size(type), i,
                      tw_type_is_float(type)
                          ? tw_float_bits(type, number)
                          : tw_ordinal_bits(type, (int32_t)limit(rint(number), type)));
    }
    free(c->values[input]);
    c->values[input] = converted;
}

bool tw_follow_input(tw_case *c, size_t leader, const tw_cut *cause) {
    tw_tensor tied[TW_INPUT_LIMIT];
    tw_error ignored;
    bool ok = tw_tie_shapes(c, leader, tied);
    for (size_t i = 0; ok && i < TW_INPUT_LIMIT; i++) {
        ok = tw_check_element_limit(&tied[i], &ignored);
        if (ok && tw_case_has_input(c, i)) {
            tw_resize_input(c, i, &tied[i], i != leader ? cause : NULL);
        }
    }
    return ok;
}

// Brings the other inputs into line with the one that was cut, or else with input 0.
static bool refit(tw_case *c, const tw_cut *cut) {
    const bool ok = tw_follow_input(c, cut != NULL ? cut->input : 0, cut);
    tw_error ignored;
    if (ok && tw_constrains_values(c->problem.op) && c->values[0] != NULL &&
        tw_case_finish(c, &ignored)) {
        tw_case_spell_out(c);
    }
    return ok;
}

void tw_case_refit(tw_case *c) {
    refit(c, NULL);
}

bool tw_case_cut(tw_case *c, const tw_cut *cut) {
    const tw_op *op = c->problem.op;
    const tw_tensor before = *tensor_at(c, cut->input);
    tw_cut made = *cut;
    made.output_keeps_rank = c->gaps[tw_output_slot(0)].count > 0 || c->placement.split_count > 0;
    tw_make_cut(&c->problem, &made);
    if (tw_generator_of(op)->follow != NULL) {
        tw_blame_crashes_on(op, "`follow`");
        tw_generator_of(op)->follow(&c->problem, &made);
        tw_blame_crashes_on(op, NULL);
    }
    const bool ok = refit(c, cut);
    const tw_tensor *after = tensor_at(c, cut->input);
    return ok &&
           (cut->drops_axis ? after->rank < before.rank
                            : after->rank == before.rank && after->shape[cut->axis] < cut->extent);
}
