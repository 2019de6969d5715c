// Cuts axes down, from either end, and drops or merges them.
#include "cases/cut.h"
#include "cases/keys.h"
#include "search.h"

static const tw_tensor *tensor_at(const tw_case *c, size_t input) {
    return input == 0 ? tw_problem_subject(&c->problem) : &c->problem.inputs[input];
}

static bool offer_cut(tw_search *search, const tw_cut *cut) {
    if (tw_search_is_over(search)) {
        return false;
    }
    tw_case candidate = tw_case_copy(&search->best);
    if (!tw_case_cut(&candidate, cut)) {
        tw_case_free(&candidate);
        return false;
    }
    return tw_offer(search, &candidate);
}

// From either end.
static bool remove_some(tw_search *search, size_t input, uint32_t axis, size_t amount) {
    const size_t extent = tensor_at(&search->best, input)->shape[axis];
    return amount > 0 && amount < extent &&
           (offer_cut(search, &(tw_cut){input, axis, extent, 0, extent - amount, false, false}) ||
            offer_cut(search, &(tw_cut){input, axis, extent, amount, extent, false, false}));
}

// A failure often depends on the length modulo a vector width, or on the position modulo a
// stride, so it tries removing all but one, then each power of two, then 3. Last comes one of a few
// equal parts, which keeps a multiple of any block that the kernel asks for.
static bool cut_axis(tw_search *search, size_t input, uint32_t axis) {
    const size_t *extent = &tensor_at(&search->best, input)->shape[axis];
    bool cut = remove_some(search, input, axis, *extent - 1);
    for (size_t amount = TW_MAX_ELEMENTS; amount > 0; amount /= 2) {
        cut |= (cut || amount + 1 < *extent) && remove_some(search, input, axis, amount);
    }
    cut = cut || (*extent > 4 && remove_some(search, input, axis, 3));
    static const size_t primes[] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31};
    for (size_t i = 0; !cut && i < TW_COUNT(primes) && *extent / primes[i] > 4; i++) {
        cut = *extent % primes[i] == 0 && remove_some(search, input, axis, *extent / primes[i]);
    }
    return cut;
}

// The values stay as they are; for an op that minds its axes it is merely another case to try.
static bool merge_axes(tw_search *search, uint32_t outer) {
    const tw_tensor *tensor = tensor_at(&search->best, 0);
    if (tensor->shape[outer] < 2 || tensor->shape[outer + 1] < 2) {
        return false;
    }
    tw_case candidate = tw_case_copy(&search->best);
    size_t *shape = tw_case_subject(&candidate)->shape;
    shape[outer + 1] *= shape[outer];
    shape[outer] = 1;
    return tw_offer(search, &candidate);
}

void tw_shrink_shapes(tw_search *search) {
    for (size_t input = 0; input < TW_INPUT_LIMIT; input++) {
        if (tw_keys_of(search->best.problem.op)->shapes[input] == NULL) {
            continue; // it follows the others
        }
        const tw_tensor *tensor = tensor_at(&search->best, input);
        for (uint32_t axis = 0; axis < tensor->rank; axis++) {
            while (cut_axis(search, input, axis)) {
            }
        }
        for (uint32_t axis = tensor->rank; axis-- > 0;) {
            if (axis < tensor->rank && tensor->shape[axis] == 1 && tensor->rank > 1) {
                offer_cut(search, &(tw_cut){input, axis, 1, 0, 1, true, false});
            }
        }
    }
    for (uint32_t axis = 0; axis + 1 < tensor_at(&search->best, 0)->rank; axis++) {
        merge_axes(search, axis);
    }
}
