// Stored case lines replay through this file, so what it gives must never change.
#include "profiles.h"

#include "stored.h"

#include <math.h>

// For a type that is not a float, `number` counts steps from the zero point.
static void store(const tw_tensor *tensor, void *data, size_t index, double number) {
    const tw_type type = tensor->type;
    const int32_t zero = tw_type_is_quantized(type) ? tensor->quantization.zero_point : 0;
    const uint32_t bits =
        tw_type_is_float(type)
            ? tw_float_bits(type, number)
            : (uint32_t)(int32_t)fmin(fmax(zero + rint(number), tw_type_min(type)),
                                      tw_type_max(type));
    tw_store_bits(data, tw_type_size(type), index, bits);
}

void tw_fill_rising(const tw_tensor *tensor, tw_random *random, void *data) {
    static const double heights[] = {0.125, 0.25, 1, 4};
    const size_t width = tensor->rank > 1 ? tensor->shape[tensor->rank - 1] : 1;
    const size_t rows = tensor->shape[tensor->rank > 1 ? tensor->rank - 2 : 0];
    const double height = heights[tw_random_below(random, TW_COUNT(heights))] *
                          (tw_type_is_float(tensor->type) ? 1 : 32);
    const size_t raised = tw_random_below(random, 2) != 0 ? 1 + tw_random_below(random, 4) : 0;
    for (size_t i = 0, count = tw_tensor_count(tensor); i < count; i++) {
        const size_t row = i / width % rows;
        const double level = raised > 0 ? row + raised >= rows : (double)row / (double)rows;
        store(tensor, data, i, height * (level + (tw_random_unit(random) - 0.5) / 4));
    }
}

enum { HIDES_START = 1, HIDES_END = 2, HIDES_BLOCKS = 4, STYLES = 8 };

void tw_fill_masked(const tw_tensor *tensor, tw_random *random, void *data) {
    const bool is_float = tw_type_is_float(tensor->type);
    const double lowest =
        is_float ? -tw_stored_number(tensor->type, tw_infinity_bits(tensor->type) - 1) : 0;
    const double lows[] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY, lowest, -10000};
    const double hidden = is_float ? lows[tw_random_below(random, TW_COUNT(lows))] : 0;
    const double spread = is_float ? 4 * tw_random_below(random, 2) : 0;
    const uint32_t style = 1 + tw_random_below(random, STYLES - 1);
    const uint32_t length = (uint32_t)tensor->shape[tensor->rank - 1];
    const uint32_t block =
        1U << tw_random_below(random, 32 - (uint32_t)__builtin_clz(length / 2 | 1));
    const uint32_t band = 1U << 2 * tw_random_below(random, 4);
    const uint64_t seed = tw_random_bits(random);
    for (size_t row = 0, count = tw_tensor_count(tensor); row * length < count; row++) {
        tw_random own = tw_random_stream(seed, row / band);
        const uint32_t begin = (style & HIDES_START) != 0 ? tw_random_below(&own, length) : 0;
        const uint32_t end =
            length - ((style & HIDES_END) != 0 ? tw_random_below(&own, length - begin + 1) : 0);
        bool in_hole = false;
        for (uint32_t i = 0; i < length; i++) {
            if (i % block == 0 && (style & HIDES_BLOCKS) != 0) {
                in_hole = tw_random_below(&own, 5) < 2;
            }
            const double shown = !is_float + spread * (tw_random_unit(random) - 0.5);
            store(tensor, data, row * length + i,
                  i < begin || i >= end || in_hole ? hidden : shown);
        }
    }
}
