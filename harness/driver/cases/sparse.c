// Stored case lines replay through this file, so what it gives must never change.
#include "sparse.h"

#include "registry.h"
#include "stored.h"

// So many sums get spikes at the terms that kernels most often lose.
enum { SAMPLED_SUMS = 4 };

// Sums this long are seldom drawn, so each must show whichever of those terms is lost.
enum { LONG_SUM = 256 };

// Spikes to a sum. A lost one shows while their number, squared, is below 1 / u: that is 45 in
// half precision, and 4,096 in float32. Half precision adds as many exactly, if signs cancel.
static uint32_t draw_spike_count(const tw_problem *problem, tw_random *random) {
    static const uint32_t many[] = {1, 30, 30, 30, 400, 3500, 3500, 3500};
    static const uint32_t few[] = {1, 30, 30, 30, 30, 30, 400, 3500};
    // A short mean or norm has no bit left for one term in thousands.
    const bool is_coarse =
        problem->inputs[1].rank == 0 && tw_type_size(problem->outputs[0].type) < sizeof(float);
    return (is_coarse ? few : many)[tw_random_below(random, TW_COUNT(few))];
}

typedef struct palette {
    uint32_t background, spikes[2];
} palette;

// With 32, those sums and the squares of the fewer spikes fit half precision, and their means
// stay clear of its subnormals.
static palette float_palette(tw_type type, tw_pattern pattern, tw_random *random) {
    static const double sizes[] = {1, 32, 32, 32, 32, 32, 32, 1024};
    const double size = sizes[tw_random_below(random, TW_COUNT(sizes))];
    if (pattern == TW_DATA_PEAKS) {
        return (palette){tw_float_bits(type, -32 * size), {0, 0}};
    }
    return (palette){0, {tw_float_bits(type, size), tw_float_bits(type, -size)}};
}

static palette integer_palette(const tw_tensor *tensor, tw_pattern pattern) {
    enum { STEPS = 32 };
    const int32_t zero = tensor->quantization.zero_point;
    const int32_t min = tw_type_min(tensor->type);
    const int32_t max = tw_type_max(tensor->type);
    if (pattern == TW_DATA_PEAKS) {
        const int32_t peak = zero - 2 * STEPS >= min ? zero : max;
        return (palette){(uint32_t)min, {(uint32_t)peak, (uint32_t)peak}};
    }
    const int32_t above = zero + STEPS <= max ? zero + STEPS : zero - STEPS;
    const int32_t below = zero - STEPS >= min ? zero - STEPS : zero + STEPS;
    return (palette){(uint32_t)zero, {(uint32_t)above, (uint32_t)below}};
}

// Finds the elements that a random result is computed from, and returns their number.
static uint32_t sample_sum(const tw_problem *problem, size_t input, tw_random *random,
                           tw_ref_region *region) {
    const tw_tensor *output = &problem->outputs[0];
    size_t position[TW_MAX_RANK] = {0};
    for (uint32_t axis = 0; axis < output->rank; axis++) {
        position[axis] = tw_random_below(random, (uint32_t)output->shape[axis]);
    }
    if (tw_tensor_count(output) == 0 ||
        !tw_reference_sources(tw_reference_of(problem->op), problem, position, input, region)) {
        return 0;
    }
    size_t terms = 1;
    for (uint32_t axis = 0; axis < problem->inputs[input].rank; axis++) {
        terms *= region->count[axis];
    }
    return (uint32_t)terms;
}

static size_t index_of_term(const tw_tensor *tensor, const tw_ref_region *region, size_t term) {
    size_t index = 0;
    size_t stride = 1;
    for (uint32_t axis = tensor->rank; axis-- > 0;) {
        index += (region->begin[axis] + term % region->count[axis] * region->step[axis]) * stride;
        term /= region->count[axis];
        stride *= tensor->shape[axis];
    }
    return index;
}

