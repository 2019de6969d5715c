#include "judge.h"

#include "base/smaller.h"
#include "protocol/placement.h"

#include <math.h>

static bool is_one_step_off(const tw_expectation *expectation, size_t output, size_t index,
                            uint32_t bits) {
    const tw_expected *expected = &expectation->outputs[output];
    const tw_type type = expectation->problem->outputs[output].type;
    const int32_t ordinal = tw_ordinal(type, bits);
    const tw_tolerance tolerance = expectation->contract.tolerance;
    // `loose` adds its step to the strict interval, which that of q31 already exceeds.
    const int32_t nearest =
        tw_ordinal(type, tw_load_bits(expected->stored, tw_type_size(type), index));
    const int32_t low = tolerance == TW_STRICT ? expected->low[index] : nearest;
    const int32_t high = tolerance == TW_STRICT ? expected->high[index] : nearest;
    return tw_type_is_quantized(type) && tolerance != TW_LOOSE &&
           (expected->flags[index] & (TW_REF_MOVED | TW_REF_NEVER_LOOSE)) == 0 &&
           isfinite(expected->exact[index]) && ordinal >= low - 1 && ordinal <= high + 1;
}

TW_PER_TYPE double real_of(tw_type type, const tw_quantization *quantization, uint32_t bits) {
    const double number = tw_stored_number(type, bits);
    return tw_type_is_quantized(type) ? (number - quantization->zero_point) * quantization->scale
                                      : number;
}

static void find_wrong(const tw_expectation *expectation, size_t output, const void *data,
                       tw_judgement *judgement) {
    const tw_expected *expected = &expectation->outputs[output];
    const tw_tensor *tensor = &expectation->problem->outputs[output];
    const size_t size = tw_type_size(tensor->type);
    for (size_t i = tw_find_refused(expected, tensor->type, data, 0); i < expected->count; i++) {
        const uint32_t bits = tw_load_bits(data, size, i);
        if (tw_accepts(expectation, output, i, bits)) {
            continue;
        }
        // The element shown is the first that even `loose` would refuse.
        const bool near = is_one_step_off(expectation, output, i, bits);
        if (judgement->wrong++ == 0 || (judgement->loose_passes && !near)) {
            judgement->output = output;
            judgement->first = i;
            judgement->loose_passes = near;
        }
        const double share =
            expected->allowed[i] > 0
                ? fabs(real_of(tensor->type, &tensor->quantization, bits) - expected->exact[i]) /
                      expected->allowed[i]
                : INFINITY;
        judgement->worst = fmax(judgement->worst, isnan(share) ? INFINITY : share);
    }
}

// Of an output that is right. A share over 1 is an element that saturated, or was flushed.
TW_PER_TYPE double largest_share(const tw_expected *expected, tw_type type,
                                 const tw_quantization *quantization, const void *data) {
    const size_t size = tw_type_size(type);
    double largest = 0;
    for (size_t i = 0; i < expected->count; i++) {
        const double allowed = expected->allowed[i];
        if (allowed > 0 && (expected->flags[i] & TW_REF_NOT_JUDGED) == 0) {
            const double error =
                fabs(real_of(type, quantization, tw_load_bits(data, size, i)) - expected->exact[i]);
            largest = error > largest * allowed && error <= allowed ? error / allowed : largest;
        }
    }
    return largest;
}

static void add_step(tw_lean *lean, bool positive, int32_t off) {
    lean->elements[positive]++;
    lean->steps[positive] += off;
}

static void measure_lean(const tw_expected *expected, const tw_tensor *tensor, const void *data,
                         tw_lean lean[TW_LEAN_PARTS]) {
    const size_t size = tw_type_size(tensor->type);
    // The tail is left over from vectors of 4 lanes or more, whether or not the rows are merged.
    const size_t row = tensor->shape[tensor->rank - 1];
    const size_t tail = expected->count - tw_smaller(row % 4, expected->count % 4);
    for (size_t i = 0; i < expected->count; i++) {
        if (expected->allowed[i] == 0 || (expected->flags[i] & TW_REF_NOT_JUDGED) != 0) {
            continue;
        }
        const int32_t nearest = tw_ordinal(tensor->type, tw_load_bits(expected->stored, size, i));
        const double scaled = expected->exact[i] / tensor->quantization.scale;
        const double fraction = fabs(scaled + tensor->quantization.zero_point - nearest);
        const int32_t off = tw_ordinal(tensor->type, tw_load_bits(data, size, i)) - nearest;
        if (fraction > 1.0 / 64 && fraction < 0.5 - 1.0 / 64 && off >= -1 && off <= 1) {
            add_step(&lean[TW_LEAN_ALL], scaled > 0, off);
            if (i >= tail || i % row < row / 16 * 16) {
                add_step(&lean[i >= tail ? TW_LEAN_TAIL : TW_LEAN_BODY], scaled > 0, off);
            }
        }
    }
}

tw_judgement tw_judge(const tw_expectation *expectation,
                      const void *const outputs[TW_OUTPUT_LIMIT]) {
    const tw_tensor *tensors = expectation->problem->outputs;
    tw_judgement judgement = {0};
    for (size_t i = 0; i < TW_OUTPUT_LIMIT; i++) {
        const tw_expected *expected = &expectation->outputs[i];
        // The reference's own result is known to be acceptable.
        if (expected->count > 0 && memcmp(outputs[i], expected->stored,
                                          expected->count * tw_type_size(tensors[i].type)) != 0) {
            find_wrong(expectation, i, outputs[i], &judgement);
        }
    }
    if (judgement.wrong == 0) {
        TW_FOR_TYPE(tensors[0].type, type,
                    judgement.worst = largest_share(&expectation->outputs[0], type,
                                                    &tensors[0].quantization, outputs[0]));
    }
    if (tw_type_is_quantized(tensors[0].type) &&
        (expectation->contract.tolerance == TW_LOOSE || judgement.loose_passes)) {
        measure_lean(&expectation->outputs[0], &tensors[0], outputs[0], judgement.lean);
    }
    return judgement;
}

bool tw_is_unwritten(const tw_expectation *expectation, size_t output, const void *first,
                     const void *second, size_t index) {
    const size_t size = tw_type_size(expectation->problem->outputs[output].type);
    const uint32_t ones = 0x01010101U >> (32 - 8 * size);
    return tw_load_bits(first, size, index) == ones * tw_poisons[1] &&
           tw_load_bits(second, size, index) == ones * tw_poisons[0] &&
           (expectation->outputs[output].flags[index] & TW_REF_PADDING) == 0;
}
