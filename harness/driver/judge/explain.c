#include "explain.h"

#include "base/memory.h"
#include "base/smaller.h"
#include "cases/numbers.h"
#include "cases/registry.h"

#include <math.h>

enum { MOST_SOURCES = 16, MOST_ANSWERS = 4, MAP_ROWS = 32, MAP_COLUMNS = 64 };

static const tw_member element_members[] = {
    TW_MEMBER(tw_element, output, TW_REQUIRED),
    TW_MEMBER(tw_element, position, TW_REQUIRED),
    TW_MEMBER(tw_element, got, TW_REQUIRED),
    TW_MEMBER(tw_element, exact, TW_REQUIRED),
    TW_MEMBER(tw_element, acceptable, TW_REQUIRED),
    TW_MEMBER(tw_element, inputs, TW_REQUIRED),
    {0},
};
const tw_schema tw_element_schema = {sizeof(tw_element), element_members, NULL};

static const tw_member explanation_members[] = {
    TW_RECORD(tw_explanation, element, tw_element_schema, TW_REQUIRED),
    TW_MEMBER(tw_explanation, pattern, TW_REQUIRED),
    TW_MEMBER(tw_explanation, map, TW_REQUIRED),
    {0},
};
const tw_schema tw_explanation_schema = {sizeof(tw_explanation), explanation_members, NULL};

static const tw_tensor *tensor_of(const tw_evidence *evidence) {
    return &evidence->expectation->problem->outputs[evidence->output];
}

static void locate(const tw_tensor *tensor, size_t index, size_t position[TW_MAX_RANK]) {
    for (uint32_t axis = tensor->rank; axis-- > 0; index /= tensor->shape[axis]) {
        position[axis] = index % tensor->shape[axis];
    }
}

static char *stored_string(tw_type type, uint32_t bits) {
    tw_text text = {0};
    tw_print_stored(&text, type, bits);
    return tw_text_take(&text);
}

static void add_interval(tw_text *text, const tw_expected *expected, tw_type type, size_t index) {
    const int32_t low = expected->low[index];
    const int32_t high = expected->high[index];
    if (low <= high) {
        tw_text_separate(text, " or ");
        tw_print_stored(text, type, tw_ordinal_bits(type, low));
    }
    if (low < high) {
        tw_text_add(text, " to ");
        tw_print_stored(text, type, tw_ordinal_bits(type, high));
    }
    if ((expected->flags[index] & TW_REF_OR_NAN) != 0) {
        tw_text_separate(text, " or ");
        tw_text_add(text, "nan");
    }
}

static char *acceptable_string(const tw_evidence *evidence) {
    const tw_other_answers *others = &evidence->expectation->others[evidence->output];
    const tw_type type = tensor_of(evidence)->type;
    tw_text text = {0};
    add_interval(&text, &evidence->expectation->outputs[evidence->output], type, evidence->index);
    const size_t first = tw_first_other_answer(others, evidence->index);
    for (size_t i = first; i < others->expected.count && others->elements[i] == evidence->index;
         i++) {
        if (i - first == MOST_ANSWERS) {
            tw_text_add(&text, " or others");
            break;
        }
        add_interval(&text, &others->expected, type, i);
    }
    return tw_text_take(&text);
}

// A quantized result is shown in steps, like the stored values beside it.
static char *exact_string(const tw_expected *expected, const tw_tensor *tensor, size_t index) {
    if ((expected->flags[index] & TW_REF_MOVED) != 0) {
        return stored_string(tensor->type,
                             tw_load_bits(expected->stored, tw_type_size(tensor->type), index));
    }
    const double exact = expected->exact[index];
    tw_text text = {0};
    if (isnan(exact)) {
        tw_text_add(&text, "nan");
    } else if (!tw_type_is_quantized(tensor->type)) {
        tw_text_add(&text, "%.10g", exact);
    } else {
        tw_text_add(&text, "%.10g (real %.9g)",
                    exact / tensor->quantization.scale + tensor->quantization.zero_point, exact);
    }
    return tw_text_take(&text);
}

