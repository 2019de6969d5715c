#include "expression.h"

#include <string.h>

// A pattern cut at its commas, less the `...`.
typedef struct axes {
    uint32_t count;
    uint32_t before_rest; // how many come before `...`; all of them if there is none
    bool has_rest;
    tw_pattern_text texts[TW_MAX_RANK];
} axes;

static tw_status split(const char *pattern, axes *found) {
    found->count = 0;
    found->has_rest = false;
    do {
        pattern += strspn(pattern, " ");
        tw_pattern_text text = {pattern, strcspn(pattern, ",")};
        pattern += text.length;
        while (text.length > 0 && text.start[text.length - 1] == ' ') {
            text.length--;
        }
        if (!found->has_rest && tw_same_pattern_text(text, (tw_pattern_text){"...", 3})) {
            found->has_rest = true;
            found->before_rest = found->count;
        } else if (found->count == TW_MAX_RANK) {
            return tw_invalid("it has more than 6 axes");
        } else {
            found->texts[found->count++] = text;
        }
    } while (*pattern++ == ',');
    found->before_rest = found->has_rest ? found->before_rest : found->count;
    return tw_ok();
}

// Where the pattern's item lies in a tensor of that rank.
static uint32_t axis_of(const axes *pattern, uint32_t item, uint32_t rank) {
    return item < pattern->before_rest ? item : rank - (pattern->count - item);
}

// Gives a new size the value that brings the axis to `wanted`, or nearest below; but not 0.
static tw_status learn(tw_sizes *sizes, tw_pattern_text text, tw_unknown *unknown, uint64_t wanted,
                       int64_t *extent) {
    const int64_t at_zero = *extent;
    unknown->value = 1;
    const tw_status status = tw_evaluate(sizes, text, unknown, extent);
    if (tw_failed(status) || *extent <= at_zero) {
        return tw_decline("an axis does not grow in step with its new size");
    }
    if (sizes->count == TW_SIZE_LIMIT) {
        return tw_invalid("the op has more than 24 sizes");
    }
    const int64_t room = (int64_t)(wanted < INT64_MAX / 2 ? wanted : INT64_MAX / 2) - at_zero;
    const int64_t steps = room / (*extent - at_zero);
    sizes->names[sizes->count] = unknown->name;
    sizes->values[sizes->count++] = steps > 0 ? steps : room > 0;
    return tw_evaluate(sizes, text, NULL, extent);
}

static tw_status fit_axis(tw_sizes *sizes, tw_pattern_text text, size_t *size) {
    tw_unknown unknown = {0};
    int64_t extent = 0;
    tw_status status = tw_evaluate(sizes, text, &unknown, &extent);
    if (!tw_failed(status) && unknown.name.length > 0) {
        status = learn(sizes, text, &unknown, *size, &extent);
    }
    if (__builtin_add_overflow(extent > 0 ? extent : 0, 0, size) && !tw_failed(status)) {
        return tw_decline("a size overflows");
    }
    return !tw_failed(status) && extent < 0 ? tw_decline("an axis comes out below 0") : status;
}

tw_status tw_fit_shape(tw_sizes *sizes, const char *pattern, tw_tensor *tensor) {
    axes all;
    tw_status status = split(pattern, &all);
    if (tw_failed(status)) {
        return status;
    }
    if (all.has_rest && !sizes->knows_rest) {
        sizes->knows_rest = true;
        sizes->rest_rank = tensor->rank > all.count ? tensor->rank - all.count : 0;
        memcpy(sizes->rest, tensor->shape + all.before_rest, sizes->rest_rank * sizeof(size_t));
    }
    const uint32_t rest_rank = all.has_rest ? sizes->rest_rank : 0;
    const uint32_t rank = all.count + rest_rank;
    if (rank > TW_MAX_RANK) {
        return tw_decline("a tensor would have more than 6 axes");
    }
    size_t shape[TW_MAX_RANK] = {rank == 0}; // no axes make one element
    memcpy(shape + all.before_rest, sizes->rest, rest_rank * sizeof(size_t));
    for (uint32_t item = 0; status.code != TW_INVALID && item < all.count; item++) {
        const uint32_t given = axis_of(&all, item, tensor->rank);
        size_t *extent = &shape[axis_of(&all, item, rank)];
        *extent = given < tensor->rank ? tensor->shape[given] : 1;
        const tw_status own = fit_axis(sizes, all.texts[item], extent);
        status = own.code == TW_INVALID || !tw_failed(status) ? own : status;
    }
    tensor->rank = rank > 0 ? rank : 1;
    memcpy(tensor->shape, shape, sizeof shape);
    return status;
}

tw_status tw_evaluate_range(const tw_sizes *sizes, const char *range, int64_t ends[2]) {
    axes all;
    if (tw_failed(split(range, &all)) || all.count != 2 || all.has_rest) {
        return tw_invalid("expected the least value, a comma, and the greatest");
    }
    const tw_status status = tw_evaluate(sizes, all.texts[0], NULL, &ends[0]);
    return tw_failed(status) ? status : tw_evaluate(sizes, all.texts[1], NULL, &ends[1]);
}

int tw_matching_axis(const char *input_pattern, uint32_t input_rank, uint32_t axis,
                     const char *output_pattern, uint32_t output_rank) {
    axes input;
    axes output;
    if (tw_failed(split(input_pattern, &input)) || tw_failed(split(output_pattern, &output))) {
        return -1;
    }
    const uint32_t rest_rank = input_rank - input.count;
    if (axis - input.before_rest < rest_rank) {
        const bool shared = output.has_rest && output_rank - output.count == rest_rank;
        return shared ? (int)(output.before_rest + axis - input.before_rest) : -1;
    }
    const tw_pattern_text text = input.texts[axis < input.before_rest ? axis : axis - rest_rank];
    for (uint32_t item = 0; item < output.count; item++) {
        if (tw_same_pattern_text(text, output.texts[item])) {
            return (int)axis_of(&output, item, output_rank);
        }
    }
    return -1;
}