// The ends, the middle, and both sides of a seam between blocks of some size: all or half of them.
static void mark_edges(const tw_tensor *tensor, const tw_ref_region *region, uint32_t terms,
                       bool all, const palette *values, tw_random *random, void *data) {
    const uint32_t sizes = 32 - (uint32_t)__builtin_clz(terms);
    const uint32_t block = 1U << tw_random_below(random, sizes);
    const uint32_t seam = tw_random_below(random, 2) != 0 ? block : terms / block * block;
    const uint32_t edges[] = {0, (terms - 1) / 2, terms / 2, terms - 1, seam - 1, seam};
    for (size_t i = 0; i < TW_COUNT(edges); i++) {
        const uint32_t pick = tw_random_below(random, all ? 2 : 4);
        if (pick < 2 && edges[i] < terms) {
            tw_store_bits(data, tw_type_size(tensor->type), index_of_term(tensor, region, edges[i]),
                          values->spikes[pick]);
        }
    }
}

void tw_fill_sparse(const tw_problem *problem, size_t input, tw_pattern pattern, tw_random *random,
                    void *data) {
    const tw_tensor *tensor = &problem->inputs[input];
    const size_t size = tw_type_size(tensor->type);
    const size_t count = tw_tensor_count(tensor);
    const palette values = tw_type_is_float(tensor->type)
                               ? float_palette(tensor->type, pattern, random)
                               : integer_palette(tensor, pattern);
    tw_ref_region regions[SAMPLED_SUMS];
    uint32_t terms[SAMPLED_SUMS];
    uint32_t longest = 1;
    for (size_t i = 0; i < SAMPLED_SUMS; i++) {
        terms[i] = sample_sum(problem, input, random, &regions[i]);
        longest = terms[i] > longest ? terms[i] : longest;
    }
    // Of 2 * longest equally likely picks, so many give a spike: at most half.
    const uint32_t wanted = 2 * draw_spike_count(problem, random);
    const uint32_t spiking = wanted < longest ? wanted : longest;
    for (size_t i = 0; i < count; i++) {
        const uint32_t pick = tw_random_below(random, 4 * longest);
        tw_store_bits(data, size, i,
                      pick / 2 < spiking ? values.spikes[pick % 2] : values.background);
    }
    // Results may share their terms, so each sum that is marked adds to the others' spikes.
    const size_t marked = 1 + tw_random_below(random, SAMPLED_SUMS);
    for (size_t i = 0; i < marked; i++) {
        if (terms[i] > 0) {
            mark_edges(tensor, &regions[i], terms[i], i == 0 && terms[i] >= LONG_SUM, &values,
                       random, data);
        }
    }
}

void tw_fill_impulses(const tw_problem *problem, size_t input, tw_random *random, void *data) {
    enum { HEIGHT = 4 };
    const tw_tensor *tensor = &problem->inputs[input];
    const size_t size = tw_type_size(tensor->type);
    const size_t count = tw_tensor_count(tensor);
    const palette values =
        tw_type_is_float(tensor->type)
            ? (palette){0,
                        {tw_float_bits(tensor->type, HEIGHT), tw_float_bits(tensor->type, -HEIGHT)}}
            : integer_palette(tensor, TW_DATA_SPARSE);
    for (size_t i = 0; i < count; i++) {
        tw_store_bits(data, size, i, values.background);
    }
    const bool is_weights =
        tw_op_operand(problem->op, tw_input_slot(input))->role == TW_ROLE_WEIGHTS;
    const size_t channels = is_weights || tensor->rank < 2 ? 1 : tensor->shape[tensor->rank - 1];
    for (size_t first = 0; first < count; first += count / tensor->shape[0]) {
        const uint32_t places = (uint32_t)(count / tensor->shape[0] / channels);
        for (size_t channel = 0; channel < channels; channel++) {
            // The last pixel is in the tile that kernels most often lose.
            const bool is_last = !is_weights && tw_random_below(random, 3) == 0;
            const size_t place = is_last ? places - 1 : tw_random_below(random, places);
            tw_store_bits(data, size, first + place * channels + channel,
                          values.spikes[tw_random_below(random, 2)]);
        }
    }
}