// Such as `input0[0,2:5,0:3:2,7] = 1, 2, 3`, with ranges as in NumPy.
static char *source_string(const tw_tensor *tensor, const void *data, size_t input,
                           const tw_ref_region *region) {
    tw_text text = {0};
    size_t count = 1;
    tw_text_add(&text, "input%zu", input);
    for (uint32_t axis = 0; axis < tensor->rank; axis++) {
        const size_t step = region->step[axis];
        tw_text_add(&text, "%c%zu", axis == 0 ? '[' : ',', region->begin[axis]);
        if (region->count[axis] > 1) {
            tw_text_add(&text, ":%zu", region->begin[axis] + (region->count[axis] - 1) * step + 1);
        }
        if (region->count[axis] > 1 && step > 1) {
            tw_text_add(&text, ":%zu", step);
        }
        count *= region->count[axis];
    }
    for (size_t i = 0; i < count && i < MOST_SOURCES; i++) {
        size_t index = 0;
        size_t rest = i;
        size_t stride = 1;
        for (uint32_t axis = tensor->rank; axis-- > 0; stride *= tensor->shape[axis]) {
            index +=
                (region->begin[axis] + rest % region->count[axis] * region->step[axis]) * stride;
            rest /= region->count[axis];
        }
        tw_text_add(&text, i == 0 ? "] = " : ", ");
        tw_print_stored(&text, tensor->type, tw_load_bits(data, tw_type_size(tensor->type), index));
    }
    if (count > MOST_SOURCES) {
        tw_text_add(&text, " and %zu more", count - MOST_SOURCES);
    }
    return tw_text_take(&text);
}

static tw_element describe_element(const tw_evidence *evidence) {
    const tw_problem *problem = evidence->expectation->problem;
    const tw_expected *expected = &evidence->expectation->outputs[evidence->output];
    const tw_tensor *tensor = tensor_of(evidence);
    const uint32_t bits = tw_load_bits(evidence->data, tw_type_size(tensor->type), evidence->index);
    tw_element element = {
        .output = evidence->output,
        .position.count = tensor->rank,
        .got = evidence->second != NULL ? tw_duplicate_string("never written")
                                        : stored_string(tensor->type, bits),
        .exact = exact_string(expected, tensor, evidence->index),
        .acceptable = acceptable_string(evidence),
    };
    locate(tensor, evidence->index, element.position.items);
    for (size_t input = 0; input < TW_INPUT_LIMIT; input++) {
        tw_ref_region region;
        if (tw_tensor_count(&problem->inputs[input]) > 0 &&
            tw_reference_sources(tw_reference_of(problem->op), problem, element.position.items,
                                 input, &region)) {
            tw_list_add(
                &element.inputs.any,
                source_string(&problem->inputs[input], evidence->inputs[input], input, &region));
        }
    }
    return element;
}

// What the wrong elements have in common.
typedef struct summary {
    size_t wrong;
    size_t first[TW_MAX_RANK], last[TW_MAX_RANK];
    size_t negative[2], special[2]; // [0] among right elements, [1] among wrong ones
    size_t too_high, too_small;     // too small in magnitude
    char map[MAP_ROWS][MAP_COLUMNS + 1];
} summary;

static void count_wrong(summary *found, const tw_evidence *evidence, size_t index, uint32_t bits) {
    const tw_expected *expected = &evidence->expectation->outputs[evidence->output];
    const tw_tensor *tensor = tensor_of(evidence);
    size_t position[TW_MAX_RANK] = {0};
    locate(tensor, index, position);
    for (uint32_t axis = 0; axis < tensor->rank; axis++) {
        found->first[axis] =
            found->wrong == 0 ? position[axis] : tw_smaller(found->first[axis], position[axis]);
        found->last[axis] = position[axis] > found->last[axis] ? position[axis] : found->last[axis];
    }
    const bool too_high = tw_ordinal(tensor->type, bits) > expected->high[index];
    found->wrong++;
    found->too_high += too_high;
    found->too_small +=
        (expected->flags[index] & TW_REF_MOVED) == 0 && too_high == (expected->exact[index] < 0);
}

