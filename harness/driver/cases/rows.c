// Stored case lines replay through this file, so what it gives must never change.
#include "rows.h"

#include "registry.h"
#include "stored.h"

#include <math.h>

typedef struct row_style {
    double mean, spread;
    double outlier; // or 0
} row_style;

// Of either sign, and from 2^low up to 2^high.
static double draw_size(tw_random *random, int low, int high) {
    const int exponent = low + (int)tw_random_below(random, (uint32_t)(high - low));
    const double size = ldexp(1 + tw_random_unit(random), exponent);
    return tw_random_below(random, 2) != 0 ? size : -size;
}

// Spreads start where the variance is below a usual epsilon, and end where squares overflow f16.
static row_style draw_style(tw_random *random) {
    const uint32_t kind = tw_random_below(random, 8);
    if (kind < 1) {
        return (row_style){.mean = draw_size(random, -6, 10)};
    }
    if (kind < 4) {
        const double mean = draw_size(random, -2, 14);
        return (row_style){.mean = mean, .spread = mean * draw_size(random, -12, -3)};
    }
    if (kind < 7) {
        return (row_style){.spread = draw_size(random, -12, 12)};
    }
    return (row_style){.spread = 1, .outlier = draw_size(random, 6, 15)};
}

static size_t row_length(const tw_problem *problem, size_t input) {
    tw_ref_region region;
    const bool has_sources = tw_tensor_count(&problem->outputs[0]) > 0 &&
                             tw_reference_sources(tw_reference_of(problem->op), problem,
                                                  (const size_t[TW_MAX_RANK]){0}, input, &region);
    size_t length = 1;
    for (uint32_t axis = 0; has_sources && axis < problem->inputs[input].rank; axis++) {
        length *= region.count[axis];
    }
    return length > 0 ? length : 1;
}

void tw_fill_by_row(const tw_problem *problem, size_t input, tw_random *random, void *data) {
    const tw_type type = problem->inputs[input].type;
    const size_t count = tw_tensor_count(&problem->inputs[input]);
    const size_t length = row_length(problem, input);
    for (size_t first = 0; first < count; first += length) {
        const row_style style = draw_style(random);
        const size_t outlier_at = first + tw_random_below(random, (uint32_t)length);
        for (size_t i = first; i < first + length && i < count; i++) {
            const double offset = style.spread * (2 * tw_random_unit(random) - 1);
            const bool is_outlier = i == outlier_at && style.outlier != 0;
            tw_store_bits(data, tw_type_size(type), i,
                          tw_float_bits(type, is_outlier ? style.outlier : style.mean + offset));
        }
    }
}
