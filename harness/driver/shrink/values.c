// Replaces values by plain ones, so that those which remain are the ones that matter.
#include "cases/stored.h"
#include "search.h"

#include <math.h>

// Beyond so many elements, single values are not worth a try each.
enum { MOST_TO_ROUND = 64 };

static uint32_t bits_of(tw_type type, double number) {
    return tw_type_is_float(type) ? tw_float_bits(type, number)
                                  : tw_ordinal_bits(type, (int32_t)number);
}

static uint32_t value_at(const tw_search *search, size_t input, size_t index) {
    const tw_case *best = &search->best;
    return tw_load_bits(best->values[input], tw_type_size(best->problem.inputs[input].type), index);
}

// Sets the values of a range that are not yet 0. True if the range now has no others.
static bool offer_range(tw_search *search, size_t input, size_t begin, size_t end, uint32_t bits) {
    if (tw_search_is_over(search)) {
        return false;
    }
    tw_case candidate = tw_case_copy(&search->best);
    const size_t size = tw_type_size(candidate.problem.inputs[input].type);
    bool changed = false;
    for (size_t i = begin; i < end; i++) {
        const uint32_t now = value_at(search, input, i);
        if (now != 0 && now != bits) {
            tw_store_bits(candidate.values[input], size, i, bits);
            changed = true;
        }
    }
    if (!changed) {
        tw_case_free(&candidate);
    }
    return !changed || tw_offer(search, &candidate);
}

static void replace_by_halves(tw_search *search, size_t input, size_t begin, size_t end,
                              size_t smallest, uint32_t bits) {
    if (!offer_range(search, input, begin, end, bits) && end - begin > smallest &&
        !tw_search_is_over(search)) {
        const size_t middle = begin + (end - begin) / 2;
        replace_by_halves(search, input, begin, middle, smallest, bits);
        replace_by_halves(search, input, middle, end, smallest, bits);
    }
}

double tw_with_digits(double number, int digits) {
    if (!isfinite(number) || number == 0) {
        return number;
    }
    const double unit = pow(10, floor(log10(fabs(number))) + 1 - digits);
    return rint(number / unit) * unit;
}

// True if the element is now that number.
static bool offer_number(tw_search *search, size_t input, size_t index, double number) {
    const tw_type type = search->best.problem.inputs[input].type;
    const bool fits =
        tw_type_is_float(type)
            ? isfinite(tw_stored_number(type, tw_float_bits(type, number)))
            : number >= tw_type_min(type) && number <= tw_type_max(type) && number == rint(number);
    return fits && offer_range(search, input, index, index + 1, bits_of(type, number));
}

// Tries plainer numbers for one element, best first, as far as the one that it already has. A NaN,
// an infinity or a subnormal that remains is therefore one that the failure needs.
static void round_value(tw_search *search, size_t input, size_t index) {
    static const double plain[] = {1, -1, 2, 0.5, -0.5};
    static const double large[] = {10, 100, 1000, 1e5, 1e10, 1e20, 3e38};
    const tw_type type = search->best.problem.inputs[input].type;
    const uint32_t now = value_at(search, input, index);
    const double number = tw_stored_number(type, now);
    bool settled = false;
    for (size_t i = 0; !settled && i < TW_COUNT(plain); i++) {
        settled = offer_number(search, input, index, plain[i]);
    }
    for (size_t i = 0; !settled && i < TW_COUNT(large) && large[i] <= fabs(number) * (1 + 1e-6);
         i++) {
        settled = offer_number(search, input, index, copysign(large[i], number));
    }
    for (int digits = 1; !settled && isfinite(number) && digits <= 4; digits *= 2) {
        settled = offer_number(search, input, index, tw_with_digits(number, digits));
    }
    if (!settled && tw_is_nan_bits(type, now)) {
        offer_range(search, input, index, index + 1, tw_quiet_nan_bits(type));
    }
}

void tw_flatten_values(tw_search *search) {
    for (size_t input = 0; input < TW_INPUT_LIMIT; input++) {
        const size_t count = tw_tensor_count(&search->best.problem.inputs[input]);
        if (search->best.values[input] != NULL && count > MOST_TO_ROUND &&
            !offer_range(search, input, 0, count, 0)) {
            offer_range(search, input, 0, count, value_at(search, input, 0));
        }
    }
}

void tw_shrink_values(tw_search *search) {
    tw_flatten_values(search);
    for (size_t input = 0; input < TW_INPUT_LIMIT; input++) {
        const tw_tensor *tensor = &search->best.problem.inputs[input];
        const size_t count = tw_tensor_count(tensor);
        if (search->best.values[input] == NULL || count == 0) {
            continue;
        }
        replace_by_halves(search, input, 0, count, count > 4096 ? count / 64 : 1 + count / 64, 0);
        size_t rounded = 0;
        for (size_t i = 0; i < count && rounded < MOST_TO_ROUND; i++) {
            if (value_at(search, input, i) != 0) {
                round_value(search, input, i);
                rounded += count > MOST_TO_ROUND ? 8 : 1;
            }
        }
    }
}