static void summarize(summary *found, const tw_evidence *evidence) {
    const tw_expected *expected = &evidence->expectation->outputs[evidence->output];
    const tw_tensor *tensor = tensor_of(evidence);
    const size_t columns = tensor->shape[tensor->rank - 1];
    const size_t rows = expected->count / columns;
    for (size_t i = 0; i < expected->count; i++) {
        const uint32_t bits = tw_load_bits(evidence->data, tw_type_size(tensor->type), i);
        const bool wrong = evidence->second != NULL
                               ? tw_is_unwritten(evidence->expectation, evidence->output,
                                                 evidence->data, evidence->second, i)
                               : !tw_accepts(evidence->expectation, evidence->output, i, bits);
        char *cell = &found->map[i / columns * tw_smaller(rows, MAP_ROWS) / rows]
                                [i % columns * tw_smaller(columns, MAP_COLUMNS) / columns];
        *cell = wrong || *cell == '#' ? '#' : '.';
        if ((expected->flags[i] & TW_REF_MOVED) == 0) {
            found->negative[wrong] += expected->exact[i] < 0;
            found->special[wrong] += !isfinite(expected->exact[i]);
        }
        if (wrong) {
            count_wrong(found, evidence, i, bits);
        }
    }
}

static void describe_axes(tw_text *text, const summary *found, const tw_tensor *tensor) {
    for (uint32_t axis = 0; axis < tensor->rank; axis++) {
        const size_t extent = tensor->shape[axis];
        const size_t first = found->first[axis];
        const size_t width = found->last[axis] - first + 1;
        const bool at_end = found->last[axis] + 1 == extent;
        // A band is worth naming if it is wholly wrong, or too narrow to have come about by chance.
        const double share = (double)width / (double)extent;
        const bool solid = found->wrong == tw_tensor_count(tensor) / extent * width;
        if (width == extent ||
            (!solid && (share > 0.75 || pow(share, (double)found->wrong) > 0.02))) {
            continue;
        }
        if (at_end && axis + 1 == tensor->rank) {
            tw_text_add(text, "; only the tail (the last %zu of %zu in a row)", width, extent);
        } else if (at_end && width == 1) {
            tw_text_add(text, "; only the last index of axis %u", axis);
        } else if (width == 1) {
            tw_text_add(text, "; only index %zu of axis %u", first, axis);
        } else if (found->wrong >= 8) {
            tw_text_add(text, "; only %zu to %zu on axis %u", first, found->last[axis], axis);
        }
    }
}

// A trait is worth naming if all wrong elements have it, and chance would not explain that.
static void describe_values(tw_text *text, const summary *found, size_t count) {
    const size_t wrong = found->wrong;
    const size_t right = count - wrong;
    if (found->special[1] == wrong && found->special[0] < right) {
        tw_text_add(text, "; only where NaN or an infinity is due");
    } else if (wrong >= 4 && found->negative[1] == wrong && found->negative[0] < right / 2) {
        tw_text_add(text, "; only negative results");
    } else if (wrong >= 4 && found->negative[1] == 0 && found->negative[0] > right / 2) {
        tw_text_add(text, "; no negative results");
    }
    if (wrong < 4 || found->special[1] > 0) {
        return;
    }
    if (found->too_high == wrong || found->too_high == 0) {
        tw_text_add(text, "; all too %s", found->too_high > 0 ? "high" : "low");
    } else if (found->too_small == wrong) {
        tw_text_add(text, "; all toward zero");
    }
}

tw_explanation *tw_explain(const tw_evidence *evidence) {
    const tw_tensor *tensor = tensor_of(evidence);
    const size_t count = tw_tensor_count(tensor);
    summary found = {0};
    summarize(&found, evidence);
    tw_text pattern = {0};
    tw_text_add(&pattern, "%zu of %zu %s", found.wrong, count,
                evidence->second != NULL ? "unwritten" : "wrong");
    if (found.wrong > 1) {
        describe_axes(&pattern, &found, tensor);
    }
    if (evidence->second == NULL) {
        describe_values(&pattern, &found, count);
    }
    tw_explanation *explanation = tw_allocate(1, sizeof *explanation);
    explanation->element = describe_element(evidence);
    explanation->pattern = tw_text_take(&pattern);
    for (size_t row = 0; row < MAP_ROWS && found.map[row][0] != '\0'; row++) {
        tw_strings_add(&explanation->map, found.map[row]);
    }
    return explanation;
}

void tw_explanation_free(tw_explanation *explanation) {
    tw_record_free(&tw_explanation_schema, explanation);
}
